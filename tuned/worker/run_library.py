"""Running a build's library with the TVM that built it. This is part of a build's run.py."""

import contextlib
import copy
import ctypes
import json
import os
import shutil
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from .cuda_graph import CudaGraph, on_lasting_thread

ALIGNMENT = 64  # in bytes, of the tensors that TVM's kernels take
WHEEL_CUDA = 13  # what apache-tvm is linked with
RENAMED_INPUT = "input:"  # comes before the name of an input that Relay would take for one of its weights
# In a Relay build of several shapes, the first graph holds every weight, and each other graph's JSON by this name.
GRAPH_OF_SHAPE = "graph:{}"
_OWN_GRAPHS = "vm.builtin.cuda_graph.run_or_capture"  # what a build calls that had relax.backend.use_cuda_graph


class Library:
    """The build's first shape, with no checks and for one thread. `cuda_graph` is the manifest's."""

    shape, entry = 0, "main"
    captures_strictly = False

    def __init__(self, path: Path, input_names: Sequence[str], kind: str = "llvm", cuda_graph: bool = False) -> None:
        import tvm

        if kind == "cuda" and not tvm.runtime.enabled("cuda"):
            load_cuda_back_end(tvm, Path(path).parent)
        device = tvm.device("cpu" if kind == "llvm" else kind, 0)
        self.open(tvm.runtime.load_module(str(path)), input_names, device, cuda_graph)

    def open(self, module: Any, input_names: Sequence[str], device: Any, cuda_graph: bool = False) -> None:
        import tvm

        self.module, self.device, self._names = module, device, input_names
        self._on_cuda = str(device).startswith("cuda")
        self.graph: Any = None
        self._holder: Any = None
        self.cuda_graph = cuda_graph
        self._forget_runs()
        if hasattr(tvm.runtime, "tensor"):  # MetaSchedule: a Relax virtual machine
            from tvm.runtime.vm import VirtualMachine

            self.machine = VirtualMachine(module, device)
            self._main = self.machine["main"]
        else:  # Ansor and AutoTVM: a Relay graph
            from tvm.contrib.graph_executor import GraphModule

            self.graph = GraphModule(module["default"](device))

    def _forget_runs(self) -> None:
        self._inputs: list[Any] = []
        self._result: Any = None
        self._is_recorded = False
        self.captured: CudaGraph | None = None

    def of_shape(self, shape: int, is_open: bool = False) -> "Library":
        """Another of the build's shapes, which shares this one's weights. With open sizes, all have one entry."""
        other = copy.copy(self)
        other.shape = shape
        other.entry = self.entry if is_open else entry_of_shape(shape)
        other._forget_runs()
        if self.graph is None:
            other._main = self.machine[other.entry]
        else:
            other._holder = self.graph
            other.graph = other.graph_from("graph_executor")
        return other

    def twin(self) -> "Library":
        """The first shape again, with this one's weights, for another thread to run at the same time."""
        other = copy.copy(self)
        if self.graph is None:
            other.open(self.module, self._names, self.device)
        else:
            other._holder = self.graph
            other.graph = other.graph_from("graph_executor")
        return other

    def graph_from(self, executor: str) -> Any:
        """A graph of this shape that borrows its weights. A server cannot call back for them, so it copies them."""
        import tvm
        from tvm.contrib.graph_executor import GraphModule

        if self.shape:
            text = self._holder.get_input(GRAPH_OF_SHAPE.format(self.shape)).numpy().tobytes().decode()
        else:
            text = self.module["get_graph_json"]()
        own = json.loads(text)
        storage_ids = own["attrs"]["storage_id"][1]
        storages = {own["nodes"][at]["name"]: storage_ids[own["node_row_ptr"][at]] for at in own["arg_nodes"]}
        inputs = {RENAMED_INPUT + name if RENAMED_INPUT + name in storages else name for name in self._names}
        tensors = {name: self._holder.get_input(name) for name in storages if name not in inputs}
        first, name = (text, self.module), f"tvm.{executor}.create"
        device = self.device.device_type % tvm.rpc.base.RPC_SESS_MASK, self.device.device_id
        if session := getattr(self.device, "_rpc_sess", None):
            graph = GraphModule(session.get_function(name)(*first, *device))
            graph.set_input(**tensors)
            return graph
        by_storage = {storages[weight]: tensor for weight, tensor in tensors.items()}
        return GraphModule(tvm.get_global_func(name)(*first, lambda _, at, *__: by_storage.get(at), *device))

    def set_inputs(self, arrays: Sequence[np.ndarray]) -> None:
        import tvm

        if self.graph is None and not (self._inputs and self._on_cuda):
            self._inputs = [tvm.runtime.tensor(array, self.device) for array in arrays]
            return
        for tensor, array in zip(self.input_tensors(), arrays, strict=True):
            if tensor is not None:
                tensor.copyfrom(array)

    def answer(self, arrays: Sequence[np.ndarray]) -> list[np.ndarray]:
        """Run a CPU's Relax build on arrays of any size that it takes. It keeps nothing of them."""
        return list(map(_owned, leaves(self._main(*map(_borrowed, arrays)))))

    def input_tensors(self) -> list[Any]:
        """On a GPU they stay in place after the first `set_inputs`. Relay has None for an input that nothing reads."""
        if self.graph is None:
            return self._inputs
        indexes = ((self.graph.get_input_index(each) for each in (RENAMED_INPUT + name, name)) for name in self._names)
        return [next((self.graph.get_input(index) for index in own if index >= 0), None) for own in indexes]

    def run(self) -> None:
        if self.cuda_graph and not self._is_recorded:
            on_lasting_thread(self._record, self)
            self._is_recorded = True
        if self.captured:
            self.captured.launch()
        else:
            self._run_kernels()

    def _run_kernels(self) -> None:
        if self.graph is None:
            self._result = self._main(*self._inputs)
        else:
            self.graph.run()

    def _record(self) -> None:
        if self.graph is None and self.module["has_function"](_OWN_GRAPHS):
            self._run_kernels()  # it captures parts of itself in this run, and a graph cannot be captured again
            return
        # A virtual machine hands its storage back to a pool that every model of the process takes from.
        kept: list[Any] = []
        if self.graph is None:
            self.machine.set_instrument(lambda _call, _name, _before, result, *_arguments: kept.append(result))
        # These runs load the kernels and fill the pools. A machine holds one run's result until the next has ended.
        for _ in range(2):
            self._run_kernels()
            kept.clear()
        self.captured = CudaGraph(self._run_in, kept, self.captures_strictly)

    def _run_in(self, stream: int) -> None:
        use_stream(self.device, stream)
        self._run_kernels()

    def outputs(self) -> list[np.ndarray]:
        return flatten(self.output_tensors())

    def output_tensors(self) -> list[Any]:
        if self.graph is None:
            return leaves(self._result)
        return [self.graph.get_output(i) for i in range(self.graph.get_num_outputs())]


