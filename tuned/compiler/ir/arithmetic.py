"""Elementwise operators and reductions, on views."""

import math
from collections.abc import Callable, Sequence

from . import formulas
from .formulas import Apply, Formula, Number, Read, Reduce, apply
from .layers import Columns, Concat
from .open_sizes import greatest, is_open
from .plan import Plan, in_memory_order
from .sizes import Shape, broadcast_shapes
from .views import View

LONGEST_FORMULA = 150  # parts, with the repeated ones, which every walk over a formula visits again
LONG_ROW = 8192  # a reduction of more elements is made in two stages, so that threads can share it
LONG_COLUMN, LARGE_MATRIX = 1024, 2**18  # likewise for columns, by their length and by the elements of them all
MOST_PARTIALS = 64  # that the first stage leaves of each column
SMALLEST_SCALE = 1e-3  # that is moved past a product; a smaller one may be there to prevent an overflow

Spelling = Callable[..., Formula]


def gelu_by_tanh(x: Formula) -> Formula:
    inner = apply("multiply", x, apply("add", apply("multiply", apply("multiply", x, x), 0.044715), 1))
    return _half_gated(x, apply("tanh", apply("multiply", inner, math.sqrt(2 / math.pi))))


def gelu(x: Formula) -> Formula:
    return _half_gated(x, apply("erf", apply("multiply", x, math.sqrt(0.5))))


def _half_gated(x: Formula, gate: Formula) -> Formula:
    return apply("multiply", apply("multiply", x, 0.5), apply("add", gate, 1))


POWERS: dict[float, Spelling] = {
    1: lambda x: x,
    2: lambda x: apply("multiply", x, x),
    3: lambda x: apply("multiply", apply("multiply", x, x), x),
    0.5: lambda x: apply("sqrt", x),
    -0.5: lambda x: apply("divide", 1, apply("sqrt", x)),
    -1: lambda x: apply("divide", 1, x),
}


def by_reciprocal(part: Formula) -> Formula:
    """A division by a number as a multiplication. That may change the last bit, so it only feeds an approximation."""
    if isinstance(part, Apply) and part.operator == "divide":
        dividend, divisor = part.operands
        if isinstance(divisor, Number) and 1e-30 < abs(divisor.value) < 1e30:
            return _simplified(apply("multiply", dividend, 1 / divisor.value))
    return part


def _simplified(part: Formula) -> Formula:
    if not isinstance(part, Apply) or len(part.operands) != 2:
        return part
    operator, (left, right) = part.operator, part.operands
    if operator in ("add", "multiply") and isinstance(left, Number):
        left, right = right, left
    if not isinstance(right, Number):
        return part
    if (operator, right.value) in (("add", 0), ("subtract", 0), ("multiply", 1), ("divide", 1)):
        return left
    if operator == "divide" and abs(math.frexp(right.value)[0]) == 0.5:  # a power of two has an exact reciprocal
        return by_reciprocal(part)
    return Apply(operator, (left, right))


def scaled(formula: Formula) -> tuple[Formula, float, float]:
    """Without its last multiplications and divisions by numbers. Also gives their factor, and their divisor."""
    numbers = {"multiply": 1.0, "divide": 1.0}
    while isinstance(formula, Apply) and formula.operator in numbers:
        if (
            not isinstance(last := formula.operands[1], Number)
            or not SMALLEST_SCALE < abs(last.value) < 1 / SMALLEST_SCALE
        ):
            break
        numbers[formula.operator] *= last.value
        formula = formula.operands[0]
    return formula, numbers["multiply"], numbers["divide"]


def is_cheap(plan: Plan, view: View) -> bool:
    """Whether it is better worked out by each of its readers: a constant, or one tensor shifted and scaled."""
    parts = list(formulas.parts(view.formula))
    tensors = [read for read in formulas.reads(view.formula) if view.extent(read) > 1]
    operators = [getattr(part, "operator", "softmax") for part in parts if not isinstance(part, Read | Number)]
    if not operators or plan.is_constant(view.formula):
        return True
    is_linear = len(operators) <= 2 and set(operators) <= {"add", "subtract", "multiply", "divide"}
    return (
        is_linear
        and len(tensors) == 1
        and not plan.is_unfinished(tensors[0])
        and not formulas.has_reduction(view.formula)
    )


def broadcast(plan: Plan, view: View, shape: Shape) -> View:
    """What would be worked out many times over is stored first."""
    if view.shape == shape:
        return view
    lengths = {part.length for part in formulas.parts(view.formula) if isinstance(part, Reduce)}
    if view.shape[:-1] == shape[:-1] and view.rank == len(shape) and lengths == {shape[-1]}:
        return View(shape, view.formula, view.dtype)
    grows = view.size != math.prod(shape) and not is_cheap(plan, view)
    return (plan.stored(view) if grows else plan.loose(view)).broadcast(shape)


def combined(plan: Plan, spelling: Spelling, *operands: View, dtype: str = "float32") -> View:
    shape = broadcast_shapes(*(each.shape for each in operands))
    formula = spelling(*(broadcast(plan, each, shape).formula for each in operands))
    if isinstance(formula, Apply) and formula.operator in formulas.APPROXIMATED:
        formula = apply(formula.operator, by_reciprocal(formula.operands[0]))
    formula = formulas.changed(formula, _simplified)
    view = View(shape, formula, dtype)
    if plan.can_fold(view) and not isinstance(formula, Read | Number):
        return plan.constant(plan.array(view).astype(dtype))
    return plan.stored(view) if sum(1 for _ in formulas.parts(formula)) > LONGEST_FORMULA else view


