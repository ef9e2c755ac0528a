"""Small models of the kinds that people export and that TVM's importers stumble over.

Each function writes one, and is given the path without a suffix.
"""

import numpy as np
import onnx
import torch
from onnx import helper
from torch import nn
from torch.nn import functional

from tests.support import models
from tests.support.models import FLOAT, INT64, node

KINDS = {}
DEPEND_ON_DATA = {"suppression", "rows_by_data"}
INT32, BOOL = onnx.TensorProto.INT32, onnx.TensorProto.BOOL


def kind(make):
    KINDS[make.__name__] = make
    return make


class Layers(nn.Module):
    def __init__(self, forward, *layers):
        super().__init__()
        self.layers, self._forward = nn.ModuleList(layers), forward

    def forward(self, x):
        return self._forward(x, *self.layers)


def traced(stem, shape, forward, *layers, opset=17, is_open=True):
    """Its batch is left open, so that the exporter writes arithmetic on shapes."""
    path, axes = stem.with_suffix(".onnx"), {"x": {0: "batch"}} if is_open else None
    module, options = Layers(forward, *layers).eval(), {"opset_version": opset, "dynamic_axes": axes, "dynamo": False}
    torch.onnx.export(module, (torch.randn(shape),), path, input_names=["x"], **options)
    model = onnx.load(path)
    model.graph.input[0].type.tensor_type.shape.dim[0].dim_value = shape[0]
    onnx.save(model, path)
    return path


def written(stem, nodes, inputs, opset=17, **weights):
    model = onnx.load(path := models.save(stem.with_suffix(".onnx"), nodes, inputs, **weights))
    model.opset_import[0].version = opset
    model.opset_import.extend(helper.make_opsetid(domain, 1) for domain in {each.domain for each in nodes} - {""})
    onnx.save(model, path)
    return path


@kind
def shape_arithmetic(stem):
    def forward(x, mix):
        gate, value = mix(functional.pad(x, (0, 0, 0, -x.shape[1] % 4))).chunk(2, -1)
        rows = (gate.sigmoid() * value).mean(1, keepdim=True).squeeze(1).clone()
        rows[:, 1:3] = rows[:, 1:3].tanh()
        return rows.topk(rows.shape[0] + 1).values

    return traced(stem, (2, 7, 12), forward, nn.Linear(12, 16))


@kind
def old_upsample(stem):
    nodes = [node("Upsample", ["x"], ["u"], scales=[1.0, 1.0, 3.0, 1.5]), node("Conv", ["u", "w"], ["y"])]
    return written(stem, nodes, {"x": (FLOAT, [1, 4, 4, 6])}, 7, w=(8, 4, 3, 3))


@kind
def old_softmax_and_resize(stem):
    def forward(x, conv):
        return functional.interpolate(conv(x), scale_factor=2.0).clamp(-0.5, 1).softmax(1)

    return traced(stem, (1, 3, 6, 6), forward, nn.Conv2d(3, 8, 1), opset=10)


@kind
def u_net(stem):
    def forward(x, down, up, odd, last):
        deep = down(x).relu()
        wide = functional.interpolate(deep, scale_factor=2.0, mode="bilinear")
        return last(torch.cat([up(deep), odd(deep), wide, x], 1))

    ups = nn.ConvTranspose2d(8, 4, 2, 2), nn.ConvTranspose2d(8, 4, 3, 2, 1, 1, groups=2)
    return traced(stem, (1, 4, 8, 8), forward, nn.Conv2d(4, 8, 3, 2, 1), *ups, nn.Conv2d(20, 8, 1))


@kind
def shuffle(stem):
    def forward(x, first, second, third):
        mixed = first(x).reshape(1, 2, 4, 6, 6).transpose(1, 2).reshape(1, 8, 6, 6)
        normed = functional.local_response_norm(second(mixed), 3)
        return third(functional.pad(normed, (1, 1, 1, 1), "reflect").flip(1))

    return traced(stem, (1, 3, 6, 6), forward, nn.Conv2d(3, 8, 1), nn.Conv2d(8, 8, 1), nn.Conv2d(8, 8, 3))


@kind
def last_token(stem):
    module = Layers(lambda x, head: head(x[:, -2]) + x[-1, -1, :4], nn.Linear(6, 4))
    torch.export.save(torch.export.export(module, (torch.randn(3, 5, 6),)), path := stem.with_suffix(".pt2"))
    return path


@kind
def pools_that_round_up(stem):
    def forward(x, conv):
        largest = functional.max_pool2d(conv(x), 2, 2, 1, ceil_mode=True)
        return sum(functional.avg_pool2d(largest, 3, 2, 1, True, counts) for counts in (True, False))

    return traced(stem, (1, 3, 11, 11), forward, nn.Conv2d(3, 8, 1))


@kind
def overflows(stem):
    def forward(x, layer):
        hidden = layer(x)
        return (hidden - 1e4).log_softmax(-1) + functional.softplus(hidden * 200)

    return traced(stem, (4, 8), forward, nn.Linear(8, 8))


@kind
def regions(stem):
    sizes = {"output_height": 2, "output_width": 3, "spatial_scale": 0.5}
    boxes = np.array([[1, 2, 14, 11], [5, 5, 5.5, 6], [-4, 3, 30, 9]], "float32")
    nodes = [node("RoiAlign", ["x", "boxes", "images"], ["y"], **sizes)]
    return written(stem, nodes, {"x": (FLOAT, [2, 4, 8, 8])}, boxes=boxes, images=np.array([1, 0, 1]))


