"""Plots, colours and the terminal. Nothing here reads a job."""
