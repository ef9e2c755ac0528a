"""What a build ships with.

`script.py` joins `run_library`, `cgroup` and the other modules here into its run.py, so they import nothing else of
ours.
"""
