"""Printing formulas for a tile of elements. Values are float32, and a NaN stays a NaN."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from ...ir import formulas
from ...ir.formulas import IDENTITIES, Apply, Formula, Number, Read, Reduce, Result
from ...ir.layers import Depthwise, Matmul, Window
from ...ir.sizes import FLOAT_TYPES, Shape
from .source import Axis, Position, Source

Tile = tuple[int, int]


def _truth(condition: str) -> str:
    return f"tl.where({condition}, 1.0, 0.0)"


# Triton's own `/`, sqrt and exp are approximations, by which floor(41 / 41) would be 0.
OPERATORS = {
    "add": "{0} + {1}",
    "subtract": "{0} - {1}",
    "multiply": "{0} * {1}",
    "divide": "tl.div_rn({0}, {1})",
    "maximum": "tl.maximum({0}, {1}, tl.PropagateNan.ALL)",
    "minimum": "tl.minimum({0}, {1}, tl.PropagateNan.ALL)",
    "abs": "tl.abs({0})",
    "sqrt": "tl.sqrt_rn({0})",
    "round": "libdevice.rint({0})",
    **{name: f"libdevice.{name}({{0}})" for name in ("floor", "ceil", "trunc", "exp", "erf", "tanh")},
    "sigmoid": "1.0 / (1.0 + libdevice.exp(-{0}))",
    "less": _truth("{0} < {1}"),
    "less_equal": _truth("{0} <= {1}"),
    "equal": _truth("{0} == {1}"),
    "not_equal": _truth("{0} != {1}"),
    "where": "tl.where({0} != 0.0, {1}, {2})",
}


def number(value: float) -> str:
    """The text of a float32. Triton would take a plain literal outside the normal range for a float64."""
    with np.errstate(over="ignore"):
        exact = float(np.float32(value))
    if not math.isfinite(exact):
        return f'float("{exact}")'
    return f"tl.full((), {exact!r}, tl.float32)" if 0 < abs(exact) < 2**-126 else repr(exact)


def filled(tile: Tile, value: float) -> str:
    return f"tl.full({tile}, {number(value)}, tl.float32)"


def type_name(dtype: str) -> str:
    return "tl.uint8" if dtype == "bool" else f"tl.{dtype}"


def all_hold(axes: Sequence[Axis]) -> str | None:
    """The condition under which all of the positions are real ones, unless they always are."""
    return " & ".join(bound for axis in axes for bound in axis.bounds) or None


def _by_axis(read: Read, axes: Sequence[Axis]) -> list[tuple[Axis, Shape]]:
    strides = iter(read.strides)
    return [(axis, tuple(next(strides) for _ in axis.sizes)) for axis in axes]


def _address(read: Read, axes: Sequence[Axis]) -> str:
    offset: Position = read.offset
    for axis, strides in _by_axis(read, axes):
        offset = offset + formulas.offset_of(axis.at, axis.sizes, strides)
    return f"tensor{read.tensor}" + (f" + {offset}" if offset != 0 else "")


def _load(source: Source, read: Read, axes: Sequence[Axis]) -> str:
    """Along an axis that the read does not follow, the tile has one element, for Triton to repeat."""
    mask = all_hold([axis for axis, strides in _by_axis(read, axes) if any(strides)])
    loaded = f"tl.load({_address(read, axes)}{f', {mask}, 0' if mask else ''})"
    return source.value(loaded if read.dtype == "float32" else f"{loaded}.to(tl.float32)")


def evaluate(source: Source, formula: Formula, axes: Sequence[Axis], known: Mapping[Formula, str] | None = None) -> str:
    """Gives a name for its value. `known` has the names of any result and reductions."""
    names = dict(known or {})

    def name_of(part: Formula) -> str:
        if part not in names:
            names[part] = worked_out(part)
        return names[part]

    def worked_out(part: Formula) -> str:
        if isinstance(part, Number):
            return source.value(number(part.value), "number")
        if isinstance(part, Read):
            return _load(source, part, axes)
        assert isinstance(part, Apply)
        return source.value(OPERATORS[part.operator].format(*map(name_of, part.operands)))

    return name_of(formula)


def operand(
    source: Source,
    formula: Formula,
    axes: Sequence[Axis],
    tile: Tile,
    dtype: str = "float32",
    padding: Formula | None = None,
    known: Mapping[Formula, str] | None = None,
) -> str:
    """A whole tile of the formula in that type. Where a position is not a real one, it has the padding or zero."""
    mask = all_hold(axes)
    if isinstance(formula, Read) and padding in (None, Number(0.0)):
        # Only a load that feeds a product unchanged is copied straight to shared memory, steps ahead of its use.
        value = f"tl.load(tl.broadcast_to({_address(formula, axes)}, {tile}){f', {mask}, 0' if mask else ''})"
        own = formula.dtype
    else:
        value = evaluate(source, formula, axes, known)
        value = f"tl.where({mask}, {value}, {evaluate(source, padding or Number(0.0), [])})" if mask else value
        value = f"tl.broadcast_to({value}, {tile})"
        own = "float32"
    return source.value(value if own == dtype else f"{value}.to({type_name(dtype)})", "tile")


def reduced(source: Source, operator: str, tile: str, axis: int) -> str:
    """The sum, maximum or minimum along an axis, which stays with one element."""
    if operator == "add":
        return source.variable("reduced", f"tl.sum({tile}, {axis}, keep_dims=True)")
    source.combiners.add(operator)
    return source.variable("reduced", f"tl.reduce({tile}, {axis}, {operator}, keep_dims=True)")


def accumulate(
    source: Source,
    total: str,
    operator: str,
    formula: Formula,
    axes: Sequence[Axis],
    tile: Tile,
    known: Mapping[Formula, str] | None = None,
) -> None:
    """Combine a tile of the formula into a variable, element by element. Positions that are not real change nothing."""
    value = operand(source, formula, axes, tile, padding=Number(IDENTITIES[operator]), known=known)
    source.line(f"{total} = {OPERATORS[operator].format(total, value)}")


def reduction(
    source: Source,
    part: Reduce,
    hint: str,
    axes: Sequence[Axis],
    tile: Tile,
    along: int,
    known: Mapping[Formula, str] | None = None,
) -> str:
    """A loop that reduces a formula along one side of a tile. Its axis comes after the first of the others."""
    is_wide = formulas.sums_in_float64(part.operator, part.length // tile[along])
    combiner = formulas.COMBINERS[part.operator]
    total = source.variable("total", filled(tile, IDENTITIES[combiner]) + ".to(tl.float64)" * is_wide)
    with source.spans(hint, tile[along], part.length, along) as terms:
        accumulate(source, total, combiner, part.operand, [axes[0], terms, *axes[1:]], tile, known)
    result = reduced(source, combiner, total, along)
    if part.operator == "mean":
        result = f"({result} * tl.full((), {1 / part.length!r}, tl.float64))"
    return source.variable("reduced", f"{result}.to(tl.float32)") if is_wide else result


def dense(source: Source, tensor: int, axes: Sequence[Axis]) -> Read:
    """A read of the whole of an argument, in the order of these axes."""
    strides = formulas.dense_strides([size for axis in axes for size in axis.sizes])
    return Read(tensor, 0, strides, source.arguments[tensor][1])


def store(source: Source, place: Read, axes: Sequence[Axis], tile: Tile, value: str) -> None:
    """A value for a tensor of integers is a whole number already."""
    if place.dtype not in FLOAT_TYPES:
        value = f"{value}.to(tl.int32)"
    if place.dtype != "float32":
        value = f"{value}.to({type_name(place.dtype)})"
    mask = all_hold(axes)
    source.line(f"tl.store(tl.broadcast_to({_address(place, axes)}, {tile}), {value}{f', {mask}' if mask else ''})")


def store_output(source: Source, axes: Sequence[Axis], tile: Tile, value: str) -> None:
    """Store a tile in the kernel's output, whose elements are in the order of these axes."""
    store(source, dense(source, source.output, axes), axes, tile, value)


