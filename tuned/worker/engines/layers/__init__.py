"""Layers and their constructed kernels, added to any engine."""
