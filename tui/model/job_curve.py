"""A job's estimated latency as it fell, with its builds, ready to be plotted. No I/O."""

from collections.abc import Sequence
from dataclasses import dataclass

from protocol.state import Build, Job, Point

FAR = 4  # a reference this many times beyond the curve would flatten it, and is only named


@dataclass(frozen=True)
class JobCurve:
    """A job's figures against one axis."""

    job: Job
    now: float
    estimates: list[tuple[float, float]]
    builds: list[tuple[float, float]]
    scale: list[float]  # the latencies that the plot must hold

    @classmethod
    def of(cls, job: Job, points: Sequence[Point], builds: Sequence[Build], by_time: bool) -> "JobCurve":
        # Each build corrects the estimate. The whole curve gets the latest correction, or that would look like a loss.
        factor = ((job.estimate_ms or 0) - job.rest_ms) / (job.tasks_ms or 1)
        corrected = ((p.seconds if by_time else p.trials, job.rest_ms + factor * p.tasks_ms) for p in points)
        estimates = list(corrected) if job.estimate_ms else []
        marks = [
            ((build.tuning_seconds if by_time else build.trials) or 0, ms)
            for build in builds
            if build.verified and (ms := build.latency_ms)
        ]
        # The default kernels may be a hundred times slower. Once past them, the scale is for what came after.
        settled = job.covered_seconds is not None and job.tuning_seconds > 1.5 * job.covered_seconds
        first = sum(point.seconds <= (job.covered_seconds or 0) for point in points) - 1 if settled else 0
        scale = [ms for _, ms in (*estimates[max(0, first) :], *marks)]
        low, high = min(scale, default=0), max(scale, default=0)
        scale += [ms for ms in (job.untuned_ms, job.framework_ms) if ms and low / FAR <= ms <= high * FAR]
        return cls(job, job.tuning_seconds if by_time else job.trials, estimates, marks, scale)
