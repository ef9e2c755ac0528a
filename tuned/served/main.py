"""The orders that it answers. It runs the build through the build's own run.py, which fits the build's release."""

import functools
import importlib.util
import os
import sys
import tempfile
import zipfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ..intake.inputs import Input, Style, make_values
from ..wire.channel import Channel
from ..wire.errors import Refusal, headline
from ..wire.intake import Pid, Time, UseGpu
from ..wire.served import OpenBuild, Reload
from ..worker.measure.clock import seconds_per_call

SAMPLE_SECONDS = 0.1
_STYLES = (Style(), Style(integers=(0, 1)))  # an index that the model checks for itself may have to be 0


def _run_module(folder: Path) -> Any:
    sys.dont_write_bytecode = True  # the folder is the user's
    spec = importlib.util.spec_from_file_location("run", folder / "run.py")
    assert spec and spec.loader
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _request(inputs: list[dict[str, Any]], shape: Mapping[str, Any], style: Style) -> dict[str, np.ndarray]:
    """Values for one of a manifest's shapes, with each index within its table."""
    tables = {}
    for name, each in shape.get("element_ranges", {}).items():
        ends = zip(*(own or style.integers for own in each["ranges"]), strict=True)
        tables[name] = [np.reshape(end, each["shape"]) for end in ends]
    listed = [
        Input(each["name"], sizes, each["dtype"], None if each["name"] in tables else shape["ranges"].get(each["name"]))
        for each, sizes in zip(inputs, shape["inputs"], strict=True)
    ]
    return {each.name: value for each, value in zip(listed, make_values(listed, tables, style), strict=True)}


class Served:
    _order: OpenBuild
    _load: Callable[[], Any]

    def __init__(self) -> None:
        self._model: Any = None
        self._requests: dict[int, dict[str, np.ndarray]] = {}  # by shape

    def open_build(self, order: OpenBuild) -> None:
        folder = order.path
        if order.package:
            with zipfile.ZipFile(order.path) as wheel:
                wheel.extractall(unpacked := tempfile.mkdtemp())
            folder = Path(unpacked, order.package)
        self._order = order
        self._load = functools.partial(_run_module(folder).load, folder)

    def reload(self, order: Reload) -> None:
        self._model = None
        self._requests = {}
        try:
            self._model = self._load()
        except OSError as error:
            raise Refusal(str(error)) from error

    def pid(self, order: Pid) -> int:
        return os.getpid()

    def use_gpu(self, order: UseGpu) -> None:
        os.environ["CUDA_VISIBLE_DEVICES"] = order.uuid
        self.reload(Reload())

    def time(self, order: Time) -> float:
        if order.shape not in self._requests:
            self._requests[order.shape] = self._answered(self._order.shapes[order.shape])
        return seconds_per_call(functools.partial(self._model, self._requests[order.shape]), SAMPLE_SECONDS)

    def _answered(self, shape: Mapping[str, Any]) -> dict[str, np.ndarray]:
        """A request that the build has answered once, which warms it up."""
        reasons = []
        for style in _STYLES:
            try:
                self._model(request := _request(self._order.inputs, shape, style))
            except (TypeError, ValueError) as error:
                reasons.append(headline(error))
            else:
                return request
        raise Refusal(reasons[0])


def main() -> None:
    Channel.from_arguments().serve(Served())
