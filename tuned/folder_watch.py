"""Waking when a folder changes. An event is only a hint to look, and where none arrive, as on NFS, time is."""

import asyncio
import contextlib
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver

POLL_SECONDS = 2.0
GATHER_SECONDS = 0.2  # a writer's events come in bursts
_CHANGES = [events.FileCreatedEvent, events.FileModifiedEvent, events.FileMovedEvent, events.FileDeletedEvent]


class Hints(events.FileSystemEventHandler):
    def __init__(self, path: Path) -> None:
        self._path, self._loop, self._changed = path, asyncio.get_running_loop(), asyncio.Event()
        self._observer: BaseObserver | None = None
        self._folder: Path | None = None

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        if any(str(path).startswith(str(self._path)) for path in (event.src_path, event.dest_path)):
            with contextlib.suppress(RuntimeError):  # the daemon has stopped
                self._loop.call_soon_threadsafe(self._changed.set)

    async def wait(self) -> None:
        with contextlib.suppress(OSError):  # no such folder yet, or no inotify instance left
            self._observe(self._path if self._path.is_dir() else self._path.parent)
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(POLL_SECONDS):
                await self._changed.wait()
            await asyncio.sleep(GATHER_SECONDS)
        self._changed.clear()

    def close(self) -> None:
        if self._observer:
            self._observer.stop()
        self._observer = self._folder = None

    def _observe(self, folder: Path) -> None:
        if folder != self._folder and folder.is_dir():
            self.close()
            self._folder, observer = folder, Observer()
            observer.schedule(self, str(folder), event_filter=_CHANGES)
            observer.start()
            self._observer = observer
