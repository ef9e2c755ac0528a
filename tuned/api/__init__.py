"""What clients reach: the sockets, the requests that arrive on them, and the inbox."""
