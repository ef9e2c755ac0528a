"""The calls that the intake answers."""

import hashlib
import json
import warnings
from pathlib import Path
from typing import Any

import numpy as np

from ..worker.channel import serve
from ..worker.clock import seconds_per_call, with_load
from ..worker.errors import Refusal
from ..worker.tvm_import import import_tvm
from ..worker.user_code import load_setup
from .data import read
from .inputs import Loaded
from .maker import call_maker
from .request import Request

SAMPLE_SECONDS = 0.1


def _digest(request: Request) -> str:
    """Of the model's file; for a module that a function made or a SavedModel's folder, of its export."""
    exports = [request.folder / name for name in ("model.onnx", "model.pt2", "native.pickle")]
    is_whole = request.path.suffix != ".py" and request.path.name != "saved_model.pb"
    path = request.path if is_whole else next(filter(Path.exists, exports))
    with path.open("rb") as file:
        digest = hashlib.sha256()
        while part := file.read(1 << 20):
            digest.update(part)
    return digest.hexdigest()


class Intake:
    _loaded: Loaded
    _core_seconds = _foreign_seconds = 0.0

    def load(
        self, path: str, function: str | None, folder: str, data: str | None, setup: str | None, **rest: Any
    ) -> dict[str, Any]:
        arrays = read(data)
        if rest["in_runtime"]:
            import_tvm()
            load_setup(setup)
        made = call_maker(Path(path), function) if function else None
        source = Path(made if isinstance(made, str | Path) else path).absolute()
        source = source / "saved_model.pb" if source.is_dir() else source
        request = Request(path=source, function=function, made=made, data=arrays, folder=Path(folder), **rest)
        if request.in_runtime and not request.outputs:
            from .from_tvm import load
        elif request.path.suffix.lower() in (".pb", ".tflite"):
            from .from_tensorflow import load
        elif request.outputs:
            raise Refusal("`outputs` is for TensorFlow models; others are tuned whole. Remove it.")
        elif request.path.suffix.lower() == ".onnx":
            from .from_onnx import load
        else:
            from .from_torch import load
        loaded = self._loaded = load(request)
        np.savez(request.folder / "inputs.npz", *loaded.values)
        np.savez(request.folder / "outputs.npz", *loaded.outputs)
        described = {
            "framework": loaded.framework,
            "inputs": [{"name": each.name, "shape": each.shape, "dtype": each.dtype} for each in loaded.inputs],
            "outputs": [{"shape": list(output.shape), "dtype": output.dtype.name} for output in loaded.outputs],
            "weight_bytes": loaded.weight_bytes,
            "model_sha256": _digest(request),
            **loaded.traits,
        }
        (request.folder / "model.json").write_text(json.dumps(described))
        return described

    def time(self) -> float:
        seconds, total, foreign = with_load(lambda: seconds_per_call(self._loaded.run, SAMPLE_SECONDS))
        self._core_seconds += total
        self._foreign_seconds += foreign
        return seconds

    def foreign_share(self) -> float:
        """Of our cores, what others took during the timings."""
        return self._foreign_seconds / self._core_seconds


def main() -> None:
    warnings.simplefilter("ignore")
    intake = Intake()
    serve(lambda method: getattr(intake, method))