@kind
def recurrent(stem):
    layers = nn.LSTM(6, 8, bidirectional=True), nn.GRU(16, 8), nn.RNN(8, 4, nonlinearity="relu")
    return traced(stem, (3, 2, 6), lambda x, lstm, gru, rnn: rnn(gru(lstm(x)[0])[0])[0][-1], *layers)


@kind
def control_flow(stem):
    def graph(nodes, inputs, outputs):
        described = ([helper.make_tensor_value_info(*each) for each in listed] for listed in (inputs, outputs))
        return helper.make_graph(nodes, "inner", *described)

    state = (FLOAT, [2, 8])
    branches = {
        f"{name}_branch": graph([node(operator, ["product"], [name])], [], [(name, *state)])
        for name, operator in (("then", "Sin"), ("else", "Cos"))
    }
    turn = [
        node("MatMul", ["state", "w"], ["product"]),
        node("ReduceSum", ["product"], ["sum"], keepdims=0),
        node("Greater", ["sum", "zero"], ["is_positive"]),
        node("If", ["is_positive"], ["new"], **branches),
        node("Identity", ["goes"], ["goes_on"]),
        node("Neg", ["new"], ["seen"]),
    ]
    inputs = [("turn", INT64, []), ("goes", BOOL, []), ("state", *state)]
    body = graph(turn, inputs, [("goes_on", BOOL, []), ("new", *state), ("seen", *state)])
    nodes = [node("Loop", ["turns", "", "x"], ["last", "all"], body=body), node("Add", ["last", "all"], ["y"])]
    return written(stem, nodes, {"x": state}, w=(8, 8), zero=np.array(0, "float32"), turns=np.array(4))


def _quantized(stem, how):
    from onnxruntime import quantization

    def forward(x, first, second, head):
        hidden = first(x).relu()
        return head(functional.adaptive_avg_pool2d(hidden + second(hidden).sigmoid(), 1).flatten(1))

    path = traced(stem, (2, 3, 8, 8), forward, nn.Conv2d(3, 8, 3), nn.Conv2d(8, 8, 1), nn.Linear(8, 16), is_open=False)
    if how == "dynamic":
        quantization.quantize_dynamic(path, path, weight_type=quantization.QuantType.QUInt8)
        return path
    samples = iter([{"x": torch.randn(2, 3, 8, 8).numpy()} for _ in range(4)])
    reader = type("Reader", (), {"get_next": lambda _: next(samples, None)})()
    quantization.quantize_static(path, path, reader, quant_format=quantization.QuantFormat[how], per_channel=True)
    return path


@kind
def quantized_operators(stem):
    return _quantized(stem, "QOperator")


@kind
def quantized_around_floats(stem):
    return _quantized(stem, "QDQ")


@kind
def quantized_on_the_fly(stem):
    return _quantized(stem, "dynamic")


@kind
def fused_by_onnxruntime(stem):
    def own(operator, inputs, *outputs, **attributes):
        return node(operator, inputs.split(" "), outputs, domain="com.microsoft", **attributes)

    nodes = [
        own("EmbedLayerNormalization", "ids  words places  gain shift mask", "embedded", "ends"),
        own("Attention", "embedded qkv biases ends", "attended", num_heads=4, unidirectional=1),
        own("MultiHeadAttention", "attended embedded embedded biases mask", "crossed", num_heads=2),
        own("SkipLayerNormalization", "crossed embedded gain shift", "normed", "", "", "summed"),
        own("FusedMatMul", "normed square", "mixed", transB=1, alpha=2.0),
        own("FastGelu", "mixed shift", "active"),
        own("SkipSimplifiedLayerNormalization", "active summed gain", "y"),
    ]
    weights = {"words": (30, 8), "places": (9, 8), "qkv": (8, 24), "biases": (24,), "square": (8, 8), "shift": (8,)}
    inputs = {"ids": (INT32, [2, 6]), "mask": (INT32, [2, 6])}
    return written(stem, nodes, inputs, gain=np.linspace(1, 2, 8, dtype="float32"), **weights)


@kind
def dictionary_of_outputs(stem):
    module = Layers(lambda x, layer: {"z": layer(x).relu(), "a": x.sum(1)}, nn.Linear(8, 4))
    torch.jit.trace(module, torch.randn(2, 8), strict=False).save(path := stem.with_suffix(".pt"))
    return path


@kind
def in_bfloat16(stem):
    module = nn.Sequential(nn.Linear(128, 512), nn.GELU(), nn.LayerNorm(512)).bfloat16()
    torch.export.save(torch.export.export(module, (torch.randn(2, 128).bfloat16(),)), path := stem.with_suffix(".pt2"))
    return path


@kind
def inputs_named_as_weights(stem):
    nodes = [node("MatMul", ["p0", "w"], ["product"]), node("Mul", ["product", "p1"], ["y"])]
    return written(stem, nodes, {"p0": (FLOAT, [8, 8]), "p1": (FLOAT, [8, 8])}, w=(8, 8))


@kind
def suppression(stem):
    nodes = [
        node("MatMul", ["x", "w"], ["boxes"]),
        node("ReduceMax", ["boxes"], ["best"], axes=[2]),
        node("Transpose", ["best"], ["scores"], perm=[0, 2, 1]),
        node("NonMaxSuppression", ["boxes", "scores", "most", "overlap"], ["kept"]),
        node("Cast", ["kept"], ["y"], to=FLOAT),
    ]
    limits = {"most": np.array([5]), "overlap": np.array([0.5], "float32")}
    return written(stem, nodes, {"x": (FLOAT, [1, 12, 16])}, w=(16, 4), **limits)


@kind
def rows_by_data(stem):
    return traced(
        stem, (8, 6), lambda x, first, second: second(first(x)[x[:, 0] > 0]), nn.Linear(6, 8), nn.Linear(8, 4)
    )
