"""`python -m tuned [--detach | --for-run]`: the daemon, as clients, `tunedeck run` and the systemd unit start it."""

import os
import signal
import sys
import threading
import time

from protocol.errors import TunedeckError, shortened
from protocol.home import Home

from . import daemon

RIVAL_SECONDS = 30


def _let_go_of_stderr() -> None:
    """Whoever started us is reading it, and takes its end to mean that we are serving."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)


def _stop_with_input() -> None:
    while os.read(0, 1):
        pass
    os.kill(os.getpid(), signal.SIGHUP)


def main() -> None:
    home, detach, for_run = Home(), "--detach" in sys.argv, "--for-run" in sys.argv
    if for_run:
        # Slurm sends it to every process, and a compiler that died of it would cost a trial. Children inherit this.
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
        threading.Thread(target=_stop_with_input, daemon=True).start()
    if detach and os.fork():
        os._exit(0)
    deadline = time.monotonic() + RIVAL_SECONDS
    while True:
        try:
            return daemon.run(home, _let_go_of_stderr if detach or for_run else lambda: None)
        except TunedeckError as error:
            # Another daemon holds the lock but does not serve: it is just starting, or just stopping.
            if error.code != "running" or home.daemon_pid() or time.monotonic() > deadline:
                sys.exit(shortened(str(error)))


if __name__ == "__main__":
    main()
