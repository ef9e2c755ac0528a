"""Processes in which a crash or a hang costs one call."""
