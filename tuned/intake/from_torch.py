"""Taking in a torch model: as a torch.export program where the engine imports one, and as ONNX."""

import functools
import re
import sys
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import torch
from torch.utils import _pytree as pytree

from ..wire import ways
from ..wire.errors import Refusal
from ..wire.intake import AdoptProgram, CheckExports
from . import data, gpu, own_python
from .inputs import IndexRanges, Input, Loaded, Run, make_values, numpy_type
from .padding import torch_floats
from .request import Request
from .torch_devices import moved
from .torch_exports import save_onnx, save_program
from .torch_float64 import in_float64
from .torch_sources import Source, open_source

OLDEST_TORCH = "2.3"
_ABOUT_CUDA = re.compile(r"\bcuda\b|'CPU' backend|NVIDIA driver", re.IGNORECASE)


class _Flat(torch.nn.Module):
    """Takes tensors by position and returns a flat tuple of them, which is all that TVM can do."""

    def __init__(self, source: Source) -> None:
        super().__init__()
        self.module, self.arrange = source.module, source.arrange
        self.training = False  # a module from torch.export refuses `eval()`

    def forward(self, *tensors: Any) -> tuple[Any, ...]:
        args, kwargs = self.arrange(list(tensors))
        return tuple(leaf for leaf in pytree.tree_leaves(self.module(*args, **kwargs)) if torch.is_tensor(leaf))


def load(request: Request) -> Loaded:
    if torch.__version__ < OLDEST_TORCH:  # torch compares these as versions
        raise Refusal(f"{sys.executable} has torch {torch.__version__}. Install {OLDEST_TORCH} or later there.")
    torch.set_num_threads(request.threads)
    by_name = {name: array for name, array in request.data.items() if not name.startswith("arr_")}
    source = open_source(request.path, request.made, data.with_shapes(request.inputs, by_name, []))
    torch.cuda.empty_cache()  # what the function put on a GPU; this does nothing if CUDA was never started
    inputs, own = request.settled(source.declared)
    weight_bytes = sum(tensor.nbytes for tensor in (*source.module.parameters(), *source.module.buffers()))
    flat = _Flat(source)
    tensors = _tensors(source, inputs, own, {})
    _run(flat, tensors, inputs)

    # The fused fast path of nn.TransformerEncoderLayer cannot be exported.
    torch.backends.mha.set_fastpath_enabled(False)
    graph = _export(request, source, flat, tensors, [each.name for each in inputs])
    torch.backends.mha.set_fastpath_enabled(True)

    weight_bytes = weight_bytes or graph["weight_bytes"]  # a frozen module has no parameters
    tensors = _tensors(source, inputs, own, graph["table_sizes"])
    values = [_as_array(tensor) for tensor in tensors]
    outputs = [_as_array(output) for output in _run(flat, tensors, inputs)]
    args, kwargs = source.arrange(tensors)
    torch.set_grad_enabled(False)
    run, compute = functools.partial(source.module, *args, **kwargs), functools.partial(_compute, flat, inputs)
    loaded = Loaded("torch", inputs, values, outputs, run, weight_bytes, compute, graph["table_sizes"])
    loaded.floats_before_choices = functools.partial(torch_floats.during, compute)
    loaded.on_gpu = functools.partial(_on_gpu, source, tensors)
    loaded.open_in_float64 = functools.partial(in_float64, compute)
    args, kwargs = source.arrange([tensor.clone() for tensor in tensors])
    loaded.output_names = list(_names(source.module(*args, **kwargs), ""))
    return loaded


def _names(result: Any, name: str) -> Iterator[str]:
    """Of the tensors in what a module returns, such as logits, output0 and past.1."""
    if torch.is_tensor(result):
        yield name or "output0"
    elif isinstance(result, Mapping) or hasattr(result, "_asdict"):
        for key, part in (result if isinstance(result, Mapping) else result._asdict()).items():
            yield from _names(part, f"{name}.{key}" if name else str(key))
    elif isinstance(result, tuple | list):
        for position, part in enumerate(result):
            yield from _names(part, f"{name}.{position}" if name else f"output{position}")


def _as_array(tensor: Any) -> np.ndarray:
    """numpy has bfloat16 only through ml_dtypes, whose arrays torch does not know."""
    if tensor.dtype == torch.bfloat16:
        return np.array(tensor.float().numpy(), numpy_type("bfloat16"))
    return np.array(tensor.numpy())


def _as_tensor(array: np.ndarray) -> Any:
    is_narrow = array.dtype.name == "bfloat16"
    return torch.from_numpy(array.astype("float32")).bfloat16() if is_narrow else torch.from_numpy(array)