def _borrowed(array: np.ndarray) -> Any:
    """The array's own memory if kernels can read it as it lies, or else a copy. TVM's own copying is slower."""
    import tvm

    if not array.flags.c_contiguous or array.ctypes.data % ALIGNMENT:
        room = np.empty(array.nbytes + ALIGNMENT, "uint8")
        aligned = np.ndarray(array.shape, array.dtype, room, -room.ctypes.data % ALIGNMENT)
        aligned[...] = array
        array = aligned
    try:
        return tvm.runtime.from_dlpack(array) if array.size else tvm.runtime.tensor(array)
    except (BufferError, TypeError):  # numpy has no DLPack for bfloat16, and before 2.1 none for read-only arrays
        return tvm.runtime.tensor(array)


def _owned(output: Any) -> np.ndarray:
    """A copy, as the output's memory may be a weight's or an input's, or else belongs to TVM's pool."""
    try:
        return np.from_dlpack(output).copy()
    except (AttributeError, BufferError, RuntimeError):  # a number, or a type that numpy does not take that way
        return flatten(output)[0]


def use_stream(device: Any, stream: int) -> None:
    """Make this thread's kernels go to that stream. TVM 0.19 would cut a plain number down to 32 bits."""
    import tvm

    device.set_raw_stream(stream if hasattr(tvm.runtime, "tensor") else ctypes.c_void_p(stream))


