"""For each operator, the values of its operands that ONNX Runtime refuses."""

import math
import re
from collections.abc import Callable
from typing import Any

import numpy as np

from ...compiler.ir.open_sizes import exact_quotient, is_open, least
from ...wire import faults
from ..inputs import MAX_ELEMENTS
from .checks import Guard, is_within
from .limits import limits_of
from .open_rules import require_at_least
from .rewrites.group_query import apart
from .rewrites.pooling import unpooled_shape
from .rewrites.sampling import is_product
from .rewrites.table import MICROSOFT
from .values import Value

GUARDS: dict[str, Callable[[Guard], None]] = {}
_NO_STEP = "has a step of 0"
# These of torch's operators take no negative index, though those that they are exported as do.
_FROM_ZERO = re.compile(r"target=torch\.ops\.aten\.(embedding|gather|index_select|scatter|nll_loss|cross_entropy)")


def guards(*operators: str) -> Callable[[Callable[[Guard], None]], Callable[[Guard], None]]:
    def register(function: Callable[[Guard], None]) -> Callable[[Guard], None]:
        GUARDS.update(dict.fromkeys(operators, function))
        return function

    return register


def _length(table: Value, axis: int) -> Any:
    """A number, or a tensor of one if it depends on the data."""
    axis %= table.rank
    if table.sizes and (size := table.sizes[axis]) is not None:
        return size
    return table.graph.plain("Gather", table.graph.Shape(table), [axis], axis=0).reshape()


def _require_index(guard: Guard, length: Any, noun: str = "an index", unless: int | None = None) -> None:
    """Of the second operand, which may count from the end."""
    is_torchs = any(_FROM_ZERO.search(each.value) for each in guard.proto.metadata_props)
    indices = guard.node.inputs[1]
    low = 0 if is_torchs and not indices.is_known else 0 - length
    for size in () if isinstance(length, Value) else np.ravel(length):
        is_safe = not is_open(size) or least(size) > 0 or exact_quotient(indices.size, size) is not None
        if not (is_safe or is_within(indices, low, length)):  # no index into an empty table is harmless
            require_at_least(size, 1, "the length of what it indexes")
    guard.require_within(1, low, length, noun, unless)


@guards("Gather", "GatherElements", "Scatter", "ScatterElements")
def along_an_axis(guard: Guard) -> None:
    _require_index(guard, _length(guard.node.inputs[0], guard.node.get("axis", 0)))


@guards("GatherND", "ScatterND")
def by_coordinates(guard: Guard) -> None:
    table, indices = guard.node.inputs[:2]
    count = _length(indices, -1)
    if isinstance(count, int):
        _require_index(guard, np.array(table.shape[guard.node.get("batch_dims", 0) :][:count]))


@guards("NegativeLogLikelihoodLoss", "SoftmaxCrossEntropyLoss")
def loss(guard: Guard) -> None:
    _require_index(guard, _length(guard.node.inputs[0], 1), "a label", guard.node.get("ignore_index"))


@guards("Div", "Mod")
def division(guard: Guard) -> None:
    divisor = guard.node.inputs[1]
    if all(each.is_known for each in guard.node.inputs) and divisor.exact is not None:
        return  # it is a size, which is folded
    if divisor.dtype.kind in "iu" and limits_of(divisor)[0] <= 0 <= limits_of(divisor)[1]:
        guard.replace(1, divisor.graph.Equal(divisor, np.zeros((), divisor.dtype)), faults.DIVIDES_BY_ZERO, 1)


@guards("Range")
def range_(guard: Guard) -> None:
    inputs = guard.node.inputs
    if all(each.is_known for each in inputs):
        return
    start, limit, step = (each.astype("float64") for each in inputs)
    if step.array is None:
        guard.replace(2, step.graph.Equal(step, np.float64(0)), _NO_STEP, 1)
    is_short = (limit - start) / inputs[2].astype("float64") < MAX_ELEMENTS
    guard.refuse(~is_short, f"gives over {MAX_ELEMENTS:,} elements")
    inputs[1] = inputs[1].where(is_short, inputs[0])


@guards("ConstantOfShape", "Expand", "Tile")
def sizes(guard: Guard) -> None:
    *x, given = guard.node.inputs
    if given.is_known:
        return
    graph = given.graph
    is_wrong = given < 0
    others = x[0].size if x and x[0].is_fixed else 1
    if guard.node.operator == "Expand" and x[0].is_fixed:
        own = np.array([*[1] * given.size, *x[0].shape])[-given.size :]
        is_wrong = graph.Or(is_wrong, ~graph.Or(graph.Equal(given, own), graph.Equal(given, 1)) & graph.Not(own == 1))
        others //= max(1, math.prod(own))
    elements = graph.ReduceProd(given.astype("float64").at_least(1), keepdims=0) * others
    is_bad = graph.Or(graph.ReduceSum(is_wrong.astype("int32"), keepdims=0) > 0, elements > MAX_ELEMENTS)
    guard.replace(len(x), is_bad, f"has sizes that are not valid, or that give over {MAX_ELEMENTS:,} elements", 1)