def _compute(flat: _Flat, inputs: list[Input], values: list[np.ndarray]) -> list[np.ndarray]:
    torch.backends.mha.set_fastpath_enabled(False)  # it leaves padded positions at zero, and the export does not
    try:
        return [_as_array(output) for output in _run(flat, [_as_tensor(each) for each in values], inputs)]
    finally:
        torch.backends.mha.set_fastpath_enabled(True)


def _export(request: Request, source: Source, flat: _Flat, tensors: list[Any], names: list[str]) -> dict[str, Any]:
    """Stores the model as the engine takes it, and returns what `export_checks.check` found."""
    if request.only_to_time:
        return {"weight_bytes": 0, "table_sizes": {}}
    is_script = isinstance(source.module, torch.jit.ScriptModule)
    folder, program, failure = str(request.folder), request.folder / ways.TORCH_PROGRAM, None
    if request.imports_torch and not is_script:
        save_program(flat, tensors, program)
    try:
        module = _script_for_export(flat, tensors) if is_script else flat
        save_onnx(module, tensors, names, request.folder / ways.AS_EXPORTED, source.exported)
    except Refusal as refusal:
        failure = str(refusal)
    if request.own_python is None:
        from .export_checks import check

        return check(folder, failure)
    if failure and not request.imports_torch and not is_script:
        save_program(flat, tensors, program)  # Tunedeck's torch may be able to make ONNX of it
    with own_python.intake_in(request.own_python) as call:
        if program.exists():
            failure = call(AdoptProgram(folder, names, failure, request.imports_torch))
        return dict(call(CheckExports(folder, failure)))


def _script_for_export(flat: _Flat, tensors: list[Any]) -> Any:
    """The exporter takes no TorchScript that returns a dict, and no plain module that calls TorchScript."""
    returns_dict = any("Dict" in str(each.type) for each in flat.module.forward.schema.returns)
    return torch.jit.trace(flat, tuple(tensors), check_trace=False) if returns_dict else flat.module


def _on_gpu(source: Source, tensors: list[Any], uuid: str) -> Run:
    if not torch.version.cuda:
        raise Refusal(f"torch {torch.__version__} in {sys.executable} is built without CUDA")
    device = torch.device("cuda", gpu.device_number(uuid))
    torch.cuda.init()  # or torch counts the GPUs by the variable as it is now, not as CUDA read it
    torch.cuda.set_device(device)
    args, kwargs = source.arrange([tensor.to(device) for tensor in tensors])

    def run() -> None:
        module(*args, **kwargs)
        torch.cuda.synchronize(device)

    try:
        module = moved(source.module, device)
        for _ in range(gpu.WARM_UP_CALLS):
            run()
    except Exception:
        moved(source.module, "cpu")  # where it will be timed instead
        raise
    return run


def _tensors(source: Source, inputs: list[Input], own: data.Arrays, table_sizes: IndexRanges) -> list[Any]:
    """The user's data, or else the model's examples if they have the right shape: those are known to be valid."""
    tensors = [_as_tensor(array) for array in make_values(inputs, table_sizes)]
    for position, example in enumerate(source.examples or []):
        # An example of all zeros, which people export with, would check next to nothing.
        varied = example.numel() < 2 or bool((example != example.flatten()[0]).any())
        if example.shape == tensors[position].shape and varied and not inputs[position].range:
            tensors[position] = example.detach().cpu().contiguous()
    return [_as_tensor(own[each.name]) if each.name in own else t for each, t in zip(inputs, tensors, strict=True)]


def _run(flat: _Flat, tensors: list[Any], inputs: list[Input]) -> tuple[Any, ...]:
    try:
        with torch.no_grad():
            outputs: tuple[Any, ...] = flat(*[tensor.clone() for tensor in tensors])
    except Exception as error:
        given = ", ".join(f"{each.name}={'x'.join(map(str, each.shape))}:{each.dtype}" for each in inputs)
        cause = str(error).strip().rpartition("\n")[2]  # TorchScript puts its listing first
        first = str(error).strip().partition("\n")[0]
        if about_cuda := next((line for line in (first, cause) if _ABOUT_CUDA.search(line)), None):
            raise Refusal(
                f"The model does not run on the CPU, where it is exported and checked: {about_cuda[:200]}. Make "
                "forward take its device from its input, and use no operator that only CUDA has."
            ) from error
        raise Refusal(
            f"The model does not run on {given or 'no inputs'}: {cause[:300]}. "
            "Give each input's shape and type, as in --input ids=1x128:int64."
        ) from error
    if not outputs:
        raise Refusal("The model returns no tensor. Make it return one, or a tuple or a dict of them.")
    return tuple(output.detach() for output in outputs)
