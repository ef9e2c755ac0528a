"""Small models that have every kind of layer, in sizes that divide by nothing."""

import numpy as np
import onnx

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
    """A convolution in one dimension, a product of two results, a softmax, and a lookup."""
    nodes = [
        node("Conv", ["x", "w"], ["a"], strides=[3]),
        node("Erf", ["a"], ["b"]),
        node("Gather", ["table", "ids"], ["c"]),
        node("MatMul", ["c", "b"], ["d"]),
        node("Softmax", ["d"], ["y"], axis=-1),
    ]
    return save(path, nodes, {"x": (FLOAT, [2, 5, 131]), "ids": (INT64, [2, 11])}, w=(23, 5, 7), table=(9, 23))


def volumes(path):
    """A 3-D U-Net's parts: grouped, strided and transposed convolutions, poolings, a norm and a concatenation."""
    nodes = [
        node("Conv", ["x", "stem"], ["a"], pads=[1] * 6),
        node("InstanceNormalization", ["a", "gain", "shift"], ["b"]),
        node("MaxPool", ["b"], ["c"], kernel_shape=[3, 2, 2], strides=[2, 2, 2], pads=[1, 0, 0, 1, 0, 0]),
        node("Conv", ["c", "apart"], ["d"], pads=[2, 0, 1, 2, 0, 1], dilations=[2, 1, 1], group=2),
        node("ConvTranspose", ["d", "up"], ["e"], strides=[2, 2, 2]),
        node("Concat", ["e", "b"], ["f"], axis=1),
        node("Conv", ["f", "cube"], ["g"], pads=[1] * 6),
        node("Conv", ["g", "down"], ["h"], strides=[2, 1, 2], pads=[0, 1, 0, 1, 1, 0]),
        node("AveragePool", ["h"], ["y"], kernel_shape=[2, 3, 1]),
    ]
    weights = {"stem": (18, 3, 3, 3, 3), "gain": (18,), "shift": (18,), "apart": (14, 9, 3, 1, 3)}
    weights |= {"up": (14, 5, 2, 2, 2), "cube": (17, 23, 3, 3, 3), "down": (7, 17, 2, 3, 1)}
    return save(path, nodes, {"x": (FLOAT, [2, 3, 6, 4, 10])}, **weights)


def skips(path):
    """A 2-D U-Net's parts: a group norm as torch exports it, three kinds of resizing, and concatenations."""
    linear = {"mode": "linear"}
    nodes = [
        node("Conv", ["x", "stem"], ["a"], pads=[1] * 4),
        node("Reshape", ["a", "groups"], ["b"]),
        node("InstanceNormalization", ["b", "gain", "shift"], ["c"]),
        node("Reshape", ["c", "image"], ["d"]),
        node("Conv", ["d", "down"], ["e"], strides=[2, 3]),
        node("Resize", ["e", "", "scales"], ["f"], **linear),
        node("Resize", ["e", "", "scales"], ["g"], coordinate_transformation_mode="align_corners", **linear),
        node("Resize", ["e", "", "scales"], ["h"], coordinate_transformation_mode="asymmetric", nearest_mode="floor"),
        node("Concat", ["f", "g", "h", "d"], ["i"], axis=1),
        node("Conv", ["i", "square"], ["j"], pads=[1] * 4),
        node("Conv", ["i", "point"], ["k"]),
        node("Concat", ["j", "k"], ["y"], axis=2),
    ]
    weights = {"stem": (21, 3, 3, 3), "gain": (3,), "shift": (3,), "down": (19, 21, 2, 3)}
    weights |= {"square": (17, 78, 3, 3), "point": (17, 78, 1, 1), "scales": np.array([1, 1, 2, 3], "float32")}
    shapes = {"groups": np.array([0, 3, -1]), "image": np.array([2, 21, 10, 9])}
    return save(path, nodes, {"x": (FLOAT, [2, 3, 10, 9])}, **weights, **shapes)


def loops(path):
    """A bidirectional LSTM from given states, a GRU that runs backwards from the LSTM's last memory, and an RNN."""
    nodes = [
        node("LSTM", ["x", "w", "r", "b", "", "h", "c"], ["a", "", "m"], hidden_size=37, direction="bidirectional"),
        node("ReduceMean", ["a"], ["d"], axes=[1], keepdims=0),
        node("ReduceMax", ["m"], ["n"], axes=[0]),
        node(
            "GRU", ["d", "gw", "gr", "gb", "", "n"], ["e"], hidden_size=37, direction="reverse", linear_before_reset=1
        ),
        node("Squeeze", ["e", "second"], ["f"]),
        node("RNN", ["f", "rw", "rr"], ["", "y"], hidden_size=70),
    ]
    weights = {"w": (2, 148, 11), "r": (2, 148, 37), "b": (2, 296), "gw": (1, 111, 37), "gr": (1, 111, 37)}
    weights |= {"gb": (1, 222), "rw": (1, 70, 37), "rr": (1, 70, 70), "second": np.array([1])}
    return save(path, nodes, {"x": (FLOAT, [7, 3, 11]), "h": (FLOAT, [2, 3, 37]), "c": (FLOAT, [2, 3, 37])}, **weights)


