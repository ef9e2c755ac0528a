"""The Textual app: it connects the screen to the daemon, and to the terminal."""

import os
import signal
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import ClassVar, NoReturn, cast

from textual import events
from textual.app import App
from textual.binding import Binding, BindingType
from textual.filter import LineFilter

from protocol import Home, TunedeckError
from protocol.machines import registry
from protocol.machines.registry import Machine
from protocol.matrix import Batch

from .. import text
from ..model import since_detach
from ..model.feeds import FRAME_SECONDS, Frame
from ..model.job_tree import full_name
from ..model.station import Station
from ..model.view_state import ViewState
from ..widgets import terminal, theme
from ..widgets.key_order import KeyOrder
from .panes.base import Lines
from .screen import Deck

IDLE_FRAME_SECONDS = 20  # for the figures that only the clock changes
LOGIN_DELAY_SECONDS = 0.1
LEAVING_SECONDS = 2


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
        self,
        home: Home,
        read_flags: Callable[[list[str]], Batch],
        read_only: bool = False,
        ascii_only: bool = False,
        machines: Sequence[Machine] = (),
        with_local: bool = True,
        follows_list: bool = False,
    ) -> None:
        """`read_flags` is the parser of `tunedeck submit`, for the submit form.

        With `follows_list`, `machines` are all that are named, and it takes up any change to those.
        """
        self._ascii = [theme.Ascii()] if ascii_only else []
        super().__init__(ansi_color=True)
        self.theme, self.animation_level = theme.THEME, "none"
        self._home = home
        self._follows_list = follows_list
        self._list_changed_at: int | None = None
        self.view_state = ViewState(self._redraw_soon)
        for machine in [None, *machines] if with_local else machines:
            self._add(machine)
        self._deck = Deck(self.view_state, read_only, read_flags)
        self._redraw_due, self._is_behind, self._drawn_at = False, False, 0.0
        self._news: str | None = ""  # the line on what has changed, until something else is said
        self._key_order = KeyOrder(self, super().on_event)

    def _add(self, machine: Machine | None) -> Station:
        name = machine.name if machine else None
        station = Station(
            self._home, machine, self._post, lambda frame: self._post(partial(self._show, name, station, frame))
        )
        self.view_state.add(name, station)
        return station

    def _follow_list(self) -> None:
        """A list that cannot be read leaves the machines as they are. So does one that would leave none."""
        try:
            if self._list_changed_at == (changed_at := self._home.machines.stat().st_mtime_ns):
                return
            self._list_changed_at = changed_at
            listed = registry.machines(self._home)
        except OSError:
            return
        except TunedeckError as error:
            self._deck.say(error)
            return
        stations = self.view_state.stations
        shown = {name: station.tunnel.machine for name, station in stations.items() if name and station.tunnel}
        for name in shown if listed or None in stations else ():
            if listed.get(name) != shown[name]:
                (gone := self.view_state.remove(name)).stop()
                self.run_worker(partial(gone.close, LEAVING_SECONDS), thread=True)
        for name in listed:
            if name not in stations:
                self._add(listed[name]).feed.start()
        self._redraw_soon()

    def get_default_screen(self) -> Deck:
        return self._deck

    def get_line_filters(self) -> Sequence[LineFilter]:
        return [*super().get_line_filters(), *self._ascii]

    async def on_event(self, event: events.Event) -> None:
        await self._key_order.take(event)

    def on_mount(self) -> None:
        for name, station in self.view_state.stations.items():
            # Starting many logins takes the CPU, so the first frame goes before them.
            self.set_timer(LOGIN_DELAY_SECONDS, station.feed.start) if name else station.feed.start()
        self.set_interval(FRAME_SECONDS, self._tick)
        if not self.is_headless:
            for number in (signal.SIGHUP, signal.SIGTERM):
                signal.signal(number, lambda *_: self._post(self.exit) if not terminal.has_died() else self._vanish())

    def on_unmount(self) -> None:
        self._leave()

    def _post(self, function: Callable[[], object]) -> None:
        self.post_message(events.Callback(cast(Callable[[], None], function)))

    def _show(self, machine: str | None, station: Station, frame: Frame) -> None:
        if self.view_state.stations.get(machine) is not station:  # it has been taken off the list
            return
        before = self.view_state.frames[machine]
        self.view_state.show(machine, frame)
        if frame.epoch and not before.epoch and self._deck.message == self._news:
            self._news = since_detach.news(self._home, self.view_state.frames)
            self._deck.say(self._news or "", stays=True)
        for job in frame.jobs.values() if before.epoch else ():
            was = before.jobs.get(job.id)
            if was and (last := job.last_build) and last != was.last_build:
                self._deck.say(f"Build {last.id} of {full_name(job)}: {text.build_result(last, job.framework)}")
        # Ten machines must not mean ten frames a second, so the others' news waits for the next tick.
        if machine == self.view_state.machine or (frame.trouble, frame.epoch) != (before.trouble, before.epoch):
            self._redraw_soon()
        else:
            self._is_behind = True

    def _tick(self) -> None:
        if not self.is_headless and terminal.has_died():
            self._vanish()
        if self._follows_list:
            self._follow_list()
        shows_a_clock = self._deck.panes["devices"].display or any(
            job.preparing for job in self.view_state.jobs.values()
        )
        if shows_a_clock or self._is_behind or time.monotonic() - self._drawn_at > IDLE_FRAME_SECONDS:
            self._redraw_soon()

    def _redraw_soon(self) -> None:
        if not self._redraw_due:
            self._redraw_due = True
            self.call_later(self._redraw)

    def _redraw(self) -> None:
        self._redraw_due, self._is_behind, self._drawn_at = False, False, time.monotonic()
        if not self.screen_stack:
            return
        self._deck.redraw()
        if self.screen is not self._deck:
            for lines in self.screen.query(Lines):
                lines.redraw()
        self.view_state.answers.drawn()

    def _leave(self) -> None:
        since_detach.remember(self._home, self.view_state.frames)
        deadline = time.monotonic() + LEAVING_SECONDS
        for station in self.view_state.stations.values():
            station.stop()
        for station in self.view_state.stations.values():
            station.close(max(0, deadline - time.monotonic()))

    def _vanish(self) -> NoReturn:
        """A clean exit would write to the dead terminal."""
        self._leave()
        os._exit(0)
