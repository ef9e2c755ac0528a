"""Small screens that lie over the panes: a question, a value to type, and the help."""

from collections.abc import Callable, Sequence
from typing import ClassVar, TypeVar

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal, Vertical
from textual.screen import ModalScreen
from textual.widgets import Input, Static

from protocol import TunedeckError

from .. import text
from ..model.view_state import ViewState
from ..widgets import theme
from . import actions
from .panes.base import in_order
from .panes.document import Document

T = TypeVar("T")


class Dialog(ModalScreen[T | None]):
    BINDINGS: ClassVar[list[BindingType]] = in_order(("escape", "close"))

    def on_mount(self) -> None:
        """Before the next key, which Textual's own focusing would not be."""
        self.set_focus(next((widget for widget in self.query("*") if widget.can_focus), None))

    def action_close(self) -> None:
        self.dismiss(None)


class Choice(Static):
    """A key's hint, which a click presses."""

    def __init__(self, key: str, words: str) -> None:
        super().__init__(Text.assemble((f" {key} ", "bold reverse"), f" {words}"))
        self._key = {"Esc": "escape", "Enter": "enter"}.get(key, key)

    def on_click(self) -> None:
        self.app.post_message(events.Key(self._key, None))


class Confirm(Dialog[bool]):
    """Only `y` agrees: Enter is too easily pressed twice."""

    BINDINGS: ClassVar[list[BindingType]] = in_order(("y", "agree"), ("n,q,enter", "close"))

    def __init__(self, question: str) -> None:
        super().__init__()
        self._question = question

    def compose(self) -> ComposeResult:
        yield Vertical(
            Static(Text(self._question)),
            Horizontal(Choice("y", "Yes"), Choice("n", "No"), classes="choices"),
            classes="box",
        )

    def action_agree(self) -> None:
        self.dismiss(True)


class Prompt(Dialog[T]):
    """It stays open until `parse` accepts the answer."""

    def __init__(self, question: str, parse: Callable[[str], T]) -> None:
        super().__init__()
        self._question, self._parse, self._problem = question, parse, Static()

    def compose(self) -> ComposeResult:
        with Vertical(classes="box"):
            yield Static(Text(self._question))
            yield Horizontal(Static("> ", classes="label"), field(), classes="row")
            yield self._problem
            yield Horizontal(Choice("Enter", "Go"), Choice("Esc", "Back"))

    def on_input_submitted(self, event: Input.Submitted) -> None:
        try:
            self.dismiss(self._parse(event.value))
        except TunedeckError as error:
            self._problem.update(Text(text.one_line(str(error), 300), theme.BAD))


def field(placeholder: str = "", max_length: int = 200) -> Input:
    """A blinking cursor would keep the connection busy."""
    made = Input(placeholder=placeholder, compact=True, max_length=max_length, select_on_focus=False)
    made.cursor_blink = False
    return made


class _Keys(Document):
    def __init__(self, view_state: ViewState, read_only: bool) -> None:
        super().__init__(view_state)
        keys = [(action.shown, action.about) for action in actions.available(read_only)]
        self._text = [
            *(Text.assemble((f"{key:8}", "bold"), about) for key, about in (*actions.MOVING, *keys)),
            Text(),
            *(Text.assemble((f"{name:8}", "bold"), about) for name, about in actions.LEGEND),
        ]

    def heading(self) -> str:
        return "Keys and columns (j and k scroll, Esc closes)"

    def content(self) -> Sequence[Text]:
        return self._text


class Help(Dialog[None]):
    BINDINGS: ClassVar[list[BindingType]] = in_order(("q,question_mark", "close"))

    def __init__(self, view_state: ViewState, read_only: bool) -> None:
        super().__init__()
        self._keys = _Keys(view_state, read_only)

    def compose(self) -> ComposeResult:
        yield Vertical(self._keys, classes="box full")
