"""How each operator is written in the normal form. Importing a module enters its rewrites in the table."""

from . import (  # noqa: F401
    arithmetic,
    control_flow,
    convolutions,
    fused,
    indexing,
    pooling,
    quantized,
    recurrent,
    resizing,
    sampling,
    sequences,
    shapes,
    signals,
)
from .table import REWRITES

__all__ = ["REWRITES"]
