"""The steps of a round, which the daemon calls one by one: search, compile, time and learn."""

import base64
import contextlib
import dataclasses
import functools
import io
import itertools
import math
import time
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from .children import Failure, Pool, Template
from .engines.base import Candidate, Outcome, Piece
from .job import Job
from .kernels import HOPELESS, Baseline, Kernel, KernelService, Timing
from .proposals import Proposals
from .stopwatch import SLICES
from .timers import AWAITED, ParallelTimer, Timer
from .untuned import TIMEOUT, TrialFailed, Untuned, result_of

COMPILE_TIMEOUT, CUDA_COMPILE_TIMEOUT = 30.0, 60.0
MIN_RUN_TIMEOUT = 5.0
BEATS = 0.995  # anything closer is not worth a check
REVISED = 0.9  # a holder that now takes less than this of its record was timed while the machine was slow
RUN_TIMEOUT_FACTOR = 20  # times the task's latency so far
_SIDES = ("fixed_ms", "spared_ms")  # of a contest


def _encode(features: np.ndarray | None) -> str | None:
    if features is None:
        return None
    buffer = io.BytesIO()
    np.save(buffer, features)
    return base64.b64encode(zlib.compress(buffer.getvalue())).decode()


def _decode(text: str | None) -> np.ndarray | None:
    return np.load(io.BytesIO(zlib.decompress(base64.b64decode(text)))) if text else None


def _record(candidate: Candidate) -> dict[str, Any]:
    return vars(candidate) | {"features": _encode(candidate.features)}


def _candidate(record: dict[str, Any]) -> Candidate:
    return Candidate(record["hash"], record["schedule"], _decode(record["features"]))


