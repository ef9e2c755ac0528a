"""Timing and checking one kernel."""

import functools
import math
import pickle
import statistics
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ...compiler.backends import packings
from ...compiler.backends.vendor import shims
from ...wire.tuning import (
    HOPELESS,
    Argument,
    CheckKernel,
    HasAlgorithm,
    Kernel,
    MakeReference,
    Reference,
    RunOnce,
    TimeKernel,
    Timing,
)
from ..executors.runtime_device import LocalDevice, OnDevice
from ..run_library import as_array
from ..setup import Setup
from . import kernel_values
from .clock import undisturbed, with_load, with_stops
from .compare import Allowance, allowance_for_kernel, is_varied, mismatch
from .stopwatch import (
    SLOW_SECONDS,
    DeviceStopwatch,
    GraphStopwatch,
    StatedStopwatch,
    Stopwatch,
    WeightPool,
    alone,
    in_turns,
    ratio,
)

CONTENDER = 1.2  # times its rival at a glance: anything slower is not timed in turns with it
QUICK_SECONDS = 1  # a plain kernel that takes longer is not run once more with NaN; its build will be


@dataclass(frozen=True)
class _Run:
    """Every argument before and after one call."""

    before: list[np.ndarray]
    after: list[np.ndarray]

    @property
    def written(self) -> dict[int, np.ndarray]:
        return {at: array for at, array in enumerate(self.after) if not np.array_equal(array, self.before[at])}


