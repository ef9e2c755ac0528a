"""Compiling, timing and checking one kernel. All of it runs in the worker's children."""

import functools
import json
import math
import re
import statistics
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from .clock import undisturbed, with_load
from .compare import mismatch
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
    """A run of a task's plain kernel: the file that holds the arguments that it wrote."""

    outputs: Path
    written: list[int]
    signed: bool


def _values(position: int, argument: Argument, signed: bool) -> np.ndarray:
    shape, dtype = argument
    random = np.random.default_rng(position)
    if "float" not in dtype:
        # Integers may be indices, and `take` is compiled without bounds checks.
        return random.integers(0, 2, shape).astype(dtype)
    values = random.random(shape, dtype="float32")
    return np.asarray(values * 2 - 1 if signed else values + 0.1).astype(dtype)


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
        return self._linked(self._engine.compile(self._tasks[task], schedule, pack), path)

    def compile_piece(self, piece: Piece, path: Path) -> Kernel:
        return self._linked(self._engine.compile_alone(piece), path)

    def _linked(self, compiled: Compiled, path: Path) -> Kernel:
        self._linker.link(compiled.module, path, LINK_OPTIONS)
        return Kernel(path, compiled.entry, compiled.arguments, compiled.packed, compiled.weights)

    def baseline(self, kernel: Kernel) -> Baseline:
        # Signed inputs make the better test, but a root or a logarithm turns them into NaN.
        for signed in (True, False):
            before, after = self._run(kernel, signed)
            if all(np.isfinite(array).all() for array in after):
                break
        written = [i for i, array in enumerate(after) if not np.array_equal(array, before[i])]
        path = kernel.path.with_suffix(".npz")
        np.savez(path, *[self._engine.plain_layout(after[i]) for i in written])
        return Baseline(path, written, signed)

    def check(self, kernel: Kernel, baseline: Baseline) -> str | None:
        """How the kernel's output differs from the untuned kernel's, if it does."""
        _, after = self._run(kernel, baseline.signed)
        with np.load(baseline.outputs) as expected:
            actual = [self._engine.plain_layout(after[i]) for i in baseline.written]
            return mismatch(actual, list(expected.values()))

    def time(self, kernel: Kernel, holder: Kernel | None, best: float | None, signed: bool) -> Timing:
        """`holder` is the kernel to beat, and `best` its time. A candidate that is far slower gets only a glance."""
        wanted = {key for each in (kernel, holder or kernel) for key in enumerate(each.arguments)}
        # Candidates of one task share most arguments, and filling them costs more than timing.
        self._tensors = {key: tensor for key, tensor in self._tensors.items() if key in wanted}

        time.sleep(self._engine.setup.tuning.cooldown or 0)

        def measure() -> tuple[float, float | None]:
            watch = self._stopwatch(kernel, signed)
            glance = watch.glance()
            if glance > (SLOW_SECONDS if best is None else HOPELESS * best):
                return glance, None
            if holder is None:
                return alone(watch), None
            rival = self._stopwatch(holder, signed)
            if glance > CONTENDER * (beside := rival.glance()):
                return glance, beside
            own, theirs = in_turns([watch, rival])
            ratio = statistics.median(ours / other for ours, other in zip(own, theirs, strict=True))
            return ratio * statistics.median(theirs), statistics.median(theirs)

        if not self.place.is_our_cpu:
            return Timing(*measure(), 0, 0)
        (seconds, beside), core_seconds, foreign_seconds = undisturbed(lambda: with_load(measure))
        return Timing(seconds, beside, core_seconds, foreign_seconds)

    def _stopwatch(self, kernel: Kernel, signed: bool) -> Stopwatch:
        method = self._engine.setup.tuning
        is_stated = bool(method.number or method.repeat or method.min_repeat_ms or method.flush_cache)
        cold: dict[int, Callable[[], Any]] = {
            position: functools.partial(self._pool.take, kernel.arguments[position][0])
            for position in kernel.weights
            if self._pool.serves(kernel.arguments[position]) and self.place.is_our_cpu and not is_stated
        }
        for key in enumerate(kernel.arguments):
            if key not in self._tensors and key[0] not in cold:
                self._tensors[key] = self.place.tensor(_values(*key, signed))
        tensors = [self._tensors.get(key) for key in enumerate(kernel.arguments)]
        if is_stated:
            return StatedStopwatch(self.place.load(kernel.path), kernel.entry, tensors, self.place.device, method)
        if not self.place.is_our_cpu:
            return DeviceStopwatch(self.place.load(kernel.path), kernel.entry, tensors, self.place.device)
        return Stopwatch(self.place.load(kernel.path), kernel.entry, tensors, cold)

    def _run(self, kernel: Kernel, signed: bool) -> tuple[list[np.ndarray], list[np.ndarray]]:
        """Every argument before and after one call."""
        before = [_values(position, argument, signed) for position, argument in enumerate(kernel.arguments)]
        tensors = [self.place.tensor(array) for array in before]
        self.place.load(kernel.path)[kernel.entry](*tensors)
        return before, [tensor.numpy() for tensor in tensors]
