"""Small random graphs of the operators that we rewrite or construct, hostile inputs for them, and what they must give.

Each operator is drawn as ONNX nodes and as a torch function. A value is *exact* if IEEE 754 fixes its every bit. Only
such a value is rounded to a whole number or compared, and a build must match it to the bit. For any other, the function
runs in float64 several times with a last bit's noise at each step, which shows how far a right build may be off.
"""

import math
import random
from dataclasses import dataclass
from typing import Any

import numpy as np
import onnx
import onnxruntime
import torch
import torch.nn.functional as F
from onnx import helper, numpy_helper

STYLES = ("normal", "whole", "offset", "flat", "wide", "infinite", "nan", "masked")
NOISY_RUNS, MARGIN = 6, 8
SUM_NOISE = 1e-6  # of a product, from adding its terms one after another
NUMBERS = (41, 60, 3, 7, 255, 0.1, -1.5, 2, 1013, 0, 1.5 * 2**23)
SIZES = (1, 2, 3, 5, 7, 8, 9, 13, 16, 17, 33)
LONG_SIZES = (67, 301, 4099, 33001)
LARGEST = 150_000  # elements of a value
OPERATORS = []


@dataclass(eq=False)
class Value:
    name: str
    shape: tuple
    is_exact: bool
    operator: str = "input"
    function: Any = None
    operands: tuple = ()
    cancels: bool = False  # it is off by a last bit of 1 or of its operand, however small it is itself
    multiplies: bool = False

    def story(self):
        return f"{self.operator}({', '.join(each.story() for each in self.operands) or list(self.shape)})"


class Graph:
    def __init__(self, seed):
        self.seed, self.draw, self.random = seed, random.Random(seed), np.random.default_rng(seed)
        self.nodes, self.weights, self.inputs, self.values = [], [], [], []
        self.dtype = "float16" if self.draw.random() < 0.12 else "float32"
        shape = [self.draw.choice((1, 1, 2)), *self.draw.choices(SIZES, k=3)]
        if self.draw.random() < 0.15:
            shape = [1, *self.draw.choices((1, 2), k=3)]
            shape[self.draw.randrange(1, 4)] = self.draw.choice(LONG_SIZES)
        x, steps = self.input(tuple(shape)), self.draw.randint(2, 6)
        while len(self.values) - len(self.inputs) < steps:
            x = self.draw.choice(OPERATORS)(self, x) or x
        read = {operand for value in self.values for operand in value.operands}
        made = [each for each in self.values if each.function]
        self.outputs = [each for each in made if each not in read or self.draw.random() < 0.2]

    def _name(self):
        return f"g{self.seed}_{len(self.nodes)}_{len(self.weights)}_{len(self.inputs)}"

    def input(self, shape):
        self.inputs.append(value := Value(self._name(), shape, self.dtype == "float32"))
        self.values.append(value)
        return value

    def constant(self, array, dtype=None):
        self.weights.append(numpy_helper.from_array(np.asarray(array, dtype or self.dtype), name := self._name()))
        return name

    def weight(self, *shape, scale=1.0, low=None):
        """Its name, and its values in float64."""
        array = self.random.standard_normal(shape) * scale if low is None else self.random.uniform(low, 2, shape)
        return self.constant(array), torch.tensor(np.asarray(array, self.dtype).astype("float64"))

    def node(self, operator, *inputs, **attributes):
        names = [each.name if isinstance(each, Value) else each for each in inputs]
        names = [self.constant(each, "int64") if isinstance(each, list) else each for each in names]
        self.nodes.append(helper.make_node(operator, names, [name := self._name()], **attributes))
        return name

    def add(self, operator, name, function, *operands, exact=False, **traits):
        shape = tuple(function(*(torch.ones(each.shape, dtype=torch.float64) for each in operands)).shape)
        is_exact = exact and all(each.is_exact for each in operands)
        self.values.append(Value(name, shape, is_exact, operator, function, operands, **traits))
        return self.values[-1]

    def simple(self, operator, function, x, *inputs, exact=False, cancels=False, multiplies=False, **attributes):
        name, title = self.node(operator, x, *inputs, **attributes), f"{operator}{attributes or ''}"
        return self.add(title, name, function, x, exact=exact, cancels=cancels, multiplies=multiplies)

    def partner(self, x):
        fitting = [each for each in self.values if all(a in (1, b) for a, b in zip(each.shape, x.shape, strict=True))]
        return self.draw.choice(fitting) if self.draw.random() < 0.6 else self.input(x.shape)

    def to_float(self, name):
        return self.node("Cast", name, to=helper.np_dtype_to_tensor_dtype(np.dtype(self.dtype)))

    def feed(self, style):
        own = np.random.default_rng([self.seed, STYLES.index(style)])
        return {each.name: _values(own, each.shape, style).astype(self.dtype) for each in self.inputs}

    def evaluated(self, feed, noise=None, product_noise=0.0):
        """In float64, with each exact value rounded to float32. `noise` is a generator of torch's."""
        limits, known = np.finfo(self.dtype), {}

        def nudged(x, by, size=None):
            if noise is None:
                return x
            return x + (torch.randn(x.shape, generator=noise) * by * (x.abs() if size is None else size)).nan_to_num(
                0, 0, 0
            )

        for value in self.values:
            operands = [known[each] for each in value.operands]
            if not value.function:
                result = torch.tensor(feed[value.name].astype("float64"))
            elif value.is_exact:
                result = value.function(*operands).float().double()
            else:
                by = max(float(limits.eps), product_noise * value.multiplies)
                result = nudged(value.function(*(nudged(each, by) for each in operands)), by)
                result = nudged(result, SUM_NOISE * value.multiplies)
                result = nudged(result, by, 1 + operands[0].abs()) if value.cancels else result
                result = nudged(
                    result,
                    float(limits.smallest_subnormal if self.dtype == "float16" else limits.tiny),
                    1.0 + 0 * result,
                )
            known[value] = torch.where(result.abs() > float(limits.max), result * math.inf, result)
        return [known[each].numpy() for each in self.outputs]


