"""Runs a model that Tunedeck has built.

    from run import load
    model = load(FOLDER)
    outputs = model(input_ids=ids, attention_mask=mask)   # a dict of arrays, by output name
    torch.from_dlpack(outputs[NAME])                      # if an input was on the GPU, as the outputs then are
    module = load_module(FOLDER)                          # for a Hugging Face model: in its torch module's place

    python run.py INPUTS.npz OUTPUTS.npz

manifest.json names the inputs and outputs. This needs numpy, and either the folder `runtime` or the manifest's TVM.
"""

import importlib
import json
import operator
import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ..cuda_calls import require_unforked
from ..run_library import require_nvidia_libraries
from .carried import CARRIED_LIST, CarriedRuntime
from .dlpack import gpu_of
from .drop_in import sentence_model, stand_in
from .gpu_pool import CAPTURE_LOCK
from .gpu_requests import GpuRequests
from .installed import InstalledGpuRuntime, InstalledRuntime
from .kv_cache import KVCache
from .machine import require_cpu
from .open_requests import OpenRequests
from .requests import Requests

MOST_THREADS = 1024


class Model:
    """Any number of threads may call it. `load` explains the arguments."""

    def __init__(self, folder: Path, threads: int | None = None, concurrency: int = 1) -> None:
        for name, count in (("threads", 1 if threads is None else threads), ("concurrency", concurrency)):
            if not 1 <= operator.index(count) <= MOST_THREADS:
                raise ValueError(f"{name} must be from 1 to {MOST_THREADS}, not {count}.")
        self.folder = folder
        self.manifest: dict[str, Any] = json.loads((folder / "manifest.json").read_bytes())
        if "shapes" not in self.manifest:
            raise OSError(f"{folder} was built by an earlier release. Use its own run.py, or build the job again.")
        require_cpu(self.manifest)
        self.inputs, self.outputs = self.manifest["inputs"], self.manifest["outputs"]
        if any(each["dtype"] == "bfloat16" for each in (*self.inputs, *self.outputs)):
            importlib.import_module("ml_dtypes")  # it teaches numpy the type
        is_carried = (folder / CARRIED_LIST).exists()
        self._requests: Requests | OpenRequests | GpuRequests
        if self.manifest["target"]["kind"] == "cuda":
            require_unforked()
            with CAPTURE_LOCK:
                require_nvidia_libraries(self.manifest)
                on_gpu = (CarriedRuntime if is_carried else InstalledGpuRuntime)(folder, self.manifest)
            self._requests = GpuRequests(self.manifest, on_gpu)
        else:
            runtime = (CarriedRuntime if is_carried else InstalledRuntime)(folder, self.manifest, threads, concurrency)
            if "bounds" in self.manifest:
                self._requests = OpenRequests(self.manifest, runtime.run_open)
            else:
                self._requests = Requests(self.manifest, runtime.run)

    def __call__(self, inputs: Mapping[str, Any] | None = None, /, **named: Any) -> dict[str, Any]:
        """Raises TypeError for a wrong name or type, and ValueError for a wrong shape, index or GPU."""
        if not isinstance(inputs, Mapping | None):
            raise TypeError(f"Give the inputs by name: {', '.join(each['name'] for each in self.inputs)}.")
        given = {**(inputs or {}), **named}
        if not isinstance(self._requests, GpuRequests):
            for name, value in given.items():
                if gpu_of(value) is not None:
                    raise TypeError(
                        f"The input {name!r} is on a GPU, and the build is not for CUDA. Copy it to the host."
                    )
        return self._requests.answer(given)

    def __deepcopy__(self, memo: object) -> "Model":
        return self  # it has no state

    def new_cache(self) -> KVCache:
        """For a language model from Hugging Face: an empty cache, whose `extend` takes tokens and gives logits."""
        if "context" not in self.manifest.get("pretrained", ()):
            raise ValueError("Only a build of a causal language model from Hugging Face has a cache.")
        return KVCache(self._requests.answer, self.manifest)


def load(folder: str | os.PathLike[str] | None = None, *, threads: int | None = None, concurrency: int = 1) -> Model:
    """Load the build in a folder, by default this file's. Raises OSError if it cannot run on this machine.

    On a CPU, up to `concurrency` calls run at once and share the weights. Each has `threads`, which by default are the
    build's, or fewer if the process has too few cores for all calls.
    """
    return Model(Path(__file__).resolve().parent if folder is None else Path(folder).resolve(), threads, concurrency)


def load_module(
    folder: str | os.PathLike[str] | None = None, *, threads: int | None = None, concurrency: int = 1
) -> Any:
    """The build of a Hugging Face model, as an instance of that model's class. It needs torch and transformers.

    Its `name_or_path` is a folder with the config, and the tokenizer or the processor.
    """
    model = load(folder, threads=threads, concurrency=concurrency)
    return stand_in(model, model.folder)


def load_sentence_transformer(
    folder: str | os.PathLike[str] | None = None, *, threads: int | None = None, concurrency: int = 1, **options: Any
) -> Any:
    """A `SentenceTransformer` around `load_module`'s module. It is given the options."""
    return sentence_model("SentenceTransformer", load_module(folder, threads=threads, concurrency=concurrency), options)


def load_cross_encoder(
    folder: str | os.PathLike[str] | None = None, *, threads: int | None = None, concurrency: int = 1, **options: Any
) -> Any:
    """A `CrossEncoder` around `load_module`'s module. It is given the options."""
    return sentence_model("CrossEncoder", load_module(folder, threads=threads, concurrency=concurrency), options)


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
