"""Offering subgraphs of a model to libraries. Only `catalog` and `openblas` can be imported without TVM."""
