"""The selected job in a few lines: is it healthy, how much faster is it, and is more tuning worth it."""

from rich.text import Text

from protocol.state import Job

from ... import text
from ...widgets import theme
from .base import Pane

LINES = 5


def _labelled(label: str, value: str, style: str = "") -> Text:
    return Text.assemble((f" {label} ", theme.FAINT), (text.one_line(value, 400), style), " ")


def _latencies(job: Job, brief: bool) -> Text:
    def with_gain(ms: float | None) -> str:
        return f" ({text.speed_up(job.untuned_ms, ms)})" * bool(ms and job.untuned_ms)

    name = "Est" if brief else "Estimate"
    estimate = _labelled(name, text.estimate(job) + with_gain(job.estimate_ms), f"bold {theme.ESTIMATE}")
    if job.watch:
        return estimate
    return Text.assemble(
        estimate,
        _labelled("Built", text.latency(job.built_ms) + with_gain(job.built_ms), f"bold {theme.MEASURED}"),
        _labelled("untuned", text.latency(job.untuned_ms)),
        _labelled(job.framework, text.latency(job.framework_ms)),
    )


def _outlook(job: Job, brief: bool) -> Text:
    spent = text.duration(job.tuning_seconds) + f"/{text.duration(job.budget.seconds)}" * bool(job.budget.seconds)
    failed = _labelled("failed", str(job.failed_trials), theme.WARNING) if job.failed_trials else ""
    return Text.assemble(
        "" if job.watch else _labelled("Another hour:", text.forecast(job, brief)),
        _labelled("trials", text.trials(job)),
        failed,
        _labelled("in", spent),
        _labelled("limit", job.limited_by) if job.limited_by and job.state == "tuning" else "",
    )


class Summary(Pane, can_focus=False):
    def title(self) -> str:
        if not (job := self.board.job):
            return "Job"
        if job.watch:
            return f"{text.one_line(job.name, 80)}: {text.one_line(text.setting(job), 80)}"
        return f"{text.one_line(job.name, 80)}: {job.engine} on {job.device}, {text.counted(job.threads, 'thread')}"

    def draw(self, width: int, height: int) -> list[Text]:
        if not (job := self.board.job):
            return []
        style = theme.BAD if job.error else theme.WARNING if job.waiting_for else ""
        lines = [_latencies(job, width < 100), _outlook(job, width < 100), _labelled("Now ", text.activity(job), style)]
        if job.state == "tuning" and job.next_task is not None:
            lines.append(_labelled("Next", f"{job.tasks[job.next_task].title}: {job.next_reason}"))
        notes = [Text(f" ! {text.one_line(found.message, 400)}", theme.WARNING) for found in job.findings]
        if job.build:
            note = _labelled(f"Build {job.build.id}", text.build_result(job.build, job.framework))
            notes.insert(len(notes) if job.build.verified else 0, note)
        lines += notes[: height - len(lines)]
        for line in lines:
            line.truncate(width, overflow="ellipsis")
        return lines
