"""A layer as plain loops with exact functions. That is its task's workload, and the check of its kernels."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from tvm import te

from ..ir import cells, formulas
from ..ir.formulas import IDENTITIES, Apply, Formula, Joined, Number, Read, Reduce, Result
from ..ir.layers import (
    Attention,
    BatchMatmul,
    Blocks,
    Columns,
    Concat,
    Depthwise,
    Layer,
    Lookup,
    Matmul,
    Problem,
    Recurrent,
    Resize,
    Rows,
    Window,
)
from ..ir.sizes import FLOAT_TYPES, Argument, Shape
from .tir import NAME, allocating, buffer, cast, tir, type_of

OPAQUE = 8  # TVM's pattern for a kernel that nothing is fused with


def _opaque(value: Any) -> Any:
    """The same value, hidden from TVM's simplifier, whose rules for floats ignore rounding and NaN."""
    return tir.call_intrin(type_of(value), f"{NAME}.reinterpret", value)


def _truth(condition: Any) -> Any:
    return tir.Select(condition, tir.const(1, "float32"), tir.const(0, "float32"))


def _equal(x: Any, y: Any) -> Any:
    return _opaque(tir.EQ(_opaque(x), y))


def _would_cancel(part: Apply) -> bool:
    """Whether it is a difference that the simplifier would shorten, such as (x + y) - y."""
    left, *right = (
        {each, *each.operands} if isinstance(each, Apply) and each.operator == "add" else {each}
        for each in part.operands
    )
    return part.operator == "subtract" and not left.isdisjoint(*right)


def _unless_zero(value: Any) -> Any:
    return _opaque(value) if isinstance(value, tir.FloatImm) and not value.value else value


_OPERATORS: dict[str, Callable[..., Any]] = {
    "add": tir.Add,
    "subtract": tir.Sub,
    "multiply": lambda x, y: tir.Mul(x, _unless_zero(y)),
    "divide": lambda x, y: tir.Div(_unless_zero(x), _opaque(y) if isinstance(y, tir.FloatImm) else y),
    # None may use an operand twice, or a chain of them would double in size at each link.
    "maximum": lambda x, y: tir.Max(y, x),
    "minimum": lambda x, y: tir.Min(y, x),
    "round": tir.nearbyint,
    "less": lambda x, y: _truth(_opaque(x < y)),
    "less_equal": lambda x, y: _truth(_opaque(x <= y)),
    "equal": lambda x, y: _truth(_equal(x, y)),
    "not_equal": lambda x, y: _truth(tir.isnan(x) if x.same_as(y) else tir.Not(_equal(x, y))),
    "where": lambda condition, x, y: tir.Select(tir.EQ(condition, tir.const(0, "float32")), y, x),
    **{name: getattr(tir, name) for name in ("abs", "sqrt", "floor", "ceil", "trunc", "exp", "sigmoid", "erf", "tanh")},
}
_REDUCERS = {"add": te.sum, "maximum": te.max, "minimum": te.min}


def tensors_of(problem: Problem) -> list[Any]:
    """Its inputs and its output, as tensor expressions."""
    *inputs, output = problem.arguments
    tensors = [te.placeholder(shape, dtype, f"input{number}") for number, (shape, dtype) in enumerate(inputs)]
    return [*tensors, _Definer(tensors, output).define(problem.layer)]


