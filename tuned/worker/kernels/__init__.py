"""Constructed kernels for CPUs: a layer says what to compute, a design says how, and a writer turns both into LLVM IR.

Only `definitions`, `functions` and `probes` need TVM.
"""
