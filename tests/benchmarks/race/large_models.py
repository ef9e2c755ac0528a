"""ResNet-18 and MiniLM, as ONNX files of fixed shapes that both sides read."""

import onnx
import torch
from onnxruntime.tools.onnx_model_utils import make_dim_param_fixed

from examples import minilm, resnet18


def _resnet18(path):
    torch.manual_seed(0)  # stock's runs are cached by the file's bytes
    torch.onnx.export(resnet18.make().eval(), (torch.zeros(1, 3, 224, 224),), path, dynamo=False)
    return path


def _minilm(path):
    model = onnx.load(minilm.make())
    for name, size in (("batch_size", 1), ("sequence_length", 128)):
        make_dim_param_fixed(model.graph, name, size)
    onnx.save(model, path)
    return path


LARGE = {"resnet18": _resnet18, "minilm": _minilm}
