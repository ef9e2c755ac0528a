"""A job's builds, and what one of them is made of."""

from collections.abc import Hashable, Mapping, Sequence

from rich.text import Text

from protocol.state import Build, BuildState, Contest, Kernel

from ... import text
from ...model.job_tree import JobKey, key_on
from ...model.tradeoff import Tradeoff
from ...model.view_state import ViewState
from ...widgets import theme
from .base import OUT_OF_REACH
from .curve import builds_of
from .document import Document, paragraphs
from .findings import finding_lines
from .mixtures import mixture_lines
from .table import Column, Table, fitted


def _result(build: Build) -> tuple[str, str]:
    if build.state != BuildState.DONE:
        return build.state, theme.STATES.get(build.state, "")
    return f"{build.delivered}, {text.verdict(build)}", theme.GOOD if build.verified else theme.BAD


class Builds(Table[Build]):
    def subject(self) -> str:
        return "Builds"

    def rows(self) -> Mapping[int, Build]:
        return {
            build.id: build
            for build in reversed((self.view_state.job and builds_of(self.view_state, self.view_state.job)) or [])
        }

    def job_of(self, build: Build) -> JobKey:
        return key_on(self.view_state.machine, build.job)

    @property
    def selected_key(self) -> tuple[JobKey, int] | None:
        return (self.job_of(self.selected), self.selected.id) if self.selected else None

    def is_marked(self, key: Hashable) -> bool:
        marked = self.view_state.marked_build
        return bool(marked and marked[1] == key and marked[0] == self.job_of(self.rows()[marked[1]]))

    def words(self, row: Build) -> str:
        return f"{row.id} {_result(row)[0]}"

    def without_rows(self) -> str:
        if not self.view_state.frame.connected:
            return OUT_OF_REACH
        return (
            "Select a job." if self.view_state.heading else "None yet. Press b to build from the best records so far."
        )

    def copied(self) -> str | None:
        return (self.selected.error or self.selected.library) if self.selected else None

    def columns(self, width: int) -> Sequence[Column[Build]]:
        framework = text.one_line(self.view_state.job.framework.upper() if self.view_state.job else "", 11)
        return [
            Column("ID", 3, lambda b: str(b.id), lambda b: b.id),
            Column("FINISHED", 11, lambda b: text.moment(b.finished_at)[5:16] if b.finished_at else "-", left=True),
            Column("RESULT", 20, _result, lambda b: _result(b)[0], True, 22),
            Column("TRIALS", 6, lambda b: text.UNKNOWN if b.trials is None else str(b.trials), lambda b: b.trials),
            Column("TUNED", 8, lambda b: text.latency(b.tuned_ms), lambda b: b.tuned_ms),
            Column("UNTUNED", 8, lambda b: text.latency(b.untuned_ms), lambda b: b.untuned_ms),
            Column(framework, max(8, len(framework)), lambda b: text.latency(b.framework_ms)),
            Column("!", 1, lambda b: ("!" if b.findings else "", f"bold {theme.WARNING}")),
            Column("FOLDER", 20, lambda b: text.one_line(b.path or "", 200), None, True, 200, 120),
        ]


def _layer(contest: Contest, width: int) -> Text:
    start = f"{fitted(text.one_line(contest.name, 200), width)} {contest.calls:>5} "
    is_tried = contest.library_ms or contest.error
    return Text.assemble(start, (text.plain(text.layer_contest(contest)), "" if is_tried else theme.FAINT))


class BuildDetails(Document):
    def __init__(self, view_state: ViewState, builds: Builds) -> None:
        super().__init__(view_state)
        self._of = builds

    def heading(self) -> str:
        return f"Build {self._of.selected.id}" if self._of.selected else "Build"

    def copied(self) -> str | None:
        return self._of.copied()

    def content(self) -> Sequence[Text]:
        if not (build := self._of.selected):
            return []
        if not build.ended:
            return [Text(f"It is {build.state}. The log (view 4) says how it goes.", theme.FAINT)]
        lines = paragraphs(build.error, theme.BAD) if build.error else []
        lines += [line for words in text.build_details(build) for line in paragraphs(words)]
        lines += [line for words in text.contests(build.contests) for line in paragraphs(words)]
        lines += [line for finding in build.findings for line in finding_lines(finding, 0, self.view_state.machine)]
        width = min(48, max(20, self._drawn_size.width - 56))
        if tradeoff := Tradeoff.of(build):
            lines += [Text(), *mixture_lines(tradeoff, build.job, self._drawn_size.width - 2)]
        if build.kernels:
            lines += [Text(), Text(f"{'KERNEL':{width}} CALLS     TIME SHARE SOURCE", "bold")]
            lines += [self._kernel(kernel, build, width) for kernel in build.kernels]
        if layers := text.of_layers(build.contests):
            lines += [Text(), Text(f"{'LAYER':{width}} CALLS WINNER", "bold")]
            lines += [_layer(contest, width) for contest in layers]
        return lines

    def _kernel(self, kernel: Kernel, build: Build, width: int) -> Text:
        tasks = self.view_state.job.tasks if self.view_state.job else []
        name = text.one_line(text.kernel_name(kernel, tasks), 200)
        share = text.percent(kernel.ms / build.latency_ms if kernel.ms and build.latency_ms else None)
        return Text.assemble(
            f"{fitted(name, width)} {kernel.calls or text.UNKNOWN:>5} {text.latency(kernel.ms):>8} {share:>5} ",
            (kernel.source, theme.GOOD if kernel.source == "tuned" else ""),
            (f": {because}" if (because := kernel.why or kernel.library or kernel.precision) else "", theme.FAINT),
        )
