"""Turning a Relay graph into layers for constructed kernels. Operators that are no part of a layer stay TVM's."""
