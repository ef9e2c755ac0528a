"""The models that builds are compared on, as ONNX files of fixed shapes that every side reads."""

import onnx
import torch
import transformers
from huggingface_hub import hf_hub_download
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


MODELS = LARGE | {each.__name__: each for each in (inverted_residuals, vit, gpt2, wav2vec2)}
