"""Everything through which the TUI reaches one machine."""

from collections.abc import Callable
from typing import TypeVar

from protocol import Client, Home, TunedeckError
from protocol.machines.registry import Machine
from protocol.machines.remote_client import PATIENCE_SECONDS, RemoteClient
from protocol.machines.tunnel import Tunnel

from .errands import Errands, Post
from .feeds import Feed, Frame, LocalFeed, RemoteFeed

T = TypeVar("T")
TIMEOUT = 5


class Station:
    """With no `machine`, it is this one. Changes reach the daemon in the order of their keys."""

    def __init__(self, home: Home, machine: Machine | None, post: Post, show: Callable[[Frame], object]) -> None:
        self._home, self._post = home, post
        self.tunnel = Tunnel(machine) if machine else None
        self.feed: Feed = RemoteFeed(home, self.tunnel, show) if self.tunnel else LocalFeed(home, show)
        self.queries = Errands(lambda: self._client(patience=0), post)
        self._changes = Errands(self._client, post)

    def change(self, call: Callable[[Client], T], then: Callable[[T | TunedeckError], object]) -> None:
        """The screen shows its effect without waiting for the next frame."""
        self._changes.send(call, then)
        self._changes.send(lambda _: self.feed.hurry(), lambda _: None)

    def change_alone(self, call: Callable[[Client], T], then: Callable[[T | TunedeckError], object]) -> None:
        """For a command that takes long, which the others should not wait for."""
        errands = Errands(self._client, self._post)
        errands.send(call, then)
        errands.stop()

    def stop(self) -> None:
        for part in (self.feed, self.queries, self._changes):
            part.stop()

    def close(self, seconds: float) -> None:
        """A key just before `q` must still count, so its command gets that long."""
        self._changes.finish(seconds)
        if self.tunnel:
            self.tunnel.close()

    def _client(self, patience: float = PATIENCE_SECONDS) -> Client:
        if self.tunnel:
            return RemoteClient(self.tunnel, self._home, start=False, timeout=TIMEOUT, patience=patience)
        return Client(self._home, start=False, timeout=TIMEOUT)