def entry_of_shape(shape: int) -> str:
    """In a Relax build."""
    return f"main_{shape}" if shape else "main"


def flatten(result: Any) -> list[np.ndarray]:
    return [as_array(each) if hasattr(each, "numpy") else np.asarray(each) for each in leaves(result)]


def as_array(tensor: Any) -> np.ndarray:
    """TVM 0.19 gives bfloat16 as whole numbers."""
    array: np.ndarray = tensor.numpy()
    return array.view("bfloat16") if str(tensor.dtype) == "bfloat16" else array


def leaves(result: Any) -> list[Any]:
    """The tensors and numbers in a nest of tuples."""
    if hasattr(result, "numpy") or isinstance(result, int | float):
        return [result]
    return [each for part in result or () for each in leaves(part)]


def load_cuda_back_end(tvm: Any, folder: Path) -> None:
    """TVM 0.27 does not look for the CUDA runtime in NVIDIA's packages. TVM 0.19's wheel needs Tunedeck's plug-in."""
    if hasattr(tvm.runtime, "tensor"):
        back_end, major = Path(tvm.__file__).parent / "lib/libtvm_runtime_cuda.so", WHEEL_CUDA
    elif plugin := find_plugin(Path(sys.prefix)) or find_plugin(folder):
        back_end, major = plugin, cuda_major_of(plugin)
    else:
        raise OSError("This TVM has no CUDA. Use the Python that `tunedeck runtime install tvm-0.19-cuda` makes.")
    with contextlib.suppress(OSError):  # compiling needs no driver
        ctypes.CDLL("libcuda.so.1", os.RTLD_GLOBAL)
    load_nvidia_library(f"libcudart.so.{major}")  # if there is none, the back end says so
    ctypes.CDLL(str(back_end), os.RTLD_LAZY)


def find_plugin(folder: Path) -> Path | None:
    return next(folder.glob("tvm-cuda[0-9][0-9].so"), None)


def cuda_major_of(plugin: Path) -> int:
    return int(plugin.stem.removeprefix("tvm-cuda"))


def require_nvidia_libraries(manifest: Mapping[str, Any]) -> None:
    """Loads those that the build's kernels call, which then find them by name."""
    for library in manifest.get("nvidia_libraries", ()):
        if not load_nvidia_library(library["file"]):
            raise OSError(
                f"The build calls {library['name']}, and there is no {library['file']} here. "
                f"Run `pip install '{library['requirement']}'`, or add it to LD_LIBRARY_PATH."
            )


def load_nvidia_library(name: str, other_packages: Sequence[Path] = ()) -> bool:
    """Loads it from the library path, NVIDIA's packages or a toolkit, and gives whether any of them has it."""
    packages = [*(Path(entry, "nvidia") for entry in sys.path), *other_packages]
    toolkits = [folder for each in packages for folder in each.glob("cu*")]
    toolkits += [Path(os.environ[variable]) for variable in ("CUDA_PATH", "CUDA_HOME") if variable in os.environ]
    toolkits += [Path(nvcc).resolve().parents[1] for nvcc in [shutil.which("nvcc")] if nvcc]
    toolkits += Path("/usr/local").glob("cuda*")
    for path in (name, *(path for toolkit in toolkits for path in toolkit.glob(f"lib*/{name}"))):
        with contextlib.suppress(OSError):
            ctypes.CDLL(str(path))
            return True
    return False
