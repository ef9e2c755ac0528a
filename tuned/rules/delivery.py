"""Which of a build's two libraries the user gets, and which of a job's builds."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from protocol.state import Accuracy, Build, BuildState, Finding, Kernel, Mixture

from . import build_findings
from .faster import CLEARLY, is_faster
from .job import JobRecord

SLOWED, STEADY_FROM_MS = 1.05, 5  # a shorter latency varies by more than that on any machine


@dataclass
class Variant:
    """One attempt at a library, as far as it got."""

    folder: Path
    build_error: str | None = None
    run_error: str | None = None
    mismatch: str | None = None  # how its outputs differ from the framework's
    caveat: str | None = None  # the same on a hostile input, where the stock recipe lets that pass
    mean_error: float | None = None
    accuracy: Accuracy | None = None
    mixtures: list[Mixture] = field(default_factory=list)
    exact: "Variant | None" = None  # the same in float32, if it is a mixture of precisions
    kernels: list[Kernel] = field(default_factory=list)
    run: list[str] = field(default_factory=list)  # their names as they are called, once it has been profiled
    largest: list[dict[str, Any]] = field(default_factory=list)  # constants, if it is oversize
    warmup_ms: float | None = None
    latency_ms: float | None = None
    turns_ms: list[float] = field(default_factory=list)  # the samples that its latency is taken from
    by_shape_ms: list[float] = field(default_factory=list)
    cuda_graph: bool = False
    blind_spot: str | None = None  # why agreeing with the framework shows nothing
    is_partial: bool = False  # it is slow, and has been checked on one input only
    cost_seconds: float = 0.0  # of making and checking it
    sampler: Callable[[int], Awaitable[float]] | None = None  # by shape, if it is the framework

    @property
    def spread_ms(self) -> float | None:
        return max(self.turns_ms) - min(self.turns_ms) if self.turns_ms else None

    @property
    def fault(self) -> str | None:
        faults = {
            "did not build": self.build_error,
            "did not run": self.run_error,
            "gave a wrong answer": self.mismatch,
        }
        return next((f"{what}: {how}" for what, how in faults.items() if how), None)

    @property
    def merit(self) -> int:
        """A library that is known to be wrong is worse than one that could not be run."""
        return 0 if self.build_error else 1 if self.mismatch else 2 if self.run_error else 3


def best(job: JobRecord, builds: Sequence[Build]) -> Build | None:
    """The fastest verified build that is still there. Each is timed in turns with the one that held the title."""
    kept = [build for build in builds if build.verified and build.path and not build.weights]
    latest = max((build.revision for build in kept), default=0)  # whose check has proved most
    kept = [build for build in kept if build.revision == latest]
    holder = next((build for build in kept if build.id == job.best_build), None)
    return holder or min(reversed(kept), key=lambda build: build.latency_ms or 0, default=None)


def shown(job: JobRecord, builds: Sequence[Build]) -> Build | None:
    """The job's build: one that is under way, or else its best, or else the latest."""
    if builds and not builds[-1].ended:
        return builds[-1]
    return best(job, builds) or max(builds, key=lambda build: (build.state == BuildState.DONE, build.id), default=None)


def takes_over(new: Variant, holder: Variant | None) -> bool:
    """A tie goes to the new build, since it has the later records."""
    if not holder or holder.fault or not holder.latency_ms:
        return True
    return bool(new.latency_ms and not is_faster([holder.latency_ms], [new.latency_ms]))


def is_yardstick(build: Build) -> bool:
    """Whether timing it again shows the machine's speed. What slows it may leave an untuned one as it was."""
    return build.delivered == "tuned" and (build.latency_ms or 0) >= STEADY_FROM_MS


def slowdown(now_ms: float | None, before_ms: float | None) -> float | None:
    """How many times as long one library takes as it did, if that is clearly longer."""
    if not now_ms or not before_ms or before_ms < STEADY_FROM_MS:
        return None
    return now_ms / before_ms if now_ms > SLOWED * before_ms else None


def choose(tuned: Variant | None, untuned: Variant, force_tuned: bool) -> tuple[str, list[Finding]]:
    """A right library before any other, then the faster, unless the tuned one was asked for."""
    name, chosen = ("untuned", untuned) if tuned is None or tuned.merit < untuned.merit else ("tuned", tuned)
    if chosen.mismatch:
        return name, [build_findings.wrong_output(chosen.mismatch)]
    if chosen.run_error:
        return name, [build_findings.unverified(chosen.run_error)]
    if tuned and tuned.fault:
        return name, [build_findings.tuned_unusable(tuned.fault)]
    if not tuned or untuned.fault or not tuned.latency_ms or not untuned.latency_ms:
        return name, []
    if not is_faster([untuned.latency_ms], [tuned.latency_ms], by=0):
        return "tuned", []
    clearly = is_faster(untuned.turns_ms, tuned.turns_ms, CLEARLY)
    found = [build_findings.untuned_faster(tuned.latency_ms, untuned.latency_ms)] if clearly else []
    return "tuned" if force_tuned else "untuned", found
