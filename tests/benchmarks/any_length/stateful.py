"""A language model in the form that OpenVINO runs fastest: its cache is the model's state, fused with its attention."""

from unittest import mock

import numpy as np
import openvino
import torch
from openvino import opset13
from openvino._offline_transformations import apply_make_stateful_transformation
from transformers import DynamicCache
from transformers.models.llama import modeling_llama


class _Step(torch.nn.Module):
    def __init__(self, module):
        super().__init__()
        self.module = module

    def forward(self, ids, positions, mask, past):
        cache = DynamicCache()
        for layer in range(len(past) // 2):
            cache.update(past[2 * layer], past[2 * layer + 1], layer)
            cache.layers[layer].keys, cache.layers[layer].values = past[2 * layer : 2 * layer + 2]
        given = {"position_ids": positions, "attention_mask": mask, "past_key_values": cache, "logits_to_keep": 1}
        return self.module(ids, **given).logits, *(each for own in cache.layers for each in (own.keys, own.values))


def _rotate_half(x):
    """With a negation here, OpenVINO 2026.5 would not fuse the rotary embedding."""
    half = x.shape[-1] // 2
    return torch.cat((x[..., half:] * -1.0, x[..., :half]), -1)


def stateful_model(module):
    """It takes the tokens, their positions, a mask to add, and the beams."""
    config = module.config
    heads, size = config.num_key_value_heads, config.head_dim
    past = [torch.zeros(2, heads, 5, size) for _ in range(2 * config.num_hidden_layers)]
    ids = torch.ones(2, 3, dtype=torch.int64)
    with mock.patch.object(modeling_llama, "rotate_half", _rotate_half):
        model = openvino.convert_model(_Step(module).eval(), example_input=(ids, ids, torch.zeros(2, 1, 3, 8), past))
    model.reshape({place: [-1, heads, -1, size] for place in range(3, len(model.inputs))})
    beams = opset13.parameter([-1], np.int32, name="beam_idx")
    states = {}
    for number, (before, after) in enumerate(zip(model.inputs[3:], model.outputs[1:], strict=True)):
        readers = before.get_target_inputs()
        gathered = opset13.gather(before, beams, opset13.constant(0))
        for reader in readers:
            reader.replace_source_output(gathered.output(0))
        before.get_tensor().set_names({f"past{number}"})
        after.get_tensor().set_names({f"present{number}"})
        states[f"past{number}"] = f"present{number}"
    model.add_parameters([beams])
    apply_make_stateful_transformation(model, states)
    batch = opset13.gather(opset13.shape_of(model.input(0)), [0], 0)
    for state in (each for each in model.get_ops() if each.get_type_name() == "ReadValue"):
        empty = opset13.concat([batch, opset13.constant(np.array([heads, 0, size]))], 0)
        state.set_arguments([opset13.broadcast(opset13.constant(0, np.float32), empty)])
    model.validate_nodes_and_infer_types()
    return model