class Tuning:
    def __init__(self, job: Job) -> None:
        job.linker.require_compiler()
        self._engine, self._scratch, self._tasks = job.engine, job.scratch, job.tasks()
        self._suffix, self._pieces = job.linker.suffix, job.pieces
        self._method = job.engine.setup.tuning
        is_cuda = job.engine.setup.target["kind"] == "cuda"
        self._compile_limit = self._method.compile_timeout or (CUDA_COMPILE_TIMEOUT if is_cuda else COMPILE_TIMEOUT)
        self._engine.warm_up(self._tasks)
        service = KernelService(self._engine, self._tasks, job.model.weight_bytes, job.linker)
        device, template = job.device(service), Template(service, self._scratch)
        self._compilers = Pool(template, self._engine.setup.threads)
        self._timer = ParallelTimer(device) if device else Timer(Pool(template, 1))
        self._untuned = Untuned(self._timer, lambda each: self._asked_seconds(each) + (self._method.cooldown or 0))
        self._history: list[list[Outcome]] = [[] for _ in self._tasks]
        self._proposals = Proposals(self._engine)
        self._baselines: dict[int, Baseline] = {}
        self._serial = itertools.count()
        self._task, self._limit = 0, MIN_RUN_TIMEOUT
        self._candidates: list[Candidate] = []
        self._kernels: dict[int, Kernel | Failure] = {}
        self._held: dict[int, dict[str, Kernel]] = {}  # by task and schedule: its best kernel, and one that may be
        self._to_beat: tuple[Kernel | None, dict[str, Any] | None] = None, None

    def restore(self, records: list[dict[str, Any]], first: bool) -> None:
        """Take in a page of the job's records."""
        if first:
            self._history = [[] for _ in self._tasks]
        for record in records:
            self._history[record["task"]].append(Outcome(_candidate(record), record["seconds"]))

    def adopt(self, task: int, schedules: list[str]) -> list[dict[str, Any] | None]:
        """Schedules of a log as records, or None where one does not fit. A child reads them, in case TVM crashes."""
        found = self._compilers.map([("adopt", task, schedule) for schedule in schedules], self._compile_limit)
        return [None if isinstance(each, Failure) else _record(each) for each in found]

    def offer(self, task: int, records: list[dict[str, Any]]) -> None:
        """Make these the round's candidates, in place of a search."""
        self._task, self._candidates = task, [_candidate(record) for record in records]

    def threads(self) -> int | None:
        """How many the device runs a kernel on, if it will say."""
        found = self._timer.call(("threads",), MIN_RUN_TIMEOUT, f"threads {time.time()}")
        return None if isinstance(found, Failure) else int(found)

    def rehearse_default(self, task: int) -> None:
        self._untuned.rehearse(task, self._default_kernel(task))

    def default(self, task: int) -> dict[str, Any]:
        """Time the kernel that a build would use for the task if it had no record."""
        try:
            return {"seconds": self._untuned.seconds(task, self._default_kernel(task)), "error": None}
        except TrialFailed as failure:
            return {"seconds": None, "error": str(failure)}

    def rehearse_contest(self, index: int) -> None:
        for key, make, _ in self._contest_kernels(index):
            if not self._untuned.rehearse(key, make):
                return

    def contest(self, index: int) -> dict[str, Any]:
        """Time what is no task on either side of it."""
        sides = dict.fromkeys(_SIDES, 0.0)
        try:
            for key, make, calls in self._contest_kernels(index):
                sides[key[0]] += 1000 * calls * self._untuned.seconds(key, make)
        except TrialFailed as failure:
            return {"error": str(failure)}
        return sides

    def baseline(self, task: int) -> str | None:
        """Run the task's plain kernel, whose output candidates are checked against. Returns any error."""
        try:
            if task not in self._baselines:
                make = functools.partial(self._compile_one, task, None, False, "untuned")
                self._baselines[task] = self._untuned.run(make, "baseline")
        except TrialFailed as failure:
            return str(failure)
        return None

    def _default_kernel(self, task: int) -> Callable[[], Kernel]:
        return functools.partial(self._compile_one, task, None, True, "default")

    def _contest_kernels(self, index: int) -> Iterator[tuple[tuple[str, int, int], Callable[[], Kernel], int]]:
        """For each piece: a key that starts with its side, how to make its kernel, and its calls."""
        for side, pieces in zip(_SIDES, self._pieces(index), strict=True):
            for number, (piece, calls) in enumerate(pieces):
                yield (side, index, number), functools.partial(self._compile_piece, piece), calls

    def search(self, task: int, count: int) -> int:
        """Propose up to `count` schedules that were never measured. None means that the space has run out."""
        self._task = task
        self._candidates = self._proposals.take(self._tasks[task], self._history[task], count)
        return len(self._candidates)

    def search_ahead(self, task: int, count: int) -> None:
        """Make a later round's candidates, while a GPU times this one's."""
        timing = self._candidates if task == self._task else []
        self._proposals.make_ahead(self._tasks[task], self._history[task], count, timing)

    def compile(self, best: dict[str, Any] | None = None, task_seconds: float | None = None) -> None:
        """Given what `time` will be, a GPU times each candidate while the rest are compiled."""
        self.end_round()
        self._kernels = {}
        if overlap := self._timer.overlaps_compiles and task_seconds is not None:
            self._aim(best, task_seconds or 0)

        def compiled(index: int, kernel: Kernel | Failure) -> None:
            self._kernels[index] = kernel
            if overlap:
                self._timer.begin(index, functools.partial(self._first_timing, index))

        calls = [("compile", self._task, c.schedule, True, self._path("candidate")) for c in self._candidates]
        self._compilers.map(calls, self._compile_limit, compiled)

    def time(self, index: int, best: dict[str, Any] | None, task_seconds: float) -> dict[str, Any]:
        """One trial. `best` has the `schedule` and `seconds` of the record to beat."""
        candidate = self._candidates[index]
        trial = _record(candidate)
        try:
            kernel, holder = result_of("compile", self._kernels[index]), self._aim(best, task_seconds)
            for later in range(index, len(self._kernels)):
                self._timer.begin(later, functools.partial(self._first_timing, later))
            timing, beside = self._timer.first(index, functools.partial(self._first_timing, index))
            if best and best == beside and (timing.holder_seconds or math.inf) < REVISED * best["seconds"]:
                assert timing.holder_seconds
                timing = dataclasses.replace(timing, seconds=timing.seconds * timing.holder_seconds / best["seconds"])
                best = best | {"seconds": timing.holder_seconds}
            else:
                timing = dataclasses.replace(timing, holder_seconds=None)
            trial |= vars(timing)
            if best is None or timing.seconds < BEATS * best["seconds"]:
                trial |= self._challenge(candidate, kernel, holder, best)
            seconds = max(trial["seconds"], trial.get("recheck_seconds", 0))
        except TrialFailed as failure:
            trial |= {"seconds": None, "cause": failure.cause, "error": str(failure)}
            seconds = None
        if best:
            self._restate(best)
        self._history[self._task].append(Outcome(candidate, seconds))
        return trial

    def end_round(self) -> None:
        """Drop the timings that were begun ahead of their turn."""
        self._timer.end_round()

    def learn(self) -> bool:
        kept = {kernel.path for held in self._held.values() for kernel in held.values()}
        for path in set(self._scratch.glob(f"*{self._suffix}")) - kept:
            path.unlink()
        return self._engine.learn(list(zip(self._tasks, self._history, strict=True)))

    def _asked_seconds(self, task_seconds: float) -> float:
        """What the job's own way of timing may take, for two kernels in turns."""
        method = self._method
        sample = max((method.number or 0) * task_seconds, (method.min_repeat_ms or 0) / 1000)
        return 2 * HOPELESS * ((method.repeat or SLICES) + 1) * sample

    def _aim(self, best: dict[str, Any] | None, task_seconds: float) -> Kernel | None:
        method = self._method
        usual = max(MIN_RUN_TIMEOUT, RUN_TIMEOUT_FACTOR * task_seconds) + self._asked_seconds(task_seconds)
        self._limit = (method.run_timeout or usual) + (method.cooldown or 0)
        self._to_beat = self._holder(best), best
        return self._to_beat[0]

    def _holder(self, best: dict[str, Any] | None) -> Kernel | None:
        """The kernel of the record to beat. If it no longer compiles, that is no fault of a candidate's."""
        held = self._held.pop(self._task, {})
        if best:
            with contextlib.suppress(TrialFailed):
                schedule = best["schedule"]
                kernel = held.get(schedule) or self._compile_one(self._task, schedule, True, "holder")
                self._held[self._task] = {schedule: kernel}
                return kernel
        return None

    def _challenge(
        self, candidate: Candidate, kernel: Kernel, holder: Kernel | None, best: dict[str, Any] | None
    ) -> dict[str, Any]:
        """Time a would-be best once more, and check it if it holds up."""
        again = self._time(candidate, kernel, holder, best, AWAITED)
        if best and again.seconds >= best["seconds"]:
            return {"seconds": again.seconds}
        # Packed arguments cannot be compared, so the same schedule is built again with the packing inside.
        plain = self._compile_one(self._task, candidate.schedule, False, "check") if kernel.packed else kernel
        check = ("check", plain, self._baselines[self._task])
        if difference := result_of("run", self._timer.call(check, 2 * self._limit, f"{self._task} {candidate.hash}")):
            raise TrialFailed("wrong_answer", f"the result is not the untuned kernel's: {difference}")
        self._held.setdefault(self._task, {})[candidate.schedule] = kernel
        source = self._engine.source(self._tasks[self._task], candidate.schedule)
        return {"verified": True, "source": source, "recheck_seconds": again.seconds}

    def _first_timing(self, index: int, priority: int) -> tuple[Timing, dict[str, Any] | None]:
        """And the record that it was taken against, which may be beaten before the trial's turn comes."""
        (holder, best), kernel = self._to_beat, result_of("compile", self._kernels[index])
        return self._time(self._candidates[index], kernel, holder, best, priority), best

    def _time(
        self, candidate: Candidate, kernel: Kernel, holder: Kernel | None, best: dict[str, Any] | None, priority: int
    ) -> Timing:
        """A time taken beside the holder is scaled to the holder's record, which takes the machine's drift out."""
        call = ("time", kernel, holder, best and best["seconds"], self._baselines[self._task].style)
        timing: Timing = result_of(
            "run", self._timer.call(call, self._limit, f"{self._task} {candidate.hash}", priority)
        )
        if not best or not timing.holder_seconds:
            return timing
        return dataclasses.replace(timing, seconds=timing.seconds * best["seconds"] / timing.holder_seconds)

    def _restate(self, best: dict[str, Any]) -> None:
        """The search starts from the fastest outcome, which must be the record that the daemon holds for the best."""
        history = self._history[self._task]
        for position, outcome in enumerate(history):
            if outcome.candidate.schedule == best["schedule"]:
                history[position] = Outcome(outcome.candidate, best["seconds"])

    def _compile_one(self, task: int, schedule: str | None, pack: bool, purpose: str) -> Kernel:
        call = ("compile", task, schedule, pack, self._path(purpose))
        kernel: Kernel = result_of("compile", self._compilers.call(call, 4 * max(COMPILE_TIMEOUT, self._compile_limit)))
        return kernel

    def _compile_piece(self, piece: Piece) -> Kernel:
        call = ("compile_piece", piece, self._path("piece"))
        kernel: Kernel = result_of("compile", self._compilers.call(call, TIMEOUT))
        return kernel

    def _path(self, purpose: str) -> Path:
        # The dynamic loader would hand back the old code for a name that it has seen.
        return self._scratch / f"{purpose}-{next(self._serial)}{self._suffix}"
