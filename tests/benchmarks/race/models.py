"""The three small models of the race, as ONNX files that both sides read."""

import numpy as np

from tests.support.models import FLOAT, node, save


def mlp(path):
    nodes = [
        node("Gemm", ["x", "a", "a0"], ["h"], transB=1),
        node("Relu", ["h"], ["r"]),
        node("Gemm", ["r", "b", "b0"], ["i"], transB=1),
        node("Relu", ["i"], ["s"]),
        node("Gemm", ["s", "c", "c0"], ["y"], transB=1),
    ]
    weights = {"a": (512, 784), "a0": (512,), "b": (512, 512), "b0": (512,), "c": (10, 512), "c0": (10,)}
    return save(path, nodes, {"x": (FLOAT, [64, 784])}, **weights)


def convnet(path):
    nodes, weights = [], {"w": (10, 64), "w0": (10,)}
    for source, result, inward, outward, stride in (("x", "a", 3, 32, 2), ("a", "b", 32, 64, 1), ("b", "c", 64, 64, 1)):
        window = {"kernel_shape": [3, 3], "pads": [1, 1, 1, 1], "strides": [stride, stride]}
        nodes += [
            node("Conv", [source, f"{result}w", f"{result}b"], [f"{result}0"], **window),
            node("Relu", [f"{result}0"], [result]),
        ]
        weights |= {f"{result}w": (outward, inward, 3, 3), f"{result}b": (outward,)}
    nodes += [
        node("GlobalAveragePool", ["c"], ["p"]),
        node("Flatten", ["p"], ["f"]),
        node("Gemm", ["f", "w", "w0"], ["y"], transB=1),
    ]
    return save(path, nodes, {"x": (FLOAT, [1, 3, 64, 64])}, **weights)


def attention(path, length=128, width=256, heads=4):
    nodes = []
    for name, order in (("q", [1, 0, 2]), ("k", [1, 2, 0]), ("v", [1, 0, 2])):
        nodes += [
            node("MatMul", ["x", f"{name}w"], [f"{name}0"]),
            node("Reshape", [f"{name}0", "split"], [f"{name}1"]),
            node("Transpose", [f"{name}1"], [name], perm=order),
        ]
    nodes += [
        node("MatMul", ["q", "k"], ["raw"]),
        node("Mul", ["raw", "scale"], ["scores"]),
        node("Softmax", ["scores"], ["p"], axis=-1),
        node("MatMul", ["p", "v"], ["mixed"]),
        node("Transpose", ["mixed"], ["rows"], perm=[1, 0, 2]),
        node("Reshape", ["rows", "join"], ["joined"]),
        node("MatMul", ["joined", "ow"], ["out"]),
        node("Add", ["out", "x"], ["sum"]),
        node("LayerNormalization", ["sum", "gain", "shift"], ["y"], axis=-1),
    ]
    weights = dict.fromkeys(("qw", "kw", "vw", "ow"), (width, width)) | dict.fromkeys(("gain", "shift"), (width,))
    weights |= {"split": np.array([length, heads, width // heads]), "join": np.array([length, width])}
    return save(path, nodes, {"x": (FLOAT, [length, width])}, scale=np.array(1 / 32, "float32"), **weights)


SMALL = {"mlp": mlp, "convnet": convnet, "attention": attention}
