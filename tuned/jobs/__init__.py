"""A job's life in the daemon: submitting, tuning and building it, and its records."""
