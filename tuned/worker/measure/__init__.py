"""Timing and checking kernels and whole builds."""
