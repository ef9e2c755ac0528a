"""The Textual app: it connects the screen to the daemon, and to the terminal."""

import os
import signal
import time
from collections.abc import Callable, Sequence
from typing import ClassVar, NoReturn, cast

from textual import events
from textual.app import App
from textual.binding import Binding, BindingType
from textual.filter import LineFilter

from protocol import Home
from protocol.spec import JobSpec

from .. import text
from ..model import since_detach
from ..model.link import FRAME_SECONDS, Commands, Errands, Feed, Frame
from ..model.view_state import Board
from ..widgets import terminal, theme
from ..widgets.key_order import KeyOrder
from .panes.base import Lines
from .screen import Deck

IDLE_FRAME_SECONDS = 20  # for the figures that only the clock changes


class TunedeckApp(App[None]):
    TITLE = "Tunedeck"
    ENABLE_COMMAND_PALETTE = False
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+c", "quit", priority=True)]
    CSS = """
    Deck { overflow: hidden; layers: panes bars; }
    Deck > * { position: absolute; display: none; layer: bars; }
    Deck > Pane { layer: panes; }
    .row { height: 1; }
    .label { width: auto; }
    .row:focus-within .label { text-style: bold reverse; }
    Input { width: 1fr; }
    Input > .input--cursor, Input > .input--selection {
        color: ansi_default !important; background: ansi_default !important; text-style: reverse !important;
    }
    Input > .input--placeholder { color: ansi_default !important; text-style: dim italic; }
    Dialog { align: center middle; }
    .box { width: 70; max-width: 100%; height: auto; border: solid ansi_default; padding: 0 1; }
    .box.full { width: 100; height: 100%; max-height: 52; padding: 0; }
    .box Pane { height: 1fr; }
    .box > Horizontal { height: 1; }
    .box > .choices { margin-top: 1; }
    .result { height: auto; min-height: 1; max-height: 5; padding: 0 1; }
    Choice { width: auto; margin-right: 3; }
    .box.half { height: 18; max-height: 100%; padding: 0; }
    """

    def __init__(
        self, home: Home, read_flags: Callable[[list[str]], JobSpec], read_only: bool = False, ascii_only: bool = False
    ) -> None:
        """`read_flags` is the parser of `tunedeck submit`, for the submit form."""
        self._ascii = [theme.Ascii()] * ascii_only
        super().__init__(ansi_color=True)
        self.theme, self.animation_level = theme.THEME, "none"
        self._home = home
        self._feed = Feed(home, lambda frame: self._post(lambda: self._show(frame)))
        self.board = Board(Errands(home, self._post), self._redraw_soon)
        self._commands = None if read_only else Commands(home, self._post, self._feed)
        self._deck = Deck(self.board, self._commands, read_flags)
        self._redraw_due, self._drawn_at = False, 0.0
        self._key_order = KeyOrder(self, super().on_event)

    def get_default_screen(self) -> Deck:
        return self._deck

    def get_line_filters(self) -> Sequence[LineFilter]:
        return [*super().get_line_filters(), *self._ascii]

    async def on_event(self, event: events.Event) -> None:
        await self._key_order.take(event)

    def on_mount(self) -> None:
        self._feed.start()
        self.set_interval(FRAME_SECONDS, self._tick)
        if not self.is_headless:
            for number in (signal.SIGHUP, signal.SIGTERM):
                signal.signal(number, lambda *_: self._post(self.exit) if not terminal.has_died() else self._vanish())

    def on_unmount(self) -> None:
        self._remember()
        for link in (self._feed, self.board.queries, self._commands):
            if link:
                link.stop()

    def _post(self, function: Callable[[], object]) -> None:
        self.post_message(events.Callback(cast(Callable[[], None], function)))

    def _show(self, frame: Frame) -> None:
        before = self.board.frame
        self.board.show(frame)
        if frame.epoch and not before.epoch and (news := since_detach.news(self._home, frame.jobs)):
            self._deck.say(news, stays=True)
        for job in frame.jobs.values():
            was = before.jobs.get(job.id)
            if was and (last := job.last_build) and last != was.last_build:
                self._deck.say(f"Build {last.id} of {job.name}: {text.build_result(last, job.framework)}")
        self._redraw_soon()

    def _tick(self) -> None:
        if not self.is_headless and terminal.has_died():
            self._vanish()
        shows_a_clock = self._deck.panes["devices"].display or any(job.preparing for job in self.board.jobs.values())
        if shows_a_clock or time.monotonic() - self._drawn_at > IDLE_FRAME_SECONDS:
            self._redraw_soon()

    def _redraw_soon(self) -> None:
        if not self._redraw_due:
            self._redraw_due = True
            self.call_later(self._redraw)

    def _redraw(self) -> None:
        self._redraw_due, self._drawn_at = False, time.monotonic()
        if not self.screen_stack:
            return
        self._deck.redraw()
        if self.screen is not self._deck:
            for lines in self.screen.query(Lines):
                lines.redraw()

    def _remember(self) -> None:
        if self.board.frame.epoch:
            since_detach.remember(self._home, self.board.jobs)

    def _vanish(self) -> NoReturn:
        """A clean exit would write to the dead terminal."""
        self._remember()
        os._exit(0)
