"""The tensors that will exist in memory, and the steps that make them. A read's `tensor` is a number among them."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from . import formulas, layers, reference
from .formulas import Formula, Number, Read
from .layers import Layer, Policy, Rows
from .open_sizes import greatest, is_open
from .sizes import BYTES, Shape
from .views import View

MAX_FOLDED_BYTES = 65536  # arithmetic on constants that would add more to a build is left for run time


@dataclass(frozen=True)
class Capabilities:
    """What a back end needs of the way in which a graph is cut."""

    reads_masks_by_query: bool = False  # so a mask that several heads share is worth transposing
    most_parts: int = 0  # of a concatenation
    reads_float16: bool = False  # so it can take a model that is in float16
    # A product does, so arithmetic on its source costs little, and that may be several tensors or planes.
    copies_sources: bool = False
    reads_caches: bool = False  # attention takes its keys and values in two parts
    looks_up: bool = False  # in constant tables, so that one which is also a product's weight is stored once
    resizes: bool = False
    unpacks_weights: bool = False  # a product of floats does, so a weight of 4 or 8 bits stays so


@dataclass(eq=False)
class Tensor:
    shape: Shape
    dtype: str
    array: np.ndarray | None = None  # if it is a constant
    expression: Any = None  # if the graph has it already
    keeps_float32: bool = False  # whatever the plan's precision

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def bytes(self) -> int:
        return self.size * BYTES[self.dtype]


@dataclass(eq=False)
class Step:
    layer: Layer
    output: int
    policy: Policy
    own_dims: dict[str, int] = field(default_factory=dict)  # the sizes of dimensions that only its layer has

    @property
    def inputs(self) -> list[int]:
        own = layers.formulas_of(self.layer).values()
        return list(dict.fromkeys(read.tensor for formula in own for read in formulas.reads(formula)))


@dataclass(eq=False)
class Handover:
    """A value of the graph that TVM's own part needs, and the tensor that holds it."""

    variable: Any
    tensor: int

    @property
    def inputs(self) -> list[int]:
        return [self.tensor]


@dataclass(eq=False)
class Kept:
    """An operator of the graph that stays as it is."""

    source: Any
    inputs: list[int] = field(default_factory=list)


