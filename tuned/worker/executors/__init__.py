"""Running a call on the job's device: this machine's CPU, one of its GPUs, or an RPC server."""
