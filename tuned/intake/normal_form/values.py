"""A graph's tensors and nodes, with what is known of them before the model runs."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import onnx

from ...compiler.ir.open_sizes import is_open


class NotFixed(Exception):
    """A shape or a value that was asked for depends on the data."""


class NoNormalForm(Exception):
    """Says why, as a clause about the node at hand."""


def integers(sizes: Any) -> np.ndarray:
    """Of int64, unless some are open."""
    array = np.array(sizes, object)
    return array if is_open(*array.flat) else array.astype("int64")


@dataclass(eq=False)
class Value:
    """Arithmetic on it adds nodes to its graph. A Python number takes its type."""

    graph: Any = field(repr=False)
    name: str
    dtype: np.dtype
    sizes: tuple[int | None, ...] | None  # None for what depends on the data
    array: np.ndarray | None = field(default=None, repr=False)  # if it does not depend on the inputs
    stored_bytes: int = 0  # of the stored constants that it is, or is computed from
    bits: int | None = None  # of a constant whose type in the model is narrower than `dtype`
    limits: tuple[int, int] | None = None  # its least and its greatest value, if it has integers and they are known
    exact: np.ndarray | None = field(default=None, repr=False)  # its elements, if they follow from the open sizes
    doubt: str | None = None  # why they have no expression, though they follow from those
    repeated: "Value | None" = None  # the tensor that it is an Expand of
    reshaped: "Value | None" = None  # the tensor that it is a Reshape of
    coordinates: Sequence["Value"] = ()  # the tensors that it joins, if each is one element of its last axis

    @property
    def is_open(self) -> bool:
        return is_open(*(size or 0 for size in self.sizes or ()))

    @property
    def is_known(self) -> bool:
        return self.array is not None or self.exact is not None

    @property
    def is_fixed(self) -> bool:
        """Whether its shape owes nothing to the data. It may be open."""
        return self.sizes is not None and None not in self.sizes

    @property
    def shape(self) -> list[int]:
        if self.sizes is None or None in self.sizes:
            raise NotFixed
        return [size or 0 for size in self.sizes]

    @property
    def rank(self) -> int:
        if self.sizes is None:
            raise NotFixed
        return len(self.sizes)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def constant(self) -> np.ndarray:
        if self.array is None:
            raise NotFixed
        return self.array

    @property
    def known(self) -> np.ndarray:
        """Its elements, which may be open sizes."""
        return self.constant if self.exact is None else self.exact

    @property
    def onnx_type(self) -> int:
        return int(onnx.helper.np_dtype_to_tensor_dtype(self.dtype))

    def described(self, name: str) -> Any:
        sizes = self.sizes and [repr(size) if size and is_open(size) else size for size in self.sizes]
        return onnx.helper.make_tensor_value_info(name, self.onnx_type, sizes)

    def _typed(self, operand: Any) -> Any:
        if isinstance(operand, Value):
            return operand
        if np.asarray(operand).dtype == object and is_open(*np.ravel(operand)):
            return self.graph.constant(operand).astype(self.dtype)
        return np.asarray(operand, self.dtype)

    def _with(self, operator: str, *operands: Any) -> "Value":
        result: Value = getattr(self.graph, operator)(*map(self._typed, operands))
        return result

    def __add__(self, other: Any) -> "Value":
        return self._with("Add", self, other)

    def __sub__(self, other: Any) -> "Value":
        return self._with("Sub", self, other)

    def __rsub__(self, other: Any) -> "Value":
        return self._with("Sub", other, self)

    def __mul__(self, other: Any) -> "Value":
        return self._with("Mul", self, other)

    def __truediv__(self, other: Any) -> "Value":
        return self._with("Div", self, other)

    def __matmul__(self, other: Any) -> "Value":
        return self._with("MatMul", self, other)

    def __lt__(self, other: Any) -> "Value":
        return self._with("Less", self, other)

    def __gt__(self, other: Any) -> "Value":
        return self._with("Greater", self, other)

    def __and__(self, other: Any) -> "Value":
        return self._with("And", self, other)

    def __invert__(self) -> "Value":
        return self._with("Not", self)

    def plus(self, other: "Value | None") -> "Value":
        """For an optional input, such as a bias."""
        return self if other is None else self + other

    def at_least(self, low: Any) -> "Value":
        return self._with("Max", self, low)

    def at_most(self, high: Any) -> "Value":
        return self._with("Min", self, high)

    def where(self, condition: Any, otherwise: Any) -> "Value":
        condition = condition if isinstance(condition, Value) else self.graph.constant(condition)
        return self._with("Where", condition, self, otherwise)

    def astype(self, dtype: Any) -> "Value":
        result: Value = self.graph.Cast(self, to=onnx.helper.np_dtype_to_tensor_dtype(np.dtype(dtype)))
        return result

    def reshape(self, *shape: int) -> "Value":
        result: Value = self.graph.Reshape(self, integers(shape), allowzero=int(0 in shape))
        return result

    def transpose(self, *order: int) -> "Value":
        result: Value = self.graph.Transpose(self, perm=list(order))
        return result

    def part(self, axis: int, start: int, end: int) -> "Value":
        result: Value = self.graph.Slice(self, [start], [end], [axis], [1])
        return result

    def item(self, axis: int, index: int) -> "Value":
        """Without that axis."""
        shape = self.shape
        del shape[axis]
        return self.part(axis, index, index + 1).reshape(*shape)

    def take(self, indices: Any, axis: int) -> "Value":
        result: Value = self.graph.Gather(self, indices, axis=axis)
        return result

    def along(self, axis: int, rank: int) -> "Value":
        """A vector, shaped to broadcast along one axis of a tensor of that rank."""
        return self.reshape(self.size, *[1] * (rank - 1 - axis % rank))


@dataclass(frozen=True)
class Node:
    """An input is a `Value`, a list of them for a sequence, or None where it is left out."""

    operator: str
    inputs: list[Any]
    attributes: dict[str, Any]  # each an AttributeProto
    outputs: int
    opset: int
    domain: str = ""
    scope: Any = None  # the values that its subgraphs may read, by name
    # The shapes of those of its outputs that are the model's, by position. They settle a size that the data would set.
    expected: Mapping[int, Sequence[int]] = field(default_factory=dict)

    @property
    def full_name(self) -> str:
        return f"{self.domain}.{self.operator}" if self.domain else self.operator

    @property
    def is_open(self) -> bool:
        """Whether it reads a tensor that has open sizes as its shape or as its elements."""
        return any(isinstance(each, Value) and (each.is_open or each.exact is not None) for each in self.inputs)

    def get(self, name: str, default: Any = None) -> Any:
        if name not in self.attributes:
            return default
        value = onnx.helper.get_attribute_value(self.attributes[name])
        return value.decode() if isinstance(value, bytes) else value

    def padded(self, count: int) -> list[Any]:
        """Its first inputs, with None for those that it lacks."""
        return [*self.inputs, *[None] * count][:count]
