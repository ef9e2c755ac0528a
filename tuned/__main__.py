"""`python -m tuned [--detach]`: the daemon, as clients and the systemd unit start it."""

import os
import sys
import time

from protocol.errors import TunedeckError, shortened
from protocol.home import Home

from . import daemon

RIVAL_SECONDS = 30


def _let_go_of_stderr() -> None:
    """Whoever started us is reading it, and takes its end to mean that we are serving."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)


def main() -> None:
    home, detach = Home(), "--detach" in sys.argv
    if detach and os.fork():
        os._exit(0)
    deadline = time.monotonic() + RIVAL_SECONDS
    while True:
        try:
            return daemon.run(home, _let_go_of_stderr if detach else lambda: None)
        except TunedeckError as error:
            # Another daemon holds the lock but does not serve: it is just starting, or just stopping.
            if error.code != "running" or home.daemon_pid() or time.monotonic() > deadline:
                sys.exit(shortened(str(error)))


if __name__ == "__main__":
    main()
