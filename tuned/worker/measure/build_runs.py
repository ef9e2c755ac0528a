"""Checking, timing and profiling a whole model's library, wherever it runs."""

import functools
import json
import math
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ...wire import shapes
from ...wire.building import (
    CheckBuild,
    Checked,
    CheckOpenBuild,
    CheckSizes,
    MeasureAccuracy,
    Measured,
    Mix,
    Mixed,
    Profile,
    ProfileBuild,
    ProfileInTurns,
    TimeBuild,
)
from ..executors.runtime_device import LocalDevice, OnDevice
from ..run_library import Library, leaves
from ..values import PreparedModel
from . import accuracy, build_check, mixing, padding, profiling, references
from .clock import seconds_per_call, undisturbed
from .compare import distance
from .stopwatch import calls_in

SAMPLE_SECONDS = 0.1


class DeviceLibrary(Library):
    """On a GPU or a server. A virtual machine's inputs and results have to stay on its side of the network."""

    def __init__(self, path: Path, input_names: Sequence[str], place: LocalDevice) -> None:
        self._place, self._latest = place, SAMPLE_SECONDS
        self.open(place.load(path), input_names, place.device)

    def set_inputs(self, arrays: Sequence[np.ndarray]) -> None:
        if self.graph is None:
            self._inputs = list(map(self._place.tensor, arrays))
        else:
            super().set_inputs(arrays)

    def _bind_inputs(self) -> None:
        """The machine keeps them by entry, which the shapes of an open build share."""
        self.machine.set_input(self.entry, *self._inputs)

    def _run_kernels(self) -> None:
        if self.graph is None:
            self._bind_inputs()
            self.machine.invoke_stateful(self.entry)
        else:
            super()._run_kernels()

    def output_tensors(self) -> list[Any]:
        return leaves(self.machine.get_outputs(self.entry)) if self.graph is None else super().output_tensors()

    def seconds(self) -> float:
        """Of a run, by the device's own clock."""
        if self.graph is None:
            self._bind_inputs()
        runner, *call = (self.graph, "run") if self.graph else (self.machine, "invoke_stateful", self.entry)
        timer = runner.module.time_evaluator(call[0], self.device, calls_in(SAMPLE_SECONDS, self._latest), 1)
        self._latest = float(timer(*call[1:]).mean)
        return self._latest


class CapturedLibrary(Library):
    """As a CUDA graph on this machine's GPU, the way that a service runs it."""

    captures_strictly = True

    def __init__(self, path: Path, input_names: Sequence[str], place: LocalDevice) -> None:
        self._latest = SAMPLE_SECONDS
        self.open(place.load(path), input_names, place.device, cuda_graph=True)

    def seconds(self) -> float:
        """Of a run, among many that the host waits for once."""
        runs = calls_in(SAMPLE_SECONDS, self._latest)

        def measure() -> float:
            start = time.perf_counter()
            for _ in range(runs):
                self.run()
            self.device.sync()
            return (time.perf_counter() - start) / runs

        self._latest = undisturbed(measure)
        return self._latest


