"""Operators as views, under Relax's names. A rule gives None to leave a call to TVM."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ..ir import arithmetic, formulas, products
from ..ir.arithmetic import applied, combined
from ..ir.formulas import Number, Read, Softmax, apply
from ..ir.layers import Planes, Resize, Window
from ..ir.open_sizes import is_open, least
from ..ir.plan import Plan
from ..ir.sizes import Shape
from ..ir.views import View

EXACT_TYPES = ("float32", "bool", "int8", "uint8")  # a float32 holds any value of theirs


@dataclass(frozen=True)
class Call:
    plan: Plan
    name: str
    operands: list[Any]  # views for tensors, and Python's numbers and lists for the rest
    attributes: Any
    shape: Shape  # of the result
    dtype: str

    @property
    def first(self) -> View:
        view: View = self.operands[0]
        return view

    def integers(self, attribute: str) -> Any:
        return tuple(int(each) for each in getattr(self.attributes, attribute))


Rule = Callable[[Call], View | None]
RULES: dict[str, Rule] = {}
PRODUCTS = ("matmul", "nn.conv1d", "nn.conv2d", "nn.conv3d")
LOOKUP = "lookup"  # of rows of a constant table, which may also be a product's weight
RECURRENT = "recurrent"  # its attributes are its `cell` and its `direction`, as ONNX names them
_POOLINGS = ("nn.max_pool2d", "nn.avg_pool2d", "nn.max_pool3d", "nn.avg_pool3d")
ENDS_OF_FORMULAS = (*PRODUCTS, *_POOLINGS, "image.resize2d", "concat", LOOKUP, RECURRENT)  # each is a layer

_SPELLINGS: dict[str, arithmetic.Spelling] = {
    "negative": lambda x: apply("multiply", x, -1),
    "square": arithmetic.POWERS[2],
    "rsqrt": arithmetic.POWERS[-0.5],
    "nn.relu": lambda x: apply("maximum", x, 0),
    "nn.gelu": arithmetic.gelu,
    "nn.gelu_tanh": arithmetic.gelu_by_tanh,
    "nn.silu": lambda x: apply("multiply", x, apply("sigmoid", x)),
    "isnan": lambda x: apply("not_equal", x, x),
    "greater": lambda x, y: apply("less", y, x),
    "greater_equal": lambda x, y: apply("less_equal", y, x),
    "logical_not": lambda x: apply("equal", x, 0),
    "logical_and": lambda x, y: apply("not_equal", apply("multiply", x, y), 0),
}
_SAME_NAMES = (
    "add", "subtract", "multiply", "divide", "maximum", "minimum", "abs", "sqrt", "round", "floor", "ceil", "exp",
    "sigmoid", "erf", "tanh", "less", "less_equal", "equal", "not_equal", "where",
)  # fmt: skip
_REDUCTIONS = {"sum": "add", "mean": "mean", "max": "maximum", "min": "minimum"}


def _rule(*names: str) -> Callable[[Rule], Rule]:
    def register(rule: Rule) -> Rule:
        RULES.update(dict.fromkeys(names, rule))
        return rule

    return register


def _on_floats(rule: Rule) -> Rule:
    def checked(call: Call) -> View | None:
        types = {call.dtype, *(each.dtype for each in call.operands if isinstance(each, View))}
        return rule(call) if types == {"float32"} else None

    return checked


@_rule(*_SAME_NAMES, *_SPELLINGS)
def _elementwise(call: Call) -> View | None:
    allowed = {"float32", "bool"} if call.name in ("where", "logical_not", "logical_and") else {"float32"}
    if not all(isinstance(each, View) and each.dtype in allowed for each in call.operands):
        return None
    spelling = _SPELLINGS.get(call.name, lambda *operands: apply(call.name, *operands))
    return combined(call.plan, spelling, *call.operands, dtype=call.dtype)


@_rule("power")
@_on_floats
def _power(call: Call) -> View | None:
    exponent = call.operands[1].formula
    if not isinstance(exponent, Number) or exponent.value not in arithmetic.POWERS or call.first.shape != call.shape:
        return None
    return combined(call.plan, arithmetic.POWERS[exponent.value], call.first)


@_rule("clip")
@_on_floats
def _clip(call: Call) -> View:
    x, low, high = call.operands
    return applied(call.plan, "minimum", applied(call.plan, "maximum", x, low), high)


@_rule("bias_add")
@_on_floats
def _bias_add(call: Call) -> View:
    x, bias = call.operands
    later_axes = x.rank - 1 - int(call.attributes.axis) % x.rank
    return applied(call.plan, "add", x, call.plan.reshaped(bias, (bias.size, *[1] * later_axes)))


@_rule("nn.leakyrelu")
@_on_floats
def _leaky(call: Call) -> View:
    slope = float(call.attributes.alpha)
    return combined(
        call.plan, lambda x: apply("where", apply("less", 0, x), x, apply("multiply", x, slope)), call.first
    )


@_rule("astype")
def _cast(call: Call) -> View | None:
    x = call.first
    if call.dtype in ("float32", x.dtype):
        return replace(x, dtype=call.dtype)
    if x.dtype != "float32" or call.dtype not in (*EXACT_TYPES, "int32"):
        return None
    if call.dtype == "bool":
        return combined(call.plan, lambda own: apply("not_equal", own, 0), x, dtype="bool")
    whole = combined(call.plan, lambda own: apply("trunc", own), x, dtype=call.dtype)
    return whole if call.dtype == "int32" else call.plan.stored(whole)


def _moving(rule: Rule) -> Rule:
    return lambda call: rule(call) if call.first.dtype in EXACT_TYPES else None


@_rule("reshape", "flatten", "squeeze", "expand_dims")
@_moving
def _reshape(call: Call) -> View:
    return call.plan.reshaped(call.first, call.shape)


@_rule("permute_dims")
@_moving
def _permute(call: Call) -> View:
    x = call.plan.loose(call.first)
    return x.permuted(
        range(x.rank)[::-1] if call.attributes.axes is None else [at % x.rank for at in call.integers("axes")]
    )


@_rule("broadcast_to")
@_moving
def _broadcast(call: Call) -> View:
    return arithmetic.broadcast(call.plan, call.first, call.shape)


@_rule("strided_slice")
@_moving
def _slice(call: Call) -> View | None:
    x, axes, starts, ends, *rest = call.operands
    x = call.plan.loose(x)
    for axis, start, end, step in zip(axes, starts, ends, rest[0] if rest else [1] * len(axes), strict=True):
        if is_open(size := x.shape[axis], start, end):
            first = max(0, start + size) if start < 0 else start
            x = x.sliced(axis % x.rank, first if step > 0 else min(first, size - 1), call.shape[axis], step)
        else:
            kept = range(size)[start:end:step]
            x = x.sliced(axis % x.rank, kept.start, len(kept), step)
    return x if x.shape == call.shape else None


@_rule(LOOKUP)
def _lookup(call: Call) -> View | None:
    table, indexes = call.operands
    is_plain = isinstance(indexes.formula, Read) and indexes.formula.dtype in ("int32", "int64") and indexes.rank
    if not (is_plain and isinstance(table.formula, Read)):
        return None
    if not call.attributes.is_tied:
        return products.lookup_of_rows(call.plan, table, indexes)
    return products.lookup(call.plan, table.transposed() if call.attributes.is_transposed else table, indexes)


@_rule("concat")
def _concat(call: Call) -> View | None:
    (parts,) = call.operands
    if (
        call.dtype != "float32"
        or not 1 < len(parts) <= call.plan.capabilities.most_parts
        or call.attributes.axis is None
    ):
        return None
    if all(call.plan.is_constant(part.formula) for part in parts):
        return None  # TVM folds it
    return arithmetic.concatenated(call.plan, parts, int(call.attributes.axis) % len(call.shape))


def _axes(call: Call) -> Sequence[int]:
    return range(call.first.rank) if call.attributes.axis is None else call.integers("axis")


@_rule(*_REDUCTIONS, "variance")
@_on_floats
def _reduction(call: Call) -> View:
    plan, x, axes = call.plan, call.first, _axes(call)
    if call.name == "variance":
        result = arithmetic.variance(plan, x, axes)[0]
    else:
        result = arithmetic.reduced(plan, _REDUCTIONS[call.name], x, axes)
    return plan.reshaped(result, call.shape)


@_rule("nn.layer_norm")
@_on_floats
def _layer_norm(call: Call) -> View | None:
    (x, gain, shift), how = call.operands, call.attributes
    axes = [axis % x.rank for axis in call.integers("axes")]
    if axes != list(range(x.rank - len(axes), x.rank)) or not (how.center and how.scale):
        return None
    normal = arithmetic.normalized(call.plan, x, axes, float(how.epsilon))
    return applied(call.plan, "add", applied(call.plan, "multiply", normal, gain), shift)


@_rule("nn.softmax")
@_on_floats
def _softmax(call: Call) -> View | None:
    plan, x, axes = call.plan, call.first, [int(call.attributes.axis) % call.first.rank]
    if axes == [x.rank - 1] and x.shape[-1] != 1:
        return View(x.shape, Softmax(plan.loose(x).formula, x.shape[-1]))
    return None


def _to_channels_last(view: View, layout: str, wanted: str) -> View | None:
    """One dimension becomes two, with a height of 1."""
    if "H" not in layout:
        view, layout = view.broadcast((1, *view.shape)), f"H{layout}"
    return view.permuted([layout.index(axis) for axis in wanted]) if sorted(layout) == sorted(wanted) else None


def _is_only_padding(image: View, result: View) -> bool:
    """Whether an image without pixels may still have results. A kernel reads the nearest pixel in place of padding."""
    return any(least(image.shape[axis]) == 0 < least(result.shape[axis]) for axis in (1, 2))


def _windowed(
    call: Call, layout: str, size: Sequence[int], make: Callable[[View, Shape, Window], View | None]
) -> View | None:
    own = str(call.attributes.out_layout or layout)
    image = _to_channels_last(call.plan.loose(call.first), layout, "NHWC")
    result = _to_channels_last(View(call.shape, Number(0.0)), own, "NHWC")
    if not (image and result) or is_open(image.shape[-1], *size) or _is_only_padding(image, result):
        return None
    missing, padding = 4 - len(layout), call.integers("padding")
    pairs: list[Any] = [(1,) * missing + tuple(each) for each in (call.integers("strides"), call.integers("dilation"))]
    before: Any = (0,) * missing + padding[: 2 - missing]
    if not (found := make(image, result.shape, Window((size[0], size[1]), pairs[0], pairs[1], before))):
        return None
    return call.plan.reshaped(
        found.permuted(["NHWC".index(axis) for axis in ("H" if missing else "") + own]), call.shape
    )


@_rule("nn.conv1d", "nn.conv2d")
@_on_floats
def _convolution(call: Call) -> View | None:
    how, plan = call.attributes, call.plan
    if not (weight := _to_channels_last(plan.loose(call.operands[1]), str(how.kernel_layout), "HWIO")):
        return None

    def make(image: View, shape: Shape, window: Window) -> View | None:
        return products.convolution(plan, image, weight, shape, window, int(how.groups))

    return _windowed(call, str(how.data_layout), weight.shape[:2], make)


def _through_volumes(
    call: Call, layout: str, size: Sequence[int], make: Callable[[View, Shape, Window, Planes], View | None]
) -> View | None:
    """`make` gets the planes of all volumes as images, and the shape of those of the result."""
    if layout != "NCDHW" or str(call.attributes.out_layout or layout) != layout:
        return None
    volume = call.plan.loose(call.first).permuted((0, 2, 3, 4, 1))
    count, channels, *sides = call.shape
    if is_open(*volume.shape[1:]):
        return None
    settings = [size, *map(call.integers, ("strides", "dilation", "padding"))]
    planes = Planes(*(each[0] for each in settings), volume.shape[1], sides[0])  # type: ignore[call-arg]
    window = Window(*((each[1], each[2]) for each in settings))
    images = call.plan.reshaped(volume, (count * planes.given, *volume.shape[2:]))
    found = make(images, (count * planes.made, *sides[1:], channels), window, planes)
    return found and call.plan.reshaped(found, (count, *sides, channels)).permuted((0, 4, 1, 2, 3))


@_rule("nn.conv3d")
@_on_floats
def _volume_convolution(call: Call) -> View | None:
    how, plan = call.attributes, call.plan
    weight = plan.loose(call.operands[1]).permuted([str(how.kernel_layout).index(axis) for axis in "HWDIO"])

    def make(images: View, shape: Shape, window: Window, planes: Planes) -> View | None:
        return products.volume_convolution(plan, images, weight, shape, window, int(how.groups), planes)

    return _through_volumes(call, str(how.data_layout), (weight.shape[2], *weight.shape[:2]), make)


@_rule(*_POOLINGS)
@_on_floats
def _pooling(call: Call) -> View | None:
    how, size, plan = call.attributes, call.integers("pool_size"), call.plan
    operator = "maximum" if "max" in call.name else "add"
    if operator == "add" and (how.ceil_mode or (any(call.integers("padding")) and not how.count_include_pad)):
        return None

    def pooled(image: View, shape: Shape, window: Window) -> View:
        return products.pooling(plan, image, shape, window, operator)

    def pooled_twice(images: View, shape: Shape, window: Window, planes: Planes) -> View:
        """Within each plane, and then across the planes, each of which is one line of an image."""
        flat = pooled(images, (images.shape[0], *shape[1:]), window)
        lines = plan.reshaped(flat, (call.shape[0], planes.given, shape[1] * shape[2], shape[3]))
        across = Window((planes.size, 1), (planes.stride, 1), (planes.dilation, 1), (planes.before, 0))
        return pooled(lines, (call.shape[0], planes.made, *lines.shape[2:]), across)

    layout = str(how.layout)
    found = (
        _windowed(call, layout, size, pooled) if len(size) == 2 else _through_volumes(call, layout, size, pooled_twice)
    )
    return applied(plan, "divide", found, math.prod(size)) if found and operator == "add" else found


@_rule("image.resize2d")
@_on_floats
def _resize(call: Call) -> View | None:
    how, plan = call.attributes, call.plan
    layout, way = str(how.layout), str(how.coordinate_transformation_mode)
    image = _to_channels_last(plan.loose(call.first), layout, "NHWC")
    result = _to_channels_last(View(call.shape, Number(0.0)), layout, "NHWC")
    if not (image and result) or is_open(*image.shape[1:], *result.shape[1:]):
        return None
    count, height, width, channels = image.shape
    (down, over), (across, beyond) = divmod(result.shape[1], height), divmod(result.shape[2], width)
    if (str(how.method), way) == ("nearest_neighbor", "asymmetric") and str(how.rounding_method) == "floor":
        if over or beyond:
            return None
        spread = plan.reshaped(plan.stored(image), (count, height, 1, width, 1, channels))
        resized = plan.reshaped(spread.broadcast((count, height, down, width, across, channels)), result.shape)
    elif str(how.method) == "linear" and way in ("half_pixel", "align_corners") and plan.capabilities.resizes:
        source = plan.stored_as(image, range(4)).formula
        resized = plan.computed(Resize(result.shape, source, image.shape, way == "align_corners"), result.shape)
    else:
        return None
    return resized.permuted(["NHWC".index(axis) for axis in layout])


@_rule("nn.adaptive_avg_pool2d")
@_on_floats
def _global_pooling(call: Call) -> View | None:
    layout = str(call.attributes.layout)
    if sorted(layout) != sorted("NHWC") or str(call.attributes.out_layout or layout) != layout:
        return None
    axes = [layout.index("H"), layout.index("W")]
    is_global = all(call.shape[axis] == 1 for axis in axes)
    return arithmetic.reduced(call.plan, "mean", call.first, axes) if is_global else None


def _flips(attributes: Any) -> Sequence[bool]:
    """Whether each operand of a matrix product is given transposed."""
    return getattr(attributes, "flips", (False, False))


def terms(attributes: Any, weight: Shape) -> int:
    """How many go into each result of one of the `PRODUCTS`, whose second operand has this shape."""
    if layout := str(getattr(attributes, "kernel_layout", "")):
        return math.prod(weight) // weight[layout.find("O")]
    return weight[-1] if _flips(attributes)[1] else weight[-2:][0]


@_rule("matmul")
@_on_floats
def _matmul(call: Call) -> View:
    plan = call.plan
    pairs = zip(call.operands, _flips(call.attributes), strict=True)
    left, right = (plan.loose(each).transposed() if is_flipped else each for each, is_flipped in pairs)
    left = plan.reshaped(left, (1, left.size)) if left.rank == 1 else left
    right = plan.reshaped(right, (right.size, 1)) if right.rank == 1 else right
    return plan.reshaped(products.matmul(plan, left, right), call.shape)


@_rule(RECURRENT)
def _recurrent(call: Call) -> View:
    ways = {"forward": (False,), "reverse": (True,), "bidirectional": (False, True)}[call.attributes.direction]
    return products.recurrent(call.plan, call.attributes.cell, ways, call.operands)


def starts_a_row_reduction(call: Call) -> bool:
    """Whether its operand is likely to be read again in the same kernel, as in a layer norm that is spelt out."""
    if call.name != "mean" or formulas.has_reduction(call.first.formula):
        return False
    return [axis % call.first.rank for axis in _axes(call)] == [call.first.rank - 1]
