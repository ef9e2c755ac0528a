"""Child processes, and the runtimes that they run in."""
