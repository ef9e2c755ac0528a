"""A problem of each kind of layer with open sizes. They need no TVM."""

import math

from tests.support.problems import Tensors
from tuned.compiler.ir.blocks import SPARE_COLUMNS
from tuned.compiler.ir.formulas import Joined, Number, Read, Reduce, Result, Softmax, apply, dense_strides
from tuned.compiler.ir.layers import (
    Attention,
    BatchMatmul,
    Blocks,
    Columns,
    Concat,
    Depthwise,
    Lookup,
    Matmul,
    Planes,
    Policy,
    Problem,
    Recurrent,
    Resize,
    Rows,
    Window,
)
from tuned.compiler.ir.open_sizes import dimension

BATCH = dimension("batch", 1, 3)
SEQ = dimension("seq", 0, 150)
PAST = dimension("past", 0, 200)
HEIGHT = dimension("height", 1, 23)
WIDTH = dimension("width", 1, 37)


def matmul():
    tensors, shape = Tensors("float32"), (BATCH, SEQ, 101)
    source, weight = tensors.read((BATCH, SEQ, 40)), tensors.read((1, 1, 40, 101))
    positions = tensors.read((150, 101), (0, 101, 1))
    return tensors.problem(Matmul(shape, source, (BATCH, SEQ, 40), weight, epilogue=apply("add", Result(), positions)))


def dilated_line():
    """Its source has its channels first."""
    tensors, image = Tensors("float32"), (BATCH, 1, 2 * SEQ, 18)
    source = tensors.read((BATCH, 18, 2 * SEQ), (36 * SEQ, 0, 1, 2 * SEQ))
    window = Window((1, 3), dilation=(1, 3), before=(0, 3))
    return tensors.problem(Matmul((BATCH, 1, 2 * SEQ, 20), source, image, tensors.read((1, 3, 18, 20)), window))


