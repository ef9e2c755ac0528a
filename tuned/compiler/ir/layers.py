"""What a constructed kernel computes. A read's `tensor` is the position of one of the kernel's arguments."""

import dataclasses
import functools
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeGuard, TypeVar, get_args

from . import cells, text
from .formulas import Formula, Number, Read, Result, Softmax, guarded, masked
from .open_sizes import Dimension, Open, Quotient, dimensions_of, is_open, least, value_at
from .sizes import Argument, Shape, Whole, ceil_div

Pair = tuple[int, int]  # down, and across
NO_EPILOGUE = Result()
ZERO = Number(0.0)
ONE = Number(1.0)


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
class Planes:
    """The third axis of a window. The images of its layer are then the planes of one volume after another."""

    size: int
    stride: int
    dilation: int
    before: int
    given: int  # planes in a volume of the source
    made: int  # and in one of the result

    def under(self, image: Whole, tap: Whole) -> tuple[Whole, Whole]:
        """The volume that a plane of results looks at, and the plane of it under a tap. That may lie in the padding."""
        return image // self.made, image % self.made * self.stride + tap * self.dilation - self.before


@dataclass(frozen=True)
class Blocks:
    """Of a weight that is stored in few bits. Each has a zero and a scale for so many terms of a column's sum."""

    size: int
    bits: int  # 4 or 8; a number's higher ones do not count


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

    The weight's axes are the window's two, a group's channels, and the result's. With `planes`, it has the group's
    channels once for each tap along that axis. If it is of int8, the source holds whole numbers from 0 to 255.

    With `blocks`, it is of uint8 and stands for (number - zero) * scale. Those two have an axis for the blocks, and
    one for the columns.
    """

    shape: Shape
    source: Formula
    source_shape: Shape
    weight: Read
    window: Window | None = None
    groups: int = 1
    padding: Formula = ZERO  # its reads have no axes
    epilogue: Formula = NO_EPILOGUE
    planes: Planes | None = None
    blocks: Blocks | None = None
    zero: Formula = ZERO
    scale: Formula = ONE

    @property
    def channels(self) -> int:
        """The terms that each pixel under the window adds to a result."""
        return (self.planes.size if self.planes else 1) * self.source_shape[-1] // self.groups

    @property
    def weight_shape(self) -> Shape:
        return *(self.window or Window()).size, self.channels, self.shape[-1]

    @property
    def depth(self) -> int:
        return math.prod(self.weight_shape[:-1])

    @property
    def scale_shape(self) -> Shape:
        """Of `zero` and `scale`."""
        assert self.blocks
        return ceil_div(self.depth, self.blocks.size), self.shape[-1]


@dataclass(frozen=True)
class Depthwise:
    """A window over each channel: the sum, with weights or without, or the maximum."""

    shape: Shape
    source: Formula
    source_shape: Shape
    window: Window
    operator: str
    weight: Read | None = None  # its axes are the window's two, and the channels
    epilogue: Formula = NO_EPILOGUE


@dataclass(frozen=True)
class BatchMatmul:
    """Matrix products of two operands that are known only at run time. If `left` is a read, its rows are dense."""

    shape: Shape
    depth: int
    left: Formula
    right: Formula
    epilogue: Formula = NO_EPILOGUE
    is_whole: bool = False  # both hold whole numbers of at most 255 in size, and their sums fit in 32 bits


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
    """Entries of a constant table, as rows of the result. An index out of range reads the nearest entry.

    The entries are the columns of a product's weight, or with `by_rows` the rows of a plain matrix.
    """

    shape: Shape
    index: Read  # its axes are the result's, without the last
    weight: Read
    columns: int  # its entries
    by_rows: bool = False
    epilogue: Formula = NO_EPILOGUE


@dataclass(frozen=True)
class Resize:
    """Bilinear interpolation of images, channels last. A sample outside the image is the nearest pixel."""

    shape: Shape
    source: Formula
    source_shape: Shape
    aligns_corners: bool  # or else the images' edges, half a pixel further out, are aligned
    epilogue: Formula = NO_EPILOGUE

    def position(self, axis: int, result: Whole) -> tuple[Whole, int]:
        """Where a result lies in the source, down or across, as a numerator and a denominator."""
        old, new = self.source_shape[axis + 1], self.shape[axis + 1]
        return (
            (result * (old - 1), max(1, new - 1)) if self.aligns_corners else (result * 2 * old + (old - new), 2 * new)
        )


@dataclass(frozen=True)
class Recurrent:
    """A recurrent layer's loop. Its axes are the cell's states, the steps, the batch, the directions and the units.

    The weight's last axis counts through the directions, the gates and the units. The stored weight is `gain` times
    too large, which is a power of two. Without that, the made-up weights of a check would make the loop chaotic.
    """

    shape: Shape
    cell: str  # see `cells`
    runs_backwards: tuple[bool, ...]  # for each direction
    given: Formula  # the inputs' share of the gates: its axes are the steps, the batch, and the weight's last
    weight: Read
    bias: Formula  # along the weight's last axis
    initial: Formula  # as the layer, without the axes of the states and the steps
    initial_memory: Formula = ZERO  # likewise, for an LSTM's second state

    @property
    def gain(self) -> int:
        return 1 << math.isqrt(self.shape[-1]).bit_length()

    @property
    def columns(self) -> int:
        return len(self.runs_backwards) * cells.GATES[self.cell] * self.shape[-1]

    @property
    def first_states(self) -> list[Formula]:
        return [self.initial, self.initial_memory][: self.shape[0]]


Layer = Rows | Columns | Matmul | Depthwise | BatchMatmul | Attention | Concat | Lookup | Resize | Recurrent
AnyLayer = TypeVar("AnyLayer", bound=Layer)


@dataclass(frozen=True)
class Policy:
    """What a job allows the kernels of a layer, beyond computing it in the plain way."""

    precision: str = "float32"  # the lowest that its float32 factors may be rounded to, or `auto` for any
    winograd: int = 0  # the largest tile whose weights the build has room for
    libraries: tuple[str, ...] = ()  # the back ends that compete with the device's own
    offloads: bool = False  # the last of those takes the place of the device's own

    @property
    def allows_bfloat16(self) -> bool:
        return self.precision in ("bfloat16", "auto")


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
        return self.exactly_at(own)

    def exactly_at(self, dims: Mapping[str, int]) -> "Problem":
        """`dims` has each of its dimensions, in their order."""
        fixed: Problem = _with_sizes(self, lambda size: value_at(size, dims))
        return dataclasses.replace(fixed, general=self, dims=tuple(dims.items()))


def _with_sizes(value: Any, change: Callable[[int], int]) -> Any:
    """With each open size in it changed."""
    if isinstance(value, Open):
        return change(value)
    if isinstance(value, tuple):
        return tuple(_with_sizes(each, change) for each in value)
    if dataclasses.is_dataclass(value):
        return type(value)(**{name: _with_sizes(each, change) for name, each in vars(value).items()})  # type: ignore[misc]
    return value


def has_epilogue(layer: Layer) -> TypeGuard[Columns | Matmul | Depthwise | BatchMatmul | Lookup | Resize]:
    return isinstance(layer, Columns | Matmul | Depthwise | BatchMatmul | Lookup | Resize)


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
    if isinstance(layer, Matmul):
        return layer.weight.dtype not in ("int8", "uint8")
    return not layer.is_whole if isinstance(layer, BatchMatmul) else isinstance(layer, Attention | Recurrent)


_KINDS = [*get_args(Layer), *get_args(Formula), Window, Planes, Blocks, Policy, Problem, Open, Dimension, Quotient]


def from_text(given: str) -> Layer:
    layer: Layer = text.loads(given, _KINDS)
    return layer


@functools.lru_cache(4096)
def problem_from_text(given: str) -> Problem:
    problem: Problem = text.loads(given, _KINDS)
    return problem
