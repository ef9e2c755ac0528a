"""Small models that have every kind of layer, in sizes that divide by nothing."""

import numpy as np

from tests.support.models import FLOAT, INT64, node, save


def _numbers(**values):
    return {name: np.array(value, "float32") for name, value in values.items()}


def images(path):
    """A strided stem, ReLU6, a residual 3x3, a dilated and a grouped convolution, poolings, and squeeze-excite."""
    nodes = [
        node("Conv", ["x", "stem", "bias"], ["a"], strides=[2, 2], pads=[2, 1, 2, 1]),
        node("Clip", ["a", "zero", "six"], ["b"]),
        node("Conv", ["b", "square"], ["c"], pads=[1] * 4),
        node("Add", ["c", "b"], ["d"]),
        node("Conv", ["d", "apart"], ["e"], pads=[2] * 4, dilations=[2, 2], group=2),
        node("HardSwish", ["e"], ["f"]),
        node("Conv", ["f", "each"], ["g"], pads=[2] * 4, strides=[1, 2], group=38),
        node("MaxPool", ["g"], ["h"], kernel_shape=[3, 3], strides=[2, 1], pads=[1] * 4),
        node("GlobalAveragePool", ["h"], ["mean"]),
        node("Conv", ["mean", "gate"], ["i"]),
        node("Sigmoid", ["i"], ["j"]),
        node("Mul", ["h", "j"], ["k"]),
        node("Conv", ["k", "point"], ["y"], strides=[2, 2]),
    ]
    weights = {"stem": (18, 3, 5, 3), "bias": (18,), "square": (18, 18, 3, 3), "apart": (38, 9, 3, 3)}
    weights |= {"each": (38, 1, 5, 5), "gate": (38, 38, 1, 1), "point": (67, 38, 1, 1)}
    return save(path, nodes, {"x": (FLOAT, [2, 3, 25, 21])}, **weights, **_numbers(zero=0, six=6))


def tokens(path, count=71, heads=3, depth=14):
    """A decoder's block: masked attention whose softmax is guarded, and the tanh form of GELU with a power."""
    width, nodes = heads * depth, [node("LayerNormalization", ["x", "gain", "shift"], ["n"])]
    for name, order in (("q", [0, 2, 1, 3]), ("k", [0, 2, 3, 1]), ("v", [0, 2, 1, 3])):
        nodes += [
            node("MatMul", ["n", f"w{name}"], [f"{name}0"]),
            node("Add", [f"{name}0", f"b{name}"], [f"{name}1"]),
            node("Reshape", [f"{name}1", "split"], [f"{name}2"]),
            node("Transpose", [f"{name}2"], [name], perm=order),
        ]
    nodes += [
        node("MatMul", ["q", "k"], ["s0"]),
        node("Div", ["s0", "root"], ["s1"]),
        node("Add", ["s1", "mask"], ["s2"]),
        node("Softmax", ["s2"], ["p0"], axis=-1),
        node("IsNaN", ["p0"], ["blind"]),
        node("Where", ["blind", "zero", "p0"], ["p"]),
        node("MatMul", ["p", "v"], ["o0"]),
        node("Transpose", ["o0"], ["o1"], perm=[0, 2, 1, 3]),
        node("Reshape", ["o1", "joined"], ["o"]),
        node("MatMul", ["o", "up"], ["h"]),
        node("Pow", ["h", "three"], ["g0"]),
        node("Mul", ["g0", "small"], ["g1"]),
        node("Add", ["h", "g1"], ["g2"]),
        node("Tanh", ["g2"], ["g3"]),
        node("Mul", ["g3", "h"], ["g"]),
        node("MatMul", ["g", "down"], ["m"]),
        node("Add", ["m", "x"], ["y"]),
    ]
    mask = np.triu(np.full((count, count), -np.inf, "float32"))  # so the first token sees none
    weights = {f"w{name}": (width, width) for name in "qkv"} | {f"b{name}": (width,) for name in "qkv"}
    weights |= {"gain": np.ones(width, "float32"), "shift": (width,), "up": (width, 101), "down": (101, width)}
    weights |= {"split": np.array([1, count, heads, depth]), "joined": np.array([1, count, width]), "mask": mask}
    numbers = _numbers(root=depth**0.5, zero=0, three=3, small=0.044715)
    return save(path, nodes, {"x": (FLOAT, [1, count, width])}, **weights, **numbers)


def sound(path):
    """A convolution in one dimension, a product of two results, a softmax, and a lookup, which is left to TVM."""
    nodes = [
        node("Conv", ["x", "w"], ["a"], strides=[3]),
        node("Erf", ["a"], ["b"]),
        node("Gather", ["table", "ids"], ["c"]),
        node("MatMul", ["c", "b"], ["d"]),
        node("Softmax", ["d"], ["y"], axis=-1),
    ]
    return save(path, nodes, {"x": (FLOAT, [2, 5, 131]), "ids": (INT64, [2, 11])}, w=(23, 5, 7), table=(9, 23))


def long_chain(path):
    """Sixty maxima in a row, as a large pooling in three dimensions has."""
    nodes = [node("Max", ["x" if at == 0 else f"m{at - 1}", f"c{at}"], [f"m{at}"]) for at in range(60)]
    constants = {f"c{at}": (19,) for at in range(60)}
    return save(path, [*nodes, node("Neg", ["m59"], ["y"])], {"x": (FLOAT, [5, 19])}, **constants)


def _quantized(path, quantize):
    nodes = [
        node("Conv", ["x", "w"], ["a"], pads=[1] * 4),
        node("Relu", ["a"], ["b"]),
        node("MatMul", ["b", "m"], ["y"]),
    ]
    quantize(save(path, nodes, {"x": (FLOAT, [1, 7, 9, 37])}, w=(21, 7, 3, 3), m=(37, 35)))
    return path


def static_integers(path):
    from onnxruntime import quantization

    samples = iter([{"x": np.random.default_rng(seed).standard_normal((1, 7, 9, 37), "float32")} for seed in range(4)])
    reader = type("Reader", (), {"get_next": lambda _: next(samples, None)})()
    return _quantized(path, lambda own: quantization.quantize_static(own, own, reader, per_channel=True))


def dynamic_integers(path):
    from onnxruntime import quantization

    return _quantized(path, lambda own: quantization.quantize_dynamic(own, own, op_types_to_quantize=["MatMul"]))


MODELS = {each.__name__: each for each in (images, tokens, sound, long_chain, static_integers, dynamic_integers)}
