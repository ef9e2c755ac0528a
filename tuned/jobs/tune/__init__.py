"""Preparing and tuning a job: the daemon's side of each round."""
