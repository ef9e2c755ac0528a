"""Reaching a daemon on another machine, through the input and output of an `ssh` that runs `tunedeck bridge`."""
