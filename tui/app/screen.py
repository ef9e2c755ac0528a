"""The main screen: it lays the panes out for a view, and turns keys into what they do."""

from collections.abc import Callable
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal
from textual.geometry import Region
from textual.screen import Screen
from textual.timer import Timer
from textual.widget import Widget
from textual.widgets import Input, Static

from protocol import TunedeckError
from protocol.matrix import Batch
from protocol.state import Job

from .. import text
from ..model.job_tree import JobKey, key_of
from ..model.view_state import ViewState
from . import actions, steering, views
from .bars import Keys, Status, Tabs
from .changes import Changes
from .dialogs import Help, field
from .palette import Palette
from .panes import make_panes
from .panes.base import Lines, Pane, in_order
from .panes.builds import Builds
from .panes.curve import Curve
from .panes.jobs import Jobs
from .panes.log import LEVELS, Log
from .panes.run import Run
from .panes.table import Table

MESSAGE_SECONDS = 15
MAX_COPIED_CHARS = 50_000  # terminals drop a longer OSC 52
_TASK_PANES = ("tasks", "trials", "failures", "source")
_FOR_HEADINGS = ("jobs", "curve")  # the views in which stepping from job to job stops at a heading


class Deck(Screen[None]):
    BINDINGS: ClassVar[list[BindingType]] = in_order(*((action.keys, action.call) for action in actions.ACTIONS))
    AUTO_FOCUS = ""

    def __init__(self, view_state: ViewState, read_only: bool, read_flags: Callable[[list[str]], Batch]) -> None:
        super().__init__()
        self._view_state, self._read_only, self._read_flags, self.panes = (
            view_state,
            read_only,
            read_flags,
            make_panes(view_state),
        )
        self._view, self._pane, self._zoomed = views.TABS[0], views.TABS[0], False
        self._tabs, self._keys = Tabs(view_state), Keys(read_only)
        self._status, self._filter = Status(), field()
        self._filter_row = Horizontal(Static(" /", classes="label"), self._filter, classes="row")
        self._filtering = False
        self._placed: dict[Widget, Region] = {}
        self._fading: Timer | None = None

    def compose(self) -> ComposeResult:
        yield from (self._tabs, *self.panes.values(), self._status, self._filter_row, self._keys)

    def on_resize(self) -> None:
        self.redraw()

    def on_descendant_focus(self) -> None:
        name = next((name for name, pane in self.panes.items() if pane is self.focused), None)
        if name and (name != self._pane or self._filtering):  # by a click
            self._pane, self._filtering = name, False
            self._view_state.changed()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return not self._filtering or action in ("back", "pane")

    @property
    def pane(self) -> Pane:
        return self.panes[self._pane]

    @property
    def message(self) -> str:
        return self._status.message

    @property
    def _changes(self) -> Changes:
        return Changes(self.app, self._view_state, self.say, self._read_flags)

    def redraw(self) -> None:
        width, height = self.size
        if not width:
            return
        jobs = self.panes["jobs"]
        assert isinstance(jobs, Jobs)
        jobs.settle()  # it picks another job if the selected one is gone, even while it is not shown
        rows = 1 if self._filtering else max(1, len(self._status.wrapped(width)))
        area = Region(0, 1, width, max(0, height - 2 - rows))
        shown = {self._pane: area} if self._zoomed else views.arrange(self._view, area, len(self._view_state.tree))
        if self._pane not in shown:
            self._pane = next((name for name in shown if self.panes[name].can_focus), self._pane)
        placed: dict[Widget, Region] = {self.panes[name]: region for name, region in shown.items()}
        placed |= {self._tabs: Region(0, 0, width, 1), self._keys: Region(0, height - 1, width, 1)}
        placed[self._filter_row if self._filtering else self._status] = Region(0, height - 1 - rows, width, rows)
        self._place(placed)
        self.set_focus(self._filter if self._filtering else self.pane, scroll_visible=False)
        self._tabs.view, self._keys.pane = self._view, self._pane
        for widget, region in placed.items():
            if isinstance(widget, Lines):
                widget.redraw(region.size)

    def _place(self, placed: dict[Widget, Region]) -> None:
        for widget in self.children:
            if (region := placed.get(widget)) != self._placed.get(widget):
                widget.display = region is not None
                if region is not None:
                    widget.styles.offset, (widget.styles.width, widget.styles.height) = region.offset, region.size
        self._placed = placed

    def say(self, result: str | TunedeckError, stays: bool = False) -> None:
        self._status.message, self._status.is_error = str(result), isinstance(result, TunedeckError)
        if self._fading:
            self._fading.stop()
        if result and not self._status.is_error and not stays:
            self._fading = self.set_timer(MESSAGE_SECONDS, lambda: self.say(""))
        self._view_state.changed()

    def action_view(self, view: str) -> None:
        self._view, self._pane, self._zoomed = view, views.FIRST_FOCUS.get(view, view), False
        self.redraw()

    def action_tab(self, step: int) -> None:
        here = views.TABS.index(views.PARENTS.get(self._view, self._view))
        self.action_view(views.TABS[(here + step) % len(views.TABS)])

    def action_pane(self, step: int) -> None:
        self._zoomed = self._filtering = False
        self.redraw()
        shown = [name for name, pane in self.panes.items() if pane in self._placed and pane.can_focus] or [self._pane]
        self._pane = shown[(shown.index(self._pane) + step) % len(shown)]
        self.redraw()

    def action_zoom(self) -> None:
        self._zoomed = not self._zoomed
        self.redraw()

    def action_step(self, step: int) -> None:
        pane, start = self.panes["tasks" if self._view == "task" else "jobs"], self._view_state.cursor
        pane.action_move(step)
        for _ in self._view_state.tree if self._view not in _FOR_HEADINGS else ():
            if self._view_state.heading:
                pane.action_move(step)
        if self._view_state.heading and self._view not in _FOR_HEADINGS:
            self._view_state.cursor = start

    def action_fold(self, everything: bool) -> None:
        self._view_state.fold_all() if everything else self._view_state.fold()
        self.redraw()

    def action_open(self) -> None:
        if self._pane == "jobs" and self._view_state.heading:
            self.action_fold(False)
        elif self._pane in ("jobs", "tasks") and isinstance(self.pane, Table) and self.pane.selected:
            self.action_view("tasks" if self._pane == "jobs" else "task")
        elif isinstance(self.pane, Builds) and (key := self.pane.selected_key):
            self._view_state.opened_builds[key[0]] = key[1]
            self.action_go_to(key[0])
            self.action_view("model")
        elif isinstance(self.pane, Run) and self.pane.selected and (job := self._view_state.job):
            if (task := self.pane.selected_task) is None:
                self.say("That kernel is no task of this job's.")
            else:
                self._view_state.task_indexes[key_of(job)] = task
                self.panes["tasks"].filter_text = ""
                self.action_view("task")
        elif isinstance(self.pane, Log):
            self.pane.open()
            self.redraw()

    def action_back(self) -> None:
        if self._filtering or self.pane.filter_text:
            self._filtering, self.pane.filter_text = False, ""
        elif self._status.is_error:
            self.say("")
        elif self._zoomed:
            self._zoomed = False
        elif self._view == "model" and self._view_state.marked_build:
            self._view_state.marked_build = None
        elif self._view == views.TABS[0]:
            self._view_state.marked = []
            self.say("")
        else:
            self.action_view("tasks" if self._view == "task" else views.TABS[0])
        self.redraw()

    def action_mark(self) -> None:
        if isinstance(self.pane, Builds):
            key = self.pane.selected_key
            self._view_state.marked_build = key = None if key == self._view_state.marked_build else key
            self.say(
                f"View 8 now shows build {key[1]} under the one that you open. Esc there ends that." if key else ""
            )
            return
        view_state, keys = self._view_state, list(map(key_of, self._view_state.selected))
        is_marked = set(keys) <= set(view_state.marked)
        view_state.marked = [key for key in view_state.marked if key not in keys] + ([] if is_marked else keys)
        self.say(
            f"{text.counted(len(view_state.marked), 'job')} marked. Esc clears the marks." if view_state.marked else ""
        )

    def action_filter(self) -> None:
        if self.pane.filter_text is None:
            self.say("This pane has no filter; the tables and the log have.")
            return
        self._filtering, self._filter.value = True, self.pane.filter_text
        self._filter.cursor_position = len(self._filter.value)
        self.redraw()

    def on_input_changed(self, event: Input.Changed) -> None:
        if self._filtering:
            self.pane.filter_text = text.one_line(event.value, 200)
            self._view_state.changed()

    def on_input_submitted(self) -> None:
        self._filtering = False
        self.redraw()

    def action_sort(self, reverse: bool) -> None:
        if isinstance(self.pane, Table):
            self.pane.reverse() if reverse else self.pane.sort_by_next()
            self.redraw()

    def _log(self) -> Log:
        log = self.panes["log"]
        assert isinstance(log, Log)
        if log not in self._placed:
            self.action_view("log")
        self._view_state.changed()
        return log

    def action_log_level(self) -> None:
        log = self._log()
        log.level = LEVELS[(LEVELS.index(log.level) + 1) % len(LEVELS)]

    def action_log_task(self) -> None:
        log = self._log()
        log.only_task = not log.only_task

    def action_axis(self) -> None:
        for pane in self.panes.values():
            if isinstance(pane, Curve):
                pane.by_time = not pane.by_time
        self.redraw()

    def action_copy(self) -> None:
        copied = self._status.message if self._status.is_error else self.pane.copied()
        if copied:
            self.app.copy_to_clipboard(text.plain(copied[:MAX_COPIED_CHARS]))
        self.say(f"Copied: {text.one_line(copied, 60)}" if copied else "There is nothing to copy here.")

    async def action_help(self) -> None:
        await self.app.push_screen(Help(self._view_state, self._read_only))

    async def action_palette(self) -> None:
        def run(call: str | None) -> None:
            if call:
                self.call_later(self.app.run_action, call, self)

        await self.app.push_screen(Palette(self._view_state, actions.available(self._read_only)), run)

    def action_go_to(self, job: JobKey) -> None:
        self.panes["jobs"].filter_text = ""
        self._view_state.select_when_shown(job)

    def action_detach(self) -> None:
        self.app.exit()

    async def action_steer(self, verb: str) -> None:
        """Act on the task while a pane of its has the focus, and otherwise on the marked jobs or the selected one."""
        on_task = self._pane in _TASK_PANES and verb in steering.FOR_TASKS
        if self._may_change() and (jobs := self._chosen(on_task)):
            if self._view_state.heading and not self._view_state.marked:
                jobs = [job for job in jobs if steering.suits(verb, job)] or jobs
            await self._changes.steer(verb, jobs, self._view_state.task if on_task else None)

    async def action_submit(self) -> None:
        if self._may_change():
            await self._changes.submit(self.action_go_to)

    async def action_drain(self) -> None:
        if self._may_change():
            await self._changes.drain()

    def action_compare(self) -> None:
        if self._may_change() and self._chosen():
            self._changes.compare(self._view_state.rivals)

    async def action_fetch(self) -> None:
        builds = self.panes["builds"]
        assert isinstance(builds, Table)
        if job := self._view_state.job:
            await self._changes.fetch(job, builds.selected if builds in self._placed else None)
        else:
            self.say(TunedeckError("No job is selected."))

    def action_log_in(self) -> None:
        self._changes.log_in()

    def _chosen(self, on_task: bool = False) -> list[Job]:
        view_state = self._view_state
        hidden = self._pane in ("jobs", "tasks") and isinstance(self.pane, Table) and not self.pane.selected
        jobs = [view_state.jobs[job] for job in view_state.marked if not on_task] or (
            [] if hidden else view_state.selected
        )
        if not jobs or (on_task and not view_state.task):
            self.say(TunedeckError(f"No {'task' if on_task else 'job'} is selected."))
            return []
        return jobs

    def _may_change(self) -> bool:
        if self._read_only:
            self.say(TunedeckError("This TUI is read-only."))
        return not self._read_only
