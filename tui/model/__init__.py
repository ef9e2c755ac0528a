"""What the app knows: its link to the daemon, and what the user has selected."""
