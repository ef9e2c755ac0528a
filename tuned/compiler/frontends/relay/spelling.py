"""A layer in Relay's own operators, so that an engine can make kernels of its own for it.

All of it is in float32. TVM 0.19's kernels for products of bytes call intrinsics that LLVM 22 has changed, and abort.
"""

import math
from collections.abc import Callable, Collection, Container, Mapping, Sequence
from typing import Any

import numpy as np
import tvm
from tvm import relay

from ...ir import formulas, reference
from ...ir.formulas import Apply, Formula, Number, Read, Reduce, Result, Softmax
from ...ir.layers import (
    ZERO,
    Attention,
    BatchMatmul,
    Columns,
    Concat,
    Depthwise,
    Matmul,
    Planes,
    Problem,
    Resize,
    Rows,
    Window,
    multiplies_floats,
)
from ...ir.sizes import FLOAT_TYPES, HALF_TYPES, Shape
from ...ir.views import View
from . import calls
from .from_relay import array_of
from .rounding import nearest_even


def _number(value: float) -> Any:
    return relay.const(value, "float32")


def _truth(compare: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *operands: relay.cast(compare(*operands), "float32")


_OPERATORS: dict[str, Callable[..., Any]] = {
    "round": lambda x: nearest_even(x, "float32"),
    "where": lambda condition, x, y: relay.where(relay.equal(condition, _number(0)), y, x),
    "not_equal": _truth(lambda x, y: relay.isnan(x) if x.same_as(y) else relay.logical_not(relay.equal(x, y))),
    **{name: _truth(getattr(relay, name)) for name in ("less", "less_equal", "equal")},
}
_REDUCERS = {"add": relay.sum, "mean": relay.mean, "maximum": relay.max, "minimum": relay.min}


def may_have_tasks(problem: Problem) -> bool:
    """An engine has none for mere arithmetic. The spelling computes in float32, so it cannot win in a narrower type."""
    layer = problem.layer
    is_arithmetic = isinstance(layer, Concat | Resize) or (
        isinstance(layer, Rows) and not formulas.has_reduction(layer.formula)
    )
    is_integer = isinstance(layer, Matmul | BatchMatmul) and not multiplies_floats(layer)
    is_narrow = any(dtype in HALF_TYPES for _, dtype in problem.arguments)
    return not (is_arithmetic or is_integer or is_narrow or (isinstance(layer, Matmul) and layer.planes))


def alone(problem: Problem, constants: Container[int], layout: str) -> Any:
    """A module of only that layer. The arguments at these positions are made-up constants."""
    given = [
        calls.constant(np.zeros(shape, dtype)) if at in constants else relay.var(f"x{at}", shape=shape, dtype=dtype)
        for at, (shape, dtype) in enumerate(problem.arguments[:-1])
    ]
    return relay.transform.InferType()(tvm.IRModule.from_expr(_Speller(problem, given, layout, {}).result()))


def in_place_of(module: Any, problems: Collection[Problem | None], layout: str) -> Any:
    """The module with these layers spelt. Nothing is fused with them, so they have the kernels that they have alone."""
    weights: dict[object, Any] = {}

    def call(function: Any, problem: Problem, given: list[Any]) -> Any:
        if problem not in problems:
            return relay.Call(function, given)
        given = [each if isinstance(each, relay.Constant) else relay.annotation.stop_fusion(each) for each in given]
        return relay.annotation.stop_fusion(_Speller(problem, given, layout, weights).result())

    return calls.replaced(module, call, lambda problem: () if problem in problems else problem.arguments)


def _permuted(value: Any, order: Sequence[int]) -> Any:
    return value if list(order) == sorted(order) else relay.transpose(value, list(order))


def _strided(tensor: Any, own: Shape, read: Read, shape: Shape) -> Any:
    """The elements that the read reaches, in that shape. Its axes nest, so each in turn splits what is left."""
    axes = sorted((at for at, stride in enumerate(read.strides) if stride), key=lambda at: -abs(read.strides[at]))
    sizes = [(shape[at], abs(read.strides[at])) for at in axes]
    offset = read.offset + sum((shape[at] - 1) * min(0, read.strides[at]) for at in axes)
    value, done, left = tensor, list[int](), math.prod(own)
    for number, (size, stride) in enumerate([*sizes, (1, 1)]):
        reach = 1 + sum((inner - 1) * step for inner, step in sizes[number + 1 :])
        start = offset - offset % stride if offset % stride + reach <= stride else offset
        if (start, size * stride) != (0, left):
            value = relay.reshape(value, [*done, left])
            if (missing := start + size * stride - left) > 0:
                value = relay.nn.pad(value, [(0, 0)] * len(done) + [(0, missing)])
            value = relay.strided_slice(value, [start], [start + size * stride], [1], [len(done)])
        done.append(size)
        offset -= start
        left = stride
    if axes != sorted(axes):
        value = _permuted(relay.reshape(value, done[:-1]), [axes.index(at) for at in sorted(axes)])
    if not (value.same_as(tensor) and own == shape):
        value = relay.reshape(value, shape)
    for at in (at for at in axes if read.strides[at] < 0):
        value = relay.reverse(value, at)
    return value


class _Speller:
    """`layout` is that of images in a convolution. `weights` has the constants that it has made, which layers share."""

    def __init__(self, problem: Problem, given: Sequence[Any], layout: str, weights: dict[object, Any]) -> None:
        self._problem = problem
        self._given = given
        self._layout = layout
        self._weights = weights

    def result(self) -> Any:
        layer = self._problem.layer
        shape, dtype = self._problem.arguments[-1]
        if isinstance(layer, Rows):
            value = self._whole(layer.formula, layer.shape)
        elif isinstance(layer, Concat):
            value = relay.concatenate(list(map(self._whole, layer.parts, layer.shapes)), layer.axis)
        elif isinstance(layer, Attention):
            value = self._attention(layer)
        elif isinstance(layer, Resize):
            way = "align_corners" if layer.aligns_corners else "half_pixel"
            source = self._whole(layer.source, layer.source_shape)
            resized = relay.image.resize2d(source, layer.shape[1:3], layout="NHWC", coordinate_transformation_mode=way)
            value = self._whole(layer.epilogue, layer.shape, resized)
        elif isinstance(layer, Columns):
            source = self._whole(layer.source, (*layer.shape[:-1], layer.length, layer.shape[-1]))
            value = self._whole(layer.epilogue, layer.shape, _REDUCERS[layer.operator](source, axis=-2))
        elif isinstance(layer, BatchMatmul):
            left = self._whole(layer.left, (*layer.shape[:-1], layer.depth))
            right = self._whole(layer.right, (*layer.shape[:-2], layer.depth, layer.shape[-1]))
            value = self._flat_epilogue(layer, _batch_matmul(left, right, layer.shape, layer.depth), 2)
        elif isinstance(layer, Matmul) and not layer.window and layer.groups == 1:
            value = self._dense(layer)
        else:
            assert isinstance(layer, Matmul | Depthwise)
            value = self._windowed(layer)
        value = value if dtype in FLOAT_TYPES else relay.cast(value, "int32")
        return relay.reshape(value if dtype == "float32" else relay.cast(value, dtype), shape)

    def _read(self, read: Read, shape: Shape) -> Any:
        """In its stored type. An axis that it does not move along has one element."""
        tensor = self._given[read.tensor]
        shape = tuple(size if stride else 1 for size, stride in zip(shape, read.strides, strict=True)) or (1,)
        read = Read(read.tensor, read.offset, read.strides or (0,), read.dtype)
        if not isinstance(tensor, relay.Constant):
            return _strided(tensor, self._problem.arguments[read.tensor][0], read, shape)
        if (key := (tensor.data, read.offset, read.strides, shape)) not in self._weights:
            array = reference.evaluated(read, shape, lambda _: array_of(tensor))
            self._weights[key] = calls.constant(np.ascontiguousarray(array, read.dtype))
        return self._weights[key]

    def _value(self, formula: Formula, shape: Shape, known: dict[Formula, Any]) -> Any:
        """It broadcasts to the shape."""
        if formula not in known:
            known[formula] = self._new_value(formula, shape, known)
        return known[formula]

    def _new_value(self, formula: Formula, shape: Shape, known: dict[Formula, Any]) -> Any:
        if isinstance(formula, Number):
            return _number(formula.value)
        if isinstance(formula, Read):
            value = self._read(formula, shape)
            return value if formula.dtype == "float32" else relay.cast(value, "float32")
        if isinstance(formula, Reduce | Softmax):
            row = (*shape[:-1], formula.length)
            operand = _spread(self._value(formula.operand, row, known), formula.operand, row)
            if isinstance(formula, Softmax):
                return relay.nn.softmax(operand)
            return _REDUCERS[formula.operator](operand, axis=-1, keepdims=True)
        assert isinstance(formula, Apply)
        operator = _OPERATORS.get(formula.operator) or getattr(relay, formula.operator)
        operands = [self._value(each, shape, known) for each in formula.operands]
        if formula.operator in ("multiply", "divide") and ZERO in formula.operands:
            # TVM makes zero of any product with a scalar zero, even of NaN.
            at = formula.operands.index(ZERO)
            operands[at] = calls.constant(array_of(operands[at]).reshape(1))
        return operator(*operands)

    def _whole(self, formula: Formula, shape: Shape, result: Any = None) -> Any:
        return _spread(self._value(formula, shape, {} if result is None else {Result(): result}), formula, shape)

    def _joined(self, pieces: Sequence[tuple[Formula, Shape]], order: Sequence[int], axis: int) -> Any:
        """With their axes in that order, and then side by side along this one."""
        views = [View(shape, formula).permuted(order) for formula, shape in pieces]
        first, *others = (self._whole(each.formula, each.shape) for each in views)
        return relay.concatenate([first, *others], axis) if others else first

    def _flat_epilogue(self, layer: Matmul | BatchMatmul, result: Any, kept: int) -> Any:
        """The result has all but its last `kept` axes flattened. Relay fuses nothing with it across a reshape."""
        flat = (math.prod(layer.shape[:-kept]), *layer.shape[-kept:])
        if epilogue := View(layer.shape, layer.epilogue).reshaped(flat):
            return self._whole(epilogue.formula, flat, result)
        return self._whole(layer.epilogue, layer.shape, relay.reshape(result, layer.shape))

    def _weight(self, layer: Matmul, order: Sequence[int]) -> Any:
        if blocks := layer.blocks:
            rows = calls.constant(np.arange(layer.depth, dtype="int32") // blocks.size)
            zero, scale = (
                relay.take(self._whole(each, layer.scale_shape), rows, axis=0) for each in (layer.zero, layer.scale)
            )
            stored = relay.reshape(self._whole(layer.weight, layer.weight_shape), [layer.depth, -1])
            widened = (relay.floor_mod(stored, _number(2**blocks.bits)) - zero) * scale
            ordered = _permuted(relay.reshape(widened, layer.weight_shape), [*sorted({0, 1, 2, 3} - {*order}), *order])
            return relay.reshape(ordered, [layer.weight_shape[axis] for axis in order])
        weight = View(self._problem.arguments[layer.weight.tensor][0], layer.weight).permuted(order)
        return self._value(weight.formula, weight.shape, {})

    def _dense(self, layer: Matmul) -> Any:
        source = self._joined(formulas.pieces(layer.source, layer.source_shape), range(len(layer.shape)), -1)
        rows = relay.reshape(source, [-1, layer.depth])
        return self._flat_epilogue(layer, relay.nn.dense(rows, self._weight(layer, [3, 2])), 1)

    def _windowed(self, layer: Matmul | Depthwise) -> Any:
        window = layer.window or Window()
        order = ["NHWC".index(axis) for axis in self._layout]
        pieces = formulas.pieces(layer.source, layer.source_shape)
        if isinstance(layer, Matmul) and layer.planes:
            image = _permuted(self._planes_as_channels(layer, layer.planes, self._joined(pieces, range(4), 3)), order)
        else:
            image = self._joined(pieces, order, order.index(3))
        # Relay rounds the result's size down, so the image may reach beyond the last window.
        ends = [window.reach(axis, layer.shape[axis + 1]) - window.before[axis] for axis in (0, 1)]
        after = [max(0, end - size) for end, size in zip(ends, layer.source_shape[1:3], strict=True)]
        how: dict[str, Any] = {
            "strides": window.stride,
            "dilation": window.dilation,
            "padding": [*window.before, *after],
        }
        if isinstance(layer, Matmul):
            result = self._convolution(layer, image, how)
        elif layer.weight:
            channels = layer.shape[-1]
            kernel_layout = "HWOI" if self._layout == "NHWC" else "OIHW"
            taps = View((*window.size, channels), layer.weight).reshaped((*window.size, channels, 1))
            assert taps
            taps = taps.permuted(["HWOI".index(axis) for axis in kernel_layout])
            how |= {"data_layout": self._layout, "kernel_layout": kernel_layout, "groups": channels}
            weight = self._whole(taps.formula, taps.shape)
            result = relay.nn.conv2d(image, weight, channels=channels, kernel_size=window.size, **how)
        elif layer.operator == "maximum":
            result = relay.nn.max_pool2d(image, window.size, layout=self._layout, **how)
        else:
            mean = relay.nn.avg_pool2d(image, window.size, layout=self._layout, count_include_pad=True, **how)
            result = mean * _number(math.prod(window.size))
        epilogue = View(layer.shape, layer.epilogue).permuted(order)
        value = self._whole(epilogue.formula, epilogue.shape, result)
        return _permuted(value, [self._layout.index(axis) for axis in "NHWC"])

    def _planes_as_channels(self, layer: Matmul, planes: Planes, source: Any) -> Any:
        """For each plane of results, those under its window. The ones outside the volume read a plane of padding."""
        images, height, width, _ = layer.source_shape
        volumes, places = planes.under(np.arange(layer.shape[0])[:, None], np.arange(planes.size))
        under = np.where((places < 0) | (places >= planes.given), images, volumes * planes.given + places)
        padding = relay.reshape(self._value(layer.padding, (), {}), [])
        padded = relay.nn.pad(source, [(0, 1), (0, 0), (0, 0), (0, 0)], padding)
        taken = relay.take(padded, calls.constant(under.astype("int32")), axis=0)
        by_groups = relay.reshape(taken, [*under.shape, height, width, layer.groups, -1])
        return relay.reshape(relay.transpose(by_groups, [0, 2, 3, 4, 1, 5]), [layer.shape[0], height, width, -1])

    def _convolution(self, layer: Matmul, image: Any, how: Mapping[str, Any]) -> Any:
        if layer.padding != ZERO:
            top, left, bottom, right = how["padding"]
            widths = [{"H": (top, bottom), "W": (left, right)}.get(axis, (0, 0)) for axis in self._layout]
            image = relay.nn.pad(image, widths, relay.reshape(self._value(layer.padding, (), {}), []))
            how = {**how, "padding": [0] * 4}
        kernel_layout = "HWIO" if self._layout == "NHWC" else "OIHW"
        weight = self._weight(layer, ["HWIO".index(axis) for axis in kernel_layout])
        layouts = {"data_layout": self._layout, "kernel_layout": kernel_layout}
        sizes = {"groups": layer.groups, "channels": layer.shape[-1], "kernel_size": (layer.window or Window()).size}
        return relay.nn.conv2d(image, weight, **layouts, **sizes, **how)

    def _attention(self, layer: Attention) -> Any:
        *batch, queries, _ = layer.shape
        scores = (*batch, queries, layer.keys)
        query = self._whole(layer.query, (*batch, queries, layer.depth))
        axes = range(len(layer.shape))
        key = self._joined(layer.pieces("key"), [*axes[:-2], axes[-1], axes[-2]], -1)
        products = _batch_matmul(query, key, scores, layer.depth)
        shares = self._whole(layer.shares, scores, relay.reshape(products, scores))
        value = self._joined(layer.pieces("value"), axes, -2)
        result = relay.reshape(_batch_matmul(shares, value, layer.shape, layer.keys), layer.shape)
        return _permuted(result, sorted(range(len(layer.shape)), key=lambda axis: -layer.strides[axis]))


def _spread(value: Any, formula: Formula, shape: Shape) -> Any:
    """The formula's value, with every axis at its full size."""
    moving = [False] * len(shape)

    def note(part: Formula, axes: int) -> None:
        if isinstance(part, Apply):
            for operand in part.operands:
                note(operand, axes)
        elif isinstance(part, Reduce):
            note(part.operand, len(shape) - 1)
        elif not isinstance(part, Number):
            for axis in range(axes):
                moving[axis] |= not isinstance(part, Read) or bool(part.strides[axis])

    note(formula, len(shape))
    is_whole = any(moving) and all(moves or size == 1 for moves, size in zip(moving, shape, strict=True))
    return value if is_whole else relay.broadcast_to(value, shape)


def _batch_matmul(left: Any, right: Any, shape: Shape, depth: int) -> Any:
    """With three axes. AutoTVM's templates want the second operand transposed."""
    right = relay.transpose(relay.reshape(right, [-1, depth, shape[-1]]), [0, 2, 1])
    return relay.nn.batch_matmul(relay.reshape(left, [-1, shape[-2], depth]), right)
