"""TVM's own logs: reading, following and merging them. It needs no TVM, and evaluates nothing that it reads."""
