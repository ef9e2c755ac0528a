"""The short-lived process that stores a submitted model, valid inputs, and its framework's outputs.

It runs in Tunedeck's own environment, in the user's interpreter if the job names one, or for TVM's own objects in the
job's runtime. So it runs on Python 3.10, and takes in a torch module with only torch and numpy. It reaches `worker` by
relative imports as `boot.py` requires.
"""
