"""Computing with a tensor that only repeats a smaller one. With fixed sizes most such tensors are folded constants.

So an encoder's mask stays one row for all queries, though its framework spells it out for each.
"""

import dataclasses
from typing import Any

import numpy as np

from ...compiler.ir.open_sizes import greatest, least
from . import open_rules
from .limits import open_limits_of
from .values import Node, Value

# By comparison: whether it asks if its second operand is below its first, and whether it gives the opposite.
_AS_LESS = {
    "Less": (False, False),
    "Greater": (True, False),
    "LessOrEqual": (True, True),
    "GreaterOrEqual": (False, True),
}
_LARGEST = 2**31  # the bounds of open sizes are worked out in int64


def before_repeating(graph: Any, node: Node) -> list[Value] | None:
    """The output of an elementwise node with open sizes, if it repeats what fewer elements give."""
    if node.full_name not in open_rules.ELEMENTWISE or not any(each.is_open for each in node.inputs):
        return None
    shape = open_rules.broadcast(*(each.shape for each in node.inputs))
    if (answer := _always(node)) is not None:
        return [graph.Expand(np.array(answer), shape)]
    if not any(each.repeated for each in node.inputs):
        return None
    (smaller,) = graph.add(dataclasses.replace(node, inputs=[each.repeated or each for each in node.inputs]))
    return [graph.Expand(smaller, shape)]


def _always(node: Node) -> bool | None:
    """What a comparison of integers gives, if their limits settle that."""
    if node.operator not in _AS_LESS or node.inputs[0].dtype.kind not in "iu":
        return None
    is_swapped, is_negated = _AS_LESS[node.operator]
    (low, high), (other_low, other_high) = map(open_limits_of, node.inputs[:: -1 if is_swapped else 1])
    if any(max(-least(end), greatest(end)) > _LARGEST for end in (low, high, other_low, other_high)):
        return None
    if greatest(high - other_low) < 0:
        return not is_negated
    return is_negated if least(low - other_high) >= 0 else None
