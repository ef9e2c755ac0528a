"""Small ONNX models, written without torch so that they are quick to make."""

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

FLOAT, INT64 = TensorProto.FLOAT, TensorProto.INT64
node = helper.make_node


def save(path, nodes, inputs, output=(FLOAT, None), **weights):
    """`inputs` maps names to (type, shape). A weight is an array, or a shape to fill. The output is `y`."""
    random = np.random.default_rng(1)
    arrays = {
        name: value if isinstance(value, np.ndarray) else (random.standard_normal(value) / 8).astype("float32")
        for name, value in weights.items()
    }
    graph = helper.make_graph(
        nodes,
        "test",
        [helper.make_tensor_value_info(name, *kind) for name, kind in inputs.items()],
        [helper.make_tensor_value_info("y", *output)],
        [numpy_helper.from_array(array, name) for name, array in arrays.items()],
    )
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8), path)
    return path


def mlp(path, batch=16):
    """Two tasks under every engine."""
    nodes = [node("MatMul", ["x", "a"], ["h"]), node("Relu", ["h"], ["r"]), node("MatMul", ["r", "b"], ["y"])]
    return save(path, nodes, {"x": (FLOAT, [batch, 64])}, a=(64, 128), b=(128, 32))


def dense(path, rows=16, width=64):
    """One task."""
    return save(path, [node("MatMul", ["x", "a"], ["y"])], {"x": (FLOAT, [rows, width])}, a=(width, width))


def convnet(path):
    """A stem, one convolution that is called twice, and a dense layer."""
    nodes = []
    for source, weight, result in (("x", "stem", "a"), ("a", "u", "b"), ("b", "v", "c")):
        nodes += [
            node("Conv", [source, weight], [f"{result}0"], kernel_shape=[3, 3], pads=[1, 1, 1, 1]),
            node("Relu", [f"{result}0"], [result]),
        ]
    nodes += [node("Flatten", ["c"], ["f"]), node("Gemm", ["f", "w", "bias"], ["y"], transB=1)]
    square = (8, 8, 3, 3)
    return save(
        path, nodes, {"x": (FLOAT, [1, 3, 8, 8])}, stem=(8, 3, 3, 3), u=square, v=square, w=(16, 512), bias=(16,)
    )


def convolution(path):
    nodes = [node("Conv", ["x", "w"], ["y"], kernel_shape=[3, 3], pads=[1, 1, 1, 1])]
    return save(path, nodes, {"x": (FLOAT, [1, 32, 12, 12])}, w=(32, 32, 3, 3))


def normalized(path):
    """A convolution with a batch norm, then a softmax."""
    statistics = {name: np.linspace(0.5, 2, 16, dtype="float32") + turn for turn, name in enumerate("gsmv")}
    nodes = [
        node("Conv", ["x", "w"], ["c"], kernel_shape=[3, 3], pads=[1, 1, 1, 1]),
        node("BatchNormalization", ["c", *statistics], ["n"]),
        node("Softmax", ["n"], ["y"], axis=-1),
    ]
    return save(path, nodes, {"x": (FLOAT, [1, 4, 6, 6])}, w=(16, 4, 3, 3), **statistics)


def embedding(path):
    nodes = [node("Gather", ["table", "ids"], ["e"]), node("MatMul", ["e", "w"], ["y"])]
    return save(path, nodes, {"ids": (INT64, ["batch", "length"])}, table=(50, 16), w=(16, 16))


def attention(path):
    """A batch_matmul with a constant operand."""
    return save(path, [node("MatMul", ["x", "w"], ["y"])], {"x": (FLOAT, [4, 8, 16])}, w=(4, 16, 32))


def single(path, operator, shape=(4, 4)):
    return save(path, [node(operator, ["x"], ["y"])], {"x": (FLOAT, list(shape))})


def data_dependent(path):
    nodes = [node("MatMul", ["x", "a"], ["h"]), node("Relu", ["h"], ["r"]), node("NonZero", ["r"], ["y"])]
    return save(path, nodes, {"x": (FLOAT, [4, 16])}, (INT64, None), a=(16, 16))


def copies(path, batch=64):
    """A weight, a mask and a filled tensor that constant folding would each store once for every batch element."""
    nodes = [
        node("MatMul", ["x", "w"], ["h"]),
        node("Expand", ["mask", "shape"], ["masks"]),
        node("ConstantOfShape", ["shape"], ["zeros"]),
        node("Identity", ["mask"], ["same"]),
        node("Add", ["zeros", "same"], ["more"]),
        node("Sum", ["h", "masks", "more"], ["y"]),
    ]
    shape = np.array([batch, 96, 128])
    return save(path, nodes, {"x": (FLOAT, [batch, 96, 128])}, w=(1, 128, 128), mask=(1, 96, 128), shape=shape)


def reused(path):
    """One weight, used in three shapes."""
    nodes = []
    for name in "abc":
        nodes += [
            node("Reshape", ["big", f"{name}_shape"], [f"{name}_w"]),
            node("MatMul", [name, f"{name}_w"], [f"{name}_y"]),
        ]
    nodes.append(node("Concat", ["a_y", "b_y", "c_y"], ["y"], axis=1))
    rows = dict(zip("abc", (256, 512, 1024), strict=True))
    shapes = {f"{name}_shape": np.array([size, -1]) for name, size in rows.items()}
    return save(path, nodes, {name: (FLOAT, [1, size]) for name, size in rows.items()}, big=(512, 1024), **shapes)


def wide_convolution(path):
    """Winograd would store its weights four times over."""
    nodes = [node("Conv", ["x", "w"], ["y"], kernel_shape=[3, 3], pads=[1, 1, 1, 1])]
    return save(path, nodes, {"x": (FLOAT, [1, 256, 16, 16])}, w=(256, 256, 3, 3))


def other_templates(path):
    """A depthwise convolution, a grouped one and a batch of products."""
    same = {"kernel_shape": [3, 3], "pads": [1, 1, 1, 1]}
    nodes = [
        node("Conv", ["x", "deep"], ["a"], group=16, **same),
        node("Conv", ["a", "grouped"], ["b"], group=2, **same),
        node("MatMul", ["b", "x"], ["y"]),
    ]
    return save(path, nodes, {"x": (FLOAT, [1, 16, 8, 8])}, deep=(16, 1, 3, 3), grouped=(16, 8, 3, 3))


def quantized(path, form):
    """The MLP, as ONNX Runtime's quantizer writes it."""
    from onnxruntime import quantization

    samples = iter([{"x": np.random.default_rng(seed).standard_normal((16, 64), "float32")} for seed in range(4)])
    reader = type("Reader", (), {"get_next": lambda _: next(samples, None)})()
    quantization.quantize_static(mlp(path), path, reader, quant_format=quantization.QuantFormat[form])
    return path


def small_network(path):
    """A convolution with its epilogue, a pooling, and a product."""
    nodes = [node("Conv", ["x", "w", "b"], ["h"], pads=[1] * 4), node("Relu", ["h"], ["r"])]
    nodes += [node("GlobalAveragePool", ["r"], ["p"]), node("Flatten", ["p"], ["f"])]
    nodes += [node("MatMul", ["f", "a"], ["y"])]
    return save(path, nodes, {"x": (FLOAT, [5, 3, 3, 3])}, w=(20, 3, 3, 3), b=(20,), a=(20, 11))
