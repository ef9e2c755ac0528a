"""TVM's two versions, and the workarounds for their faults."""
