"""Looking after this machine and the home on it."""
