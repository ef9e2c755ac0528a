"""What a build ships with. `script.py` joins these modules into its run.py, so they import nothing else of ours."""
