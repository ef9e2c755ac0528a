"""The checks of a model that has not come by way of its normal form, made in Relax's or Relay's own operators."""

import json
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ...wire import faults, ways
from ..values import PreparedModel

_DIVISIONS = ("divide", "floor_divide", "trunc_divide", "mod", "floor_mod", "trunc_mod")
_ALONG_AN_AXIS = ("take", "gather", "gather_elements", "scatter_elements")
_BY_COORDINATES = ("gather_nd", "scatter_nd")
_AXIS_BY_AXIS = ("adv_index", "index_tensor", "index_put")
_FROM_ZERO = ("take", "gather", "gather_elements")  # ONNX's importers have dealt with their negative indexes


@dataclass(frozen=True)
class Operand:
    expression: Any
    shape: list[int] | None  # None unless it is a tensor of fixed sizes
    dtype: str
    inputs: frozenset[str]  # those of the model's that it is computed from


@dataclass
class Checks:
    """Those of one module. `op` has its operators, and `is_relay` says whose they are."""

    model: PreparedModel
    source: str  # the name of the file that it was imported from
    op: Any
    constant: Callable[[np.ndarray, str], Any]
    is_relay: bool
    listed: list[dict[str, Any]] = field(default_factory=list)
    flags: list[Any] = field(default_factory=list)  # each a vector of uint8

    def guarded(self, name: str, operands: Sequence[Operand], attributes: Any) -> list[Any]:
        """Checks a call, whose tuples are given as their fields. Gives the expressions that it is to take."""
        given = [each.expression for each in operands]
        if len(operands) < 2 or not operands[1].inputs.union(*(each.inputs for each in operands[2:])):
            return given
        second = operands[1]
        if name in _DIVISIONS and "int" in second.dtype and second.shape is not None:
            self._add(name, faults.DIVIDES_BY_ZERO, second, self.op.equal(given[1], self._number(0, second.dtype)))
        elif name == "vision.roi_align" and operands[0].shape and second.shape:
            given[1] = self._regions(name, operands[0].shape, second, attributes)
        elif table := operands[0].shape:
            for position, lengths in self._lookups(name, table, operands, attributes):
                index = operands[position]
                if index.shape is not None and not index.inputs <= set(self.model.held_inputs):
                    given[position] = self._index(name, index, lengths, attributes)
        return given

    def joined(self, concatenate: Callable[[list[Any]], Any]) -> Any:
        """The model's last output, or None if it has no checks. They are also listed in the job's folder."""
        path = self.model.folder / ways.CHECKS
        if not path.exists() or path.read_text() != json.dumps(self.listed):  # a build may be reading it
            path.write_text(json.dumps(self.listed))
        return faults.joined(self.flags, concatenate) if self.flags else None

    def _lookups(
        self, name: str, table: list[int], operands: Sequence[Operand], attributes: Any
    ) -> Iterator[tuple[int, Any]]:
        """The position of each index, and the lengths of what it indexes, which broadcast to it."""
        if name == "take" and str(attributes.mode) != "fast" and self.source != ways.AS_EXPORTED:
            return  # its author has said what an index outside the table means
        if name in _ALONG_AN_AXIS:
            yield 1, int(np.prod(table)) if attributes.axis is None else table[int(attributes.axis)]
        elif name == "nn.nll_loss":
            yield 1, table[min(1, len(table) - 1)]
        elif name in _BY_COORDINATES and (shape := operands[1].shape):
            lengths = np.array(table[int(getattr(attributes, "batch_dims", 0)) :][: shape[0 if self.is_relay else -1]])
            yield 1, lengths.reshape(-1, *[1] * (len(shape) - 1)) if self.is_relay else lengths
        elif name in _AXIS_BY_AXIS:
            yield from zip(range(1, len(operands) - (name == "index_put")), table, strict=False)

    def _index(self, name: str, index: Operand, lengths: Any, attributes: Any) -> Any:
        if "int" not in index.dtype:
            return index.expression
        op = self.op
        wide = index.expression.astype("int64")
        is_torchs_subscript = name == "take" and self.source == ways.TORCH_PROGRAM
        wraps = is_torchs_subscript or name not in (*_FROM_ZERO, "nn.nll_loss")
        low = -lengths if wraps else 0
        flags = op.logical_or(op.less(wide, self._number(low)), op.greater_equal(wide, self._number(lengths)))
        if name == "nn.nll_loss":
            flags = op.logical_and(flags, op.not_equal(wide, self._number(int(attributes.ignore_index))))
        self._add(name, faults.outside("a label" if name == "nn.nll_loss" else "an index", low, lengths), index, flags)
        if not wraps or name == "scatter_elements":  # that one counts from the end itself
            return index.expression
        from_the_start = op.where(op.less(wide, self._number(0)), op.add(wide, self._number(lengths)), wide)
        return from_the_start.astype(index.dtype)

    def _regions(self, name: str, image: list[int], regions: Operand, attributes: Any) -> Any:
        """Each row has the number of an image and two corners."""
        op = self.op
        most = np.inf
        if int(attributes.sample_ratio) <= 0:
            most = faults.largest_corner(image, float(attributes.spatial_scale), regions.dtype)
        lows = self._number([-1, *[-most] * 4], regions.dtype)
        highs = self._number([image[0], *[most] * 4], regions.dtype)
        is_valid = op.logical_and(op.less(lows, regions.expression), op.less(regions.expression, highs))
        self._add(name, "has a batch index or a region that is out of bounds", regions, op.logical_not(is_valid))
        return op.where(is_valid, regions.expression, self._number(0, regions.dtype))

    def _number(self, value: Any, dtype: str = "int64") -> Any:
        return self.constant(np.array(value, dtype), dtype)

    def _add(self, name: str, problem: str, operand: Operand, flags: Any) -> None:
        shape = operand.shape or []
        self.listed.append(faults.check(name, problem, operand.inputs, shape))
        self.flags.append(self.op.reshape(flags.astype("uint8"), [int(np.prod(shape))]))


def fixed(sizes: Collection[Any] | None) -> list[int] | None:
    """None for sizes that are unknown, or that leave a tensor empty."""
    try:
        shape = [int(size) for size in sizes]  # type: ignore[union-attr]
    except TypeError:
        return None
    return shape if all(shape) else None
