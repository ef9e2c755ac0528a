"""Offering subgraphs of a model to libraries. Only `catalog` can be imported without TVM."""
