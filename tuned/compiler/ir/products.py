"""Matrix products, convolutions and pooling, on views. Images are channels-last here."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from . import arithmetic, blocks, formulas, quantized
from .formulas import Formula, Number, Read, Result, Softmax
from .layers import Attention, BatchMatmul, Depthwise, Lookup, Matmul, Planes, Recurrent, Window
from .open_sizes import is_open
from .plan import Plan, as_read
from .sizes import Shape, broadcast_shapes
from .views import View

Scale = tuple[float, float]  # a factor, and a divisor
FEWEST_COLUMNS = 4  # in a group; a convolution of volumes with fewer would leave most of a vector empty
_TOKENS_FIRST = {3: (1, 0, 2), 4: (0, 2, 1, 3)}  # by rank, the order in which attention stores its axes


def _with_weight(
    plan: Plan,
    source: View,
    weight: View,
    shape: Shape,
    window: Window | None,
    groups: int,
    planes: Planes | None = None,
) -> View | None:
    """None if the weight is no constant, or would take more room in any form that the back end reads."""
    layer = Matmul(shape, Number(0.0), source.shape, Read(0, 0, ()), window, groups, planes=planes)
    if found := quantized.product(plan, layer, source, weight):
        return found
    if plan.can_fold(weight):
        floats = plan.array(weight).astype("float32", copy=False).reshape(layer.weight_shape)
        layer = replace(layer, weight=plan.weight(floats, weight))
    elif plan.capabilities.unpacks_weights and (in_blocks := blocks.with_weight(plan, layer, weight)):
        layer = in_blocks
    else:
        return None
    parts = list(formulas.parts(source.formula))
    is_gated = len(parts) == 3 and not window and not any(map(plan.is_unfinished, formulas.reads(source.formula)))
    if formulas.has_reduction(source.formula) or not (is_gated or arithmetic.is_cheap(plan, source)):
        source = plan.stored(source)
    return plan.computed(replace(layer, source=source.formula), shape)


def convolution(plan: Plan, image: View, weight: View, shape: Shape, window: Window, groups: int) -> View | None:
    """The weight's axes are the window's two, a group's channels, and the result's."""
    if groups == image.shape[-1] == shape[-1] > 1:
        if not plan.is_constant(weight.formula):
            return None
        if (ours := quantized.uniform(image)) and isinstance(ours.scale, Number):
            image = View(image.shape, ours.centred)
            weight = arithmetic.applied(plan, "multiply", weight, ours.scale.value)
        taps = plan.reshaped(weight, (*window.size, groups))
        if not plan.can_fold(taps) and plan.is_constant(taps.formula):  # they are few, even as floats
            taps = View(taps.shape, plan.weight(plan.array(taps).astype("float32"), taps))
        return pooling(plan, image, shape, window, "add", as_read(plan.stored_as(taps, range(3))))
    if window.size == (1, 1) and window.stays_inside(image.shape, shape):
        for axis, stride in enumerate(window.stride, 1):
            if stride > 1:
                image = image if quantized.uniform(image) else plan.stored(image)
                image = image.sliced(axis, 0, shape[axis], stride)
        return _with_weight(plan, image, weight, shape, None, groups)
    return _with_weight(plan, image, weight, shape, window, groups)


def volume_convolution(
    plan: Plan, image: View, weight: View, shape: Shape, window: Window, groups: int, planes: Planes
) -> View | None:
    """The images are the planes of volumes. The weight has their axis after the window's two."""
    if (planes.size, planes.stride, planes.before, planes.given) == (1, 1, 0, planes.made):
        flat = plan.reshaped(weight, (*window.size, *weight.shape[3:]))
        return convolution(plan, image, flat, shape, window, groups)
    if not plan.capabilities.copies_sources or (groups > 1 and shape[-1] < FEWEST_COLUMNS * groups):
        return None
    return _with_weight(plan, image, weight, shape, window, groups, planes)


def pooling(plan: Plan, image: View, shape: Shape, window: Window, operator: str, weight: Read | None = None) -> View:
    """A quantized image is read in its 8 bits."""
    ours = quantized.uniform(image)
    if not (ours and ours.whole.strides[-1] == 1):
        image = plan.stored_as(image, range(4))
    elif operator == "maximum" and isinstance(ours.scale, Number) and ours.scale.value > 0:
        return ours.real(plan, plan.computed(Depthwise(shape, ours.whole, image.shape, window, operator), shape))
    return plan.computed(Depthwise(shape, image.formula, image.shape, window, operator, weight), shape)


def lookup(plan: Plan, weight: View, indexes: View) -> View:
    """Of columns of a matrix that is also a product's weight."""
    depth, columns = weight.shape
    weight = plan.reshaped(weight, (1, 1, depth, columns))
    shape = (*indexes.shape, depth)
    return plan.computed(Lookup(shape, as_read(indexes), plan.weight(plan.array(weight), weight), columns), shape)


def lookup_of_rows(plan: Plan, table: View, indexes: View) -> View:
    shape = (*indexes.shape, table.shape[1])
    return plan.computed(Lookup(shape, as_read(indexes), as_read(table), table.shape[0], by_rows=True), shape)


