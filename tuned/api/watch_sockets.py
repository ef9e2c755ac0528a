"""The sockets through which a Unix group watches. They lie outside the home, in a folder that only it may enter."""

import contextlib
import os
import shutil
import stat
from collections.abc import Iterator

import zmq
import zmq.asyncio

from protocol.errors import TunedeckError
from protocol.home import Home

from . import server


class WatchSockets:
    """Commands have a socket of their own, which is how the daemon knows a watcher. Events are the owner's."""

    def __init__(self, home: Home, group: int, events: zmq.Socket[bytes]) -> None:
        self._folder, self._group, self._events = home.watch_sockets, group, events
        self.commands = server.command_socket(events.context)

    def mend(self) -> None:
        """Bind them, or bind them again if their files have been deleted."""
        for socket, name in ((self._events, "events"), (self.commands, "commands")):
            if not os.path.exists(path := self._folder / name):
                self._make_folder()
                with contextlib.suppress(zmq.ZMQError):
                    socket.unbind(f"ipc://{path}")
                socket.bind(f"ipc://{path}")
                path.chmod(0o666)

    def close(self) -> None:
        """The folder stays, so that a watcher is told that the daemon is not running."""
        self.commands.close(linger=0)

    def _make_folder(self) -> None:
        with contextlib.suppress(FileExistsError):
            self._folder.mkdir(0o700)
        if not _is_ours(self._folder.lstat()):
            raise TunedeckError(f"{self._folder} belongs to someone else. Have it removed, for watch_group to work.")
        os.chown(self._folder, -1, self._group)
        self._folder.chmod(0o750)


@contextlib.contextmanager
def opened(home: Home, group: int | None, events: zmq.Socket[bytes]) -> Iterator[WatchSockets | None]:
    with contextlib.suppress(OSError):  # an earlier daemon may have shared with another group
        if _is_ours(home.watch_sockets.lstat()):
            shutil.rmtree(home.watch_sockets)
    if group is None:
        yield None
        return
    with contextlib.closing(WatchSockets(home, group, events)) as sockets:
        sockets.mend()
        yield sockets


def _is_ours(found: os.stat_result) -> bool:
    return stat.S_ISDIR(found.st_mode) and found.st_uid == os.getuid()
