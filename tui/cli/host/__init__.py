"""The commands that need the daemon's own code. The client alone lacks it, so each is imported only when it is used."""