def recurrent(plan: Plan, cell: str, runs_backwards: tuple[bool, ...], operands: Sequence[View]) -> View:
    """The operands are ONNX's, without the lengths. The inputs of all steps are multiplied in one product."""
    x, weights, recurrence, biases, *initial = operands
    ways, width, hidden = recurrence.shape
    shape = (len(initial), *x.shape[:2], ways, hidden)

    def matrix(view: View) -> np.ndarray:
        return plan.array(view).reshape(ways * width, -1).T

    own_bias, bias = (plan.constant(each.ravel()) for each in np.split(plan.array(biases), 2, axis=1))
    given = arithmetic.applied(plan, "add", matmul(plan, plan.loose(x), plan.constant(matrix(weights))), own_bias)
    states = [plan.loose(each).permuted((1, 0, 2)).formula for each in initial]
    layer = Recurrent(shape, cell, runs_backwards, plan.stored(given).formula, Read(0, 0, ()), bias.formula, *states)
    weight = plan.weight(matrix(recurrence)[None, None] * np.float32(layer.gain), ("recurrent", recurrence))
    result = plan.computed(replace(layer, weight=weight), shape)
    plan.tensors[-1].keeps_float32 = True  # each step reads the one before from it
    return result


def matmul(plan: Plan, left: View, right: View) -> View:
    """Both have two axes or more."""
    batch = broadcast_shapes(left.shape[:-2], right.shape[:-2])
    (rows, depth), columns = left.shape[-2:], right.shape[-1]
    shape = (*batch, rows, columns)
    if right.size == depth * columns and plan.follows_from_constants(right.formula):
        weight = plan.reshaped(right, (1, 1, depth, columns))
        if found := _with_weight(plan, left, weight, (*left.shape[:-1], columns), None, 1):
            return plan.reshaped(found, shape)
    if plan.capabilities.copies_sources and (found := quantized.batch_product(plan, left, right, shape)):
        return found
    right, right_scale = _unscaled(plan, plan.without_copies(plan.loose(right)))
    right = right.broadcast((*batch, depth, columns))
    if found := _attention(plan, left, right, shape):
        return _rescaled(plan, found, right_scale)
    left, left_scale = _unscaled(plan, left)
    if not isinstance(read := left.formula, Read) or read.dtype != "float32" or read.strides[-1] != int(depth != 1):
        left = plan.stored_as(left, range(left.rank))
    layer = BatchMatmul(shape, depth, as_read(left.broadcast((*batch, rows, depth))), right.formula)
    return _rescaled(plan, plan.computed(layer, shape), left_scale, right_scale)


def _unscaled(plan: Plan, view: View) -> tuple[View, Scale]:
    """Queries, keys and values then end alike, so that one product can make all three."""
    formula, factor, divisor = arithmetic.scaled(view.formula)
    view = replace(view, formula=formula)
    return view if arithmetic.is_cheap(plan, view) else plan.stored(view), (factor, divisor)


def _rescaled(plan: Plan, view: View, *scales: Scale) -> View:
    factor, divisor = map(math.prod, zip(*scales, strict=True))
    return arithmetic.applied(plan, "divide", arithmetic.applied(plan, "multiply", view, factor), divisor)


def _attention(plan: Plan, shares: View, value: View, shape: Shape) -> View | None:
    softmax = next((part for part in formulas.parts(shares.formula) if isinstance(part, Softmax)), None)
    if not softmax or formulas.has_reduction(softmax.operand):
        return None
    is_guarded = shares.formula == formulas.guarded(softmax)
    is_masked = _is_masked(plan, shares, softmax)
    if not (is_guarded or is_masked or shares.formula == softmax):
        return None
    if shares.shape[:-1] != shape[:-1] or is_open(shape[-1]):
        return None
    for read in filter(shares.is_dense, formulas.reads(softmax.operand)):
        first = plan.makers[read.tensor].layer if read.tensor in plan.makers else None
        if isinstance(first, BatchMatmul) and (first.shape[-2:], math.prod(first.shape)) == (
            shares.shape[-2:],
            shares.size,
        ):
            break
    else:
        return None
    (*batch, queries, keys), depth = shares.shape, first.depth
    if is_open(depth):
        return None
    query = plan.reshaped(View((*first.shape[:-1], depth), first.left), (*batch, queries, depth))
    key = plan.reshaped(View((*first.shape[:-2], depth, keys), first.right).transposed(), (*batch, keys, depth))
    score = formulas.with_reads(
        softmax.operand, lambda each: Result() if each == read else _by_queries(plan, shares, each)
    )
    score = score if formulas.has_steps(score) else formulas.changed(score, arithmetic.by_reciprocal)
    # The heads of one token go side by side, as the next product wants them.
    are_grouped = len(shape) == 5 and not any(read.strides[2] for read in formulas.reads(key.formula))
    order: Sequence[int] = (0, 3, 1, 2, 4) if are_grouped else _TOKENS_FIRST.get(len(shape), range(len(shape)))
    places = [order.index(axis) for axis in range(len(shape))]
    stored = tuple(shape[axis] for axis in order)
    strides = tuple(formulas.dense_strides(stored)[place] for place in places)
    operands = query.formula, key.formula, value.formula, score
    layer = Attention(shape, strides, keys, depth, *operands, is_guarded, is_masked)
    return plan.computed(layer, stored).permuted(places)


def _is_masked(plan: Plan, shares: View, softmax: Softmax) -> bool:
    """A plan keeps -inf in a tensor."""
    arrays = {read: plan.tensors[read.tensor].array for read in formulas.reads(shares.formula)}
    return any(
        shares.formula == formulas.masked(softmax, read) and (array == -np.inf).all()
        for read, array in arrays.items()
        if array is not None
    )


def _by_queries(plan: Plan, scores: View, mask: Read) -> Formula:
    """Transposes a mask that several heads share, for a back end that reads it a vector of queries at a time."""
    if not plan.capabilities.reads_masks_by_query or mask.strides[-2] in (0, 1) or scores.is_whole(mask):
        return mask
    own = View(tuple(size if stride else 1 for size, stride in zip(scores.shape, mask.strides, strict=True)), mask)
    return plan.stored_as(own.transposed(), range(own.rank)).transposed().broadcast(scores.shape).formula
