"""A job's log: following it, scrolling back, and searching all of it."""

import time
from collections.abc import Sequence

from rich.text import Text
from textual import events

from protocol import TunedeckError
from protocol.state import Job, LogLine, LogPage

from ... import text
from ...model.job_tree import JobKey, key_of
from ...model.log_window import LogWindow, log_query
from ...model.view_state import ViewState
from ...widgets import theme
from .base import OUT_OF_REACH, Pane, empty, with_cursor
from .document import Document, paragraphs
from .table import fitted

MERGED_JOBS = 12
LEVELS = ("info", "warning", "error")
_STYLES = {"warning": theme.WARNING, "error": theme.BAD}


class Log(Pane):
    filter_text: str | None = ""

    def __init__(self, view_state: ViewState) -> None:
        super().__init__(view_state)
        self.level, self.only_task = LEVELS[0], False
        self._window, self._subject = LogWindow(), self._asked()
        self._heard: object = None
        self._row = 0  # the cursor's, on the screen
        self._shown: list[LogLine] = []

    @property
    def selected(self) -> LogLine | None:
        return self._window.lines[self._window.index] if self._window.lines else None

    def _asked(self) -> tuple[JobKey | None, str, int | None, str]:
        task = self.view_state.task.index if self.only_task and self.view_state.task else None
        return key_of(self.view_state.job) if self.view_state.job else None, self.level, task, self.filter_text or ""

    def title(self) -> str:
        _, level, task, words = self._subject
        filters = [f"{level}s" + (" and errors" if level == "warning" else "")] if level != "info" else []
        filters += ([f"task {task}"] if task is not None else []) + ([f"/{words}/"] if words else [])
        place = "following" if self._window.cursor is None else f"line {self.selected.number if self.selected else 1}"
        whose = f"Log of {text.one_line(heading.name, 40)}" if (heading := self.view_state.heading) else "Log"
        return ", ".join([whose, *filters, place])

    def copied(self) -> str | None:
        return self.selected.text if self.selected else None

    def move(self, lines: int) -> None:
        before = self._window.index
        self._window.move(lines)
        self._row += self._window.index - before

    def jump(self, to_end: bool) -> None:
        self._window, self._heard = LogWindow() if to_end else LogWindow.around(1), None

    def open(self) -> None:
        """Show the selected line among all the others."""
        if line := self.selected:
            self.level, self.only_task, self.filter_text = LEVELS[0], False, ""
            self._window, self._subject = LogWindow.around(line.number), self._asked()
            self._row = self.size.height // 2

    def on_click(self, event: events.Click) -> None:
        if 0 < event.y <= len(self._shown):
            self._window.cursor, self._row = self._shown[event.y - 1].number, event.y - 1
            self.view_state.changed()

    def draw(self, width: int, height: int) -> list[Text]:
        if self._subject != self._asked():
            self._subject = self._asked()
            self.jump(to_end=True)
        if not self.view_state.job:
            self._shown = []
            return self._merged(width, height)
        self._fetch()
        window = self._window
        if window.problem:
            return [Text(f" {text.one_line(window.problem, 300)}", theme.BAD)]
        if not window.lines and not self.view_state.frame.connected:
            return empty(OUT_OF_REACH)
        if not window.lines:
            return empty(
                "Searching..."
                if window.asking
                else "No line matches."
                if self._subject[1:] != ("info", None, "")
                else "Empty."
            )
        if window.cursor is None:
            self._row = height - 1
        self._row = max(0, min(self._row, height - 1))
        top = max(0, min(window.index - self._row, len(window.lines) - height))
        self._shown = window.lines[top : top + height]
        lines = [self._line(line, width) for line in self._shown]
        if window.cursor is not None and lines:
            lines[window.index - top] = with_cursor(lines[window.index - top], width, self.is_active)
        if not window.asking:
            self._row = window.index - top
        return lines

    def _merged(self, width: int, height: int) -> list[Text]:
        """The latest lines of a heading's jobs. Those that have not ended are asked first."""
        jobs = sorted(self.view_state.selected, key=lambda job: (job.ended, -job.id))[:MERGED_JOBS]
        try:
            query = {"level": self.level, "backward": True, "limit": height} | log_query(self.filter_text or "")
        except TunedeckError as error:
            return [Text(f" {error}", theme.BAD)]

        def latest(job: Job) -> list[LogLine]:
            version = self.view_state.frame.log_ends.get(job.id), repr(query)
            page = self.view_state.ask(
                job.machine, ("log", job.id), version, lambda client, _: client.search_logs(job.id, **query)
            )
            return page.lines if page else []

        room = min(24, max((len(job.name) for job in jobs), default=0))
        names = {job.id: fitted(text.one_line(job.name, 80), room, keep_end=True) for job in jobs}
        lines = sorted((line for job in jobs for line in latest(job)), key=lambda line: line.at)
        return [self._line(line, width, f"{names[line.job]} ") for line in lines[-height:]]

    def _line(self, line: LogLine, width: int, whose: str = "") -> Text:
        moment, style = time.localtime(line.at), _STYLES.get(line.level, "")
        clock = time.strftime(" %H:%M:%S " if moment[:3] == time.localtime()[:3] else " %b %d %H:%M:%S ", moment)
        words = (f"{line.level}: " if style else "") + text.one_line(line.text, 2 * width)
        shown = Text.assemble((clock, theme.FAINT), (whose, "bold"), (words, style))
        if sought := log_query(self.filter_text or "").get("words"):
            shown.highlight_words(sought, "bold underline", case_sensitive=False)
        shown.truncate(width, overflow="ellipsis")
        return shown

    def _fetch(self) -> None:
        window, frame, job, (_, level, task, typed) = (
            self._window,
            self.view_state.frame,
            self.view_state.job,
            self._subject,
        )
        if window.asking or window.problem or not frame.connected or job is None:
            return
        if self._heard != (heard := (frame.epoch, frame.log_ends.get(job.id))):
            self._heard, window.has_newer = heard, window.low is not None
        if not (step := window.wanted()):
            return

        def arrived(page: LogPage | TunedeckError) -> None:
            window.asking = False
            if not isinstance(page, TunedeckError):
                window.take(page, step["backward"])
                self.view_state.changed()
            elif page.code == "invalid":
                window.problem = str(page)
                self.view_state.changed()

        window.asking, query = True, {"level": level, "task": task} | log_query(typed) | step
        self.view_state.stations[job.machine].queries.send(lambda client: client.search_logs(job.id, **query), arrived)


class LogEntry(Document):
    """The log's selected line in full."""

    def __init__(self, view_state: ViewState, log: Log) -> None:
        super().__init__(view_state)
        self._of = log

    def heading(self) -> str:
        line = self._of.selected
        return f"Line {line.number}, {text.moment(line.at)}" if line else "Line"

    def content(self) -> Sequence[Text]:
        return paragraphs(line.text) if (line := self._of.selected) else []
