"""The command palette: every action and every job, found by typing. Textual's own has colours of its own."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.widgets import Input, Static

from .. import text
from ..model.view_state import ViewState
from .actions import Action
from .dialogs import Dialog, field
from .panes.table import Column, Table


class _Entries(Table[Action], can_focus=False):
    def __init__(self, view_state: ViewState, actions: Sequence[Action]) -> None:
        super().__init__(view_state)
        jobs = [
            Action("", "", f"go_to({key!r})", f"Go to job {key}, {text.one_line(job.name, 80)}")
            for key, job in view_state.jobs.items()
        ]
        self._entries = {action.call: action for action in (*actions, *jobs) if action.call != "palette"}

    def subject(self) -> str:
        return "Commands"

    def rows(self) -> Mapping[str, Action]:
        return self._entries

    def words(self, row: Action) -> str:
        return row.about

    def columns(self, width: int) -> Sequence[Column[Action]]:
        return [Column("KEY", 7, lambda a: a.shown, left=True), Column("DOES", 20, lambda a: a.about, None, True, 200)]


class Palette(Dialog[str]):
    """Its result is the action to run."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("down", "move(1)"), Binding("up", "move(-1)")]

    def __init__(self, view_state: ViewState, actions: Sequence[Action]) -> None:
        super().__init__()
        self._entries = _Entries(view_state, actions)

    def compose(self) -> ComposeResult:
        typed = Horizontal(Static(" : ", classes="label"), field("type to find, Enter to run"), classes="row")
        yield Vertical(typed, self._entries, classes="box half")

    def action_move(self, lines: int) -> None:
        self._entries.action_move(lines)

    def on_input_changed(self, event: Input.Changed) -> None:
        self._entries.filter_text = text.one_line(event.value, 200)
        self._entries.jump(to_end=False)
        self._entries.redraw()

    def on_input_submitted(self) -> None:
        self.dismiss(chosen.call if (chosen := self._entries.selected) else None)
