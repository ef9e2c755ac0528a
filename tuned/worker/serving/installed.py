"""Running a build on the TVM that this Python has."""

import contextlib
import ctypes
import platform
import sys
import weakref
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ..run_library import Library, flatten, load_cuda_back_end
from .dlpack import DLPACK_CPU, Located, read_capsule
from .lanes import FORK_GATE, Lanes, default_threads
from .machine import require_gpu, require_tvm
from .private_copy import PrivateCopy


def _prepared_tvm(folder: Path, manifest: Mapping[str, Any]) -> Any:
    try:
        import tvm
    except ModuleNotFoundError as error:
        advice = "Install that, or fetch the build with --with-runtime."
        raise OSError(f"The build needs TVM {manifest['tvm']}, which this Python lacks. {advice}") from error
    require_tvm(manifest, tvm.__version__)
    if manifest["target"]["kind"] == "cuda":
        if not tvm.runtime.enabled("cuda"):
            load_cuda_back_end(tvm, folder)
        require_gpu(manifest, tvm.cuda().compute_version if tvm.cuda().exist else None)
    return tvm


class _CopiedLibrary(Library):
    def __init__(self, copy: PrivateCopy, names: list[str], kind: str, cuda_graph: bool) -> None:
        import tvm

        is_relax = hasattr(tvm.runtime, "tensor")
        load = tvm.get_global_func("ffi.Module.load_from_file.so" if is_relax else "runtime.module.loadfile_so")
        self.open(load(copy.path, "so"), names, tvm.device("cpu" if kind == "llvm" else kind, 0), cuda_graph)
        if not is_relax:
            self.module = self.module["remove_params"]()  # the graph has copied them


def _libraries(owner: object, folder: Path, manifest: Mapping[str, Any], lanes: int) -> list[list[Library]]:
    """For each lane, one for each shape. Their memory is freed once the owner is gone."""
    tvm = _prepared_tvm(folder, manifest)
    path = folder / manifest["file"]
    names = [each["name"] for each in manifest["inputs"]]
    settings = names, manifest["target"]["kind"], manifest.get("cuda_graph", False)
    entries = 1 if "bounds" in manifest else len(manifest["shapes"])
    copy = None
    if sys.platform == "linux" and path.suffix == ".so":
        copy = PrivateCopy(path, manifest.get("file_checksum"))
    libraries: list[list[Library]] = []
    weakref.finalize(owner, _free, tvm, libraries, copy).atexit = False
    with FORK_GATE:
        first = _CopiedLibrary(copy, *settings) if copy else Library(path, *settings)
        for own in (first, *(first.twin() for _ in range(1, lanes))):
            libraries.append([own, *map(own.of_shape, range(1, entries))])
    if copy and (weights := manifest.get("file_weights")):
        copy.discard(*weights)  # TVM has a copy
    return libraries


def _free(tvm: Any, libraries: list[list[Library]], copy: PrivateCopy | None) -> None:
    libraries.clear()
    if copy:
        copy.close()
    if hasattr(tvm.runtime, "tensor"):  # a virtual machine hands its working memory to a pool
        clear = tvm.get_global_func("vm.builtin.memory_manager.clear")
        clear.release_gil = False  # so no other thread can fork while it has the lock of the pool
        with contextlib.suppress(RuntimeError):  # a forked process cannot free what its parent has on a GPU
            clear()
    if platform.libc_ver()[0] == "glibc":  # which keeps the weights' memory, unless it is at the top of its heap
        ctypes.CDLL(None).malloc_trim(0)


def _blank_inputs(manifest: Mapping[str, Any], shape: int) -> list[np.ndarray]:
    pairs = zip(manifest["shapes"][shape]["inputs"], manifest["inputs"], strict=True)
    return [np.zeros(sizes, each["dtype"]) for sizes, each in pairs]


def _input_buffers(library: Library, blanks: list[np.ndarray]) -> list[np.ndarray]:
    """Views of a CPU's input tensors. Writing to them takes a fraction of the time that TVM's own calls do."""
    library.set_inputs(blanks)
    views = []
    for tensor, blank in zip(library.input_tensors(), blanks, strict=True):
        if tensor is None or not blank.size:
            views.append(blank)
        else:
            memory = (ctypes.c_char * blank.nbytes).from_address(_located(tensor).address)
            views.append(np.ndarray(blank.shape, blank.dtype, memoryview(memory)))
    return views


class InstalledRuntime:
    def __init__(self, folder: Path, manifest: Mapping[str, Any], threads: int | None, concurrency: int) -> None:
        count = concurrency if manifest.get("reentrant") else 1
        self._manifest = manifest
        self._libraries = _libraries(self, folder, manifest, count)
        self._buffers: dict[tuple[int, int], list[np.ndarray]] = {}  # by lane and shape
        self._lanes = Lanes(count, lambda: threads or default_threads(manifest, count))

    def run(self, shape: int, arrays: list[np.ndarray]) -> list[np.ndarray]:
        return self._lanes.run(lambda lane: self._run_on(lane, shape, arrays))

    def run_open(self, arrays: list[np.ndarray]) -> list[np.ndarray]:
        return self._lanes.run(lambda lane: self._libraries[lane][0].answer(arrays))

    def _run_on(self, lane: int, shape: int, arrays: list[np.ndarray]) -> list[np.ndarray]:
        library = self._libraries[lane][shape]
        if self._manifest["target"]["kind"] == "llvm":
            if (lane, shape) not in self._buffers:
                self._buffers[lane, shape] = _input_buffers(library, _blank_inputs(self._manifest, shape))
            for buffer, array in zip(self._buffers[lane, shape], arrays, strict=True):
                buffer[...] = array
        else:
            library.set_inputs(arrays)
        library.run()
        return library.outputs()


class InstalledGpuRuntime:
    """It captures each shape's graph as it loads. A build without one runs on one thread, which has its workspace."""

    def __init__(self, folder: Path, manifest: Mapping[str, Any]) -> None:
        self._libraries = _libraries(self, folder, manifest, 1)
        self._lanes = Lanes(1, lambda: 1)
        for shape, library in enumerate(self._libraries[0]):
            library.set_inputs(_blank_inputs(manifest, shape))
            if library.cuda_graph:
                self._run(library)
        self._graph_outputs = [_outputs_of(library) if library.captured else [] for library in self._libraries[0]]

    def _run(self, library: Library) -> None:
        self._lanes.run(lambda _: library.run())

    def input_addresses(self, shape: int) -> list[int | None]:
        return [None if each is None else _located(each).address for each in self._libraries[0][shape].input_tensors()]

    def launch(self, shape: int) -> list[Located | np.ndarray]:
        library = self._libraries[0][shape]
        if library.captured:
            library.run()
            return [each if isinstance(each, Located) else each.copy() for each in self._graph_outputs[shape]]
        self._run(library)
        return _outputs_of(library)


def _located(tensor: Any) -> Located:
    """TVM 0.19 has a code of its own for bool, so the type is taken from its name."""
    return read_capsule(tensor.__dlpack__())._replace(dtype=str(tensor.dtype))


def _outputs_of(library: Library) -> list[Located | np.ndarray]:
    return [
        _located(each) if hasattr(each, "numpy") and each.__dlpack_device__()[0] != DLPACK_CPU else flatten(each)[0]
        for each in library.output_tensors()
    ]
