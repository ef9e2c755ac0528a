"""The child that runs a build's folder or wheel as a service does, so that it can be timed without its job."""
