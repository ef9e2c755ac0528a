"""One task: its trials, its failures and its source."""

import math
import statistics
from collections.abc import Sequence

from rich.text import Text

from protocol import Client, causes

from ... import text
from ...model.trial_history import TrialHistory
from ...model.view_state import ViewState
from ...widgets import theme
from ...widgets.plot import Axis, Plot
from .base import Pane, empty
from .document import Document, paragraphs


def _history(view_state: ViewState) -> TrialHistory:
    if not (job := view_state.job) or not (task := view_state.task):
        return TrialHistory()

    def more(client: Client, known: TrialHistory | None) -> TrialHistory:
        known = known or TrialHistory()
        return known.extended(client.trials(job.id, task.index, known.last_id), unchecked=bool(job.watch))

    return view_state.ask(job.machine, ("trials", job.id, task.index), task.trials, more) or TrialHistory()


def _ranking(history: TrialHistory) -> str:
    if (value := history.ranking()) is None:
        return f"{text.UNKNOWN} (it has scored too few trials)"
    verdict = "well" if value >= 0.5 else "somewhat" if value >= 0.2 else "no better than chance"
    return f"{verdict}: correlation {value:+.2f} over {len(history.scored)} trials"


class Trials(Pane):
    def title(self) -> str:
        task = self.view_state.task
        return f"Task {task.index}: {text.one_line(task.title, 80)}" if task else "Task"

    def copied(self) -> str | None:
        return self.view_state.task.name if self.view_state.task else None

    def draw(self, width: int, height: int) -> list[Text]:
        if not (job := self.view_state.job) or not (task := self.view_state.task):
            return empty("The job has no tasks.")
        history = _history(self.view_state)
        facts = [
            Text.assemble(
                (f" Best {text.latency(task.best_ms)}", "bold"),
                f", {text.figure(text.gflops(task))} GFLOPS, {text.percent(text.task_share(job, task))} of the model, "
                f"weight {task.weight}, priority {task.priority}, {text.task_state(job, task)}",
            ),
            Text.assemble((" The cost model ranks ", theme.FAINT), _ranking(history)),
        ]
        if job.limits and task.limit_ms:
            limit = f"{text.latency(task.limit_ms)}, and it has {text.percent(task.of_limit)} of that speed"
            facts.append(Text.assemble((" This CPU's peak and bandwidth allow ", theme.FAINT), limit))
        for contest in job.contests:
            if contest.layer == task.index:
                facts.append(Text.assemble((" The layer goes to ", theme.FAINT), text.layer_contest(contest)))
        if layers := text.contested_by(job, task):
            names = text.one_line("; ".join(f"#{each.layer} {each.name}" for each in layers), 200)
            facts.append(Text.assemble((f" With it {job.engine} competes for ", theme.FAINT), names))
        times = [ms for _, ms in history.dots if math.isfinite(ms)]
        if not times:
            return facts + empty("No trial has worked yet.")
        low = min([*times, *(ms for _, ms in history.best), task.untuned_ms or math.inf])
        high = min(max(times), 10 * statistics.median(times))
        axis = Axis.covering(len(history.latencies), width, of_time=False)
        plot = Plot(width - 1, height - len(facts) - 1, axis, low, high)
        if task.untuned_ms:
            plot.level(task.untuned_ms, "default")
        plot.marks([dot for dot in history.dots if math.isfinite(dot[1])], "•", "")
        plot.steps(history.best, len(history.latencies), theme.ESTIMATE)
        plot.marks([dot for dot in history.dots if math.isinf(dot[1])], "x", theme.BAD)
        legend = Text.assemble(
            " • trial  ", ("⠒⠒ best so far", theme.ESTIMATE), ("  x failed", theme.BAD), "  ▲ off the scale"
        )
        return [*facts, *plot.lines(), legend]


class Failures(Document):
    def heading(self) -> str:
        return f"Failures of task {self.view_state.task.index}" if self.view_state.task else "Failures"

    def content(self) -> Sequence[Text]:
        if not (task := self.view_state.task):
            return []
        lines = paragraphs(f"Set aside: {task.error}", theme.BAD) if task.error else []
        errors = _history(self.view_state).errors
        for cause, count in sorted(task.failures.items(), key=lambda pair: -pair[1]):
            lines.append(Text(f"{text.one_line(cause, 40)}: {text.counted(count, 'trial')}", theme.BAD))
            for error, times in sorted(errors.get(cause, {}).values(), key=lambda pair: -pair[1]):
                lines += paragraphs(f"{times} like this: {error}", indent=2)
            lines += paragraphs(causes.advice(cause), theme.FAINT, 2)
        return lines or [Text("None.", theme.FAINT)]


def _highlighted(code: str) -> list[Text]:
    from rich.syntax import Syntax  # Pygments is slow to load, and this runs in a thread

    return list(Syntax("", "python", theme="ansi_light").highlight(text.plain(code).rstrip()).split("\n"))


class Source(Document):
    def heading(self) -> str:
        return f"Source of task {self.view_state.task.index}" if self.view_state.task else "Source"

    def content(self) -> Sequence[Text]:
        if not (job := self.view_state.job) or not (task := self.view_state.task):
            return []

        def fetch(client: Client, _: object) -> list[Text]:
            found = client.source(job.id, task.index)
            schedule = _highlighted(found.schedule) if found.schedule else [Text("None to show yet.", theme.FAINT)]
            computation = [Text("# The computation", "bold"), *_highlighted(found.computation)]
            return [*computation, Text(), Text("# The best schedule", "bold"), *schedule]

        return self.view_state.ask(job.machine, ("source", job.id, task.index), task.best_record, fetch) or []