def cached_step(path):
    """One query, whose keys and values are a cache and a new token."""
    nodes = [
        node("Concat", ["past_keys", "key"], ["keys"], axis=2),
        node("Concat", ["past_values", "value"], ["values"], axis=2),
        node("Transpose", ["keys"], ["turned"], perm=[0, 1, 3, 2]),
        node("MatMul", ["query", "turned"], ["scores"]),
        node("Softmax", ["scores"], ["shares"], axis=-1),
        node("MatMul", ["shares", "values"], ["y"]),
    ]
    tokens = {"query": 1, "key": 1, "value": 1, "past_keys": 40, "past_values": 40}
    return save(path, nodes, {name: (FLOAT, [1, 3, count, 20]) for name, count in tokens.items()})


def rows(path):
    """A few of them, in two tensors that are joined, times a weight."""
    nodes = [node("Concat", ["x", "z"], ["a"], axis=1), node("MatMul", ["a", "w"], ["y"])]
    return save(path, nodes, {"x": (FLOAT, [3, 96]), "z": (FLOAT, [3, 64])}, w=(160, 83))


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


def _statically(path, **settings):
    from onnxruntime import quantization

    samples = iter([{"x": np.random.default_rng(seed).standard_normal((1, 7, 9, 37), "float32")} for seed in range(4)])
    reader = type("Reader", (), {"get_next": lambda _: next(samples, None)})()
    quantization.quantize_static(path, path, reader, per_channel=True, **settings)
    return path


def static_integers(path):
    return _quantized(path, _statically)


def residual_integers(path):
    """A pooling, a depthwise convolution, a strided shortcut, a sum and a product of two results, in unsigned bytes."""
    from onnxruntime.quantization import QuantType

    nodes = [
        node("Conv", ["x", "stem"], ["a"], pads=[1] * 4),
        node("MaxPool", ["a"], ["b"], kernel_shape=[3, 3], pads=[1] * 4),
        node("Conv", ["b", "each"], ["c"], pads=[1] * 4, strides=[2, 2], group=20),
        node("Conv", ["c", "point", "bias"], ["d"]),
        node("Conv", ["b", "shortcut"], ["e"], strides=[2, 2]),
        node("Add", ["d", "e"], ["f"]),
        node("Transpose", ["f"], ["g"], perm=[0, 2, 3, 1]),
        node("Transpose", ["f"], ["h"], perm=[0, 2, 1, 3]),
        node("MatMul", ["g", "h"], ["y"]),
    ]
    weights = {"stem": (20, 7, 3, 3), "each": (20, 1, 3, 3), "point": (27, 20, 1, 1), "shortcut": (27, 20, 1, 1)}
    save(path, nodes, {"x": (FLOAT, [1, 7, 9, 37])}, bias=(27,), **weights)
    return _statically(path, activation_type=QuantType.QUInt8)


def shifted_bytes(path):
    """An image of bytes less 127.5, which no byte is, under a padded window of whole weights."""
    nodes = [
        node("Cast", ["x"], ["a"], to=FLOAT),
        node("Sub", ["a", "middle"], ["b"]),
        node("Conv", ["b", "w"], ["y"], pads=[1] * 4),
    ]
    weight = np.random.default_rng(0).integers(-3, 4, (5, 3, 3, 3)).astype("float32")
    return save(path, nodes, {"x": (onnx.TensorProto.UINT8, [1, 3, 4, 4])}, w=weight, **_numbers(middle=127.5))


def few_bits(path):
    """Floats times weights of 4 bits in blocks, with zeros and without, and of 8 bits with a scale for each column."""
    draw = np.random.default_rng(0)

    def blocked(name, source, result, depth, columns, *zeros):
        count = -(-depth // 32)
        weights[name] = draw.integers(0, 256, (columns, count, 16), "uint8")
        weights[f"{name}_scale"] = draw.uniform(0.005, 0.02, columns * count).astype("float32")
        weights.update({each: draw.integers(0, 256, columns * -(-count // 2), "uint8") for each in zeros})
        inputs = [source, name, f"{name}_scale", *zeros]
        return node("MatMulNBits", inputs, [result], domain="com.microsoft", K=depth, N=columns, bits=4, block_size=32)

    weights = {"bytes": draw.integers(-128, 128, (70, 37, 3, 3), "int8"), "image": np.array([1, 37, 3, 5])}
    weights["steps"] = draw.uniform(0.001, 0.002, 70).astype("float32")
    nodes = [
        blocked("up", "x", "a", 173, 290),
        blocked("down", "a", "b", 290, 185, "zeros"),
        node("Reshape", ["b", "image"], ["c"]),
        node("DequantizeLinear", ["bytes", "steps"], ["w"], axis=0),
        node("Conv", ["c", "w"], ["y"], pads=[1] * 4),
    ]
    model = onnx.load(save(path, nodes, {"x": (FLOAT, [3, 173])}, **weights))
    model.opset_import.add(domain="com.microsoft", version=1)
    onnx.save(model, path)
    return path


def dynamic_integers(path):
    from onnxruntime import quantization

    return _quantized(path, lambda own: quantization.quantize_dynamic(own, own, op_types_to_quantize=["MatMul"]))


MODELS = {
    each.__name__: each
    for each in (
        *(images, tokens, sound, volumes, skips, loops, cached_step, rows, long_chain),
        *(static_integers, residual_integers, dynamic_integers, shifted_bytes, few_bits),
    )
}