class Plan:
    def __init__(self, capabilities: Capabilities, precision: str) -> None:
        self.capabilities = capabilities
        self.precision = precision
        self.tensors: list[Tensor] = []
        self.steps: list[Step | Handover | Kept] = []
        self.makers: dict[int, Step] = {}
        self._stored: dict[object, View] = {}
        self._copied: dict[int, View] = {}  # by tensor, what was stored only to be reshaped

    def add(self, tensor: Tensor) -> View:
        self.tensors.append(tensor)
        read = Read(len(self.tensors) - 1, 0, formulas.dense_strides(tensor.shape), tensor.dtype)
        return View(tensor.shape, read, tensor.dtype)

    def constant(self, array: np.ndarray, expression: Any = None) -> View:
        first = array.flat[0]
        if array.dtype == "float32" and math.isfinite(first) and first == array.flat[-1] and (array == first).all():
            return View(array.shape, Number(float(first)))
        return self.add(Tensor(array.shape, array.dtype.name, np.asarray(array, order="C"), expression))

    def computed(self, layer: Layer, shape: Shape, dtype: str = "float32") -> View:
        view = self.add(Tensor(shape, dtype))
        may_round = layers.multiplies_floats(layer) or (isinstance(layer, layers.Matmul) and layer.blocks)
        may_quantize = isinstance(layer, layers.Lookup) and not layer.by_rows and self.precision == "auto"
        policy = Policy(self.precision if may_round or may_quantize else "float32")
        self.makers[len(self.tensors) - 1] = step = Step(layer, len(self.tensors) - 1, policy)
        self.steps.append(step)
        return view

    @property
    def layer_steps(self) -> list[Step]:
        return [step for step in self.steps if isinstance(step, Step)]

    def readers(self) -> dict[int, list[Any]]:
        """The steps that read each tensor."""
        readers = defaultdict(list)
        for step in self.steps:
            for tensor in step.inputs:
                readers[tensor].append(step)
        return readers

    def is_constant(self, formula: Formula) -> bool:
        are_known = all(
            self.tensors[read.tensor].array is not None and not is_open(read.offset, *read.strides)
            for read in formulas.reads(formula)
        )
        return are_known and not formulas.has_reduction(formula)

    def is_unfinished(self, read: Read) -> bool:
        """Whether it reads a layer that could still take arithmetic into its epilogue."""
        return read.tensor in self.makers and layers.has_epilogue(self.makers[read.tensor].layer)

    def array(self, view: View) -> np.ndarray:
        """Of a constant view."""
        return reference.evaluated(view.formula, view.shape, lambda number: np.asarray(self.tensors[number].array))

    def follows_from_constants(self, formula: Formula) -> bool:
        """Whether it is a constant, perhaps by way of elementwise layers whose results would be too large to store."""

        def follows(read: Read) -> bool:
            layer = self.makers[read.tensor].layer if read.tensor in self.makers else None
            if isinstance(layer, Rows) and not is_open(*layer.shape):
                return self.follows_from_constants(layer.formula)
            return self.is_constant(read)

        return all(map(follows, formulas.reads(formula))) and not formulas.has_reduction(formula)

    def worked_out(self, view: View, part: Callable[[Formula], Formula] = lambda formula: formula) -> np.ndarray:
        """Of a view that follows from constants. With `part`, only that part of the last arithmetic that made it."""

        def array_of(number: int) -> np.ndarray:
            if number not in self.makers:
                return np.asarray(self.tensors[number].array)
            layer: Any = self.makers[number].layer
            own = View(layer.shape, layer.formula)
            return np.ascontiguousarray(self.worked_out(own, part) if is_copy else self.worked_out(own), "float32")

        is_copy = isinstance(view.formula, Read) and view.formula.tensor in self.makers
        return reference.evaluated(view.formula if is_copy else part(view.formula), view.shape, array_of)

    def can_fold(self, view: View) -> bool:
        """Whether it is a constant that takes little more room than the constants that it comes from."""
        if is_open(*view.shape) or not self.is_constant(view.formula):
            return False
        given = sum(view.extent(read) * BYTES[read.dtype] for read in formulas.reads(view.formula))
        return view.size * BYTES[view.dtype] - given <= MAX_FOLDED_BYTES

    def stored(self, view: View) -> View:
        """As a mere read, with its axes in the order of its largest operand's in memory."""
        if isinstance(view.formula, Read | Number) and getattr(view.formula, "dtype", view.dtype) == view.dtype:
            return view
        found = formulas.reads(view.formula)
        if formulas.has_reduction(view.formula) or not found:
            return self.stored_as(view, range(view.rank))
        largest = max(found, key=lambda read: (view.extent(read), self.is_unfinished(read)))
        order = in_memory_order(view.shape, largest.strides) if view.is_whole(largest) else range(view.rank)
        return self.stored_as(view, order)

    def stored_as(self, view: View, order: Sequence[int]) -> View:
        """As a read of the whole of a tensor that has its axes in this order."""
        order = tuple(order)
        if order != tuple(range(view.rank)):
            view = self.stored(view) if formulas.has_reduction(view.formula) else view
            dense = self.stored_as(view.permuted(order), range(view.rank))
            return dense.permuted([order.index(axis) for axis in range(view.rank)])
        if isinstance(read := view.formula, Read) and view.is_dense(read):
            tensor = self.tensors[read.tensor]
            if (tensor.size, tensor.dtype) == (view.size, view.dtype):
                return view
        if view not in self._stored:
            if self.can_fold(view):
                array = np.asarray(self.array(view), view.dtype, order="C")
                self._stored[view] = self.add(Tensor(view.shape, view.dtype, array))
            else:
                simple = _with_fewest_axes(view)
                self._stored[view] = self.computed(Rows(simple.shape, simple.formula), view.shape, view.dtype)
        return self._stored[view]

    def loose(self, view: View) -> View:
        """One that can be rearranged."""
        return self.stored(view) if formulas.has_reduction(view.formula) else view

    def reshaped(self, view: View, shape: Shape) -> View:
        if shape == view.shape:
            return view
        view = self.loose(view)
        if found := view.reshaped(shape):
            return found
        if (order := _with_channels_last(view, shape)) and (found := self.stored_as(view, order).reshaped(shape)):
            return found
        dense = as_read(self.stored_as(view, range(view.rank)))
        if view.dtype == "float32" and dense.tensor in self.makers and view.formula != dense:
            self._copied[dense.tensor] = view
        return View(shape, replace(dense, strides=formulas.dense_strides(shape)), view.dtype)

    def without_copies(self, view: View) -> View:
        """It reads past a copy that a reshape has made, if a later reshape has undone that one."""

        def original(read: Read) -> Formula:
            return (read.tensor in self._copied and self._copied[read.tensor].as_read_by(read, view.shape)) or read

        return replace(view, formula=formulas.with_reads(view.formula, original))

    def weight(self, array: np.ndarray, origin: object) -> Read:
        """A constant of its own, even if its elements are all the same. Layers with one `origin` share it."""
        if origin not in self._stored:
            self._stored[origin] = self.add(Tensor(array.shape, array.dtype.name, np.ascontiguousarray(array)))
        return as_read(self._stored[origin])

    def hand_over(self, variable: Any, view: View) -> None:
        self.steps.append(Handover(variable, as_read(self.stored_as(view, range(view.rank))).tensor))


def as_read(view: View) -> Read:
    assert isinstance(view.formula, Read)
    return view.formula


def in_memory_order(shape: Shape, strides: Shape) -> list[int]:
    """Axes of one element keep their places."""
    axes = [axis for axis, size in enumerate(shape) if size != 1]
    moving = iter(sorted(axes, key=lambda axis: -greatest(abs(strides[axis]))))
    return [next(moving) if size != 1 else axis for axis, size in enumerate(shape)]


def _with_channels_last(view: View, shape: Shape) -> list[int] | None:
    """An order in which to store an image that is reshaped, if its channels are last in memory and stay an axis."""
    largest = max(formulas.reads(view.formula), key=view.extent)
    keeps_channels = len(shape) > 2 and view.shape[:2] == shape[:2] and not is_open(shape[1])
    return [0, *range(2, view.rank), 1] if keeps_channels and largest.strides[1] == 1 else None


def _with_fewest_axes(view: View) -> View:
    if formulas.has_reduction(view.formula):
        return view
    view = view.reshaped(tuple(size for size in view.shape if size != 1) or (1,)) or view
    for axis in reversed(range(view.rank - 1)):
        shape = view.shape
        view = view.reshaped((*shape[:axis], shape[axis] * shape[axis + 1], *shape[axis + 2 :])) or view
    return view
