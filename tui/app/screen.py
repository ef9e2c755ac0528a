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

from protocol import JobSpec, TunedeckError
from protocol.state import Job

from .. import text
from ..model.link import Commands
from ..model.view_state import Board
from . import actions, steering, views
from .bars import Keys, Status, Tabs
from .dialogs import Confirm, Help, Prompt, field
from .palette import Palette
from .panes import make_panes
from .panes.base import Lines, Pane, in_order
from .panes.curve import Curve
from .panes.jobs import Jobs
from .panes.log import LEVELS, Log
from .panes.table import Table

MESSAGE_SECONDS = 15
MAX_COPIED_CHARS = 50_000  # terminals drop a longer OSC 52
_TASK_PANES = ("tasks", "trials", "failures", "source")


class Deck(Screen[None]):
    BINDINGS: ClassVar[list[BindingType]] = in_order(*((action.keys, action.call) for action in actions.ACTIONS))
    AUTO_FOCUS = ""

    def __init__(self, board: Board, commands: Commands | None, read_flags: Callable[[list[str]], JobSpec]) -> None:
        """Without `commands`, it is read-only."""
        super().__init__()
        self._read_flags = read_flags
        self._board, self._commands, self.panes = board, commands, make_panes(board)
        self._view, self._pane, self._zoomed = views.TABS[0], views.TABS[0], False
        self._tabs, self._keys = Tabs(board, commands is None), Keys(actions.available(commands is None))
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
            self._board.changed()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return not self._filtering or action in ("back", "pane")

    @property
    def pane(self) -> Pane:
        return self.panes[self._pane]

    def redraw(self) -> None:
        width, height = self.size
        if not width:
            return
        jobs = self.panes["jobs"]
        assert isinstance(jobs, Jobs)
        jobs.settle()  # it picks another job if the selected one is gone, even while it is not shown
        area = Region(0, 1, width, max(0, height - 3))
        shown = {self._pane: area} if self._zoomed else views.arrange(self._view, area, len(self._board.jobs))
        if self._pane not in shown:
            self._pane = next((name for name in shown if self.panes[name].can_focus), self._pane)
        rows = 1 if self._filtering else len(self._status.wrapped(width))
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
        self._board.changed()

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
        self.panes["tasks" if self._view == "task" else "jobs"].action_move(step)

    def action_open(self) -> None:
        if self._pane in ("jobs", "tasks") and isinstance(self.pane, Table) and self.pane.selected:
            self.action_view("tasks" if self._pane == "jobs" else "task")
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
        elif self._view == views.TABS[0]:
            self._board.marked = []
            self.say("")
        else:
            self.action_view("tasks" if self._view == "task" else views.TABS[0])
        self.redraw()

    def action_mark(self) -> None:
        if job := self._board.job:
            marked = self._board.marked
            marked.remove(job.id) if job.id in marked else marked.append(job.id)
            self.say(f"{text.counted(len(marked), 'job')} marked. Esc clears the marks." * bool(marked))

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
            self._board.changed()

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
        self._board.changed()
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
        await self.app.push_screen(Help(self._board, self._commands is None))

    async def action_palette(self) -> None:
        def run(call: str | None) -> None:
            if call:
                self.call_later(self.app.run_action, call, self)

        await self.app.push_screen(Palette(self._board, actions.available(self._commands is None)), run)

    def action_go_to(self, job: int) -> None:
        self.panes["jobs"].filter_text = ""
        self._board.select_when_shown(job)

    def action_detach(self) -> None:
        self.app.exit()

    async def action_steer(self, verb: str) -> None:
        """Act on the task while a pane of its has the focus, and otherwise on the marked jobs or the selected one."""
        if not (commands := self._may_change()):
            return
        board, on_task = self._board, self._pane in _TASK_PANES and verb in steering.FOR_TASKS
        hidden = isinstance(self.pane, Table) and self._pane != "builds" and not self.pane.selected
        jobs = [board.jobs[job] for job in board.marked if not on_task]
        jobs = jobs or ([board.job] if board.job and not hidden else [])
        if not jobs or (on_task and not board.task):
            self.say(TunedeckError(f"No {'task' if on_task else 'job'} is selected."))
            return

        def send(order: steering.Order | None) -> None:
            if order:
                commands.send(order.carry_out, self.say)

        if verb == "extend":
            asked = f"Extend {steering.names(jobs)} by how much? Trials (500), time (2h), or both (500 2h)."
            await self.app.push_screen(Prompt(asked, lambda answer: steering.extension(jobs, answer)), send)
            return
        order = steering.simple(verb, jobs, board.task if on_task else None)
        if question := steering.question(verb, jobs):
            await self.app.push_screen(Confirm(question), lambda agreed: send(order if agreed else None))
        else:
            send(order)

    async def action_submit(self) -> None:
        from .submit_form import SubmitForm

        if not (commands := self._may_change()):
            return

        def send(spec: JobSpec, then: Callable[[Job | TunedeckError], object]) -> None:
            def answered(job: Job | TunedeckError) -> None:
                self.say(job if isinstance(job, TunedeckError) else f"Submitted job {job.id}, {job.name}.")
                then(job)

            commands.send_alone(lambda client: client.submit(spec), answered)

        await self.app.push_screen(
            SubmitForm(self._board, send, self._read_flags), lambda job: self.action_go_to(job.id) if job else None
        )

    def _may_change(self) -> Commands | None:
        if not self._commands:
            self.say(TunedeckError("This TUI is read-only."))
        elif not self._board.frame.connected:
            self.say(TunedeckError("There is no daemon, so nothing was changed."))
        else:
            return self._commands
        return None
