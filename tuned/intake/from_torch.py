"""Taking in a torch model: as a torch.export program where the engine imports one, and as ONNX."""

import contextlib
import functools
import sys
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import torch
from torch.utils import _pytree as pytree

from ..wire.errors import DoesNotRun, Refusal
from ..wire.foreign_messages import Torch
from . import data, gpu
from .inputs import Declared, IndexRanges, Input, Loaded, Run, make_values, numpy_type
from .padding import torch_floats
from .request import Request
from .torch_devices import moved
from .torch_float64 import in_float64
from .torch_influence import eagerly
from .torch_sources import Source, open_source
from .torch_state import require_stateless, weight_checksums
from .torch_storing import store

OLDEST_TORCH = "2.3"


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
    named = [Declared(name) for name in request.data if not name.startswith("arr_")]
    first = request.first_sample(named)
    by_name = {each.name: first[each.name] for each in named if each.name in first}
    source = open_source(request.path, request.made, data.with_shapes(request.inputs, by_name, []), request.dims)
    torch.cuda.empty_cache()  # what the function put on a GPU; this does nothing if CUDA was never started
    flat = _Flat(source)
    graph: dict[str, Any] = {"weight_bytes": 0, "index_ranges": {}}
    overwritten: list[int] = []
    if not request.only_to_time:
        examples, own = request.examples(source.declared)
        tensors = _tensors(source, examples, own, {})
        with _without_fast_path():
            overwritten = require_stateless(source.module, functools.partial(_run_on, flat, inputs=examples), tensors)
            graph = store(request, source, flat, tensors, examples)
    loaded = _ran(source, flat, graph, request)
    if request.bounds:
        loaded.again = functools.partial(_ran, source, flat, graph)
        loaded.doubtful_sizes = graph.get("doubtful_sizes", ())
    args, kwargs = source.arrange([_as_tensor(value.copy()) for value in loaded.values])
    loaded.output_names = list(_names(source.module(*args, **kwargs), ""))
    loaded.notes = [
        f"The model writes to its input {name}, which a build leaves as it is. Return it if you need that"
        for name in (loaded.inputs[at].name for at in overwritten)
    ]
    return loaded


def _ran(source: Source, flat: _Flat, graph: dict[str, Any], request: Request) -> Loaded:
    """The model at the request's sizes. `graph` is what its export has shown."""
    inputs, own = request.settled(source.declared)
    weight_bytes = sum(tensor.nbytes for tensor in (*source.module.parameters(), *source.module.buffers()))
    weight_bytes = weight_bytes or graph["weight_bytes"]  # a frozen module has no parameters
    tensors = _tensors(source, inputs, own, graph["index_ranges"])
    values = [_as_array(tensor) for tensor in tensors]
    outputs = [_as_array(output) for output in _run(flat, tensors, inputs)]
    args, kwargs = source.arrange(tensors)
    torch.set_grad_enabled(False)
    run, compute = functools.partial(source.module, *args, **kwargs), functools.partial(_compute, flat, inputs)
    loaded = Loaded("torch", inputs, values, outputs, run, weight_bytes, compute, graph["index_ranges"])
    loaded.floats_before_choices = functools.partial(torch_floats.during, compute)
    loaded.on_gpu = functools.partial(_on_gpu, source, tensors)
    loaded.weight_checksums = functools.partial(weight_checksums, source.module)
    loaded.open_in_float64 = functools.partial(in_float64, compute)
    return loaded


@contextlib.contextmanager
def _without_fast_path() -> Iterator[None]:
    """That of nn.TransformerEncoderLayer cannot be exported, and leaves padded positions at zero."""
    torch.backends.mha.set_fastpath_enabled(False)
    try:
        yield
    finally:
        torch.backends.mha.set_fastpath_enabled(True)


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
    with _without_fast_path(), eagerly():
        return [_as_array(output) for output in _run(flat, [_as_tensor(each) for each in values], inputs)]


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


def _tensors(source: Source, inputs: list[Input], own: data.Arrays, index_ranges: IndexRanges) -> list[Any]:
    """The user's data, or else the model's examples if they have the right shape: those are known to be valid."""
    tensors = [_as_tensor(array) for array in make_values(inputs, index_ranges)]
    for position, example in enumerate(source.examples or []):
        # An example of all zeros, which people export with, would check next to nothing.
        varied = example.numel() < 2 or bool((example != example.flatten()[0]).any())
        if example.shape == tensors[position].shape and varied and not inputs[position].range:
            tensors[position] = example.detach().cpu().clone(memory_format=torch.contiguous_format)
    return [_as_tensor(own[each.name]) if each.name in own else t for each, t in zip(inputs, tensors, strict=True)]


def _run(flat: _Flat, tensors: list[Any], inputs: list[Input]) -> tuple[Any, ...]:
    """On copies, as a model may write to its inputs."""
    return _run_on(flat, [tensor.clone() for tensor in tensors], inputs)


def _run_on(flat: _Flat, tensors: list[Any], inputs: list[Input]) -> tuple[Any, ...]:
    try:
        with torch.no_grad():
            outputs: tuple[Any, ...] = flat(*tensors)
    except Exception as error:
        given = ", ".join(f"{each.name}={'x'.join(map(str, each.shape))}:{each.dtype}" for each in inputs)
        cause = str(error).strip().rpartition("\n")[2]  # TorchScript puts its listing first
        first = str(error).strip().partition("\n")[0]
        if about_cuda := next(filter(Torch.NEEDS_CUDA.is_in, (first, cause)), None):
            raise Refusal(
                f"The model does not run on the CPU, where it is exported and checked: {about_cuda[:200]}. Make "
                "forward take its device from its input, and use no operator that only CUDA has."
            ) from error
        raise DoesNotRun(
            f"The model does not run on {given or 'no inputs'}: {cause[:300]}",
            "Give each input's shape and type, as in --input ids=1x128:int64.",
        ) from error
    if not outputs:
        raise Refusal("The model returns no tensor. Make it return one, or a tuple or a dict of them.")
    return tuple(output.detach() for output in outputs)