def finish(source: Source, epilogue: Formula, axes: Sequence[Axis], tile: Tile, result: str) -> None:
    """Apply a layer's epilogue to a tile of its results, and store that in its output."""
    store_output(source, axes, tile, evaluate(source, epilogue, axes, {Result(): result}))


def under_window(source: Source, layer: Matmul | Depthwise, window: Window, pixels: Axis, tap: Position) -> list[Axis]:
    """The image, line and pixel of the source that one tap of the window reads, for each pixel of the result."""
    _, height, width, _ = layer.shape
    results = pixels.at // width % height, pixels.at % width
    taps = tap // window.size[1], tap % window.size[1]
    axes = [Axis(pixels.at // (height * width), layer.source_shape[:1], pixels.bounds)]
    for axis, name in enumerate("yx"):
        size = layer.source_shape[axis + 1]
        moved = taps[axis] * window.dilation[axis] if window.size[axis] > 1 else 0
        at = source.index(name, results[axis] * window.stride[axis] + moved - window.before[axis])
        bounds = [f"({at} >= 0)"] if window.before[axis] else []
        if window.reach(axis, layer.shape[axis + 1]) - window.before[axis] > size:
            bounds.append(f"({at} < {size})")
        axes.append(Axis(at, (size,), tuple(bounds)))
    return axes
