"""A problem of each kind of layer, in sizes that divide no tile. They need no TVM."""

import dataclasses
import math

from tuned.compiler.ir.arithmetic import gelu
from tuned.compiler.ir.formulas import Number, Read, Reduce, Result, Softmax, apply, dense_strides
from tuned.compiler.ir.layers import (
    Attention,
    BatchMatmul,
    Columns,
    Concat,
    Depthwise,
    Matmul,
    Policy,
    Problem,
    Rows,
    Window,
)


class Tensors:
    """The arguments of a problem, as they are named."""

    def __init__(self, dtype):
        self._dtype = dtype
        self._arguments = []

    def read(self, shape, strides=None, dtype=None):
        self._arguments.append((shape, dtype or self._dtype))
        return Read(len(self._arguments) - 1, 0, strides or dense_strides(shape), dtype or self._dtype)

    def row(self, shape):
        """A float32 vector along the last axis."""
        return self.read(shape[-1:], (0,) * (len(shape) - 1) + (1,), "float32")

    def problem(self, layer, dtype=None):
        return Problem(layer, (*self._arguments, (layer.shape, dtype or self._dtype)), Policy())


def matmul(dtype, rows=71, depth=328, columns=101):
    tensors, shape = Tensors(dtype), (rows, columns)
    source, weight = tensors.read((rows, depth)), tensors.read((1, 1, depth, columns))
    epilogue = gelu(apply("add", Result(), tensors.row(shape)))
    return tensors.problem(Matmul(shape, source, (rows, depth), weight, epilogue=epilogue))


def one_row(dtype):
    return matmul(dtype, rows=1, depth=333)


def convolution(dtype, channels=32):
    """With a residual and ReLU."""
    tensors, shape, image = Tensors(dtype), (2, 7, 5, 19), (2, 7, 5, channels)
    source, weight = tensors.read(image), tensors.read((3, 3, channels, 19))
    epilogue = apply("maximum", apply("add", Result(), tensors.read(shape)), 0)
    return tensors.problem(Matmul(shape, source, image, weight, Window((3, 3), before=(1, 1)), epilogue=epilogue))


def stem(dtype):
    """It shifts and scales a float32 image whose channels come first, but not its padding."""
    tensors, image = Tensors(dtype), (1, 13, 11, 3)
    source = apply("multiply", apply("add", tensors.read((1, 3, 13, 11), (0, 11, 1, 143), "float32"), 0.5), 2)
    window = Window((5, 3), (2, 2), before=(2, 1))
    return tensors.problem(Matmul((1, 7, 6, 18), source, image, tensors.read((5, 3, 3, 18)), window))


def grouped(dtype):
    """In one dimension, and dilated."""
    tensors, image = Tensors(dtype), (2, 1, 37, 18)
    window = Window((3, 3), dilation=(1, 2), before=(1, 2))
    source, weight = tensors.read(image), tensors.read((3, 3, 9, 38))
    return tensors.problem(Matmul((2, 1, 37, 38), source, image, weight, window, groups=2))


def quantized(dtype):
    tensors, image = Tensors(dtype), (1, 6, 7, 21)
    source, weight = tensors.read(image, dtype="uint8"), tensors.read((3, 3, 21, 10), dtype="int8")
    layer = Matmul((1, 6, 7, 10), source, image, weight, Window((3, 3), before=(1, 1)), padding=Number(7.0))
    return tensors.problem(layer, "float32")


def batch_matmul(dtype):
    """Its second operand is transposed, and the same for each of the first axis."""
    tensors = Tensors(dtype)
    left, right = tensors.read((2, 3, 21, 140)), tensors.read((3, 37, 140), (0, 37 * 140, 1, 140))
    return tensors.problem(BatchMatmul((2, 3, 21, 37), 140, left, right, apply("multiply", Result(), 0.125)))