def _values(own, shape, style):
    x = own.standard_normal(shape)
    if style == "whole":
        return own.integers(-9, 10, shape) * own.choice([1, 3, 41, 60, 255], shape)
    if style == "flat":
        return np.full(shape, own.choice([0, 0.3, 41, 1013.3]))
    if style == "wide":
        return np.where(x > 1, own.uniform(87, 90, shape), x * 10.0 ** own.integers(-4, 3, shape))
    if style in ("infinite", "nan"):
        x.flat[own.integers(x.size, size=2)] = np.nan if style == "nan" else own.choice([np.inf, -np.inf], 2)
    if style == "masked":
        x[:, :, : (shape[2] + 1) // 2] = -np.inf
    return x + 1013 * (style == "offset")


def operator(times=1):
    def register(function):
        OPERATORS.extend([function] * times)
        return function

    return register


_EXACT = {
    "Relu": torch.relu,
    "Neg": torch.neg,
    "Abs": torch.abs,
    "Sqrt": torch.sqrt,
    "Reciprocal": torch.reciprocal,
    "ThresholdedRelu": lambda x: x.where(x > 1, 0),
}
_SMOOTH = {
    name: getattr(torch, name.lower())
    for name in [
        "Exp",
        "Tanh",
        "Erf",
        "Log",
        "Sinh",
        "Cosh",
        "Asin",
        "Acos",
        "Atan",
        "Asinh",
        "Acosh",
        "Atanh",
        "Sin",
        "Cos",
    ]
}
_SMOOTH |= {"Softsign": F.softsign, "Softplus": lambda x: F.softplus(x, threshold=50)}
_CANCELLING = {"Sigmoid": torch.sigmoid, "Elu": F.elu, "Selu": F.selu, "HardSwish": F.hardswish, "Mish": F.mish}
_CANCELLING |= {
    "HardSigmoid": lambda x: (0.2 * x + 0.5).clamp(0, 1),
    "Gelu": lambda x: x / 2 * (1 + (x / 2**0.5).erf()),
}
_ARITHMETIC = {"Add": torch.add, "Sub": torch.sub, "Mul": torch.mul, "Div": torch.div}
_EXTREMES = {"Max": torch.maximum, "Min": torch.minimum}
_COMPARISONS = {"Less": torch.lt, "LessOrEqual": torch.le, "Greater": torch.gt, "GreaterOrEqual": torch.ge}
_COMPARISONS["Equal"] = torch.eq
_REDUCTIONS = {
    "Sum": torch.sum,
    "Mean": torch.mean,
    "Max": torch.amax,
    "Min": torch.amin,
    "L1": lambda x, *how: x.abs().sum(*how),
    "L2": lambda x, *how: x.square().sum(*how).sqrt(),
    "LogSumExp": torch.logsumexp,
}


def _one_of(g, table):
    return g.draw.choice(list(table.items()))


@operator(6)
def elementwise(g, x):
    table = g.draw.choice((_EXACT, _SMOOTH, _CANCELLING))
    name, function = _one_of(g, table)
    return g.simple(name, function, x, exact=table is _EXACT, cancels=table is _CANCELLING)


@operator(2)
def bent(g, x):
    return g.draw.choice(
        [
            lambda: g.simple("Clip", lambda x: x.clamp(0, 6), x, g.constant(0), g.constant(6), exact=True),
            lambda: g.simple("LeakyRelu", lambda x: F.leaky_relu(x, 0.25), x, alpha=0.25, exact=True),
            lambda: g.simple("PRelu", lambda x: F.leaky_relu(x, 0.5), x, g.constant([0.5]), exact=True),
            lambda: g.simple("Gelu", lambda x: F.gelu(x, approximate="tanh"), x, approximate="tanh", cancels=True),
            lambda: g.simple("Pow", lambda x: x**3, x, g.constant(3)),
        ]
    )()


@operator(5)
def with_number(g, x):
    (name, function), number = (
        _one_of(g, _ARITHMETIC | _EXTREMES),
        g.draw.choice(NUMBERS[: -1 if g.dtype == "float16" else None]),
    )
    constant, held = g.constant(number), torch.tensor(float(np.array(number, g.dtype)), dtype=torch.float64)
    if g.draw.random() < 0.2:
        return g.add(f"{number} {name}", g.node(name, constant, x), lambda x: function(held, x), x, exact=True)
    return g.add(f"{name} {number}", g.node(name, x, constant), lambda x: function(x, held), x, exact=True)


@operator(3)
def of_two(g, x):
    """TVM's own kernels may fuse a product with its sum."""
    (name, function), y = _one_of(g, _ARITHMETIC | _EXTREMES), g.partner(x)
    return g.add(name, g.node(name, x, y), function, x, y, exact=name != "Add")


@operator(4)
def whole(g, x):
    if not x.is_exact:
        return None
    if g.draw.random() < 0.6:
        divisor = g.draw.choice(NUMBERS[:5])
        x = g.simple("Div", lambda x: x / divisor, x, g.constant(divisor), exact=True)
    name = g.draw.choice(("Floor", "Ceil", "Round"))
    return g.simple(name, getattr(torch, name.lower()), x, exact=True)


@operator(3)
def chosen(g, x):
    if not (x.is_exact and (y := g.partner(x)).is_exact):
        return None
    (name, compare), negates = _one_of(g, _COMPARISONS), g.draw.random() < 0.5
    condition = g.node("Not", g.node(name, x, y)) if negates else g.node(name, x, y)
    made = g.node("Where", condition, x, g.constant(5))
    return g.add(f"{'Not' * negates}{name}", made, lambda x, y: x.where(compare(x, y) ^ negates, 5), x, y, exact=True)


@operator()
def position(g, x):
    if not x.is_exact:
        return None
    name, axis = g.draw.choice(("ArgMax", "ArgMin")), g.draw.randrange(1, 4)
    made = g.to_float(g.node(name, x, axis=axis))
    return g.add(f"{name} {axis}", made, lambda x: getattr(x, name.lower())(axis, True).double(), x, exact=True)


@operator()
def quantized(g, x):
    if not x.is_exact:
        return None
    settings = g.constant(3), g.constant(7, "uint8")
    finite = g.node("Where", g.node("IsNaN", x), g.constant(0), x)
    made = g.node("DequantizeLinear", g.node("QuantizeLinear", finite, *settings), *settings)
    return g.add(
        "Quantized", made, lambda x: (x.nan_to_num() / 3).float().round().clamp(-7, 248).double() * 3, x, exact=True
    )


@operator(3)
def reduced(g, x):
    (name, function), axes = _one_of(g, _REDUCTIONS), g.draw.choice(([3], [2], [1], [2, 3], [1, 2, 3]))
    made = g.node(f"Reduce{name}", x, axes)
    return g.add(f"{name} {axes}", made, lambda x: function(x, axes, True), x, exact=name in _EXTREMES)


@operator(2)
def along_an_axis(g, x):
    axis = g.draw.choice((1, 2, 3, 3))
    return g.draw.choice(
        [
            lambda: g.simple("Softmax", lambda x: x.softmax(axis), x, axis=axis),
            lambda: g.simple("LogSoftmax", lambda x: x.log_softmax(axis), x, axis=axis, cancels=True),
            lambda: g.simple("CumSum", lambda x: x.cumsum(axis), x, g.constant(axis, "int64")),
            lambda: g.simple("LpNormalization", lambda x: F.normalize(x, dim=axis, eps=1e-300), x, axis=axis),
        ]
    )()


def _standard(x, axes):
    centred = x - x.mean(axes, True)
    return centred / (centred.square().mean(axes, True) + 1e-5).sqrt()


@operator(3)
def norm(g, x):
    kind, channels = g.draw.choice(("Layer", "Layer", "Instance", "Group", "Batch")), x.shape[1]
    axis = g.draw.choice((3, 3, 2))
    if kind != "Batch" and math.prod(x.shape[axis if kind == "Layer" else 2 :]) == 2:
        return None  # the last bit of a mean of two decides more than the noise on them shows
    (gain, gains), (shift, shifts) = (g.weight(*(x.shape[axis:] if kind == "Layer" else [channels])) for _ in "ab")
    inputs, how = [gain, shift], {}
    if kind == "Layer":
        how, normal = {"axis": axis}, lambda x: _standard(x, list(range(axis, 4)))
    elif kind == "Batch":
        (mean, means), (variance, variances) = g.weight(channels), g.weight(channels, low=0.1)
        inputs, normal = [*inputs, mean, variance], lambda x: F.batch_norm(x, means, variances)
    else:
        groups = channels if kind == "Instance" else g.draw.choice([each for each in (1, 2, 3) if channels % each == 0])
        how = {"num_groups": groups} if kind == "Group" else {}

        def normal(x):
            return _standard(x.reshape(len(x), groups, -1), [2]).reshape(x.shape)

    gains, shifts = (each if kind == "Layer" else each[:, None, None] for each in (gains, shifts))
    return g.simple(
        f"{kind}Normalization", lambda x: normal(x) * gains + shifts, x, *inputs, cancels=kind == "Batch", **how
    )


def _window(g, x):
    size = g.draw.choice([each for each in (1, 2, 3, 3, 3, 5) if each <= min(x.shape[2:])])
    return size, g.draw.choice((1, 1, 2)), g.draw.choice((0, size // 2))


@operator(3)
def pooled(g, x):
    (size, stride, pad), counts = _window(g, x), g.draw.randrange(2)
    how = {"kernel_shape": [size] * 2, "strides": [stride] * 2, "pads": [pad] * 4}
    return g.draw.choice(
        [
            lambda: g.simple("MaxPool", lambda x: F.max_pool2d(x, size, stride, pad), x, exact=True, **how),
            lambda: g.simple(
                "AveragePool",
                lambda x: F.avg_pool2d(x, size, stride, pad, False, bool(counts)),
                x,
                count_include_pad=counts,
                **how,
            ),
            lambda: g.simple("GlobalAveragePool", lambda x: x.mean([2, 3], True), x),
            lambda: g.simple("GlobalMaxPool", lambda x: x.amax([2, 3], True), x, exact=True),
        ]
    )()


@operator(3)
def convolution(g, x):
    (size, stride, pad), channels = _window(g, x), x.shape[1]
    groups = g.draw.choice([1, 1, channels, 2 - channels % 2])
    columns = channels if groups == channels > 1 else groups * g.draw.choice(SIZES)
    if channels > 301 or math.prod(x.shape) // channels * columns > LARGEST:
        return None
    weight, weights = g.weight(columns, channels // groups, size, size, scale=(groups / channels) ** 0.5 / size)
    bias, biases = g.weight(columns)
    how = {"strides": [stride] * 2, "pads": [pad] * 4, "group": groups}
    return g.simple(
        "Conv", lambda x: F.conv2d(x, weights, biases, stride, pad, 1, groups), x, weight, bias, multiplies=True, **how
    )


@operator(2)
def product(g, x):
    columns = g.draw.choice(SIZES)
    if math.prod(x.shape[:3]) * columns > LARGEST:
        return None
    if g.draw.random() < 0.5:
        y = g.input((*x.shape[:2], x.shape[3], columns))
        return g.add("MatMul", g.node("MatMul", x, y), torch.matmul, x, y, multiplies=True)
    weight, weights = g.weight(x.shape[3], columns, scale=x.shape[3] ** -0.5)
    return g.simple("MatMul", lambda x: x @ weights, x, weight, multiplies=True)


@operator(3)
def attention(g, x):
    keys = g.draw.choice((*SIZES, 67))
    if math.prod(x.shape[:3]) * keys > LARGEST or x.shape[3] > 301:
        return None
    key, value = g.input((*x.shape[:2], x.shape[3], keys)), g.input((*x.shape[:2], keys, g.draw.choice(SIZES)))
    scores = g.add("MatMul", g.node("MatMul", x, key), torch.matmul, x, key, multiplies=True)
    scores = g.simple("Div", lambda x: x / 3, scores, g.constant(3))
    if g.draw.random() < 0.7:
        mask = g.input((1, 1, x.shape[2], keys))
        scores = g.add("Add", g.node("Add", scores, mask), torch.add, scores, mask)
    shares = g.simple("Softmax", lambda x: x.softmax(3), scores, axis=3)
    if g.draw.random() < 0.5:
        made = g.node("Where", g.node("IsNaN", shares), g.constant(0), shares)
        shares = g.add("Guard", made, lambda x: x.nan_to_num(0), shares)
    return g.add("MatMul", g.node("MatMul", shares, value), torch.matmul, shares, value, multiplies=True)


@operator(2)
def moved(g, x):
    order, axis = [0, *g.draw.sample((1, 2, 3), 3)], g.draw.randrange(1, 4)
    start = x.shape[axis] // 3
    return g.draw.choice(
        [
            lambda: g.simple("Transpose", lambda x: x.permute(order), x, perm=order, exact=True),
            lambda: g.simple(
                "Slice", lambda x: x.narrow(axis, start, x.shape[axis] - start), x, [start], [2**31], [axis], exact=True
            ),
            lambda: g.simple("Pad", lambda x: F.pad(x, (0, 1, 0, 1)), x, [0] * 6 + [1, 1], exact=True),
            lambda: g.simple("Concat", lambda x: torch.cat([x, x], axis), x, x, axis=axis, exact=True),
        ]
    )()


@operator(2)
def on_whole_numbers(g, x):
    if not x.is_exact:
        return None
    divisor = g.draw.choice((3, 41, -7))
    if g.draw.random() < 0.3:
        return g.simple("Mod", lambda x: x.fmod(divisor), x, g.constant(divisor), fmod=1, exact=True)
    name, function = _one_of(g, {"Div": lambda a, b: (a / b).trunc(), "Mod": torch.remainder})
    small = g.node("Where", g.node("Less", g.node("Abs", x), g.constant(1e6)), x, g.constant(0))
    made = g.node(name, g.node("Cast", small, to=onnx.TensorProto.INT32), g.constant(divisor, "int32"))
    return g.add(
        f"Whole{name} {divisor}",
        g.to_float(made),
        lambda x: function(x.where(x.abs() < 1e6, 0).trunc(), divisor) + 0,
        x,
        exact=True,
    )


@operator()
def power(g, x):
    """Frameworks differ on the square root of minus infinity."""
    exponent = g.draw.choice((2, 0.5, -0.5, -1, 1.5, 5))
    x = g.simple("Abs", torch.abs, x, exact=True) if abs(exponent) == 0.5 else x
    return g.simple("Pow", lambda x: x**exponent, x, g.constant(exponent))


@operator()
def largest(g, x):
    count = g.draw.randint(1, min(x.shape[3], 5))
    made = g.node("TopK", x, [count])
    g.nodes[-1].output.append(f"{made}_places")
    return g.add("TopK", made, lambda x: x.topk(count).values, x, exact=True)


@operator(2)
def enlarged(g, x):
    if 4 * math.prod(x.shape) > LARGEST or x.shape[1] > 67:
        return None
    if g.draw.random() < 0.5:
        return g.simple(
            "Resize", lambda x: F.interpolate(x, scale_factor=2), x, "", g.constant([1, 1, 2, 2], "float32"), exact=True
        )
    size = g.draw.choice((2, 3, 4))
    weight, weights = g.weight(x.shape[1], 3, size, size, scale=1 / size)
    return g.simple(
        "ConvTranspose", lambda x: F.conv_transpose2d(x, weights, None, 2), x, weight, strides=[2, 2], multiplies=True
    )


@operator()
def sampled(g, x):
    if max(x.shape[2:]) > 67 or g.dtype != "float32":
        return None
    grid, places = g.weight(x.shape[0], 3, 5, 2)
    return g.simple("GridSample", lambda x: F.grid_sample(x, places, align_corners=False), x, grid, multiplies=True)


@operator()
def wide_convolution(g, x):
    """Winograd's method is for many channels."""
    channels, columns = g.draw.choice((16, 33, 64)), g.draw.choice((32, 40))
    x = g.input((1, channels, *g.draw.choices((7, 13, 16), k=2)))
    weight, weights = g.weight(columns, channels, 3, 3, scale=0.1)
    return g.simple("Conv", lambda x: F.conv2d(x, weights, None, 1, 1), x, weight, pads=[1] * 4, multiplies=True)


def as_model(graphs):
    """Side by side, since much of a build's time does not depend on its size."""

    def described(values):
        pairs = ((g, value) for g in graphs for value in getattr(g, values))
        return [
            helper.make_tensor_value_info(v.name, helper.np_dtype_to_tensor_dtype(np.dtype(g.dtype)), v.shape)
            for g, v in pairs
        ]

    nodes, weights = ([each for g in graphs for each in getattr(g, name)] for name in ("nodes", "weights"))
    whole = helper.make_graph(nodes, "random", described("inputs"), described("outputs"), weights)
    onnx.checker.check_model(
        model := helper.make_model(whole, opset_imports=[helper.make_opsetid("", 21)], ir_version=10)
    )
    return model


def in_onnxruntime(graph):
    """A function of a feed."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    session = onnxruntime.InferenceSession(as_model([graph]).SerializeToString(), options)
    return lambda feed: [each.astype("float64") for each in session.run(None, feed)]


def _kinds(x):
    return np.where(np.isfinite(x), 0, np.nan_to_num(x, nan=2, posinf=1, neginf=-1))


def verdicts(graph, feed, got, framework, product_noise=0.0, spreads=False):
    """For each output: where it is judged, where it is wrong, and the right values.

    A value is judged where float64 and ONNX Runtime agree on whether it is finite. ONNX Runtime drops some NaNs, and
    we must not. `spreads` is for Winograd's method, by which one value that is not finite spoils its whole tile.
    """
    is_hostile = not all(np.isfinite(each).all() for each in feed.values())
    noise = torch.Generator().manual_seed(0)
    noisy = zip(*(graph.evaluated(feed, noise, product_noise) for _ in range(NOISY_RUNS)), strict=True)
    for value, ours, theirs, right, others in zip(
        graph.outputs, got, framework, graph.evaluated(feed), noisy, strict=True
    ):
        ours, others = ours.astype("float64"), np.stack(others)
        is_steady = (_kinds(others) == _kinds(right)).all(0)
        is_judged = is_steady & (
            (_kinds(theirs) == _kinds(right)) | (np.isnan(right) & np.isfinite(theirs) & (is_hostile or value.is_exact))
        )
        if value.is_exact:
            is_judged &= (theirs == right) | np.isnan(right)
        error = np.maximum(np.abs(others - right).max(0), np.abs(theirs - right) * (not value.is_exact))
        error = np.nan_to_num(error, nan=0, posinf=0)
        last_bit = np.abs(right) * float(np.finfo(graph.dtype).eps) * (not value.is_exact)
        allowed = MARGIN * np.maximum(np.maximum(error, last_bit), np.quantile(error, 0.75))
        is_right = (_kinds(ours) == _kinds(right)) & ~(np.abs(ours - right) > allowed)
        if spreads and is_hostile:
            is_judged &= np.isnan(right)
        yield value, is_judged, is_judged & ~is_right, right
