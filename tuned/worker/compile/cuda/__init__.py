"""NVIDIA's tool chain: finding it, compiling with it, and trying it out."""
