"""`tunedeck selftest`: small real jobs, in a daemon and a home of their own."""
