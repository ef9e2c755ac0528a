"""Estimated latency as it fell, with what was measured beside it."""

from rich.text import Text

from protocol.state import Build, Job

from ... import text
from ...model.job_curve import JobCurve
from ...model.view_state import ViewState
from ...widgets import theme
from ...widgets.plot import Axis, Plot
from .base import OUT_OF_REACH, Pane, empty
from .overlay import overlaid


def builds_of(view_state: ViewState, job: Job) -> list[Build] | None:
    version = repr((job.build, job.last_build and job.last_build.id))
    return view_state.ask(job.machine, ("builds", job.id), version, lambda client, _: client.builds(job.id))


class Curve(Pane):
    """Of the selected job, or of all the jobs of a selected group."""

    by_time = True

    def jobs(self) -> list[Job]:
        heading = self.view_state.heading
        return [] if heading and not heading.group else self.view_state.selected

    def title(self) -> str:
        whose = f" of {count} jobs" if (count := len(self.jobs())) > 1 else ""
        return f"Latency{whose} over {'tuning time' if self.by_time else 'trials'}"

    def draw(self, width: int, height: int) -> list[Text]:
        if not (curves := [self._curve(job) for job in self.jobs()]):
            return empty("No job.")
        return overlaid(curves, width, height, self.by_time) if curves[1:] else self._alone(curves[0], width, height)

    def _curve(self, job: Job) -> JobCurve:
        points = self.view_state.ask(
            job.machine, ("curve", job.id), job.estimate_ms, lambda client, _: client.curve(job.id)
        )
        return JobCurve.of(job, points or [], builds_of(self.view_state, job) or [], self.by_time)

    def _alone(self, curve: JobCurve, width: int, height: int) -> list[Text]:
        if not curve.estimates:
            return empty("No estimate yet." if self.view_state.frame.connected else OUT_OF_REACH)
        job = curve.job
        key = Text.assemble((" ⠒⠒ estimated", theme.ESTIMATE), ("  ◆ built", theme.MEASURED), ("  ╌╌ measured", ""))
        hour = Text.assemble(("  Another hour: ", theme.FAINT), text.forecast(job, width < 90))
        legend = [key + hour] if key.cell_len + hour.cell_len <= width else [key, hour[1:]]
        axis = Axis.covering(curve.now, width, self.by_time)
        plot = Plot(width - 1, height - len(legend), axis, min(curve.scale), max(curve.scale))
        for name, ms in (("untuned", job.untuned_ms), (text.one_line(job.framework, 20), job.framework_ms)):
            if ms:
                plot.level(ms, name)
        plot.steps(curve.estimates, curve.now, theme.ESTIMATE)
        plot.marks(curve.builds, "◆", f"bold {theme.MEASURED}")
        return [*plot.lines(), *legend]


class Rivals(Curve):
    def jobs(self) -> list[Job]:
        return self.view_state.rivals

    def title(self) -> str:
        return super().title() + (" (Space marks others to add)" if len(self.jobs()) == 1 else "")
