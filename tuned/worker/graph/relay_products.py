"""Matrix products in the form in which Ansor tunes them best.

Exporters put a reshape between a product and its elementwise tail, which keeps Relay from fusing them, so the reshape
moves behind the tail. Ansor's tiles must divide their loops, so an awkward size such as 197 is padded.
"""

import math
from dataclasses import dataclass
from typing import Any

import tvm
from tvm import relay

from ...compiler.frontends.relay.from_relay import is_plain
from .relay_model import mutated

Shape = tuple[int, ...]
BLOCK_ROWS, BLOCK_COLUMNS = (4, 5, 6, 7), 16  # of a block of registers
FEWEST_PADDED = 48  # padding would add too much to a shorter side
_BROADCASTS = 1  # the last of Relay's operator patterns that works element by element


def _shape(value: Any) -> Shape:
    return tuple(int(size) for size in value.checked_type.shape)


def _padded_sides(rows: int, columns: int) -> tuple[int, int]:
    while rows >= FEWEST_PADDED and all(rows % each for each in BLOCK_ROWS):
        rows += 1
    is_awkward = columns >= FEWEST_PADDED and columns % (BLOCK_COLUMNS // 2)
    return rows, columns + -columns % BLOCK_COLUMNS if is_awkward else columns


def _padded(value: Any, shape: Shape, wanted: Shape) -> Any:
    return (
        value
        if shape == wanted
        else relay.nn.pad(value, [(0, new - old) for old, new in zip(shape, wanted, strict=True)])
    )


@dataclass(frozen=True)
class _Result:
    """A product with as much of its tail as has been seen, before it is cut to size and reshaped."""

    value: Any
    shape: Shape
    padded: Shape

    def as_shaped(self, shape: Shape) -> Any:
        cut = (
            self.value
            if self.shape == self.padded
            else relay.strided_slice(self.value, [0] * len(self.shape), self.shape)
        )
        return cut if shape == self.shape else relay.reshape(cut, shape)


class _Rewriter(relay.ExprMutator):
    def __init__(self) -> None:
        super().__init__()
        self._results: dict[Any, _Result] = {}  # by the call that they stand for
        self._weights: dict[Any, Any] = {}  # padded ones, which several products may share

    def visit_call(self, call: Any) -> Any:
        if isinstance(call.op, tvm.ir.Op) and (result := self._result(call)):
            self._results[call] = result
            return result.as_shaped(_shape(call))
        return super().visit_call(call)

    def _result(self, call: Any) -> _Result | None:
        if call.op.name in ("nn.dense", "nn.batch_matmul"):
            return self._product(call) if len(_shape(call)) == len(_shape(call.args[1])) else None
        origin = next((each for each in call.args if each in self._results), None)
        if origin is None or not isinstance(call.checked_type, relay.TensorType):
            return None
        result = self._results[origin]
        if call.op.name == "reshape":
            return result if _shape(call)[-1:] == result.shape[-1:] else None
        is_elementwise = call.op.get_attr("TOpPattern") <= _BROADCASTS and call.attrs is None
        if not (is_elementwise or call.op.name == "clip") or _shape(origin) != _shape(call):
            return None
        operands = [self._beside(result, each, _shape(call)) for each in call.args]
        if any(each is None for each in operands):
            return None
        return _Result(relay.Call(call.op, operands, call.attrs), result.shape, result.padded)

    def _beside(self, result: _Result, operand: Any, whole: Shape) -> Any:
        """The operand in the result's form, if that takes no copy."""
        shape, other = _shape(operand), self._results.get(operand)
        if other and (shape, other.shape, other.padded) == (whole, result.shape, result.padded):
            return other.value
        if math.prod(shape) == 1:
            return relay.reshape(self.visit(operand), [1]) if shape else self.visit(operand)
        if math.prod(shape) == shape[-1] and isinstance(operand, relay.Constant):
            return _padded(relay.reshape(operand, shape[-1:]), shape[-1:], result.padded[-1:])
        return (
            relay.reshape(self.visit(operand), result.shape)
            if (shape, result.shape) == (whole, result.padded)
            else None
        )

    def _product(self, call: Any) -> _Result | None:
        shape, (left, right) = _shape(call), call.args
        padded = (*shape[:-2], *_padded_sides(*shape[-2:]))
        is_dense = call.op.name == "nn.dense"
        if not is_dense and call.attrs.transpose_a:
            return None
        rows = (*_shape(left)[:-2], padded[-2], _shape(left)[-1])
        earlier = self._results.get(left)
        if earlier and (earlier.shape, earlier.padded) == (_shape(left), rows):  # what its spare rows hold is no matter
            first = earlier.value
        else:
            first = _padded(self.visit(left), _shape(left), rows)
        sizes = list(_shape(right))
        sizes[-2 if is_dense or call.attrs.transpose_b else -1] = padded[-1]
        second = self._weights.setdefault((right, *sizes), _padded(self.visit(right), _shape(right), tuple(sizes)))
        if is_dense:
            return _Result(relay.nn.dense(first, second, out_dtype=call.attrs.out_dtype), shape, padded)
        return _Result(relay.Call(call.op, [first, second], call.attrs), shape, padded)


def rewritten(module: Any) -> Any:
    module = relay.transform.InferType()(module)
    return mutated(module, _Rewriter()) if is_plain(module["main"]) else module
