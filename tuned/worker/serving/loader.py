"""Runs a model that Tunedeck has built.

    from run import load
    model = load(FOLDER)
    outputs = model(input_ids=ids, attention_mask=mask)   # a dict of arrays, by output name

    python run.py INPUTS.npz OUTPUTS.npz

manifest.json names the inputs and outputs. This needs numpy, and either the folder `runtime` or the manifest's TVM.
"""

import importlib
import json
import os
import sys
import threading
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from ..run_library import Library, load_cuda_back_end
from .carried import CARRIED_LIBRARY, CarriedRuntime
from .machine import require_cpu, require_gpu, require_tvm
from .requests import Requests


class InstalledRuntime:
    """TVM's executors are not safe from several threads, and each thread would start a pool of its own.

    So runs take turns on one thread. Only the thread that loaded the model makes its own, which saves two wake-ups.
    """

    def __init__(self, folder: Path, manifest: Mapping[str, Any]) -> None:
        try:
            import tvm
        except ModuleNotFoundError as error:
            advice = "Install that, or fetch the build with --with-runtime."
            raise OSError(f"The build needs TVM {manifest['tvm']}, which this Python lacks. {advice}") from error
        require_tvm(manifest, tvm.__version__)
        if (kind := manifest["target"]["kind"]) == "cuda":
            if not tvm.runtime.enabled("cuda"):
                load_cuda_back_end(tvm, folder)
            require_gpu(manifest, tvm.cuda().compute_version if tvm.cuda().exist else None)
        names = [each["name"] for each in manifest["inputs"]]
        first = Library(folder / manifest["file"], names, kind, manifest.get("cuda_graph", False))
        self._libraries = [first, *map(first.of_shape, range(1, len(manifest["shapes"])))]
        self._loaded_by = os.getpid(), threading.get_ident()
        self._runners: dict[int, tuple[ThreadPoolExecutor, Any]] = {}  # by process, as a fork has no threads

    def run(self, shape: int, arrays: list[np.ndarray]) -> list[np.ndarray]:
        pid, library = os.getpid(), self._libraries[shape]
        runner, turn = self._runners.get(pid) or self._runners.setdefault(
            pid, (ThreadPoolExecutor(1), threading.Lock())
        )

        def in_turn() -> list[np.ndarray]:
            with turn:
                library.set_inputs(arrays)
                library.run()
                return library.outputs()

        return in_turn() if (pid, threading.get_ident()) == self._loaded_by else runner.submit(in_turn).result()


class Model:
    """Any number of threads may call it. Their runs take turns, each on all of the build's threads."""

    def __init__(self, folder: Path) -> None:
        self.manifest: dict[str, Any] = json.loads((folder / "manifest.json").read_bytes())
        if "shapes" not in self.manifest:
            raise OSError(f"{folder} was built by an earlier release. Use its own run.py, or build the job again.")
        require_cpu(self.manifest)
        self.inputs, self.outputs = self.manifest["inputs"], self.manifest["outputs"]
        if any(each["dtype"] == "bfloat16" for each in (*self.inputs, *self.outputs)):
            importlib.import_module("ml_dtypes")  # it teaches numpy the type
        cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
        os.environ.setdefault("TVM_NUM_THREADS", str(min(self.manifest["threads"], cores or 1)))
        os.environ.setdefault("TVM_BIND_THREADS", "0")  # or every process pins its threads to the same first cores
        is_carried = (folder / CARRIED_LIBRARY).exists() and "tvm" not in sys.modules  # a process can have only one
        runtime = (CarriedRuntime if is_carried else InstalledRuntime)(folder, self.manifest)
        self._requests = Requests(self.manifest, runtime.run)

    def __call__(self, inputs: Mapping[str, Any] | None = None, /, **named: Any) -> dict[str, np.ndarray]:
        """Raises TypeError for a wrong name or type, and ValueError for a wrong shape or index."""
        if not isinstance(inputs, Mapping | None):
            raise TypeError(f"Give the inputs by name: {', '.join(each['name'] for each in self.inputs)}.")
        return self._requests.answer({**(inputs or {}), **named})


def load(folder: str | os.PathLike[str] | None = None) -> Model:
    """By default, the build that this file is in. Raises OSError if it cannot run on this machine."""
    return Model(Path(__file__).resolve().parent if folder is None else Path(folder).resolve())


def _as_declared(array: np.ndarray, dtype: str) -> np.ndarray:
    """An .npz file keeps bfloat16 as plain bytes."""
    return array.view("bfloat16") if array.dtype == "V2" else array.astype(dtype, copy=False)


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    try:
        model = load()
        with np.load(sys.argv[1]) as given:
            known = [each for each in model.inputs if each["name"] in given]
            outputs = model({each["name"]: _as_declared(given[each["name"]], each["dtype"]) for each in known})
    except (OSError, TypeError, ValueError) as error:
        sys.exit(str(error))
    np.savez(sys.argv[2], *outputs.values())


if __name__ == "__main__":
    main()
