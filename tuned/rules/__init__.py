"""Every decision that the daemon makes, as plain functions with no I/O."""
