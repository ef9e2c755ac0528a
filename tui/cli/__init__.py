"""The `tunedeck` command."""

import contextlib
import sys

import click

from protocol import TunedeckError
from protocol.machines.registry import LOCAL
from protocol.version import RELEASE

from ..text import for_machine
from . import (
    build,
    compare,
    completion,
    configure,
    daemon,
    disk,
    export,
    logs,
    machine,
    metrics,
    reports,
    shells,
    steering,
    submit,
)
from .attach import attach
from .lazy import PROGRAM, LazyGroup
from .output import chosen_machine, fail
from .suggestions import with_command


class _Commands(LazyGroup):
    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name = ctx.params.get("on")
        if name not in (None, LOCAL) and args[0] in machine.RUN_THERE and not ctx.resilient_parsing:
            return args[0], click.Command(args[0], callback=lambda: machine.run_there(str(name), args)), []
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except TunedeckError as error:
            raise TunedeckError(for_machine(str(error), chosen_machine()), error.code, error.flags) from error


@click.group(
    PROGRAM,
    cls=_Commands,
    on_host={name: name for name in ("cluster", "demo", "doctor", "runtime", "selftest")} | {"run": "foreground"},
    invoke_without_command=True,
    epilog=completion.EXIT_STATUSES,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
)
@click.version_option(RELEASE, prog_name=PROGRAM)
@click.option("--read-only", is_flag=True, help="Attach without the keys that change anything.")
@click.option("--on", metavar="MACHINE", help="Send the command to this machine, or attach to it alone.")
@click.pass_context
def cli(context: click.Context, read_only: bool, on: str | None) -> None:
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
    compare,
    logs,
    export,
    machine,
    metrics,
    daemon,
    completion,
)
for module in _MODULES:
    for command in module.COMMANDS:
        cli.add_command(command)
for command in cli.commands.values():
    completion.equip(command)
shells.register()


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        with contextlib.suppress(AttributeError):
            stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        sys.exit(cli.main(prog_name=PROGRAM, standalone_mode=False))
    except TunedeckError as error:
        fail(with_command(str(error), error.flags, sys.argv[1:]), error.code, 1)
    except click.ClickException as error:
        where = error.ctx.command_path if isinstance(error, click.UsageError) and error.ctx else "tunedeck"
        fail(f"{error.format_message()} See `{where} --help`.", "usage", 2)
    except click.Abort:
        told = "Interrupted. That cancels an unfinished submit, import or export; jobs go on. See `tunedeck status`."
        fail(told, "interrupted", 130)
    except OSError as error:
        fail(f"{error.filename or 'The system refused'}: {error.strerror}.", "system", 1)