@guards("Slice")
def slice_(guard: Guard) -> None:
    x, *_, steps = guard.node.padded(5)
    guard.require_within(3, -x.rank, x.rank, "an axis")
    if steps is not None and steps.array is None:
        guard.replace(4, x.graph.Equal(steps, np.zeros((), steps.dtype)), _NO_STEP, 1)
        guard.node.inputs[4] = guard.node.inputs[4].at_least(-MAX_ELEMENTS).at_most(MAX_ELEMENTS)  # or TVM overflows


@guards("MaxUnpool")
def unpooling(guard: Guard) -> None:
    guard.require_within(1, 0, math.prod(unpooled_shape(guard.node)), "an index")


@guards("RoiAlign")
def regions(guard: Guard) -> None:
    node = guard.node
    x, boxes, _ = node.inputs
    guard.require_within(2, 0, _length(x, 0), "a batch index")
    most = math.inf
    if not (node.get("sampling_ratio", 0) or is_product(node)):
        most = faults.largest_corner(x.sizes or (), node.get("spatial_scale", 1.0), boxes.dtype.name)
    bound = "finite" if math.isinf(most) else f"within {most:g} of 0"
    guard.replace(1, ~(boxes.graph.Abs(boxes) < most), f"has a region whose corners are not {bound}")


@guards("MaxRoiPool")
def pooled_regions(guard: Guard) -> None:
    x, boxes = guard.node.inputs
    image = boxes.part(1, 0, 1)
    guard.refuse(~((image > -1) & (image < x.shape[0])), faults.outside("a batch index", 0, x.shape[0]))


@guards("RNN", "GRU", "LSTM")
def recurrent(guard: Guard) -> None:
    guard.require_within(4, 0, guard.node.inputs[0].shape[guard.node.get("layout", 0)] + 1, "a sequence length")


@guards("ReverseSequence")
def reversal(guard: Guard) -> None:
    guard.require_within(1, 0, guard.node.inputs[0].shape[guard.node.get("time_axis", 0)] + 1, "a sequence length")


@guards("TensorScatter")
def cache_update(guard: Guard) -> None:
    cache, update = guard.node.inputs[:2]
    axis = guard.node.get("axis", -2)
    is_circular = guard.node.get("mode") == "circular"
    guard.require_within(2, 0, 2**62 if is_circular else cache.shape[axis] - update.shape[axis] + 1, "a position")


@guards(f"{MICROSOFT}EmbedLayerNormalization", f"{MICROSOFT}QEmbedLayerNormalization")
def embeddings(guard: Guard) -> None:
    tables = {0: 2, 1: 4} | ({} if guard.node.operator.startswith("Q") else {8: 3})
    for position, table in tables.items():
        if rows := guard.node.padded(5)[table]:
            guard.require_within(position, 0, rows.shape[0], "an id")


@guards("RotaryEmbedding")
def standard_rotary(guard: Guard) -> None:
    guard.require_within(3, 0, guard.node.inputs[1].shape[0], "a position")


@guards(f"{MICROSOFT}RotaryEmbedding", f"{MICROSOFT}MRotaryEmbedding")
def rotary(guard: Guard) -> None:
    x, positions, table, _ = guard.node.inputs
    following = x.shape[-2] - 1 if positions.rank < 2 else 0
    guard.require_within(1, 0, table.shape[0] - following, "a position")


@guards(f"{MICROSOFT}GroupQueryAttention")
def group_query(guard: Guard) -> None:
    node = guard.node
    past, _, last, total, table = node.padded(8)[3:]
    graph = last.graph
    query, key, _ = apart(node)
    tokens = query.shape[1]
    total = total.reshape()
    guard.refuse(total < 1, "has a total length that is not positive")
    if node.get("do_rotary"):
        guard.require_within(9, 0, table.shape[0], "a position")
    is_outside = last < 0
    if not node.get("sliding_window_cache"):
        is_outside = graph.Or(is_outside, ~(last < total.at_least(0 if past is None else past.shape[2])))
    if key.size and node.padded(17)[16] is None:
        is_outside = graph.Or(is_outside, (last < tokens - 1) & (total > tokens))
    guard.refuse(is_outside, "has a sequence length that does not fit its tokens and its cache")


@guards(f"{MICROSOFT}MultiHeadAttention")
def multi_head(guard: Guard) -> None:
    if (past := guard.node.padded(7)[6]) is not None:
        guard.require_within(8, 0, past.shape[2] - guard.node.inputs[0].shape[1] + 1, "a past length")


@guards(f"{MICROSOFT}Attention", f"{MICROSOFT}QAttention")
def attention(guard: Guard) -> None:
    mask = guard.node.padded(6)[5 if guard.node.operator == "QAttention" else 3]
    if mask is not None and mask.rank == 1:
        guard.refuse(mask < 0, "has a negative sequence length")


@guards(f"{MICROSOFT}MatMulNBits")
def groups(guard: Guard) -> None:
    guard.require_within(4, 0, -(-guard.node.get("K") // guard.node.get("block_size")), "a group")
