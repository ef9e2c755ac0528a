"""What a constructed kernel computes. A read's `tensor` is the position of one of the kernel's arguments."""

import dataclasses
import functools
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeGuard, TypeVar, get_args

from . import text
from .formulas import Formula, Number, Read, Result, Softmax, guarded, masked
from .open_sizes import Dimension, Open, Quotient, dimensions_of, is_open, least, value_at
from .sizes import Argument, Shape, Whole

Pair = tuple[int, int]  # down, and across
NO_EPILOGUE = Result()
ZERO = Number(0.0)


@dataclass(frozen=True)
class Window:
    size: Pair = (1, 1)
    stride: Pair = (1, 1)
    dilation: Pair = (1, 1)
    before: Pair = (0, 0)  # the padding; what is needed after the image follows from the result's size

    def reach(self, axis: int, results: Whole) -> Whole:
        """How many pixels that many results look at."""
        reach: Whole = (results - 1) * self.stride[axis] + ((self.size[axis] - 1) * self.dilation[axis] + 1)
        return reach

    def stays_inside(self, image: Shape, result: Shape) -> bool:
        """Whether it reads no padding, at any size."""
        spare = [image[axis + 1] - self.reach(axis, result[axis + 1]) for axis in (0, 1)]
        return not any(self.before) and min(map(least, spare)) >= 0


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
    # So many of the keys come from a cache. `key` and `value` then count their tokens from the first that does not.
    past: int = 0
    past_key: Formula | None = None
    past_value: Formula | None = None

    def pieces(self, operand: str) -> list[tuple[Formula, Shape]]:
        """Of the keys or the values, in the order of their tokens."""
        size = self.depth if operand == "key" else self.shape[-1]
        pieces = [(getattr(self, f"past_{operand}"), self.past), (getattr(self, operand), self.keys - self.past)]
        return [(formula, (*self.shape[:-2], tokens, size)) for formula, tokens in pieces if formula]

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


@dataclass(frozen=True)
class Lookup:
    """Columns of a product's weight, as rows of the result. An index out of range reads the nearest column."""

    shape: Shape
    index: Read  # its axes are the result's, without the last
    weight: Read
    columns: int


Layer = Rows | Columns | Matmul | Depthwise | BatchMatmul | Attention | Concat | Lookup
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
    general: "Problem | None" = None  # if sizes stay open: the problem that its kernels must solve at any of them
    dims: tuple[tuple[str, int], ...] = ()  # at which that becomes this one

    @property
    def dimensions(self) -> list[Dimension]:
        """Those that its sizes depend on."""
        found = list[int]()
        _with_sizes(self, lambda size: found.append(size) or size)  # type: ignore[func-returns-value]
        return dimensions_of(*found)

    @property
    def load(self) -> int:
        """The size that the best design depends on most."""
        by_queries = isinstance(self.layer, Attention) and is_open((self.general or self).layer.shape[-2])
        return self.layer.shape[-2] if by_queries else math.prod(self.layer.shape)

    def at(self, dims: Mapping[str, int]) -> "Problem":
        """With these sizes, to be tuned at. An empty tensor cannot be timed, so they grow until there is none.

        A dimension that only the layer has takes its least size.
        """
        own = {each.name: max(1, dims[each.name]) if each.name in dims else each.low for each in self.dimensions}
        if not own:
            return self
        highs = {each.name: each.high for each in self.dimensions}
        while own != highs and not all(value_at(size, own) for shape, _ in self.arguments for size in shape):
            own = {name: min(size + 1, highs[name]) for name, size in own.items()}  # as for x[1:] of one element
        fixed: Problem = _with_sizes(self, lambda size: value_at(size, own))
        return dataclasses.replace(fixed, general=self, dims=tuple(own.items()))


def _with_sizes(value: Any, change: Callable[[int], int]) -> Any:
    """With each open size in it changed."""
    if isinstance(value, Open):
        return change(value)
    if isinstance(value, tuple):
        return tuple(_with_sizes(each, change) for each in value)
    if dataclasses.is_dataclass(value):
        return type(value)(**{name: _with_sizes(each, change) for name, each in vars(value).items()})  # type: ignore[misc]
    return value


def has_epilogue(layer: Layer) -> TypeGuard[Columns | Matmul | Depthwise | BatchMatmul]:
    return isinstance(layer, Columns | Matmul | Depthwise | BatchMatmul)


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


_KINDS = [*get_args(Layer), *get_args(Formula), Window, Policy, Problem, Open, Dimension, Quotient]


def from_text(given: str) -> Layer:
    layer: Layer = text.loads(given, _KINDS)
    return layer


@functools.lru_cache(4096)
def problem_from_text(given: str) -> Problem:
    problem: Problem = text.loads(given, _KINDS)
    return problem
