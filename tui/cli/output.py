"""Printing: text for people, or with --json one object on stdout and nothing else there."""

import contextlib
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NoReturn

import click
import msgspec
from rich.cells import cell_len

from protocol import Client
from protocol.machines.registry import LOCAL
from protocol.machines.remote_client import RemoteClient
from protocol.version import RELEASE

from ..text import for_machine, plain

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")


def example(arguments: str) -> Callable[[click.Command], click.Command]:
    """The command's arguments in the example that ends its help."""

    def given(command: click.Command) -> click.Command:
        command.epilog = arguments
        return command

    return given


def chosen_machine() -> str | None:
    """That of `--on`, if it is not this one."""
    context = click.get_current_context(silent=True)
    name: str | None = context.find_root().params.get("on") if context else None
    return None if name == LOCAL else name


def client_for(machine: str | None) -> Client:
    return Client() if machine in (None, LOCAL) else RemoteClient(machine or "", may_prompt=sys.stdin.isatty())


@contextlib.contextmanager
def connected() -> Iterator[Client]:
    with client_for(chosen_machine()) as client, client.connection.one_operation():
        client.connection.on_waiting = note_waiting
        yield client
        if client.connection.daemon_release not in (None, RELEASE):
            note(client.connection.upgrade_advice())


def report(as_json: bool, value: object, text: str) -> None:
    if as_json:
        click.echo(msgspec.json.encode(value))
    elif text:
        click.echo(plain(for_machine(text, chosen_machine())))


def note(text: str) -> None:
    click.echo(plain(for_machine(text, chosen_machine())), sys.stderr)  # which a line of progress may have taken over


def note_waiting(what: str) -> None:
    note(f"Waiting for {what}.")


def fail(message: str, code: str, status: int) -> NoReturn:
    report("--json" in sys.argv, {"error": message, "code": code}, "")
    note(f"Error: {message}")
    sys.exit(status)


def table(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [columns, *rows]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    return "\n".join(
        "  ".join(cell + " " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True)).rstrip()
        for line in lines
    )
