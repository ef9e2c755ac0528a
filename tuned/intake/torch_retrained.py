"""A retrained torch model's ONNX form, made by putting its weights into the job's. Converting takes far longer.

That is done only if the two programs are equal in all but their parameters and buffers. Every Python number is in a
program's code, and no optimizer has folded a weight, so the result is what converting would give.
"""

import hashlib
from pathlib import Path
from typing import Any

import torch

from ..wire import ways

_OF_CONSTANT_NODES = ("/once", "/shape")  # how `store_repeats_once` names its initializers


def digest_of(program: Any, names: list[str]) -> str:
    """Of all that its ONNX form depends on, apart from the values in its `state_dict`. `names` are its inputs'."""
    modules = [each for each in program.graph_module.modules() if isinstance(each, torch.fx.GraphModule)]
    values = (node.meta.get("val") for node in program.graph.nodes if node.op == "placeholder")
    first_names: dict[int, str] = {}
    parts = [
        torch.__version__,
        names,
        [each.code for each in modules],
        [(each.dtype, each.shape, each.stride()) if torch.is_tensor(each) else each for each in values],
        [(each.kind, each.target) for each in program.graph_signature.input_specs],
        program.range_constraints,
        [first_names.setdefault(tensor.data_ptr(), name) for name, tensor in program.state_dict.items()],  # tied ones
    ]
    digest = hashlib.sha256(repr(parts).encode())
    own_tensors = (tensor for each in modules for tensor in each.state_dict().values())
    for tensor in (*program.constants.values(), *own_tensors):
        digest.update(_bytes(tensor) if torch.is_tensor(tensor) else repr(tensor).encode())
    return digest.hexdigest()


def reuse_onnx(program: Any, digest: str, job_folder: Path, path: Path) -> bool:
    """Writes the program's ONNX form to `path` if one of the job's shapes has the same program."""
    from . import onnx_file

    notes = [*job_folder.glob(ways.PROGRAM_DIGEST), *job_folder.glob(f"shapes/*/{ways.PROGRAM_DIGEST}")]
    stored = (each.with_name(ways.AS_EXPORTED) for each in notes if each.read_text() == digest)
    if not (source := next(filter(Path.exists, stored), None)):
        return False
    model = onnx_file.read(source)
    state = program.state_dict
    for weight in model.graph.initializer:
        if weight.name in state and len(weight.raw_data) == state[weight.name].nbytes:
            weight.raw_data = _bytes(state[weight.name])
        elif weight.name in state or not (weight.name in program.constants or weight.name.endswith(_OF_CONSTANT_NODES)):
            return False
    onnx_file.save(model, path)
    return True


def _bytes(tensor: Any) -> bytes:
    return bytes(tensor.detach().cpu().contiguous().reshape(-1).view(torch.uint8).numpy().tobytes())
