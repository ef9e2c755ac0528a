"""Targets, and from compiled code to a file that can be loaded."""
