"""ONNX's recurrent operators in Relax, as calls of a function that does not exist. Cutting makes layers of them."""

from types import SimpleNamespace
from typing import Any

from tvm import relax

from ...ir import cells

_PREFIX = "tunedeck.recurrent."


def converted(builder: Any, cell: str, inputs: list[Any], attributes: dict[str, Any]) -> Any:
    """The outputs of a node as the normal form keeps it: it has a bias and its first states, and no lengths."""
    x, weights, recurrence, bias, _, *initial = inputs
    direction = attributes["direction"].decode()
    steps, batch, _ = x.ty.shape.values
    ways, _, hidden = recurrence.ty.shape.values
    kind = relax.TensorType([cells.STATES[cell], steps, batch, ways, hidden], "float32")
    operands = x, weights, recurrence, bias, *initial
    states = builder.emit(relax.call_dps_packed(f"{_PREFIX}{cell}.{direction}", operands, kind))
    by_ways = builder.emit(relax.op.permute_dims(states, [0, 1, 3, 2, 4]))

    def part(starts: list[Any], ends: list[Any], shape: list[Any]) -> Any:
        axes = list(range(len(starts)))
        return builder.emit(
            relax.op.reshape(relax.op.strided_slice(by_ways, axes, starts, ends, assume_inbound=True), shape)
        )

    def last(state: int) -> Any:
        places = {"forward": [steps - 1], "reverse": [0], "bidirectional": [steps - 1, 0]}[direction]
        own = [
            part([state, at, way], [state + 1, at + 1, way + 1], [1, batch, hidden]) for way, at in enumerate(places)
        ]
        return builder.emit(relax.op.concat(own)) if own[1:] else own[0]

    return relax.Tuple([part([0], [1], [steps, ways, batch, hidden]), *map(last, range(cells.STATES[cell]))])


def attributes_of(call: Any) -> SimpleNamespace | None:
    """None unless it is one of those calls."""
    name = str(getattr(call.args[0], "global_symbol", "")) if call.args else ""
    if not name.startswith(_PREFIX):
        return None
    cell, direction = name.removeprefix(_PREFIX).split(".")
    return SimpleNamespace(cell=cell, direction=direction)