def applied(plan: Plan, operator: str, *operands: View | float) -> View:
    views = [each if isinstance(each, View) else View((), Number(float(each))) for each in operands]
    return combined(plan, lambda *given: Apply(operator, given), *views)


def for_several_passes(plan: Plan, view: View) -> View:
    """A reduction reads its operand again, so a sum of tensors goes to the epilogue of the layer before."""
    is_sum = len(formulas.reads(view.formula)) > 1 and not formulas.has_reduction(view.formula)
    return plan.stored(view) if is_sum else view


def runs_along_rows(view: View) -> bool:
    found = formulas.reads(view.formula)
    return not found or formulas.has_reduction(view.formula) or max(found, key=view.extent).strides[-1] == 1


def reduced(plan: Plan, operator: str, view: View, axes: Sequence[int]) -> View:
    """The axes stay, with one element each."""
    axes = sorted(axis % view.rank for axis in axes)
    shape = tuple(1 if axis in axes else size for axis, size in enumerate(view.shape))
    if shape == view.shape:
        return view
    if axes == [view.rank - 1] and runs_along_rows(view):
        return View(shape, Reduce(operator, view.formula, view.shape[-1]))
    view = plan.loose(view)
    largest = max(formulas.reads(view.formula), key=view.extent, default=None)
    order = in_memory_order(view.shape, largest.strides) if largest else list(range(view.rank))
    kept = [axis for axis in order if axis not in axes and view.shape[axis] != 1]
    gone = [axis for axis in order if axis not in kept]
    sizes, length = tuple(view.shape[axis] for axis in kept), math.prod(view.shape[axis] for axis in gone)
    if kept and largest and largest.strides[kept[-1]] == 1:
        result = _down_columns(plan, operator, view.permuted([*kept[:-1], *gone, kept[-1]]), sizes, length)
    else:
        rows = view.permuted([*kept, *gone])
        if not kept and greatest(length) > LONG_ROW and rows.shape[-1] != length:
            rows = plan.stored(View((*rows.shape[:-1], 1), Reduce(operator, rows.formula, rows.shape[-1])))
            length = rows.size
        result = View((*sizes, 1), Reduce(operator, plan.reshaped(rows, (*sizes, length)).formula, length))
    result = plan.reshaped(plan.loose(result), (*sizes, *[1] * len(gone)))
    return result.permuted([[*kept, *gone].index(axis) for axis in range(view.rank)])


def _down_columns(plan: Plan, operator: str, view: View, sizes: Shape, length: int) -> View:
    """Long columns are reduced in two stages, so that threads can share them."""
    *rows, columns = sizes
    is_long = not is_open(length, columns) and length >= LONG_COLUMN and length * columns >= LARGE_MATRIX
    partials = max(count for count in range(1, MOST_PARTIALS + 1) if length % count == 0) if is_long else 1
    if partials > 1:
        view = _down_columns_once(plan, operator, view, (*rows, partials, columns), length // partials)
        length = partials
    return _down_columns_once(plan, operator, view, sizes, length)


def _down_columns_once(plan: Plan, operator: str, view: View, sizes: Shape, length: int) -> View:
    source = plan.reshaped(view, (*sizes[:-1], length, sizes[-1]))
    return plan.computed(Columns(sizes, operator, length, source.formula), sizes)


def concatenated(plan: Plan, views: Sequence[View], axis: int) -> View:
    """The result has its axes in the order of the largest operand's in memory, so that channels stay last."""
    views = [plan.loose(view) for view in views]
    largest = max(views, key=lambda view: greatest(view.size))
    read = max(formulas.reads(largest.formula), key=largest.extent, default=None)
    is_whole = read and largest.is_whole(read)
    order = in_memory_order(largest.shape, read.strides) if read and is_whole else list(range(largest.rank))
    sizes = tuple(view.shape[axis] for view in views)
    shape = tuple(sum(sizes) if each == axis else largest.shape[each] for each in order)
    layer = Concat(shape, order.index(axis), sizes, tuple(view.permuted(order).formula for view in views))
    return plan.computed(layer, shape).permuted([order.index(each) for each in range(largest.rank)])


def variance(plan: Plan, view: View, axes: Sequence[int]) -> tuple[View, View]:
    """With the view less its mean."""
    centred = applied(plan, "subtract", view, reduced(plan, "mean", view, axes))
    squares = applied(plan, "multiply", centred, centred)
    if is_open(count := math.prod(view.shape[axis] for axis in axes)):
        return reduced(plan, "mean", squares, axes), centred
    return applied(plan, "divide", reduced(plan, "add", squares, axes), count), centred


def normalized(plan: Plan, view: View, axes: Sequence[int], epsilon: float) -> View:
    spread, centred = variance(plan, for_several_passes(plan, view), axes)
    return applied(plan, "multiply", centred, combined(plan, POWERS[-0.5], applied(plan, "add", spread, epsilon)))
