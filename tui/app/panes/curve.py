"""A job's estimated latency as it fell, with what was measured beside it."""

from collections.abc import Sequence
from dataclasses import dataclass

from rich.text import Text

from protocol.state import Build, Job, Point

from ... import text
from ...model.view_state import Board
from ...widgets import theme
from ...widgets.plot import Axis, Plot
from .base import Pane, empty

FAR = 4  # a reference this many times beyond the curve would flatten it, and is only named


def builds_of(board: Board, job: Job) -> list[Build] | None:
    return board.ask(("builds", job.id), repr(job.build), lambda client, _: client.builds(job.id))


@dataclass(frozen=True)
class _Run:
    """A job's figures against one axis."""

    job: Job
    now: float
    estimates: list[tuple[float, float]]
    builds: list[tuple[float, float]]
    scale: list[float]  # the latencies that the plot must hold

    @classmethod
    def of(cls, job: Job, points: Sequence[Point], builds: Sequence[Build], by_time: bool) -> "_Run":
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


class Curve(Pane):
    """With a `side`, it is one of the two that compare jobs, and they share their scales."""

    by_time = True

    def __init__(self, board: Board, side: int | None = None) -> None:
        super().__init__(board)
        self._side = side

    def _jobs(self) -> list[Job]:
        return list(filter(None, [self.board.job])) if self._side is None else self.board.rivals

    def title(self) -> str:
        axis = "tuning time" if self.by_time else "trials"
        if self._side is None or self._side >= len(jobs := self._jobs()):
            return f"Latency over {axis}"
        return f"{text.one_line(jobs[self._side].name, 80)}, over {axis}"

    def _run(self, job: Job) -> _Run:
        points = self.board.ask(("curve", job.id), job.estimate_ms, lambda client, _: client.curve(job.id))
        return _Run.of(job, points or [], builds_of(self.board, job) or [], self.by_time)

    def draw(self, width: int, height: int) -> list[Text]:
        runs = [self._run(job) for job in self._jobs()]
        if (self._side or 0) >= len(runs):
            return empty("Mark another job with Space." if runs else "No job.")
        run, job = runs[self._side or 0], runs[self._side or 0].job
        if not run.estimates:
            return empty("No estimate yet.")
        legend = [
            Text.assemble((" ⠒⠒ estimated", theme.ESTIMATE), ("  ◆ built", theme.MEASURED), ("  ╌╌ measured", ""))
        ]
        hour = Text.assemble(("  Another hour: ", theme.FAINT), text.forecast(job, width < 90))
        legend = [legend[0] + hour] if legend[0].cell_len + hour.cell_len <= width else [legend[0], hour[1:]]
        if self._side is not None:
            legend.append(
                Text(f" {text.latency(job.estimate_ms)} after {job.trials} trials, {text.duration(job.tuning_seconds)}")
            )
        scale = [ms for each in runs for ms in each.scale]
        axis = Axis.covering(max(each.now for each in runs), width, self.by_time)
        plot = Plot(width - 1, height - len(legend), axis, min(scale), max(scale))
        for name, ms in (("untuned", job.untuned_ms), (text.one_line(job.framework, 20), job.framework_ms)):
            if ms:
                plot.level(ms, name, "")
        plot.steps(run.estimates, run.now, theme.ESTIMATE)
        plot.marks(run.builds, "◆", f"bold {theme.MEASURED}")
        return [*plot.lines(), *legend]
