"""Starting and ending a cluster's keeper. It holds a lock on a file with its process id for as long as it lives."""

import contextlib
import fcntl
import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

from protocol.errors import TunedeckError

from ..processes.cluster.known import Cluster

START_SECONDS = 90
STOP_SECONDS = 10


def lock_of(cluster: Cluster) -> Path:
    return cluster.folder / "keeper.lock"


def pid_of(cluster: Cluster) -> int | None:
    with contextlib.suppress(FileNotFoundError, ValueError), lock_of(cluster).open() as file:
        try:
            fcntl.lockf(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except OSError:
            return int(file.read())
    return None


def revive(cluster: Cluster) -> None:
    """Return once a cluster that was started on this machine has a keeper."""
    if cluster.host != socket.gethostname() or pid_of(cluster):
        return
    (cluster.folder / "address").unlink(missing_ok=True)
    try:
        started = subprocess.run(
            [sys.executable, "-I", "-m", "tuned.on_dask.keeper", cluster.name],
            cwd="/",
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            errors="replace",
            start_new_session=True,
            timeout=START_SECONDS,
        )
    except subprocess.TimeoutExpired as error:
        raise TunedeckError(f"The scheduler did not start within {START_SECONDS} s.") from error
    if not pid_of(cluster):
        reason = started.stderr.strip().rpartition("\n")[2]
        raise TunedeckError(f"The scheduler cannot start on {cluster.listen}: {reason}")


def await_end(cluster: Cluster) -> None:
    """Of one that has been forgotten. Its nodes end with it."""
    deadline = time.monotonic() + STOP_SECONDS
    while (pid := pid_of(cluster)) and time.monotonic() < deadline:
        time.sleep(0.05)
    if pid and cluster.host == socket.gethostname():
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
