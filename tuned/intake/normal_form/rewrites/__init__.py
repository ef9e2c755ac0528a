"""How each operator is written in the normal form. Importing a module enters its rewrites in the table."""

from . import (  # noqa: F401
    arithmetic,
    attention,
    control_flow,
    convolutions,
    einsum,
    experts,
    fused,
    group_query,
    indexing,
    linear_attention,
    packed,
    pooling,
    quantized,
    recurrent,
    resizing,
    rotary,
    sampling,
    sequences,
    shapes,
    signals,
)
from .table import REWRITES

__all__ = ["REWRITES"]
