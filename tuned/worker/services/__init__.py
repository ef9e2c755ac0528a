"""What answers the daemon's orders: one class for each kind of process."""
