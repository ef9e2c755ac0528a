"""Timing several jobs' builds against each other: when someone asks, and to judge a race."""
