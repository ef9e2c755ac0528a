"""Leases on the CPU and the GPUs, and what is known of remote devices."""
