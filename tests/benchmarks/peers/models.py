"""The models that builds are compared on, as ONNX files of fixed shapes that every side reads."""

import functools

import numpy as np
import onnx
import torch
import transformers
from huggingface_hub import hf_hub_download
from onnxruntime import quantization
from onnxruntime.tools.onnx_model_utils import make_dim_param_fixed
from torch import nn

from tests.benchmarks.race.large_models import LARGE
from tests.support.hub_models import Call

# kernel, expanded channels, channels, squeeze-excite, hard-swish, stride: the large network of Howard et al., 2019
BLOCKS = (
    (3, 16, 16, False, False, 1),
    (3, 64, 24, False, False, 2),
    (3, 72, 24, False, False, 1),
    (5, 72, 40, True, False, 2),
    (5, 120, 40, True, False, 1),
    (5, 120, 40, True, False, 1),
    (3, 240, 80, False, True, 2),
    (3, 200, 80, False, True, 1),
    (3, 184, 80, False, True, 1),
    (3, 184, 80, False, True, 1),
    (3, 480, 112, True, True, 1),
    (3, 672, 112, True, True, 1),
    (5, 672, 160, True, True, 2),
    (5, 960, 160, True, True, 1),
    (5, 960, 160, True, True, 1),
)


def _normed(channels_in, channels, kernel, stride=1, groups=1):
    return nn.Conv2d(channels_in, channels, kernel, stride, kernel // 2, groups=groups, bias=False), nn.BatchNorm2d(
        channels, momentum=None
    )


