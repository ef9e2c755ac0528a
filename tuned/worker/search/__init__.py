"""The parts of a search that need no TVM: first candidates, steps from the best one, and the cost model."""
