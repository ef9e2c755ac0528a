"""Starting a daemon: one that outlives the login, or one for `tunedeck run`."""

import contextlib
import importlib.util
import os
import subprocess
import sys
from collections.abc import Iterator
from typing import Any

from .errors import DaemonUnavailable, TunedeckError, shortened
from .home import Home

START_TIMEOUT = 60
RUN_STOP_SECONDS = 15  # Slurm usually allows 30
_DAEMON = (sys.executable, "-I", "-m", "tuned")
CLIENT_ALONE = (
    "Only Tunedeck's client is installed here. Name a server with `tunedeck machine add NAME HOST`, "
    "and send commands there with `tunedeck --on NAME`."
)


def has_daemon() -> bool:
    """False where the client alone is installed."""
    return importlib.util.find_spec("tuned.daemon") is not None


def start_daemon(home: Home, on_purpose: bool = False) -> None:
    """Return once this home has a daemon. A run's gets one only `on_purpose`, as it would tune on unseen."""
    if home.is_watched:
        raise DaemonUnavailable(f"The daemon for {home.path} is not running, and only its owner can start it.")
    home.create()
    if home.daemon_pid():
        return
    if not has_daemon():
        raise DaemonUnavailable(CLIENT_ALONE)
    if home.is_of_a_run() and not on_purpose:
        raise DaemonUnavailable(
            f"No `tunedeck run` is at work in {home.path.parent}. Run it again, or `tunedeck daemon start` to look in."
        )
    home.forget_stop()
    try:
        started = subprocess.run(
            [*_DAEMON, "--detach"], stdin=subprocess.DEVNULL, timeout=START_TIMEOUT, **_apart(home)
        )
    except subprocess.TimeoutExpired as error:
        raise DaemonUnavailable(f"The daemon did not start within {START_TIMEOUT} s. See {home.log}.") from error
    if not home.daemon_pid():
        raise DaemonUnavailable(_why_not_started(home, started.stderr))


@contextlib.contextmanager
def daemon_for_run(home: Home) -> Iterator[None]:
    """It stops when its input ends, so also when this process is killed."""
    with subprocess.Popen([*_DAEMON, "--for-run"], stdin=subprocess.PIPE, **_apart(home)) as daemon:
        assert daemon.stdin and daemon.stderr
        try:
            said = daemon.stderr.read()
            if home.daemon_pid() != daemon.pid:
                raise TunedeckError(_why_not_started(home, said))
            yield
        finally:
            daemon.stdin.close()
            with contextlib.suppress(subprocess.TimeoutExpired):
                daemon.wait(RUN_STOP_SECONDS)
            daemon.kill()


def _apart(home: Home) -> dict[str, Any]:
    """The daemon lets go of stderr when it is serving, or says there why it cannot."""
    streams = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True, "errors": "replace"}
    return streams | {"env": {**os.environ, "TUNEDECK_HOME": str(home.path)}, "cwd": "/", "start_new_session": True}


def _why_not_started(home: Home, said: str) -> str:
    reason = said.strip().rpartition("\n")[2] or f"See {home.log}."
    return f"The daemon cannot start. {shortened(reason)}"
