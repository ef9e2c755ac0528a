"""The `tunedeck` command."""

import contextlib
import sys

import click

from protocol import TunedeckError
from protocol.version import RELEASE

from . import (
    build,
    completion,
    configure,
    daemon,
    demo,
    disk,
    export,
    logs,
    reports,
    runtime,
    selftest,
    steering,
    submit,
)
from .attach import attach
from .output import fail


@click.group(
    invoke_without_command=True,
    epilog=completion.EXIT_STATUSES,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
)
@click.version_option(RELEASE, prog_name="tunedeck")
@click.option("--read-only", is_flag=True, help="Attach without the keys that change anything.")
@click.pass_context
def cli(context: click.Context, read_only: bool) -> None:
    """Tune TVM models in a daemon that outlives your login. With no command, attach the TUI."""
    if context.invoked_subcommand is None:
        context.invoke(attach, read_only=read_only)


cli.add_command(attach)
_MODULES = (
    submit,
    reports,
    steering,
    configure,
    disk,
    build,
    logs,
    export,
    demo,
    runtime,
    selftest,
    daemon,
    completion,
)
for module in _MODULES:
    for command in module.COMMANDS:
        cli.add_command(command)
completion.equip(cli)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        with contextlib.suppress(AttributeError):
            stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        sys.exit(cli.main(prog_name="tunedeck", standalone_mode=False))
    except TunedeckError as error:
        fail(str(error), error.code, 1)
    except click.ClickException as error:
        where = error.ctx.command_path if isinstance(error, click.UsageError) and error.ctx else "tunedeck"
        fail(f"{error.format_message()} See `{where} --help`.", "usage", 2)
    except click.Abort:
        told = "Interrupted. That cancels an unfinished submit, import or export; jobs go on. See `tunedeck status`."
        fail(told, "interrupted", 130)
    except OSError as error:
        fail(f"{error.filename or 'The system refused'}: {error.strerror}.", "system", 1)
