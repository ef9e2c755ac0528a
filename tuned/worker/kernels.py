"""Compiling, timing and checking one kernel. All of it runs in the worker's children."""

import functools
import json
import math
import pickle
import re
import statistics
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from . import kernel_values
from .clock import undisturbed, with_load, with_stops
from .compare import is_varied, mismatch
from .engines.base import Argument, Candidate, Compiled, Engine, Piece, Task
from .linking import Linker
from .places import Place, Placed
from .stopwatch import SLOW_SECONDS, DeviceStopwatch, StatedStopwatch, Stopwatch, WeightPool, alone, in_turns

HOPELESS = 3  # times the best record: no drift of the machine's explains that
CONTENDER = 1.2  # times the holder at a glance: anything slower is not timed in turns with it
# A kernel needs nothing that the process has not loaded, and the standard libraries take most of a link's time.
LINK_OPTIONS = ["-nostdlib"]
_IMPORTS_CODE = re.compile("import_(llvm|c)")  # pragmas that TVM links into the kernel


@dataclass(frozen=True)
class Kernel:
    """A compiled kernel on disk. A `packed` one takes its arguments in a layout of its own."""

    path: Path
    entry: str
    arguments: list[Argument]
    packed: bool
    weights: list[int]
    integers: tuple[int, int] | None = None  # a range that is safe for its arguments, if any of them are integers

    @property
    def size(self) -> int:
        """About the bytes that running it elsewhere moves."""
        return self.path.stat().st_size + sum(4 * math.prod(shape) for shape, _ in self.arguments)


@dataclass(frozen=True)
class Timing:
    """A kernel's latency, and how much of our cores' time went to other processes while it was taken."""

    seconds: float
    holder_seconds: float | None  # of the kernel that it was timed beside
    core_seconds: float
    foreign_seconds: float


@dataclass(frozen=True)
class Baseline:
    """Runs of a task's plain kernel. Each has its range of integers, and a file with the arguments that it wrote."""

    runs: list[tuple[tuple[int, int] | None, Path]]
    written: list[int]
    style: str  # of its floats


@dataclass(frozen=True)
class _Run:
    """Every argument before and after one call."""

    before: list[np.ndarray]
    after: list[np.ndarray]

    @property
    def written(self) -> dict[int, np.ndarray]:
        return {at: array for at, array in enumerate(self.after) if not np.array_equal(array, self.before[at])}


class KernelService(Placed):
    def __init__(self, engine: Engine, tasks: Sequence[Task], weight_bytes: int, linker: Linker) -> None:
        super().__init__(engine.setup.target["kind"])
        self._engine, self._tasks, self._pool, self._linker = engine, tasks, WeightPool(weight_bytes), linker
        self._tensors: dict[tuple[int, Argument], Any] = {}

    def move_to(self, place: Place) -> None:
        self.place, self._tensors = place, {}

    def adopt(self, task: int, schedule: str) -> Candidate:
        if _IMPORTS_CODE.search(json.dumps(json.loads(schedule))):
            raise ValueError("the schedule brings code of its own")
        return self._engine.adopt(self._tasks[task], schedule)

    def compile(self, task: int, schedule: str | None, pack: bool, path: Path) -> Kernel:
        kernel = self._linked(self._engine.compile(self._tasks[task], schedule, pack), path)
        if not any(map(kernel_values.is_integer, kernel.arguments)):
            return kernel
        return replace(kernel, integers=kernel_values.integer_range(self._tasks[task], kernel.arguments))

    def compile_piece(self, piece: Piece, path: Path) -> Kernel:
        return self._linked(self._engine.compile_alone(piece), path)

    def _linked(self, compiled: Compiled, path: Path) -> Kernel:
        self._linker.link(compiled.module, path, LINK_OPTIONS)
        return Kernel(path, compiled.entry, compiled.arguments, compiled.packed, compiled.weights)

    def baseline(self, kernel: Kernel) -> Baseline:
        """On the first style of floats that gives finite and varied outputs, or else on the best."""
        tried: dict[str, tuple[bool, bool]] = {}
        for style in kernel_values.FLOAT_STYLES:
            outputs = (first := self._run(kernel, style, None)).written.values()
            tried[style] = all(np.isfinite(each).all() for each in outputs), all(is_varied([each]) for each in outputs)
            if all(tried[style]) or not any("float" in dtype for _, dtype in kernel.arguments):
                break
        if (best := max(tried, key=lambda style: sum(tried[style]))) != style:
            first = self._run(kernel, best, None)
        runs = {None: first} | ({kernel.integers: self._run(kernel, best, kernel.integers)} if kernel.integers else {})
        written = sorted({position for run in runs.values() for position in run.written})
        if any(all(np.isnan(run.after[position]).all() for run in runs.values()) for position in written):
            raise ValueError("its output is NaN on every kind of input that was tried")
        paths = [kernel.path.with_suffix(f".{number}.pickle") for number in range(len(runs))]
        for path, run in zip(paths, runs.values(), strict=True):  # pickled, because .npz has no bfloat16
            path.write_bytes(pickle.dumps([self._engine.plain_layout(run.after[position]) for position in written]))
        return Baseline(list(zip(runs, paths, strict=True)), written, best)

    def check(self, kernel: Kernel, baseline: Baseline) -> str | None:
        """How the kernel's output differs from the untuned kernel's, if it does."""
        for integers, path in baseline.runs:
            after = self._run(kernel, baseline.style, integers).after
            actual = [self._engine.plain_layout(after[position]) for position in baseline.written]
            if difference := mismatch(actual, pickle.loads(path.read_bytes())):
                return difference
        return None

    def time(self, kernel: Kernel, holder: Kernel | None, best: float | None, style: str) -> Timing:
        """`holder` is the kernel to beat, and `best` its time. A candidate that is far slower gets only a glance."""
        wanted = {key for each in (kernel, holder or kernel) for key in enumerate(each.arguments)}
        # Candidates of one task share most arguments, and filling them costs more than timing.
        self._tensors = {key: tensor for key, tensor in self._tensors.items() if key in wanted}

        time.sleep(self._engine.setup.tuning.cooldown or 0)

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
            ratio = statistics.median(ours / other for ours, other in zip(own, theirs, strict=True))
            return ratio * statistics.median(theirs), statistics.median(theirs)

        if not self.place.is_our_cpu:
            return Timing(*measure(), 0, 0)
        (seconds, beside), core_seconds, foreign_seconds = undisturbed(lambda: with_load(measure))
        return Timing(seconds, beside, core_seconds, foreign_seconds)

    def run_once(self, kernel: Kernel) -> tuple[float, bool]:
        """The seconds of one call, and whether this process was stopped meanwhile."""
        self._tensors = {}
        return with_stops(lambda: self._stopwatch(kernel, "signed").first)

    def _stopwatch(self, kernel: Kernel, style: str) -> Stopwatch:
        method = self._engine.setup.tuning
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
        if not self.place.is_our_cpu:
            return DeviceStopwatch(self.place.load(kernel.path), kernel.entry, tensors, self.place.device)
        return Stopwatch(self.place.load(kernel.path), kernel.entry, tensors, cold)

    def _run(self, kernel: Kernel, style: str, integers: tuple[int, int] | None) -> _Run:
        """Outputs are filled like inputs, so that a kernel which writes nothing finds no earlier answer there."""
        before = [kernel_values.values(*each, style, integers) for each in enumerate(kernel.arguments)]
        tensors = [self.place.tensor(array) for array in before]
        self.place.load(kernel.path)[kernel.entry](*tensors)
        return _Run(before, [tensor.numpy() for tensor in tensors])
