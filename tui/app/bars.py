"""The lines around the panes: the views above, and the last result and the keys below."""

from collections.abc import Sequence

from rich.text import Text
from textual import events

from .. import text
from ..model.view_state import ViewState
from ..widgets import theme
from .actions import available
from .panes.base import Lines
from .views import PARENTS, TABS

MAX_STATUS_LINES = 4


class Bar(Lines):
    """One line of words that can be clicked."""

    def __init__(self) -> None:
        super().__init__()
        self._spots: list[tuple[range, str]] = []

    def _joined(self, items: Sequence[tuple[Text, str]], width: int) -> Text:
        line, self._spots = Text(), []
        for words, call in items:
            if line.cell_len + words.cell_len <= width:
                self._spots.append((range(line.cell_len, line.cell_len + words.cell_len), call))
                line.append(words)
        return line

    async def on_click(self, event: events.Click) -> None:
        for spot, call in self._spots:
            if event.x in spot:
                await self.app.run_action(call, self.screen)


class Tabs(Bar):
    def __init__(self, view_state: ViewState) -> None:
        super().__init__()
        self._view_state, self.view = view_state, TABS[0]

    def all_lines(self, width: int, height: int) -> list[Text]:
        if not self._view_state.has_machines and not self._view_state.frame.connected:
            banner = " NO DAEMON: this is stale. `tunedeck daemon start` brings it back."
            return [Text(banner.ljust(width), f"{theme.BAD} reverse")]
        troubles, tabs = self._view_state.troubles, []
        for number, tab in enumerate(TABS, 1):
            name = tab.capitalize() + (f"({troubles})" if tab == "findings" and troubles else "")
            here = tab == PARENTS.get(self.view, self.view)
            words = (
                Text(f"[{number} {name}]", "bold reverse")
                if here
                else Text.assemble((f" {number} ", theme.FAINT), name, " ")
            )
            tabs.append((words, f"view('{tab}')"))
        line = self._joined(tabs, width)
        census = ", ".join(f"{count} {state}" for state, count in self._view_state.states.items()) + "  "
        return [line.append(census.rjust(room) if len(census) <= (room := width - line.cell_len) else "")]


class Keys(Bar):
    def __init__(self, read_only: bool) -> None:
        super().__init__()
        self._actions, self.pane = available(read_only), ""
        self._mode = [(Text(" read-only ", "bold reverse"), "help")] if read_only else []

    def all_lines(self, width: int, height: int) -> list[Text]:
        here = (action for action in self._actions if action.hint and (not action.panes or self.pane in action.panes))
        hints = [
            (
                Text.assemble(
                    (f" {each.shown}", "bold"), ((" " if each.hint[0].isalpha() else "") + f"{each.hint} ", theme.FAINT)
                ),
                each.call,
            )
            for each in here
        ]
        return [self._joined([*self._mode, *hints], width)]


class Status(Lines):
    """What the last action came to. An error stays until Esc or the next action."""

    def __init__(self) -> None:
        super().__init__()
        self.message, self.is_error = "", False

    def wrapped(self, width: int) -> list[Text]:
        words = ("Error: " if self.is_error else "") + text.one_line(self.message, MAX_STATUS_LINES * width)
        lines = Text(words, theme.BAD if self.is_error else "bold").wrap(self.app.console, max(1, width - 1))
        return [Text.assemble(" ", line) for line in lines[:MAX_STATUS_LINES]]

    def all_lines(self, width: int, height: int) -> list[Text]:
        return self.wrapped(width)
