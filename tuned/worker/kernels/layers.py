"""What a constructed kernel computes. A read's `tensor` is the position of one of the kernel's arguments."""

import dataclasses
import json
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from .formulas import Apply, Fold, Formula, Number, Read, Result, Shape, Softmax

Pair = tuple[int, int]  # down, and across
NO_TAIL, ZERO = Result(), Number(0.0)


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
    """A fold along the last axis but one, as in a global pooling. `shape` lacks that axis."""

    shape: Shape
    operator: str
    length: int
    source: Formula
    tail: Formula = NO_TAIL


@dataclass(frozen=True)
class Product:
    """A convolution, channels last, or without a window a matrix product. The weight is a constant.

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
    may_round: bool = False  # to bfloat16
    winograd: int = 0  # the largest tile whose weights the build has room for
    tail: Formula = NO_TAIL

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
    tail: Formula = NO_TAIL


@dataclass(frozen=True)
class BatchProduct:
    """Matrix products of two operands that are known only at run time. `left` is dense along its rows."""

    shape: Shape
    depth: int
    left: Read
    right: Formula
    tail: Formula = NO_TAIL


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
    is_guarded: bool  # a query that may see no key gives zeros, not NaN
    may_round: bool = False


Layer = Rows | Columns | Product | Depthwise | BatchProduct | Attention
AnyLayer = TypeVar("AnyLayer", bound=Layer)
_KINDS = {
    kind.__name__: kind
    for kind in (Number, Read, Result, Apply, Fold, Softmax, Window)  # noqa: RUF005
    + (Rows, Columns, Product, Depthwise, BatchProduct, Attention)
}


def formulas_of(layer: Layer) -> dict[str, Formula]:
    return {name: value for name, value in vars(layer).items() if isinstance(value, Formula)}


def with_formulas(layer: AnyLayer, change: Callable[[Formula], Formula]) -> AnyLayer:
    changes: dict[str, Any] = {name: change(formula) for name, formula in formulas_of(layer).items()}
    return dataclasses.replace(layer, **changes)


def as_text(layer: Layer) -> str:
    return json.dumps(layer, default=lambda part: {type(part).__name__: list(vars(part).values())})


def from_text(text: str) -> Layer:
    def frozen(value: Any) -> Any:
        return tuple(map(frozen, value)) if isinstance(value, list) else value

    def made(found: dict[str, list[Any]]) -> Any:
        ((kind, fields),) = found.items()
        return _KINDS[kind](*frozen(fields))

    layer: Layer = json.loads(text, object_hook=made)
    return layer
