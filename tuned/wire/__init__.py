"""What the daemon and its children say to each other. It needs only the standard library, on Python 3.10."""