class BuildRuns(OnDevice):
    def __init__(self, model: PreparedModel, kind: str, strictness: build_check.Strictness) -> None:
        super().__init__(kind)
        self._model = model
        self._strictness = strictness
        self.loaded: dict[tuple[Path, int], Library] = {}  # by file and shape

    def move_to(self, place: LocalDevice) -> None:
        self.place, self.loaded = place, {}

    def check_build(self, order: CheckBuild) -> Checked:
        path, cuda_graph, slow_seconds, shape = order.path, order.cuda_graph, order.slow_seconds, order.shape
        seconds = self._first_run(path, cuda_graph, shape)
        library, folder = self.loaded[path, shape], order.references or self._folder(shape)
        known, tolerance = references.load(folder), self._strictness.tolerance
        is_partial = bool(slow_seconds and seconds >= slow_seconds)
        difference, mean_error = build_check.on_ordinary(library, known[:1] if is_partial else known, tolerance)
        caveat = None
        if not (difference or is_partial) and len(known) == len(known[0].outputs) == 1 and self._model.inputs:
            difference = build_check.on_only_input(library, known[0], tolerance)
        if not (difference or is_partial):
            caveat = build_check.on_hostile(library, folder, self._strictness)
        if caveat and not self._strictness.is_stock:
            difference, caveat = caveat, None
        library.set_inputs(known[0].inputs)
        blind = references.blind_spot(known, self._model.own_data)
        return Checked(seconds, difference, is_partial, blind, None if difference else mean_error, caveat)

    def mix(self, order: Mix) -> Mixed:
        load = functools.partial(self._load, cuda_graph=False, shape=0)
        return mixing.Mixer(order, self._model.folder, load, not self.place.is_our_cpu).mixed()

    def measure_accuracy(self, order: MeasureAccuracy) -> Measured:
        seconds = self._first_run(order.path, order.cuda_graph, 0)
        library, folder = self.loaded[order.path, 0], self._model.folder
        limit, samples = accuracy.Limit(order.metric, order.limit), accuracy.samples_of(folder)[1]
        answers = [build_check.answer_to(library, each.inputs) for each in samples]
        score = limit.score(answers, samples)
        pairs = (
            pair for own, each in zip(answers, samples, strict=True) for pair in zip(own, each.outputs, strict=False)
        )
        errors = filter(math.isfinite, (distance(got.ravel(), want.ravel()) for got, want in pairs))
        difference = (
            None if limit.is_met(score) else f"its {order.metric} is {score.figure:.6g}, and the limit {order.limit:g}"
        )
        difference = difference or build_check.on_hostile(library, folder, build_check.Strictness(None, rounds=True))
        library.set_inputs(references.timing_inputs(folder))
        return Measured(seconds, score.figure, len(samples), max(errors, default=None), difference)

    def check_sizes(self, order: CheckSizes) -> dict[str, dict[str, Any]]:
        run = functools.partial(self._answer, order.path, order.cuda_graph)
        return padding.checked_dims(self._model.folder, order.serving, run, self._strictness.tolerance)

    def check_open_build(self, order: CheckOpenBuild) -> str | None:
        for number, dims in enumerate(order.sizes):
            (reference,) = references.load(shapes.checked_size_folder(self._model.folder, number))
            found = self._answer(order.path, False, 0, reference.inputs)
            if difference := reference.mismatch(found, self._strictness.tolerance):
                return f"at {shapes.title(dims)}, {difference}"
        return None

    def _answer(self, path: Path, cuda_graph: bool, shape: int, arrays: list[np.ndarray]) -> list[np.ndarray]:
        """The library is left with the inputs that it is timed on."""
        library = self._ready(path, cuda_graph, shape)
        outputs = build_check.answer_to(library, arrays)
        library.set_inputs(references.timing_inputs(self._folder(shape)))
        return outputs

    def _first_run(self, path: Path, cuda_graph: bool, shape: int) -> float:
        def first_run() -> float:
            library = self._load(path, cuda_graph, shape)
            self.loaded[path, shape] = library
            start = time.perf_counter()
            library.run()
            library.device.sync()
            return time.perf_counter() - start

        return undisturbed(first_run)

    def _ready(self, path: Path, cuda_graph: bool, shape: int) -> Library:
        if (path, shape) not in self.loaded:  # the process or the session that checked it has ended since
            self._first_run(path, cuda_graph, shape)
        return self.loaded[path, shape]

    def time_build(self, order: TimeBuild) -> float:
        library = self._ready(order.path, order.cuda_graph, order.shape)
        if isinstance(library, DeviceLibrary | CapturedLibrary):
            return library.seconds()
        return seconds_per_call(library.run, SAMPLE_SECONDS)

    def profile_build(self, order: ProfileBuild) -> Profile | None:
        inputs = references.timing_inputs(self._folder(order.shape))
        return profiling.profile(self._taken(order.path, order.shape), inputs, self.place, self._open_dims(order.shape))

    def profile_in_turns(self, order: ProfileInTurns) -> list[list[dict[str, float]]]:
        numbers = range(len(order.shares))
        # The first shape is taken last, because the others are made from it.
        builds = [[self._taken(path, shape) for shape in reversed(numbers)][::-1] for path in order.paths]
        inputs = [references.timing_inputs(self._folder(shape)) for shape in numbers]
        return profiling.in_turns(builds, inputs, order.shares, list(map(self._open_dims, numbers)))

    def _open_dims(self, shape: int) -> profiling.Dims:
        if not self._model.bounds:
            return None
        serving = json.loads((self._model.folder / "model.json").read_bytes())["serving"]
        dims: dict[str, int] = serving["shapes"][shape]["dims"]
        return dims

    def _taken(self, path: Path, shape: int) -> Library:
        """For the profiler, which leaves it slower."""
        return self.loaded.pop((path, shape), None) or self._load(path, False, shape)

    def _folder(self, shape: int) -> Path:
        return shapes.folder_of(self._model.folder, shape)

    def _load(self, path: Path, cuda_graph: bool, shape: int) -> Library:
        # A build whose file is gone was discarded, and would keep its weights on the device.
        self.loaded = {key: library for key, library in self.loaded.items() if key[0].exists()}
        names, inputs = [each["name"] for each in self._model.inputs], references.timing_inputs(self._folder(shape))
        if shape:
            library = self._ready(path, cuda_graph, 0).of_shape(shape, bool(self._model.bounds))
        elif self.place.is_our_cpu:
            library = Library(path, names)
        else:
            library = (CapturedLibrary if cuda_graph else DeviceLibrary)(path, names, self.place)
        if cuda_graph:  # recorded on other inputs, so that only a replay that reads the new ones can be right
            library.set_inputs([np.zeros_like(array) for array in inputs])
            library.run()
        library.set_inputs(inputs)
        return library
