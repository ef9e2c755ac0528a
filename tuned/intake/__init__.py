"""The short-lived process that stores a submitted model, valid inputs, and its framework's outputs.

It runs in Tunedeck's own environment, or for TVM's own objects in the job's runtime, and so on Python 3.10. It
reaches `worker` by relative imports as `boot.py` requires.
"""
