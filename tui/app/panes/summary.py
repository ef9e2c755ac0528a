"""The selected job in a few lines: is it healthy, how much faster is it, and is more tuning worth it."""

from rich.text import Text

from protocol.state import Job, JobState

from ... import text
from ...model.feeds import Frame
from ...model.job_tree import Heading, full_name
from ...widgets import theme
from .base import Pane
from .jobs import headline
from .table import fitted

LINES = 5


def _labelled(label: str, value: str, style: str = "") -> Text:
    return Text.assemble((f" {label} ", theme.FAINT), (text.one_line(value, 400), style), " ")


def _latencies(job: Job, brief: bool) -> Text:
    estimate = _labelled("Est" if brief else "Estimate", text.estimate(job), theme.ESTIMATE)
    if job.watch:
        return estimate
    words, style = headline(job)
    gain = text.speed_up(job.untuned_ms, job.estimate_ms if job.first_build else job.built_ms or job.estimate_ms)
    framework = _labelled(job.framework, text.latency(job.framework_ms))
    return Text.assemble(
        "" if words == text.UNKNOWN else Text.assemble(" ", (words, style or "bold"), ":"),
        _labelled("built", text.latency(job.built_ms), f"bold {theme.MEASURED}") if job.built_ms else estimate,
        framework,
        estimate if job.built_ms and not (brief and job.ended) else "",
        _labelled("untuned", text.latency(job.untuned_ms) + ("" if gain == text.UNKNOWN else f" ({gain})")),
    )


def _of_heading(heading: Heading, frame: Frame, width: int) -> list[Text]:
    """Its jobs, those that are furthest ahead of their frameworks first."""
    lines = (
        [Text(f" {text.one_line(text.for_machine(frame.detail, heading.machine), 600)}", theme.BAD)]
        if frame.trouble
        else []
    )
    lines = [part for line in lines for part in line.divide(range(width, line.cell_len, width))]
    for job in sorted(heading.jobs, key=lambda job: -(text.over_framework(job) or 0))[:LINES]:
        words, style = headline(job)
        name = fitted(text.one_line(job.name, 80), 28, keep_end=True)
        lines.append(Text.assemble(f" {name} ", (f"{words:>12}", style), f"  {text.one_line(text.activity(job), 200)}"))
    return lines


def _outlook(job: Job, brief: bool) -> Text:
    spent = text.duration(job.tuning_seconds) + (f"/{text.duration(job.budget.seconds)}" if job.budget.seconds else "")
    failed = _labelled("failed", str(job.failed_trials), theme.WARNING) if job.failed_trials else ""
    return Text.assemble(
        "" if job.watch else _labelled("Another hour:", text.forecast(job, brief)),
        _labelled("trials", text.trials(job)),
        failed,
        _labelled("in", spent),
        _labelled("limit", job.limited_by) if job.limited_by and job.state == JobState.TUNING else "",
    )


class Summary(Pane, can_focus=False):
    def title(self) -> str:
        if heading := self.view_state.heading:
            return f"{'Group' if heading.group else 'Machine'} {text.one_line(heading.name, 80)}: {heading.census}"
        if not (job := self.view_state.job):
            return "Job"
        name = text.one_line(full_name(job), 130)
        if job.watch:
            return f"{name}: {text.one_line(text.setting(job), 80)}"
        return f"{name}: {job.engine} on {job.device}, {text.counted(job.threads, 'thread')}"

    def draw(self, width: int, height: int) -> list[Text]:
        heading, job = self.view_state.heading, self.view_state.job
        lines = (
            _of_heading(heading, self.view_state.frame, width) if heading else self._of_job(job, width) if job else []
        )
        for line in lines:
            line.truncate(width, overflow="ellipsis")
        return lines[:height]

    def _of_job(self, job: Job, width: int) -> list[Text]:
        style = theme.BAD if job.error else theme.WARNING if job.waiting_for else ""
        lines = [_latencies(job, width < 100), _outlook(job, width < 100), _labelled("Now ", text.activity(job), style)]
        if job.state == JobState.TUNING and job.next_task is not None:
            lines.append(_labelled("Next", f"{job.tasks[job.next_task].title}: {job.next_reason}"))
        notes = [Text(f" ! {text.one_line(found.message, 400)}", theme.WARNING) for found in job.to_do]
        if job.build:
            ready = "; ready to use while tuning goes on" if text.first_build(job) else ""
            note = _labelled(f"Build {job.build.id}", text.build_result(job.build, job.framework) + ready)
            notes.insert(len(notes) if job.build.verified else 0, note)
        labels = [_labelled("Labels", words)] if (words := text.labels(job)) else []
        sizes = [_labelled("Sizes", words)] if (words := text.sizes(job)) else []
        return [*lines, *notes, *sizes, *labels]