def attention(dtype, queries=37, keys=71, depth=24, features=20):
    """With a mask for all heads. The heads of a token lie side by side in the result."""
    tensors, heads = Tensors(dtype), 2
    operands = [tensors.read((heads, *shape)) for shape in ((queries, depth), (keys, depth), (keys, features))]
    sees = tensors.read((queries, keys), (0, *dense_strides((queries, keys))), "bool")
    score = apply("where", sees, apply("multiply", Result(), depth**-0.5), -math.inf)
    strides = (features, heads * features if queries > 1 else 0, 1)
    return tensors.problem(Attention((heads, queries, features), strides, keys, depth, *operands, score, True))


def masked_attention(dtype):
    plain = attention(dtype, queries=19, keys=21)
    return dataclasses.replace(plain, layer=dataclasses.replace(plain.layer, is_guarded=False, is_masked=True))


def one_query(dtype):
    return attention(dtype, queries=1)


def deep_attention(dtype):
    return attention(dtype, queries=5, keys=19, depth=300, features=270)


def norm(dtype, length=101):
    tensors, shape = Tensors(dtype), (3, 7, length)
    x = tensors.read(shape)
    centred = apply("subtract", x, Reduce("mean", x, length))
    variance = apply("multiply", Reduce("add", apply("multiply", centred, centred), length), 1 / length)
    normal = apply("divide", centred, apply("sqrt", apply("add", variance, 1e-5)))
    return tensors.problem(Rows(shape, apply("multiply", normal, tensors.row(shape))))


def long_softmax(dtype):
    tensors = Tensors(dtype)
    return tensors.problem(Rows((2, 9001), Softmax(tensors.read((2, 9001)), 9001)), "float32")


def row_maxima(dtype):
    tensors = Tensors(dtype)
    return tensors.problem(Rows((37, 1), Reduce("maximum", tensors.read((37, 19)), 19)))


def transpose(dtype):
    tensors = Tensors(dtype)
    x = tensors.read((3, 49, 37), (49 * 37, 1, 37))
    return tensors.problem(Rows((3, 37, 49), apply("add", apply("tanh", x), apply("sigmoid", x))))


def quantize(dtype):
    tensors = Tensors(dtype)
    whole = apply("round", apply("multiply", tensors.read((1001,)), 64))
    return tensors.problem(Rows((1001,), apply("minimum", apply("maximum", whole, -128), 127)), "int8")


def global_pooling(dtype):
    tensors = Tensors(dtype)
    return tensors.problem(Columns((2, 38), "add", 49, tensors.read((2, 49, 38)), apply("multiply", Result(), 1 / 49)))


def depthwise(dtype):
    tensors, image = Tensors(dtype), (2, 9, 7, 38)
    source, weight = tensors.read(image), tensors.read((5, 5, 38), dtype="float32")
    window = Window((5, 5), (1, 2), before=(2, 2))
    return tensors.problem(Depthwise((2, 9, 4, 38), source, image, window, "add", weight, apply("abs", Result())))


def max_pooling(dtype):
    tensors, image = Tensors(dtype), (1, 9, 1, 24)
    window = Window((3, 3), (2, 1), before=(1, 1))
    return tensors.problem(Depthwise((1, 5, 1, 24), tensors.read(image), image, window, "maximum"))


def concat(dtype):
    """Of a tensor, one row that is scaled, and a number."""
    tensors = Tensors(dtype)
    parts = tensors.read((3, 11, 24)), apply("multiply", tensors.read((3, 1, 24)), 2), Number(0.5)
    return tensors.problem(Concat((3, 14, 24), 1, (11, 1, 2), parts))


PROBLEMS = {
    make.__name__: make
    for make in (
        *(matmul, one_row, convolution, stem, grouped, quantized, batch_matmul, attention, one_query, deep_attention),
        masked_attention,
        *(norm, long_softmax, row_maxima, transpose, quantize, global_pooling, depthwise, max_pooling, concat),
    )
}
