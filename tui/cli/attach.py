"""`tunedeck attach`."""

import gc
import os
import sys

import click

from protocol import Client, Home, TunedeckError
from protocol.launch import has_daemon
from protocol.machines import registry
from protocol.version import RELEASE

from .output import example, note
from .submit import batch_from


def has_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


@example("--read-only")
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

    before_command = click.get_current_context().find_root().params
    home, only = Home(), before_command.get("on")
    read_only |= before_command["read_only"]
    machines = list(registry.machines(home).values()) if only is None else []
    machines += [registry.find(home, only)] if only not in (None, registry.LOCAL) else []
    if with_local := not machines or (only is None and has_daemon()):
        with Client(home) as client:
            read_only |= client.ping().read_only
    gc.freeze()  # or each full collection walks all that was imported, in the middle of some key
    terminal.tolerate_any_bytes()
    ascii_only = ascii_only or not theme.terminal_has_utf8()
    TunedeckApp(home, batch_from, read_only, ascii_only, machines, with_local, follows_list=only is None).run()
    if with_local and client.connection.daemon_release != RELEASE:
        note(client.connection.upgrade_advice())