class SqueezeExcite(nn.Module):
    def __init__(self, channels):
        super().__init__()
        narrow = (channels // 4 + 7) // 8 * 8
        self.gate = nn.Sequential(
            nn.AdaptiveAvgPool2d(1), nn.Conv2d(channels, narrow, 1), nn.ReLU(), nn.Conv2d(narrow, channels, 1)
        )

    def forward(self, x):
        return x * nn.functional.hardsigmoid(self.gate(x))


class InvertedResidual(nn.Module):
    def __init__(self, channels_in, kernel, wide, channels, excites, is_hard, stride):
        super().__init__()
        activation = nn.Hardswish if is_hard else nn.ReLU
        layers = [*_normed(channels_in, wide, 1), activation()] if wide != channels_in else []
        layers += [*_normed(wide, wide, kernel, stride, wide), activation()]
        layers += [SqueezeExcite(wide)] if excites else []
        self.layers, self.adds = (
            nn.Sequential(*layers, *_normed(wide, channels, 1)),
            (stride, channels) == (1, channels_in),
        )

    def forward(self, x):
        return x + self.layers(x) if self.adds else self.layers(x)


def _exported(path, module, **inputs):
    options = {"input_names": list(inputs), "opset_version": 17, "dynamo": False}
    torch.onnx.export(module.eval(), tuple(inputs.values()), path, **options)
    return path


def inverted_residuals(path):
    """Its weights are random, and its batch norms have seen random images."""
    torch.manual_seed(0)
    widths = [16, *(block[2] for block in BLOCKS)]
    model = nn.Sequential(
        *_normed(3, 16, 3, 2),
        nn.Hardswish(),
        *(InvertedResidual(width, *block) for width, block in zip(widths, BLOCKS, strict=False)),
        *_normed(160, 960, 1),
        nn.Hardswish(),
        nn.AdaptiveAvgPool2d(1),
        nn.Flatten(),
        nn.Linear(960, 1280),
        nn.Hardswish(),
        nn.Linear(1280, 1000),
    )
    with torch.no_grad():
        model(torch.randn(8, 3, 224, 224))
    return _exported(path, model, image=torch.zeros(1, 3, 224, 224))


def _logits(model, given):
    return model(given).logits


def vit(path):
    model = transformers.AutoModelForImageClassification.from_pretrained("google/vit-base-patch16-224")
    return _exported(path, Call(model, _logits), image=torch.zeros(1, 3, 224, 224))


def gpt2(path):
    model = transformers.AutoModelForCausalLM.from_pretrained("openai-community/gpt2", use_cache=False)
    call = Call(model, lambda own, ids, mask: own(ids, attention_mask=mask).logits)
    return _exported(path, call, input_ids=torch.randint(50000, (1, 128)), attention_mask=torch.ones(1, 128).long())


def wav2vec2(path):
    model = transformers.AutoModelForCTC.from_pretrained("facebook/wav2vec2-base-960h")
    return _exported(path, Call(model, _logits), audio=torch.randn(1, 160_000))


def minilm_int8(path):
    model = onnx.load(hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model_quantized.onnx"))
    for name, size in (("batch_size", 1), ("sequence_length", 128)):
        make_dim_param_fixed(model.graph, name, size)
    onnx.save(model, path)
    return path


def statically_quantized(path, source):
    """By ONNX Runtime, in the QDQ form, with unsigned activations and a scale for each channel of a weight."""
    draw = np.random.default_rng(0)

    def value(each):
        shape = [axis.dim_value for axis in each.type.tensor_type.shape.dim]
        if each.type.tensor_type.elem_type == onnx.TensorProto.FLOAT:
            return draw.standard_normal(shape, "float32")
        return draw.integers(1000, 20000, shape) if each.name == "input_ids" else np.ones(shape, "int64")

    model = onnx.version_converter.convert_version(onnx.load(source), 20)  # a scale for each channel needs opset 13
    inputs = model.graph.input
    samples = iter([{each.name: value(each) for each in inputs} for _ in range(2)])
    reader = type("Reader", (), {"get_next": lambda _: next(samples, None)})()
    # With every operator of a transformer quantized, rounding alone decides its output.
    is_transformer = any(node.op_type == "Softmax" for node in model.graph.node)
    products = ["MatMul", "Gemm", "Conv"] if is_transformer else None
    settings = {"per_channel": True, "activation_type": quantization.QuantType.QUInt8}
    quantization.quantize_static(model, path, reader, op_types_to_quantize=products, **settings)
    return path


class UNet(nn.Module):
    """Of Ronneberger et al., 2015, in two or three dimensions. `grow` gives the layer that doubles an image's sides."""

    def __init__(self, convolution, pooling, norm, grow, widths):
        super().__init__()

        def block(channels_in, channels):
            pairs = (channels_in, channels), (channels, channels)
            return nn.Sequential(*(
                layer for pair in pairs for layer in (convolution(*pair, 3, padding=1), norm(channels), nn.SiLU())
            ))  # fmt: skip

        self.down = nn.ModuleList(map(block, (1, *widths), widths))
        self.grow = nn.ModuleList(map(grow, widths[:0:-1], widths[-2::-1]))
        self.up = nn.ModuleList(block(2 * width, width) for width in widths[-2::-1])
        self.pooling = pooling(2)
        self.head = convolution(widths[0], 3, 1)

    def forward(self, x):
        skips = []
        for block in self.down[:-1]:
            skips.append(block(x))
            x = self.pooling(skips[-1])
        x = self.down[-1](x)
        for grow, block in zip(self.grow, self.up, strict=True):
            x = block(torch.cat([grow(x), skips.pop()], 1))
        return self.head(x)


def unet3d(path):
    """With instance norms and transposed convolutions. Its weights are random, as are the next two's."""
    torch.manual_seed(0)
    grow = functools.partial(nn.ConvTranspose3d, kernel_size=2, stride=2)
    model = UNet(nn.Conv3d, nn.MaxPool3d, functools.partial(nn.InstanceNorm3d, affine=True), grow, (16, 32, 64, 128))
    return _exported(path, model, volume=torch.zeros(1, 1, 32, 48, 48))


def unet2d(path):
    """With group norms and bilinear resizing."""

    def grow(channels_in, channels):
        return nn.Sequential(nn.Upsample(scale_factor=2, mode="bilinear"), nn.Conv2d(channels_in, channels, 1))

    torch.manual_seed(0)
    model = UNet(nn.Conv2d, nn.MaxPool2d, functools.partial(nn.GroupNorm, 8), grow, (32, 64, 128, 256))
    return _exported(path, model, image=torch.zeros(1, 1, 128, 128))


def lstm(path):
    """Two bidirectional layers, over 100 steps."""
    torch.manual_seed(0)
    model = nn.LSTM(128, 256, 2, bidirectional=True, batch_first=True)
    return _exported(path, Call(model, lambda own, x: own(x)[0]), frames=torch.zeros(1, 100, 128))


MODELS = LARGE | {
    each.__name__: each for each in (inverted_residuals, vit, gpt2, wav2vec2, minilm_int8, unet3d, unet2d, lstm)
}
