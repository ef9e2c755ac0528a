"""What imports Dask: the bridge that a daemon starts, the keeper of a cluster that we start, and its nodes."""