def strided_image():
    tensors, image = Tensors("float32"), (BATCH, HEIGHT, WIDTH, 6)
    shape = (BATCH, (HEIGHT + 1) // 2, (WIDTH + 1) // 2, 38)
    source, weight = tensors.read(image), tensors.read((3, 3, 3, 38))
    return tensors.problem(Matmul(shape, source, image, weight, Window((3, 3), (2, 2), before=(1, 1)), groups=2))


def unpadded_image():
    tensors, image = Tensors("float32"), (1, HEIGHT + 1, WIDTH + 2, 16)
    source, weight = tensors.read(image), tensors.read((2, 3, 16, 17))
    return tensors.problem(Matmul((1, HEIGHT, WIDTH, 17), source, image, weight, Window((2, 3))))


def winograd():
    tensors, image = Tensors("float32"), (BATCH, HEIGHT, 5, 16)
    source, weight = tensors.read(image), tensors.read((3, 3, 16, 19))
    plain = tensors.problem(Matmul((*image[:3], 19), source, image, weight, Window((3, 3), before=(1, 1))))
    return Problem(plain.layer, plain.arguments, Policy(winograd=4))


def quantized():
    tensors = Tensors("float32")
    source, weight = tensors.read((SEQ, 21), dtype="uint8"), tensors.read((1, 1, 21, 10), dtype="int8")
    return tensors.problem(Matmul((SEQ, 10), source, (SEQ, 21), weight))


def depthwise():
    tensors, image = Tensors("float32"), (BATCH, HEIGHT, WIDTH, 19)
    source, weight = tensors.read(image), tensors.read((3, 5, 19))
    window = Window((3, 5), (1, 2), before=(1, 2))
    return tensors.problem(Depthwise((BATCH, HEIGHT, (WIDTH + 1) // 2, 19), source, image, window, "add", weight))


def batch_matmul():
    tensors = Tensors("float32")
    left, right = tensors.read((BATCH, SEQ, PAST)), tensors.read((BATCH, SEQ, PAST), (SEQ * PAST, 1, PAST))
    return tensors.problem(BatchMatmul((BATCH, SEQ, SEQ), PAST, left, right))


def attention():
    """With a mask of keys, and possibly no key at all."""
    tensors = Tensors("float32")
    operands = [tensors.read((BATCH, *shape)) for shape in ((SEQ, 24), (PAST, 24), (PAST, 20))]
    score = apply("add", apply("multiply", Result(), 0.2), tensors.read((BATCH, PAST), (PAST, 0, 1)))
    return tensors.problem(
        Attention((BATCH, SEQ, 20), dense_strides((BATCH, SEQ, 20)), PAST, 24, *operands, score, False)
    )


def cached_attention():
    """Two heads share each key, and the cache holds the keys and the values of a token side by side."""
    tensors, keys = Tensors("float32"), PAST + SEQ
    shape = (BATCH, 2, SEQ, 24)
    query = tensors.read(shape)
    key, value = (tensors.read((BATCH, SEQ, 24), (24 * SEQ, 0, 24, 1)) for _ in range(2))
    past_key = tensors.read((PAST, 2, BATCH, 24), (24, 0, 48 * BATCH, 1))
    past_value = Read(past_key.tensor, 24 * BATCH, past_key.strides)
    sees = tensors.read((keys, SEQ), (0, 0, 1, SEQ), "bool")
    score = apply("where", sees, apply("multiply", Result(), 0.2), -math.inf)
    layer = Attention(
        shape, dense_strides(shape), keys, 24, query, key, value, score, True, False, PAST, past_key, past_value
    )
    return tensors.problem(layer)


def softmax():
    tensors, shape = Tensors("float32"), (BATCH, 2, SEQ + 1)
    return tensors.problem(Rows(shape, Softmax(tensors.read(shape), SEQ + 1)))


def centred():
    tensors, shape = Tensors("float32"), (3, 16 * SEQ + 3)
    x = tensors.read(shape)
    return tensors.problem(Rows(shape, apply("subtract", x, Reduce("mean", x, shape[-1]))))


def elementwise():
    tensors = Tensors("float32")
    return tensors.problem(Rows((SEQ * BATCH,), apply("tanh", tensors.read((SEQ * BATCH,)))))


def transpose():
    tensors = Tensors("float32")
    return tensors.problem(Rows((PAST, SEQ), apply("abs", tensors.read((SEQ, PAST), (1, PAST)))))


def sums_of_columns():
    tensors = Tensors("float32")
    return tensors.problem(Columns((BATCH, SEQ), "add", PAST, tensors.read((BATCH, PAST, SEQ))))


def concat():
    tensors = Tensors("float32")
    parts = tensors.read((BATCH, PAST, 19)), Number(0.5), apply("multiply", tensors.read((BATCH, SEQ, 19)), 2)
    return tensors.problem(Concat((BATCH, PAST + SEQ + 2, 19), 1, (PAST, 2, SEQ), parts))


def lookup():
    tensors = Tensors("float32")
    index, weight = tensors.read((BATCH, SEQ), dtype="int64"), tensors.read((1, 1, 21, 70))
    return tensors.problem(Lookup((BATCH, SEQ, 21), index, weight, 70))


def lookup_of_rows():
    """With the positions' rows added."""
    tensors = Tensors("float32")
    index, table = tensors.read((BATCH, SEQ), dtype="int32"), tensors.read((70, 21))
    epilogue = apply("add", Result(), tensors.read((150, 21), (0, 21, 1)))
    return tensors.problem(Lookup((BATCH, SEQ, 21), index, table, 70, True, epilogue))


def volume():
    """Of two tensors that are joined along their channels."""
    tensors, planes = Tensors("float32"), Planes(3, 2, 1, 1, 5, 3)
    source = Joined(tuple(tensors.read((BATCH * 5, 4, 3, each)) for each in (5, 18)), (5, 18))
    window, weight = Window((3, 3), before=(1, 1)), tensors.read((3, 3, 69, 19))
    plain = tensors.problem(Matmul((BATCH * 3, 4, 3, 19), source, (BATCH * 5, 4, 3, 23), weight, window, planes=planes))
    return Problem(plain.layer, plain.arguments, Policy(winograd=2))


def resize():
    tensors, image = Tensors("float32"), (BATCH, 3, 5, 19)
    return tensors.problem(Resize((BATCH, 6, 15, 19), tensors.read(image), image, False))


def lstm():
    tensors, hidden = Tensors("float32"), 37
    given, weight = tensors.read((HEIGHT, BATCH, 8 * hidden)), tensors.read((1, 1, hidden, 8 * hidden))
    bias, *initial = tensors.read((8 * hidden,)), tensors.read((BATCH, 2, hidden)), Number(0.5)
    return tensors.problem(
        Recurrent((2, HEIGHT, BATCH, 2, hidden), "LSTM", (False, True), given, weight, bias, *initial)
    )


def whole_batch_matmul():
    tensors = Tensors("float32")
    left, right = (apply("subtract", tensors.read(shape, dtype="uint8"), 99) for shape in ((SEQ, PAST), (PAST, WIDTH)))
    return tensors.problem(BatchMatmul((SEQ, WIDTH), PAST, left, right, is_whole=True))


def four_bits():
    tensors = Tensors("float32")
    source, weight = tensors.read((SEQ, 75)), tensors.read((1, 1, 75, 37), dtype="uint8")
    zero, scale = (tensors.read((5 * 37 + SPARE_COLUMNS,), (37, 1), dtype) for dtype in ("uint8", "float32"))
    return tensors.problem(Matmul((SEQ, 37), source, (SEQ, 75), weight, blocks=Blocks(16, 4), zero=zero, scale=scale))


OPEN_PROBLEMS = {
    make.__name__: make
    for make in (
        *(matmul, dilated_line, strided_image, unpadded_image, winograd, quantized, depthwise, batch_matmul),
        *(attention, cached_attention, softmax, centred, elementwise, transpose, sums_of_columns, concat, lookup),
        *(volume, resize, lstm, whole_batch_matmul, four_bits, lookup_of_rows),
    )
}
