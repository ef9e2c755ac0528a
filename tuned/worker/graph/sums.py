"""The types in which TVM's own kernels sum. Left alone, they add one term after another in their operands' type."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from ..setup import Setup

MOST_NARROW_TERMS = 256
MOST_SOFTMAX_TERMS = 4096  # a longer softmax is worth the further kernels that a wide sum takes
_CONVOLUTIONS = [f"nn.conv{rank}d{kind}" for rank in (1, 2, 3) for kind in ("", "_transpose")]
PRODUCTS = ("matmul", "nn.dense", "nn.matmul", "nn.batch_matmul", *_CONVOLUTIONS)
_POOLS = [f"nn.{kind}avg_pool{rank}d" for kind in ("", "adaptive_", "global_") for rank in (1, 2, 3)]
SUMS = ("sum", "mean", "variance", "cumsum", "nn.softmax", "nn.log_softmax", *_POOLS)
NARROW_TYPES = ("float16", "float32")


def widest(setup: Setup) -> str:
    return "float64" if setup.target["kind"] in ("llvm", "cuda") else "float32"


def accumulator(operator: str, attributes: Any, shape: Sequence[int], result: Sequence[int], setup: Setup) -> str:
    """For one of `SUMS`. A norm magnifies the last bit of its mean, so a mean is wide whatever its length."""
    if operator == "cumsum":
        terms = math.prod(shape) if attributes.axis is None else shape[int(attributes.axis)]
    else:
        terms = math.prod(shape) // max(1, math.prod(result))
    return widest(setup) if operator == "mean" or terms > MOST_NARROW_TERMS else "float32"


def is_long_softmax(operator: str, attributes: Any, shape: Sequence[int]) -> bool:
    return operator == "nn.softmax" and shape[int(attributes.axis)] > MOST_SOFTMAX_TERMS


def long_softmax(operators: Any, cast: Callable[[Any, str], Any], x: Any, axis: int, setup: Setup) -> Any:
    """In float32, with Relay's or Relax's operators."""
    x = cast(x, "float32")
    powers = operators.exp(operators.subtract(x, operators.max(x, axis=axis, keepdims=True)))
    total = operators.sum(cast(powers, widest(setup)), axis=axis, keepdims=True)
    return operators.divide(powers, cast(total, "float32"))
