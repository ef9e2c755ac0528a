"""A run's folder: having it to oneself."""

import contextlib
import logging
import os
import shutil
import signal
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from flufl.lock import Lock, LockState, NotLockedError, TimeOutError

from protocol import Home, TunedeckError
from protocol.home import RUN_STATE
from protocol.placing import require_room_for_folder

from ...output import note

LEASE_SECONDS, RENEW_SECONDS = 10, 2
WAIT_SECONDS = 25  # the lease, and the time that flufl.lock allows for clocks that differ


@contextlib.contextmanager
def held(folder: Path) -> Iterator[Home]:
    """A folder that this makes is gone again if no job came of it."""
    is_new, had_state = not folder.exists(), (folder / RUN_STATE).is_dir()
    if not had_state:
        require_room_for_folder(folder.resolve())
    folder.mkdir(parents=True, exist_ok=True)
    (home := Home(folder / RUN_STATE)).create()
    with _leased(home, folder):
        try:
            home.run_note.touch()
            yield home
        finally:
            if not (had_state or any(home.jobs.glob("*"))):
                shutil.rmtree(folder if is_new and len(os.listdir(folder)) == 1 else home.path, ignore_errors=True)


@contextlib.contextmanager
def _leased(home: Home, folder: Path) -> Iterator[None]:
    """Some shared file systems keep a lock to the machine that took it. A hard link is seen by all of them."""
    logging.getLogger("flufl.lock").disabled = True
    lock = Lock(str(path := home.path / "run.lock"), LEASE_SECONDS, separator="|~|")
    if lock.state is LockState.stale:  # its process was killed, and its daemon is on the way out
        deadline = time.monotonic() + WAIT_SECONDS
        while home.daemon_pid() and time.monotonic() < deadline:
            time.sleep(0.1)
        if lock.state is LockState.stale:
            path.unlink(missing_ok=True)
    if home.daemon_pid():
        raise _taken(lock, folder)
    if path.exists():
        note(f"Another run had {folder}. Waiting up to {WAIT_SECONDS} s to see whether it still does.")
    try:
        lock.lock(timeout=WAIT_SECONDS)
    except TimeOutError:
        raise _taken(lock, folder) from None
    threading.Thread(target=_renew, args=(lock, over := threading.Event()), daemon=True).start()
    try:
        yield
    finally:
        over.set()
        lock.unlock(unconditionally=True)


def _renew(lock: Any, over: threading.Event) -> None:
    while not over.wait(RENEW_SECONDS):
        if not lock.is_locked and not over.is_set():  # asking renews it
            note("Another run has taken the folder while this one was suspended.")
            os.kill(os.getpid(), signal.SIGTERM)
            return


def _taken(lock: Any, folder: Path) -> TunedeckError:
    try:
        host, pid, _ = lock.details
    except NotLockedError:
        return TunedeckError(
            f"A daemon has {folder}. `TUNEDECK_HOME={folder} tunedeck daemon stop` ends it.", "running"
        )
    return TunedeckError(f"Another run has {folder}: process {pid} on {host}. Give another folder.", "running")
