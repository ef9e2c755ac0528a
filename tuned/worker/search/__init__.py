"""The parts of a search that need no TVM: first candidates, and steps from the best one."""
