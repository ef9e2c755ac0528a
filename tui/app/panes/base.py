"""A titled rectangle of lines. Textual's own tables and logs resend all their lines when one cell changes."""

import itertools
from typing import ClassVar

from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType
from textual.color import TRANSPARENT
from textual.geometry import Region, Size
from textual.strip import Strip
from textual.widget import Widget

from ...model.view_state import ViewState
from ...widgets.theme import FAINT

WHEEL_LINES = 3
OUT_OF_REACH = "The daemon is out of reach."
_PLAIN = Style()


def in_order(*keys: tuple[str, str]) -> list[BindingType]:
    """Bindings that each run before the next key is looked at.

    Keys reach a server in bursts. Textual hands out ordinary ones at once, so the `p` of `/pool` would pause a job.
    """
    return [Binding(names, action, priority=True) for names, action in keys]


class Lines(Widget):
    """Lines are `Text`, never markup, and come without control characters: see `text.plain`."""

    ALLOW_SELECT = False

    def __init__(self) -> None:
        super().__init__()
        self._lines: list[Text] = []
        self._drawn_size = Size()
        self._strips: dict[int, Strip] = {}

    def all_lines(self, width: int, height: int) -> list[Text]:
        raise NotImplementedError

    def redraw(self, size: Size | None = None) -> None:
        """`size` is the one that it is about to get, if that is known."""
        if (size := size or self.size) != self._drawn_size:
            self._drawn_size, self._strips = size, {}
        width, height = size
        old, self._lines = self._lines, self.all_lines(width, height)[:height] if width and height else []
        for y, (was, now) in enumerate(itertools.zip_longest(old, self._lines, fillvalue=Text())):
            if was != now or was.style != now.style:
                self._strips.pop(y, None)
                self.refresh(Region(0, y, min(width, max(was.cell_len, now.cell_len)), 1))

    def on_resize(self) -> None:
        if self.size != self._drawn_size:
            self.redraw()

    def render_lines(self, crop: Region) -> list[Strip]:
        """It has no border or padding, so it skips Textual's work for those, which is half the cost of a frame."""
        self._dirty_regions.clear()
        return [self._strip(y).crop_extend(crop.x, crop.right, _PLAIN) for y in crop.line_range]

    def _strip(self, y: int) -> Strip:
        if y not in self._strips:
            line, console = self._lines[y] if y < len(self._lines) else Text(), self.app.console
            whole = console.get_style(line.style)
            segments = [Segment(s.text, whole + s.style) for s in line.render(console)]
            for each in self.app.get_line_filters():
                segments = each.apply(segments, TRANSPARENT)
            self._strips[y] = Strip(segments).simplify()
        return self._strips[y]


class Pane(Lines, can_focus=True):
    BINDINGS: ClassVar[list[BindingType]] = in_order(
        ("down,j", "move(1)"),
        ("up,k", "move(-1)"),
        ("pagedown,ctrl+f,ctrl+d", "page(1)"),
        ("pageup,ctrl+b,ctrl+u", "page(-1)"),
        ("home,g", "jump(False)"),
        ("end,G", "jump(True)"),
    )
    filter_text: str | None = None  # what `/` has set, in a pane that can be filtered

    def __init__(self, view_state: ViewState) -> None:
        super().__init__()
        self.view_state = view_state

    @property
    def is_active(self) -> bool:
        """Unlike `has_focus`, this is true as soon as the focus is set, which saves drawing twice."""
        return self.screen.focused is self

    def title(self) -> str:
        """Asked for after `draw`."""
        raise NotImplementedError

    def draw(self, width: int, height: int) -> list[Text]:
        raise NotImplementedError

    def is_stale(self) -> bool:
        return not self.view_state.frame.connected

    def copied(self) -> str | None:
        """What `y` copies."""
        return None

    def move(self, lines: int) -> None:
        """Move the cursor, or scroll."""

    def jump(self, to_end: bool) -> None:
        self.move(2**31 if to_end else -(2**31))

    def all_lines(self, width: int, height: int) -> list[Text]:
        body = self.draw(width, height - 1)
        rule, style = ("━", "bold") if self.is_active else ("─", FAINT)
        stale = " (stale)" if self.is_stale() else ""
        top = Text.assemble((rule * 2, style), (f" {self.title()}{stale} ", "bold" if self.is_active else ""))
        top.truncate(width - 2, overflow="ellipsis")
        return [top.append(rule * (width - top.cell_len), style), *body]

    def watch_has_focus(self, _: bool) -> None:
        """Textual would send every line again."""

    def action_move(self, lines: int) -> None:
        self.move(lines)
        self.view_state.changed()

    def action_page(self, pages: int) -> None:
        self.action_move(pages * max(1, self.size.height - 3))

    def action_jump(self, to_end: bool) -> None:
        self.jump(to_end)
        self.view_state.changed()

    def on_mouse_scroll_down(self, _: events.MouseScrollDown) -> None:
        self.action_move(WHEEL_LINES)

    def on_mouse_scroll_up(self, _: events.MouseScrollUp) -> None:
        self.action_move(-WHEEL_LINES)


def with_cursor(line: Text, width: int, focused: bool) -> Text:
    """The selected line. Its first cell must be a space."""
    line = Text(">" + line.plain[1:], "reverse") if focused else Text.assemble(">", line[1:], style="bold")
    line.truncate(width, pad=focused)
    return line


def empty(message: str) -> list[Text]:
    return [Text(f" {message}", FAINT)]
