"""Running kernels and builds on a job's device. Only `launcher` asks which kind that is."""
