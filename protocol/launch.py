"""Starting a daemon that outlives the login."""

import os
import subprocess
import sys

from .errors import DaemonUnavailable, shortened
from .home import Home

START_TIMEOUT = 60


def start_daemon(home: Home) -> None:
    """Return once this home has a daemon."""
    home.create()
    if home.daemon_pid():
        return
    home.forget_stop()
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
            errors="replace",
            start_new_session=True,
            timeout=START_TIMEOUT,
        )
    except subprocess.TimeoutExpired as error:
        raise DaemonUnavailable(f"The daemon did not start within {START_TIMEOUT} s. See {home.log}.") from error
    if not home.daemon_pid():
        reason = started.stderr.strip().rpartition("\n")[2] or f"See {home.log}."
        raise DaemonUnavailable(f"The daemon cannot start. {shortened(reason)}")
