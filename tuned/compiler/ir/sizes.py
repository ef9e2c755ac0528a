"""Shapes, the types of elements, and arithmetic on sizes."""

import itertools
import math
from typing import Any, TypeVar

Whole = TypeVar("Whole", bound=Any)
Shape = tuple[int, ...]
Argument = tuple[Shape, str]  # a tensor's shape and type

BYTES = {"float32": 4, "float16": 2, "bfloat16": 2, "bool": 1, "int8": 1, "uint8": 1, "int32": 4, "int64": 8}
HALF_TYPES = ("float16", "bfloat16")
FLOAT_TYPES = ("float32", *HALF_TYPES)


def bytes_of(argument: Argument) -> int:
    return math.prod(argument[0]) * BYTES[argument[1]]


def broadcast_shapes(*shapes: Shape) -> Shape:
    """Of shapes that are known to go together. An open size never stretches."""
    axes = itertools.zip_longest(*map(reversed, shapes), fillvalue=1)
    return tuple(next((size for size in sizes if size != 1), 1) for sizes in axes)[::-1]


def ceil_div(total: Whole, size: Any) -> Whole:
    """It serves a kernel's values too, which must not be negative."""
    quotient: Whole = (total + (size - 1)) // size
    return quotient


def round_up(total: Whole, size: Any) -> Whole:
    multiple: Whole = ceil_div(total, size) * size
    return multiple