class KernelRuns(OnDevice):
    def __init__(self, setup: Setup, weight_bytes: int, plain_layout: Callable[[np.ndarray], np.ndarray]) -> None:
        super().__init__(setup.target["kind"])
        self._method, self._pool, self._plain_layout = setup.tuning, WeightPool(weight_bytes), plain_layout
        self._tensors: dict[tuple[int, Argument], Any] = {}
        self._copies: dict[tuple[int, Argument], list[Any]] = {}  # of weights on a GPU

    def move_to(self, place: LocalDevice) -> None:
        self.place = place
        self._tensors = {}
        self._copies = {}

    def make_reference(self, order: MakeReference) -> Reference:
        """On the first style of floats that gives finite and varied outputs, or else on the best."""
        kernel = order.kernel
        tried: dict[str, tuple[bool, bool]] = {}
        began = time.perf_counter()
        for style in kernel_values.FLOAT_STYLES:
            outputs = (first := self._run(kernel, style, None)).written.values()
            tried[style] = all(np.isfinite(each).all() for each in outputs), all(is_varied([each]) for each in outputs)
            if all(tried[style]) or not any("float" in dtype for _, dtype in kernel.arguments):
                break
        is_quick = time.perf_counter() - began < QUICK_SECONDS
        if (best := max(tried, key=lambda style: sum(tried[style]))) != style:
            first = self._run(kernel, best, None)
        runs = {None: first} | ({kernel.integers: self._run(kernel, best, kernel.integers)} if kernel.integers else {})
        written = sorted({position for run in runs.values() for position in run.written})
        if any(all(np.isnan(run.after[position]).all() for run in runs.values()) for position in written):
            raise ValueError("its output is NaN on every kind of input that was tried")

        def kept(name: object, run: _Run) -> Path:
            path = kernel.path.with_suffix(f".{name}.pickle")  # because .npz has no bfloat16
            path.write_bytes(pickle.dumps(self._results(run, written)))
            return path

        floats = {position for position, (_, dtype) in enumerate(kernel.arguments) if "float" in dtype}
        data = sorted(floats - {*written, *kernel.weights})[:1] if kernel.takes_nan and is_quick else []
        with_nan = (data, kept("nan", self._run(kernel, best, None, data))) if data and floats & {*written} else None
        return Reference([(each, kept(at, runs[each])) for at, each in enumerate(runs)], written, best, with_nan)

    def check_kernel(self, order: CheckKernel) -> str | None:
        kernel, reference = order.kernel, order.reference
        for integers, path in reference.runs:
            actual = self._results(self._run(kernel, reference.style, integers), reference.written)
            allowances = [allowance_for_kernel(kernel.noise, kernel.tolerance)] * len(actual)
            if difference := mismatch(actual, pickle.loads(path.read_bytes()), kernel.tolerance, allowances):
                return difference
        if not reference.with_nan or kernel.noise:
            return None
        positions, path = reference.with_nan
        actual = self._results(self._run(kernel, reference.style, None, positions), reference.written)
        difference = mismatch(actual, pickle.loads(path.read_bytes()), None, [Allowance(only_nan=True)] * len(actual))
        return difference and f"on an input with NaN, {difference}"

    def _results(self, run: _Run, written: list[int]) -> list[np.ndarray]:
        return [self._plain_layout(run.after[position]) for position in written]

    def time_kernel(self, order: TimeKernel) -> Timing:
        """A candidate that is far slower than the best gets only a glance."""
        kernel, holder, best, style = order.kernel, order.rival, order.best_seconds, order.style
        wanted = {key for each in (kernel, holder or kernel) for key in enumerate(each.arguments)}
        # Candidates of one task share most arguments, and filling them costs more than timing.
        self._tensors = {key: tensor for key, tensor in self._tensors.items() if key in wanted}
        self._copies = {key: copies for key, copies in self._copies.items() if key in wanted}

        time.sleep(self._method.cooldown or 0)

        def measure() -> tuple[float, float | None]:
            watch = self._stopwatch(kernel, style)
            glance = watch.glance()
            if glance > (SLOW_SECONDS if best is None else HOPELESS * best):
                return glance, None
            if holder is None:
                return alone(watch), None
            rival = self._stopwatch(holder, style)
            if glance > CONTENDER * (beside := rival.glance()):
                return glance, beside
            own, theirs = in_turns([watch, rival])
            return ratio(own, theirs) * statistics.median(theirs), statistics.median(theirs)

        if not self.place.is_our_cpu:
            return Timing(*measure(), 0, 0)
        (seconds, beside), core_seconds, foreign_seconds = undisturbed(lambda: with_load(measure))
        return Timing(seconds, beside, core_seconds, foreign_seconds)

    def has_algorithm(self, order: HasAlgorithm) -> bool:
        kernel = order.kernel
        assert kernel.library
        module = self.place.load(kernel.path)
        module[shims.insistence(kernel.library)]()
        tensors = [self.place.tensor(np.zeros(*argument)) for argument in kernel.arguments]
        try:
            module[kernel.entry](*tensors)
        except Exception as error:  # a server sends back only its text
            if shims.NO_ALGORITHM in str(error):
                return False
            raise
        self.place.device.sync()
        return True

    def run_once(self, order: RunOnce) -> tuple[float, bool]:
        self._tensors = {}
        return with_stops(lambda: self._stopwatch(order.kernel, "signed").first)

    def _stopwatch(self, kernel: Kernel, style: str) -> Stopwatch:
        method = self._method
        is_stated = bool(method.number or method.repeat or method.min_repeat_ms or method.flush_cache)
        cold: dict[int, Callable[[], Any]] = {
            position: functools.partial(self._pool.take, kernel.arguments[position][0])
            for position in kernel.weights
            if self._pool.serves(kernel.arguments[position]) and self.place.is_our_cpu and not is_stated
        }
        for key in enumerate(kernel.arguments):
            if key not in self._tensors and key[0] not in cold:
                self._tensors[key] = self.place.tensor(kernel_values.values(*key, style))
        tensors = [self._tensors.get(key) for key in enumerate(kernel.arguments)]
        if is_stated:
            return StatedStopwatch(self.place.load(kernel.path), kernel.entry, tensors, self.place.device, method)
        if kernel.in_graph and not self.place.remote:
            turns = self._with_cold_weights(kernel, tensors)
            return GraphStopwatch(self.place.load(kernel.path), kernel.entry, turns, self.place.device)
        if not self.place.is_our_cpu:
            return DeviceStopwatch(self.place.load(kernel.path), kernel.entry, tensors, self.place.device)
        return Stopwatch(self.place.load(kernel.path), kernel.entry, tensors, cold)

    def _with_cold_weights(self, kernel: Kernel, tensors: list[Any]) -> list[list[Any]]:
        """Lists of a GPU's arguments that differ in their copy of the largest weight."""
        if not kernel.weights:
            return [tensors]
        at = max(kernel.weights, key=lambda position: math.prod(kernel.arguments[position][0]))
        if (key := (at, kernel.arguments[at])) not in self._copies:
            self._copies[key] = [tensors[at].copyto(self.place.device) for _ in range(self._pool.copies(key[1]) - 1)]
        return [[*tensors[:at], copy, *tensors[at + 1 :]] for copy in (tensors[at], *self._copies[key])]

    def _run(self, kernel: Kernel, style: str, integers: tuple[int, int] | None, with_nan: Sequence[int] = ()) -> _Run:
        """Outputs are filled like inputs, so that a kernel which writes nothing finds no earlier answer there."""
        before = [kernel_values.values(*each, style, integers) for each in enumerate(kernel.plain_arguments)]
        for position in with_nan:
            before[position] = kernel_values.with_nan(before[position])
        if weight := kernel.packed_weight:
            before[weight.position] = packings.from_text(weight.packing).packed(before[weight.position])
        tensors = [self.place.tensor(array) for array in before]
        self.place.load(kernel.path)[kernel.entry](*tensors)
        return _Run(before, list(map(as_array, tensors)))
