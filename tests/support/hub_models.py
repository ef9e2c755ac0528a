"""Models from Hugging Face, exported to ONNX as their users do it. Each gives its file and `submit`'s settings."""

import itertools
import re

import torch
import transformers
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import nn


class Call(nn.Module):
    def __init__(self, model, call):
        super().__init__()
        self.model, self._call = model, call

    def forward(self, *tensors):
        return self._call(self.model, *tensors)


def _traced(path, model, call, inputs, axes):
    options = {"input_names": list(inputs), "dynamic_axes": axes, "opset_version": 17, "dynamo": False}
    torch.onnx.export(Call(model, call).eval(), tuple(inputs.values()), path, **options)
    return path


def _decoder_step(model, ids, mask, *past):
    cache = transformers.DynamicCache(list(zip(past[::2], past[1::2], strict=True)))
    result = model(input_ids=ids, attention_mask=mask, past_key_values=cache, use_cache=True)
    return result.logits, *(each for layer in result.past_key_values.layers for each in (layer.keys, layer.values))


def _gpt2():
    inputs = {"input_ids": torch.tensor([[464]]), "attention_mask": torch.ones(1, 9, dtype=torch.int64)}
    inputs |= {f"past.{layer}.{part}": torch.randn(1, 12, 8, 64) for layer in range(12) for part in ("key", "value")}
    return transformers.AutoModelForCausalLM.from_pretrained("openai-community/gpt2"), inputs


def gpt2_traced(path):
    model, inputs = _gpt2()
    axes = {"attention_mask": {1: "past + 1"}} | {name: {2: "past"} for name in inputs if "past" in name}
    return _traced(path, model, _decoder_step, inputs, axes), {"dims": {"past": 31}}


def gpt2_by_dynamo(path):
    model, inputs = _gpt2()
    past = torch.export.Dim("past", max=1000)
    shapes = (({}, {1: past + 1}, *[{2: past}] * 24),)
    module = Call(model, _decoder_step).eval()
    torch.onnx.export(
        module, tuple(inputs.values()), path, input_names=list(inputs), dynamic_shapes=shapes, dynamo=True
    )
    return path, {"dims": {"past": 31}}


def t5_encoder(path):
    model = transformers.T5EncoderModel.from_pretrained("google-t5/t5-small")
    inputs = {"input_ids": torch.randint(1000, (2, 8)), "attention_mask": torch.ones(2, 8, dtype=torch.int64)}
    axes = {name: {0: "batch", 1: "tokens"} for name in inputs}
    return _traced(path, model, lambda own, ids, mask: own(ids, mask)[0], inputs, axes), {
        "dims": {"batch": 1, "tokens": 32}
    }


def wav2vec2(path):
    model, inputs = (
        transformers.AutoModelForCTC.from_pretrained("facebook/wav2vec2-base-960h"),
        {"audio": torch.randn(1, 8000)},
    )
    return _traced(path, model, lambda own, audio: own(audio).logits, inputs, {"audio": {1: "samples"}}), {
        "dims": {"samples": 16000}
    }


def detr(path):
    """With transformers' own ResNet for timm's, which would need torchvision."""
    name, backbone = (
        "facebook/detr-resnet-50",
        transformers.ResNetConfig(out_features=[f"stage{n}" for n in (1, 2, 3, 4)]),
    )
    parts = {"conv": "convolution", "bn": "normalization"}
    names = {rf"model\.{old}1\.": f"model.embedder.embedder.{new}." for old, new in parts.items()}
    for stage, (number, (old, new)) in itertools.product(range(4), enumerate(parts.items())):
        own, block = f"model.encoder.stages.{stage}.layers", rf"model\.layer{stage + 1}\.(\d+)"
        names[rf"{block}\.downsample\.{number}\."] = rf"{own}.\1.shortcut.{new}."
        names |= {rf"{block}\.{old}{at + 1}\.": rf"{own}.\1.layer.{at}.{new}." for at in range(3)}
    weights = load_file(hf_hub_download(name, "model.safetensors"))
    for old, new in names.items():
        weights = {re.sub(old, new, key): value for key, value in weights.items()}
    config = transformers.DetrConfig(backbone_config=backbone, num_labels=91)
    model, found = transformers.DetrForObjectDetection.from_pretrained(
        None, config=config, state_dict=weights, output_loading_info=True
    )
    assert not found["missing_keys"]
    inputs, axes = {"pixels": torch.randn(1, 3, 160, 160)}, {"pixels": {2: "height", 3: "width"}}
    return _traced(path, model, lambda own, pixels: own(pixels)[:2], inputs, axes), {
        "dims": {"height": 224, "width": 288}
    }


def minilm_int8(path):
    model = hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model_quantized.onnx")
    return model, {"dims": {"batch_size": 1, "sequence_length": 64}}


MODELS = (gpt2_traced, gpt2_by_dynamo, t5_encoder, wav2vec2, detr, minilm_int8)
