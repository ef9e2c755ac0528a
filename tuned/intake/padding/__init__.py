"""Showing that a request may be padded, or its batch split, without changing its answer.

Two things must hold. No output may depend on what the padding holds: `tracing` follows it through each shape's graph,
for every length and all values at once. And none may depend on the length itself, which a graph of fixed sizes has lost
among its constants: `probes` compares the framework at a request's own size with the framework on the padded request.
"""
