"""`tunedeck attach`."""

import gc
import os
import sys

import click

from protocol import TunedeckError

from .output import connected
from .submit import spec_from


def has_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


@click.command()
@click.option("--read-only", is_flag=True, help="Leave out the keys that change anything.")
@click.option("--ascii", "ascii_only", is_flag=True, help="Draw with ASCII alone, whatever the locale says.")
def attach(read_only: bool, ascii_only: bool) -> None:
    """Watch and steer the jobs. Leaving only detaches."""
    if not has_terminal():
        raise TunedeckError("The TUI needs a terminal. Use `tunedeck status`, or `ssh -t`.")
    os.environ.setdefault("TEXTUAL_FPS", "250")  # at its 60, a key waits up to 17 ms for a frame; idle costs nothing
    # Textual takes longer to import than any other command takes to run.
    from ..app.application import TunedeckApp
    from ..widgets import terminal, theme

    with connected() as client:
        client.ping()
        gc.freeze()  # or each full collection walks all that was imported, in the middle of some key
        terminal.tolerate_any_bytes()
        TunedeckApp(client.home, spec_from, read_only, ascii_only or not theme.terminal_has_utf8()).run()
