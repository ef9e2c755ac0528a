"""From a stored model to the graph whose kernels are tuned, in Relax and in Relay."""
