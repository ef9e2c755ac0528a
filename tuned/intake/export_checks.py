"""What is done with a torch model's exports in Tunedeck's own Python, whichever torch wrote them."""

import contextlib
from pathlib import Path
from typing import Any

from ..wire import ways
from ..wire.errors import Refusal
from . import indexes, onnx_file, onnx_graph


def check(folder: str, failure: str | None, opened: dict[str, Any]) -> dict[str, Any]:
    """Gives the ONNX graph's `weight_bytes` and `index_ranges`. The arguments are those of `CheckExports`."""
    stored = Path(folder, ways.AS_EXPORTED)
    if failure and not Path(folder, ways.TORCH_PROGRAM).exists():
        raise Refusal(failure)
    if failure:
        return {"weight_bytes": 0, "index_ranges": {}}
    graph = onnx_file.read(stored)
    onnx_graph.declare_inputs(graph, {name: shape for name, (shape, _) in opened.items()})
    found = {"weight_bytes": onnx_graph.weight_bytes(graph), "index_ranges": indexes.to_generate(graph)}
    onnx_graph.declare_inputs(graph, {name: sizes for name, (_, sizes) in opened.items()})
    if onnx_graph.store_constants_as_tensors(graph) | onnx_graph.store_repeats_once(graph) or opened:
        onnx_file.save(graph, stored)
    return found


def adopt_program(folder: str, names: list[str], keep: bool) -> bool:
    """Makes the ONNX file of another torch's program, and says whether it could. Only one that runs in ours is kept."""
    import torch

    from .torch_exports import save_onnx

    path = Path(folder, ways.TORCH_PROGRAM)
    try:
        program = torch.export.load(path)
        program.module()(*[tensor.clone() for tensor in program.example_inputs[0]])
    except Exception:
        path.unlink(missing_ok=True)
        return False
    if not keep:
        path.unlink()
    with contextlib.suppress(Refusal):  # the words of the user's own torch are the ones to act on
        save_onnx(program, names, Path(folder, ways.AS_EXPORTED))
        return True
    return False
