"""Checking, timing and profiling a whole model's library, wherever it runs."""

import itertools
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ...wire.building import CheckBuild, Checked, ProfileBuild, TimeBuild
from ..executors.runtime_device import LocalDevice, OnDevice
from ..run_library import Library, leaves
from ..values import PreparedModel
from . import profiling, references
from .clock import seconds_per_call, undisturbed
from .compare import blind_spot, mismatch
from .stopwatch import calls_in

SAMPLE_SECONDS = 0.1
POOLED_ANSWERS = 4  # runs, which is more than the right answers that other libraries may have left in TVM's pool


class DeviceLibrary(Library):
    """On a GPU or a server. A virtual machine's inputs and results have to stay on its side of the network."""

    def __init__(self, path: Path, input_names: Sequence[str], place: LocalDevice, cuda_graph: bool) -> None:
        self._place, self._latest = place, SAMPLE_SECONDS
        self.open(place.load(path), input_names, place.device, cuda_graph)

    def set_inputs(self, arrays: Sequence[np.ndarray]) -> None:
        if self.graph is None:
            self.machine.set_input("main", *map(self._place.tensor, arrays))
        else:
            super().set_inputs(arrays)

    def _run_kernels(self) -> None:
        if self.graph is None:
            self.machine.invoke_stateful("main")
        else:
            super()._run_kernels()

    def output_tensors(self) -> list[Any]:
        return leaves(self.machine.get_outputs("main")) if self.graph is None else super().output_tensors()

    def seconds(self) -> float:
        """Of a run, by the device's own clock."""
        run = "run_cuda_graph" if self.cuda_graph else "run"
        runner, *call = (self.graph, run) if self.graph else (self.machine, "invoke_stateful", "main")
        timer = runner.module.time_evaluator(call[0], self.device, calls_in(SAMPLE_SECONDS, self._latest), 1)
        self._latest = float(timer(*call[1:]).mean)
        return self._latest


class BuildRuns(OnDevice):
    def __init__(self, model: PreparedModel, kind: str, tolerance: float | None) -> None:
        super().__init__(kind)
        self._model, self._tolerance = model, tolerance
        self.loaded: dict[Path, Library] = {}

    def move_to(self, place: LocalDevice) -> None:
        self.place, self.loaded = place, {}

    def check_build(self, order: CheckBuild) -> Checked:
        path, cuda_graph, slow_seconds = order.path, order.cuda_graph, order.slow_seconds
        seconds = self._first_run(path, cuda_graph)
        library, known = self.loaded[path], references.load(order.references or self._model.folder)
        outputs = [each.outputs for each in known]
        is_partial = bool(slow_seconds and seconds >= slow_seconds)
        # An output that does not change with the input may be one of the library's constants, which must stay.
        by_output = zip(*outputs, strict=True)
        changing = [any(mismatch([other], [first]) for other in others) for first, *others in by_output]
        turns = list(enumerate(known))
        if len(known) == len(outputs[0]) == 1 and self._model.inputs:  # a job from an earlier release has one input
            turns, changing = turns * POOLED_ANSWERS, [True]
        difference = None
        for turn, (number, reference) in enumerate(turns[:1] if is_partial else turns):
            if turn:
                library.set_inputs(reference.inputs)
                library.run()
            if difference := mismatch(library.outputs(), reference.outputs, self._tolerance, self._model.noise):
                difference = f"on input {number + 1} of {len(known)}, {difference}" if number else difference
                break
            _spoil(itertools.compress(library.output_tensors(), changing))
        library.set_inputs(known[0].inputs)
        blind = blind_spot(outputs, self._tolerance, self._model.own_data)
        return Checked(seconds, difference, is_partial, blind)

    def _first_run(self, path: Path, cuda_graph: bool) -> float:
        def first_run() -> float:
            library = self._load(path, cuda_graph)
            self.loaded[path] = library
            start = time.perf_counter()
            library.run()
            library.device.sync()
            return time.perf_counter() - start

        return undisturbed(first_run)

    def time_build(self, order: TimeBuild) -> float:
        if order.path not in self.loaded:  # the process or the session that checked it has ended since
            self._first_run(order.path, order.cuda_graph)
        library = self.loaded[order.path]
        return (
            library.seconds() if isinstance(library, DeviceLibrary) else seconds_per_call(library.run, SAMPLE_SECONDS)
        )

    def profile_build(self, order: ProfileBuild) -> dict[str, dict[str, float]] | None:
        library = self.loaded.pop(order.path, None) or self._load(order.path, False)
        return profiling.profile(library, references.timing_inputs(self._model.folder), self.place)

    def _load(self, path: Path, cuda_graph: bool) -> Library:
        # A build whose file is gone was discarded, and would keep its weights on the device.
        self.loaded = {kept: library for kept, library in self.loaded.items() if kept.exists()}
        names, inputs = [each["name"] for each in self._model.inputs], references.timing_inputs(self._model.folder)
        library = Library(path, names) if self.place.is_our_cpu else DeviceLibrary(path, names, self.place, cuda_graph)
        if cuda_graph:  # recorded on other inputs, so that only a replay that reads the new ones can be right
            library.set_inputs([np.zeros_like(array) for array in inputs])
            library.run()
        library.set_inputs(inputs)
        return library


def _spoil(outputs: Iterable[Any]) -> None:
    """TVM hands their memory to later runs, of any library. One that wrote nothing must not find the answer there."""
    for tensor in outputs:
        if hasattr(tensor, "copyfrom"):
            array = tensor.numpy()
            tensor.copyfrom(np.full_like(array, np.nan) if "float" in array.dtype.name else np.asarray(~array))