def _unflattened(flat: Any, shape: Sequence[int]) -> list[Any]:
    return [flat // math.prod(shape[axis + 1 :]) % size for axis, size in enumerate(shape)]


def _flat(at: Sequence[Any], strides: Sequence[int]) -> Any:
    return sum((index * stride for index, stride in zip(at, strides, strict=True) if stride), tir.const(0, "int32"))


class _Definer:
    def __init__(self, tensors: Sequence[Any], output: Argument) -> None:
        self._tensors, self._output = tensors, output

    def define(self, layer: Layer) -> Any:
        if isinstance(layer, Rows):
            return self._finished(layer.shape, self._with_reductions(layer.formula, layer.shape, None))
        if isinstance(layer, Attention):
            return self._attention(layer)
        if isinstance(layer, Concat):
            return self._finished(layer.shape, lambda at: self._joined(layer, at))
        if isinstance(layer, Lookup):
            return self._finished(
                layer.shape, lambda at: self._value(layer.epilogue, at, {Result(): self._looked_up(layer, at)})
            )
        if isinstance(layer, Columns):
            reduced = _reduction(
                layer.operator,
                layer.length,
                layer.shape,
                lambda at, step: self._value(layer.source, (*at[:-1], step, at[-1])),
                True,
            )
            return self._finished(layer.shape, lambda at: self._value(layer.epilogue, at, {Result(): reduced(at)}))
        if isinstance(layer, Recurrent):
            return self._recurrent(layer)
        if isinstance(layer, Resize):
            return self._finished(
                layer.shape, lambda at: self._value(layer.epilogue, at, {Result(): self._resized(layer, at)})
            )
        if isinstance(layer, BatchMatmul):
            left = self._stage(layer.left, (*layer.shape[:-1], layer.depth))
            result = _matmul(left, self._stage(layer.right, (*layer.shape[:-2], layer.depth, layer.shape[-1])))
        else:
            result = self._product(layer) if isinstance(layer, Matmul) else self._depthwise(layer)
        return self._finished(
            layer.shape, lambda at: self._value(layer.epilogue, at, {Result(): result[at].astype("float32")})
        )

    def _value(self, formula: Formula, at: Sequence[Any], known: Mapping[Formula, Any] | None = None) -> Any:
        if known and formula in known:
            return known[formula]
        if isinstance(formula, Number):
            return tir.const(formula.value, "float32")
        if isinstance(formula, Read):
            return self._element(formula, at).astype("float32")
        if isinstance(formula, Joined):
            return self._joined(
                Concat((*[1] * (len(at) - 1), sum(formula.sizes)), len(at) - 1, formula.sizes, formula.operands), at
            )
        assert isinstance(formula, Apply)
        values = {each: self._value(each, at, known) for each in formula.operands}
        first, *others = (values[each] for each in formula.operands)
        return _OPERATORS[formula.operator](_opaque(first) if _would_cancel(formula) else first, *others)

    def _element(self, read: Read, at: Sequence[Any]) -> Any:
        tensor = self._tensors[read.tensor]
        shape = [int(size) for size in tensor.shape]
        if read.strides == formulas.dense_strides(shape) and not read.offset:
            return tensor[tuple(index if size > 1 else 0 for index, size in zip(at, shape, strict=True))]
        return tensor(*_unflattened(_flat(at, read.strides) + read.offset, shape))

    def _stage(self, formula: Formula, shape: Shape) -> Any:
        return te.compute(shape, lambda *at: self._value(formula, at), "operand")

    def _finished(self, shape: Shape, value: Callable[[tuple[Any, ...]], Any]) -> Any:
        own, dtype = self._output

        def element(*at: Any) -> Any:
            found = value(at if own == shape else tuple(_unflattened(_flat(at, formulas.dense_strides(own)), shape)))
            return cast(found if dtype in FLOAT_TYPES else found.astype("int32"), dtype)

        return te.compute(own, element, "output")

    def _with_reductions(self, formula: Formula, shape: Shape, result: Any) -> Callable[[tuple[Any, ...]], Any]:
        formula, stages = formulas.expanded(formula), dict[Formula, Any]()

        def value(part: Formula, at: tuple[Any, ...]) -> Any:
            known = {reduction: stage(at[:-1]) for reduction, stage in stages.items()}
            return self._value(part, at, known if result is None else known | {Result(): result[at]})

        def stage_of(reduction: Reduce) -> Any:
            return _reduction(
                reduction.operator,
                reduction.length,
                shape[:-1],
                lambda at, step: value(reduction.operand, (*at, step)),
                result is None,
            )

        for part in formulas.parts(formula):
            if isinstance(part, Reduce) and part not in stages:
                stages[part] = stage_of(part)
        return lambda at: value(formula, at)

    def _joined(self, layer: Concat, at: Sequence[Any]) -> Any:
        joined, end = None, layer.shape[layer.axis]
        for part, size in zip(reversed(layer.parts), reversed(layer.sizes), strict=True):
            value = self._value(part, (*at[: layer.axis], at[layer.axis] - (end - size), *at[layer.axis + 1 :]))
            joined = value if joined is None else tir.if_then_else(at[layer.axis] < end, value, joined)
            end -= size
        return joined

    def _looked_up(self, layer: Lookup, at: Sequence[Any]) -> Any:
        entry = _clamped(self._element(layer.index, at[:-1]), layer.columns)
        if layer.by_rows:
            return self._element(layer.weight, (entry, at[-1]))
        return self._tensors[layer.weight.tensor][0, 0, at[-1], entry]

    def _recurrent(self, layer: Recurrent) -> Any:
        """Tensor expressions have no loops whose steps depend on each other."""
        given = self._stage(layer.given, (*layer.shape[1:3], layer.columns))
        initial = [self._stage(each, layer.shape[2:]) for each in layer.first_states]
        inputs = [given, self._tensors[layer.weight.tensor], self._stage(layer.bias, (layer.columns,)), *initial]

        def loops(own: Sequence[Any], outputs: Sequence[Any]) -> Any:
            ways = [_loop_of_direction(layer, way, own, outputs[0]) for way in range(layer.shape[3])]
            return tir.SeqStmt(ways) if ways[1:] else ways[0]

        return te.extern([layer.shape], inputs, loops, name="output", dtype="float32")

    def _resized(self, layer: Resize, at: Sequence[Any], axis: int = 0) -> Any:
        """Along this axis and the next. `at` is in the source along any earlier one."""
        if axis == 2:
            return self._value(layer.source, at)
        numerator, denominator = layer.position(axis, at[axis + 1])
        inside = tir.max(numerator, 0)
        nearness = (inside % denominator).astype("float32") / _opaque(tir.const(denominator, "float32"))
        first, second = (
            self._resized(layer, (*at[: axis + 1], place, *at[axis + 2 :]), axis + 1)
            for place in (inside // denominator, tir.min(inside // denominator + 1, layer.source_shape[axis + 1] - 1))
        )
        return first * _opaque(1 - nearness) + second * nearness

    def _padded(self, layer: Matmul | Depthwise, window: Window, padding: Any) -> Any:
        """The planes under a third axis of the window become channels, as the weight has them."""
        _, height, width, channels = layer.source_shape
        planes = layer.planes if isinstance(layer, Matmul) else None

        def element(image: Any, y: Any, x: Any, channel: Any) -> Any:
            y, x = y - window.before[0], x - window.before[1]
            is_inside = tir.all(y >= 0, y < height, x >= 0, x < width)
            if planes and isinstance(layer, Matmul):
                own = channels // layer.groups
                volume, plane = planes.under(image, channel % layer.channels // own)
                is_inside = tir.all(is_inside, plane >= 0, plane < planes.given)
                image = volume * planes.given + plane
                channel = channel // layer.channels * own + channel % own
            return tir.if_then_else(is_inside, self._value(layer.source, (image, y, x, channel)), padding)

        reach = window.reach(0, layer.shape[1]), window.reach(1, layer.shape[2])
        return te.compute((layer.shape[0], *reach, channels * (planes.size if planes else 1)), element, "padded")

    def _product(self, layer: Matmul) -> Any:
        channels, columns = layer.channels, layer.shape[-1] // layer.groups
        weight, step = self._tensors[layer.weight.tensor], te.reduce_axis((0, channels), "channel")
        dtype = "int32" if layer.weight.dtype == "int8" else "float32"
        weight = self._widened(layer, layer.blocks) if layer.blocks else weight
        if not (window := layer.window):
            source = self._stage(layer.source, layer.source_shape)
            return te.compute(
                layer.shape,
                lambda *at: te.sum(
                    source(*at[:-1], step).astype(dtype) * weight[0, 0, step, at[-1]].astype(dtype), step
                ),
                "matmul",
            )
        padded, taps = self._padded(layer, window, self._value(layer.padding, ())), _taps(window)

        def element(image: Any, y: Any, x: Any, column: Any) -> Any:
            channel = column // columns * channels + step if layer.groups > 1 else step
            value = padded(image, *_under(window, y, x, taps), channel)
            return te.sum(value.astype(dtype) * weight(*taps, step, column).astype(dtype), [*taps, step])

        return te.compute(layer.shape, element, "convolution")

    def _widened(self, layer: Matmul, blocks: Blocks) -> Any:
        def element(*at: Any) -> Any:
            block = _flat(at[:-1], formulas.dense_strides(layer.weight_shape[:-1])) // blocks.size
            number = (self._tensors[layer.weight.tensor](*at).astype("int32") % 2**blocks.bits).astype("float32")
            return (number - self._value(layer.zero, (block, at[-1]))) * self._value(layer.scale, (block, at[-1]))

        return te.compute(layer.weight_shape, element, "widened")

    def _depthwise(self, layer: Depthwise) -> Any:
        padded = self._padded(layer, layer.window, tir.const(IDENTITIES[layer.operator], "float32"))
        taps = _taps(layer.window)

        def element(image: Any, y: Any, x: Any, channel: Any) -> Any:
            value = padded(image, *_under(layer.window, y, x, taps), channel)
            value = value * self._value(layer.weight, (*taps, channel)) if layer.weight else value
            return _REDUCERS[layer.operator](value, axis=taps)

        return te.compute(layer.shape, element, "window")

    def _attention(self, layer: Attention) -> Any:
        *batch, queries, _ = layer.shape
        query, shape = self._stage(layer.query, (*batch, queries, layer.depth)), (*batch, queries, layer.keys)
        keys, values = (_along_tokens(layer.pieces(name)) for name in ("key", "value"))
        key = te.compute(
            (*batch, layer.depth, layer.keys), lambda *at: self._joined(keys, (*at[:-2], at[-1], at[-2])), "key"
        )
        share = self._with_reductions(layer.shares, shape, _matmul(query, key))
        value = te.compute(values.shape, lambda *at: self._joined(values, at), "operand")
        result = _matmul(te.compute(shape, lambda *at: share(at), "shares"), value)
        order = sorted(range(len(layer.shape)), key=lambda axis: -layer.strides[axis])
        return self._finished(
            tuple(layer.shape[axis] for axis in order),
            lambda at: result(*(at[order.index(axis)] for axis in range(len(at)))),
        )


def _for(count: int, body: Callable[[Any], Any]) -> Any:
    index = tir.Var("index", "int64")
    return tir.For(index, tir.const(0, "int64"), tir.const(count, "int64"), tir.ForKind.SERIAL, body(index))


def _loop_of_direction(layer: Recurrent, way: int, inputs: Sequence[Any], output: Any) -> Any:
    given, weight, bias, *initial = inputs
    _, steps, batch, _, hidden = layer.shape
    gates = range(cells.GATES[layer.cell])
    sums = buffer((len(gates) * hidden,), "float32", "sums")
    first = way * len(gates) * hidden

    def step(done: Any, row: Any) -> Any:
        now, before = (steps - 1 - done, steps - done) if layer.runs_backwards[way] else (done, done - 1)

        def state(number: int, unit: Any) -> Any:
            return tir.if_then_else(done > 0, output[number, before, row, way, unit], initial[number][row, way, unit])

        def recall(unit: Any, column: Any) -> Any:
            return tir.BufferStore(sums, sums[column] + state(0, unit) * weight[0, 0, unit, first + column], [column])

        def update(unit: Any) -> Any:
            columns = [gate * hidden + unit for gate in gates]
            new = cells.step(
                layer.cell,
                lambda name, *operands: _OPERATORS[name](*operands),
                [given[now, row, first + each] for each in columns],
                [sums[each] * (1 / layer.gain) + bias[first + each] for each in columns],
                [state(number, unit) for number in range(len(initial))],
            )
            stores = [tir.BufferStore(output, each, [number, now, row, way, unit]) for number, each in enumerate(new)]
            return tir.SeqStmt(stores) if stores[1:] else stores[0]

        clear = _for(len(gates) * hidden, lambda column: tir.BufferStore(sums, tir.const(0, "float32"), [column]))
        multiply = _for(hidden, lambda unit: _for(len(gates) * hidden, lambda column: recall(unit, column)))
        return tir.SeqStmt([clear, multiply, _for(hidden, update)])

    return allocating(sums, _for(steps, lambda done: _for(batch, lambda row: step(done, row))))


def _along_tokens(pieces: Sequence[tuple[Formula, Shape]]) -> Concat:
    parts, shapes = zip(*pieces, strict=True)
    *batch, _, features = shapes[0]
    sizes = tuple(shape[-2] for shape in shapes)
    return Concat((*batch, sum(sizes), features), len(batch), sizes, parts)


def _clamped(index: Any, size: int) -> Any:
    return tir.min(tir.max(index.astype("int64"), 0), size - 1)


def _reduction(
    operator: str, length: int, shape: Shape, term: Callable[[tuple[Any, ...], Any], Any], may_widen: bool
) -> Callable[[tuple[Any, ...]], Any]:
    """Adds a stage, and gives the function that reads it."""
    step = te.reduce_axis((0, length), "step")
    dtype = "float64" if may_widen and formulas.sums_in_float64(operator, length) else "float32"
    reducer = _REDUCERS[formulas.COMBINERS[operator]]
    total = te.compute(shape, lambda *at: reducer(term(at, step).astype(dtype), axis=step), "fold")
    return lambda at: (total(*at) / length if operator == "mean" else total(*at)).astype("float32")


def _taps(window: Window) -> list[Any]:
    return [te.reduce_axis((0, size), name) for size, name in zip(window.size, ("down", "across"), strict=True)]


def _under(window: Window, y: Any, x: Any, taps: Sequence[Any]) -> list[Any]:
    return [at * window.stride[axis] + taps[axis] * window.dilation[axis] for axis, at in enumerate((y, x))]


def _matmul(left: Any, right: Any) -> Any:
    step = te.reduce_axis((0, left.shape[-1]), "step")
    return te.compute(
        (*left.shape[:-1], right.shape[-1]),
        lambda *at: te.sum(left(*at[:-1], step) * right(*at[:-2], step, at[-1]), axis=step),
        "matmul",
    )
