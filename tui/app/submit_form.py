"""Submitting a job: a file picker, and the flags of `tunedeck submit`, which that command's own parser checks."""

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.widgets import Input, Static

from protocol import TunedeckError
from protocol.machines.registry import LOCAL
from protocol.matrix import Batch
from protocol.spec import MODEL_SUFFIXES
from protocol.state import Job

from .. import text
from ..model.view_state import ViewState
from ..widgets import theme
from .dialogs import Choice, Dialog, field
from .panes.base import in_order
from .panes.table import Column, Table
from .steering import shell_words

MAX_FILES = 5000
FIELDS = {
    "Engine": "metaschedule, ansor or autotvm; several make a group",
    "Name": "the file's name",
    "Trials": "until nothing is left to gain",
    "Time": "90s, 45m or 8h",
    "Priority": "1 to 10; 5",
    "Input": "x=1x3x224x224, if the file leaves it open",
    "Flags": "any other flags of `tunedeck submit`",
}

Send = Callable[[str | None, Batch, Callable[[Job | TunedeckError], object]], None]


class Picker(Table[Path]):
    BINDINGS: ClassVar[list[BindingType]] = in_order(("enter,right,l", "open"), ("left,h,backspace", "up"))

    def __init__(self, view_state: ViewState, picked: Callable[[Path], None]) -> None:
        super().__init__(view_state)
        self._picked = picked
        self._folder, self._files = Path("/"), dict[str, Path]()
        try:
            self.enter(Path.cwd())
        except FileNotFoundError:  # the TUI has outlived the folder that it was started in
            self.enter(Path.home())

    def enter(self, folder: Path) -> None:
        self._folder, self._files = folder, {"../": folder.parent}
        try:
            with os.scandir(folder) as entries:
                found = [(not e.is_dir(), e.name) for e, _ in zip(entries, range(MAX_FILES), strict=False)]
        except OSError:
            found = []
        for is_file, name in sorted(found):
            if not name.startswith((".", "__")) and (not is_file or name.lower().endswith((".toml", *MODEL_SUFFIXES))):
                self._files[name + ("" if is_file else "/")] = folder / name
        self.cursor = [*self._files][:2][-1]

    def subject(self) -> str:
        return text.one_line(str(self._folder)[-60:], 60)

    def rows(self) -> Mapping[str, Path]:
        return self._files

    def columns(self, width: int) -> Sequence[Column[Path]]:
        names = {path: name for name, path in self._files.items()}
        return [
            Column("FOLDERS, MODELS AND JOB FILES", 30, lambda path: text.one_line(names[path], 200), None, True, 200)
        ]

    def action_open(self) -> None:
        path = self._files[self.cursor]
        self.enter(path) if self.cursor.endswith("/") else self._picked(path)
        self.redraw()

    def action_up(self) -> None:
        self.enter(self._folder.parent)
        self.redraw()


class SubmitForm(Dialog[Job]):
    """It stays open, with what was typed, until the daemon has taken the job."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+s", "submit"),
        Binding("down", "app.focus_next"),
        Binding("up", "app.focus_previous"),
    ]

    def __init__(self, view_state: ViewState, send: Send, read_flags: Callable[[list[str]], Batch]) -> None:
        super().__init__()
        self._send, self._read_flags, self._sending = send, read_flags, False
        self._file = field("pick above, or type a path or model.py:make", 4096)
        self._fields = {name: field(hint, 1000) for name, hint in FIELDS.items()}
        self._machines = {name or LOCAL: name for name in view_state.frames}
        self._machine = field(", ".join(self._machines), 40)
        self._machine.value, self._asks_machine = view_state.machine or LOCAL, len(view_state.frames) > 1
        self._picker, self._result = Picker(view_state, self._picked), Static(classes="result")

    def compose(self) -> ComposeResult:
        with Vertical(classes="box full") as box:
            box.border_title = "Submit a job"
            yield self._picker
            where = {"Machine": self._machine} if self._asks_machine else {}
            for name, each in {"File": self._file, **self._fields, **where}.items():
                yield Horizontal(Static(f" {name:10}", classes="label"), each, classes="row")
            yield self._result
            yield Horizontal(Choice("Enter", "Pick, or submit"), Choice("tab", "Next"), Choice("Esc", "Back"))

    def on_descendant_focus(self) -> None:
        self._picker.redraw()

    def _picked(self, path: Path) -> None:
        self._file.value = text.plain(str(path))
        self._file.cursor_position = len(self._file.value)
        self.set_focus(self._fields["Engine"])

    def on_input_submitted(self, _: Input.Submitted) -> None:
        self.action_submit()

    def _arguments(self) -> list[str]:
        values = {name.lower(): each.value.strip() for name, each in self._fields.items()}
        if not self._file.value.strip():
            raise TunedeckError("Pick a model or a job file.")
        flags, inputs = shell_words(values.pop("flags")), shell_words(values.pop("input"))
        return [
            *flags,
            *(f"--input={each}" for each in inputs),
            *(f"--{name}={value}" for name, value in values.items() if value),
            "--",
            self._file.value.strip(),
        ]

    def action_submit(self) -> None:
        if self._sending:
            return
        try:
            batch = self._read_flags(self._arguments())
            if (machine := self._machine.value.strip()) not in self._machines:
                raise TunedeckError(f"The machine must be one of {', '.join(self._machines)}.")
        except TunedeckError as error:
            self._answered(error)
            return
        self._sending = True
        self._result.update(Text("Loading and running the model... Esc leaves it to go on.", "bold"))
        self._send(self._machines[machine], batch, self._answered)

    def _answered(self, result: Job | TunedeckError) -> None:
        self._sending = False
        if not self.is_current:
            return
        if isinstance(result, TunedeckError):
            self._result.update(Text(f"Error: {text.one_line(str(result), 600)}", theme.BAD))
        else:
            self.dismiss(result)
