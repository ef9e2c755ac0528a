"""Starting a daemon that outlives the login, and stopping it."""

import contextlib
import os
import signal
import subprocess
import sys
import time

from .errors import DaemonUnavailable, TunedeckError
from .home import Home

START_TIMEOUT = 60
STOP_SECONDS = 20


def start_daemon(home: Home) -> None:
    """Return once this home has a daemon."""
    home.create()
    if home.daemon_pid():
        return
    try:
        # The daemon lets go of stderr when it is serving, or says there why it cannot.
        started = subprocess.run(
            [sys.executable, "-I", "-m", "tuned", "--detach"],
            env={**os.environ, "TUNEDECK_HOME": str(home.path)},
            cwd="/",
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
            timeout=START_TIMEOUT,
        )
    except subprocess.TimeoutExpired as error:
        raise DaemonUnavailable(f"The daemon did not start within {START_TIMEOUT} s. See {home.log}.") from error
    if not home.daemon_pid():
        reason = started.stderr.strip().rpartition("\n")[2] or f"See {home.log}."
        raise DaemonUnavailable(f"The daemon cannot start. {reason}")


def stop_daemon(home: Home) -> int | None:
    """By signal, which works on a daemon of any release, and on one that does not answer."""
    if not (pid := home.daemon_pid()):
        return None
    for numbers in ((signal.SIGTERM, signal.SIGCONT), (signal.SIGKILL,)):
        with contextlib.suppress(ProcessLookupError):
            for number in numbers:
                os.kill(pid, number)
        deadline = time.monotonic() + STOP_SECONDS
        while time.monotonic() < deadline:
            if home.daemon_pid() != pid:
                return pid
            time.sleep(0.02)
    raise TunedeckError(f"The daemon (process {pid}) does not stop. Is this home in use on another host?")
