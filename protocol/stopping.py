"""Stopping a daemon, and no other process."""

import contextlib
import os
import signal
import stat
import time
from pathlib import Path

from .client import Client
from .errors import DaemonUnavailable, TunedeckError
from .home import Home

STOP_SECONDS = 20
ANSWER_SECONDS = 3


def stop_daemon(home: Home) -> int | None:
    """By signal, which works on a daemon of any release and on one that does not answer, or else by asking it."""
    home.require_own()
    if not (pid := _serving(home)):
        return None
    home.check()
    home.note_stop()  # for a daemon that cannot say so itself
    if _holds_lock(pid, home):
        asking = signal.SIGHUP if home.is_of_a_run() else signal.SIGTERM  # which a run's daemon blocks
        for numbers in ((asking, signal.SIGCONT), (signal.SIGKILL,)):
            with contextlib.suppress(ProcessLookupError):
                for number in numbers:
                    if _holds_lock(pid, home):
                        os.kill(pid, number)
            if _goes(pid, home):
                return pid
    else:
        _ask(pid, home)
        if _goes(pid, home):
            return pid
    raise TunedeckError(f"The daemon (process {pid}) does not stop. It may be stuck on a disk. Try again later.")


def _serving(home: Home) -> int | None:
    """The daemon's process id, once one that is starting has said it."""
    deadline = time.monotonic() + STOP_SECONDS
    while not (pid := home.daemon_pid()) and home.is_held():
        if time.monotonic() > deadline:
            raise TunedeckError(f"A process holds {home.path}, but {home.lock.name} does not name it. Try again.")
        time.sleep(0.02)
    return pid


def _holds_lock(pid: int, home: Home) -> bool:
    """Whether the process that has this id here is the daemon, which alone has the lock file open for writing.

    On another host or in another container, the id in the file belongs to someone else.
    """
    with contextlib.suppress(OSError):
        if os.readlink("/proc/self") != str(os.getpid()):
            return False  # this /proc numbers the processes of another namespace
        for descriptor in Path(f"/proc/{pid}/fd").iterdir():
            with contextlib.suppress(OSError):
                if descriptor.lstat().st_mode & stat.S_IWUSR and descriptor.samefile(home.lock):
                    return True
    return False


def _ask(pid: int, home: Home) -> None:
    try:
        with Client(home, start=False, timeout=ANSWER_SECONDS) as client:
            client.shutdown()
    except DaemonUnavailable as error:
        if home.daemon_pid() == pid:
            home.forget_stop()
            raise TunedeckError(
                f"The daemon does not answer, and is not process {pid} here, so nothing was signalled. "
                "Stop it from the host or the container that it runs in."
            ) from error


def _goes(pid: int, home: Home) -> bool:
    deadline = time.monotonic() + STOP_SECONDS
    while home.daemon_pid() == pid:
        if time.monotonic() > deadline:
            return False
        time.sleep(0.02)
    return True
