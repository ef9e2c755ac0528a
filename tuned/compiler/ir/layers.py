"""What a constructed kernel computes. A read's `tensor` is the position of one of the kernel's arguments."""

import dataclasses
import functools
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar, get_args

from . import text
from .formulas import Formula, Number, Read, Result, Softmax, guarded, masked
from .sizes import Argument, Shape

Pair = tuple[int, int]  # down, and across
NO_EPILOGUE = Result()
ZERO = Number(0.0)


@dataclass(frozen=True)
class Window:
    size: Pair = (1, 1)
    stride: Pair = (1, 1)
    dilation: Pair = (1, 1)
    before: Pair = (0, 0)  # the padding; what is needed after the image follows from the result's size

    def reach(self, axis: int, results: int) -> int:
        """How many pixels that many results look at."""
        return (results - 1) * self.stride[axis] + (self.size[axis] - 1) * self.dilation[axis] + 1


@dataclass(frozen=True)
class Rows:
    """Elementwise arithmetic, perhaps with sums and maxima of rows, as in a layer norm."""

    shape: Shape
    formula: Formula


@dataclass(frozen=True)
class Columns:
    """A reduction along the last axis but one, as in a global pooling. `shape` lacks that axis."""

    shape: Shape
    operator: str
    length: int
    source: Formula
    epilogue: Formula = NO_EPILOGUE


@dataclass(frozen=True)
class Matmul:
    """A matrix product with a constant weight, or with a window a convolution, channels last.

    The weight's axes are the window's two, a group's channels, and the result's. If it has 8 bits, the source holds
    whole numbers from 0 to 255.
    """

    shape: Shape
    source: Formula
    source_shape: Shape
    weight: Read
    window: Window | None = None
    groups: int = 1
    padding: Formula = ZERO  # its reads have no axes
    epilogue: Formula = NO_EPILOGUE

    @property
    def depth(self) -> int:
        return math.prod(self.window.size if self.window else ()) * self.source_shape[-1] // self.groups


@dataclass(frozen=True)
class Depthwise:
    """A window over each channel: the sum, with weights or without, or the maximum."""

    shape: Shape
    source: Read
    source_shape: Shape
    window: Window
    operator: str
    weight: Read | None = None  # its axes are the window's two, and the channels
    epilogue: Formula = NO_EPILOGUE


@dataclass(frozen=True)
class BatchMatmul:
    """Matrix products of two operands that are known only at run time. `left` is dense along its rows."""

    shape: Shape
    depth: int
    left: Read
    right: Formula
    epilogue: Formula = NO_EPILOGUE


@dataclass(frozen=True)
class Attention:
    """softmax(score(query · key)) · value. The last axes of each operand are its tokens and their features."""

    shape: Shape
    strides: Shape  # of the result
    keys: int
    depth: int
    query: Formula
    key: Formula
    value: Formula
    score: Formula  # its last axes are the queries and the keys
    is_guarded: bool  # a query whose softmax is NaN, for whatever reason, gives zeros
    is_masked: bool = False  # only a query that may see no key does, as in torch

    @property
    def shares(self) -> Formula:
        """What each value is multiplied by."""
        softmax = Softmax(self.score, self.keys)
        return masked(softmax) if self.is_masked else guarded(softmax) if self.is_guarded else softmax


@dataclass(frozen=True)
class Concat:
    """Formulas side by side along an axis. Each has the layer's shape, apart from its own size along that axis."""

    shape: Shape
    axis: int
    sizes: Shape
    parts: tuple[Formula, ...]

    @property
    def shapes(self) -> list[Shape]:
        return [(*self.shape[: self.axis], size, *self.shape[self.axis + 1 :]) for size in self.sizes]


Layer = Rows | Columns | Matmul | Depthwise | BatchMatmul | Attention | Concat
AnyLayer = TypeVar("AnyLayer", bound=Layer)


@dataclass(frozen=True)
class Policy:
    """What a job allows the kernels of a layer, beyond computing it in the plain way."""

    precision: str = "float32"  # the lowest that its float32 factors may be rounded to
    winograd: int = 0  # the largest tile whose weights the build has room for
    libraries: tuple[str, ...] = ()  # the back ends that compete with the device's own
    offloads: bool = False  # the last of those takes the place of the device's own


@dataclass(frozen=True)
class Problem:
    """All that a back end is told of a kernel."""

    layer: Layer
    arguments: tuple[Argument, ...]  # its inputs, and then its output
    policy: Policy = Policy()


def formulas_of(layer: Layer) -> dict[str, Formula]:
    """By their fields' names. The parts of a concatenation are numbered."""
    if isinstance(layer, Concat):
        return {str(number): part for number, part in enumerate(layer.parts)}
    return {name: value for name, value in vars(layer).items() if isinstance(value, Formula)}


def with_formulas(layer: AnyLayer, change: Callable[[Formula], Formula]) -> AnyLayer:
    changes: dict[str, Any] = {name: change(formula) for name, formula in formulas_of(layer).items()}
    return dataclasses.replace(layer, **{"parts": tuple(changes.values())} if isinstance(layer, Concat) else changes)


def multiplies_floats(layer: Layer) -> bool:
    """Whether it has products whose factors could be rounded."""
    return layer.weight.dtype != "int8" if isinstance(layer, Matmul) else isinstance(layer, BatchMatmul | Attention)


_KINDS = [*get_args(Layer), *get_args(Formula), Window, Policy, Problem]


def from_text(given: str) -> Layer:
    layer: Layer = text.loads(given, _KINDS)
    return layer


@functools.lru_cache(4096)
def problem_from_text(given: str) -> Problem:
    problem: Problem = text.loads(given, _KINDS)
    return problem
