"""What every command gets alike: an example in its help, and completion of job names."""

import click
from click.shell_completion import CompletionItem, get_completion_class

from protocol import Client, TunedeckError

from .output import example

EXIT_STATUSES = """\b
Exit status:
  0    success; for wait the job is done, for build --wait it is verified
  1    a refusal or a failure
  2    a wrong command line
  3    wait reached its time-out
  4    the build of run is slower than its --baseline, or with --require-latency than --latency-ms
  130  interrupted"""


@example("bash")
@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print a shell's completion script. In ~/.bashrc: eval "$(tunedeck completion bash)"."""
    kind = get_completion_class(shell)
    assert kind
    click.echo(kind(context.find_root().command, {}, "tunedeck", "_TUNEDECK_COMPLETE").source())


def _job_names(typed: str) -> list[str]:
    try:
        with Client(start=False, timeout=1) as client:
            return [job.name for job in client.jobs() if job.name.startswith(typed)]
    except TunedeckError:
        return []


def equip(command: click.Command, prefix: str = "") -> None:
    """`prefix` has the group that it is in."""
    name = f"{prefix}{command.name}"
    if isinstance(command, click.Group):
        for each in command.commands.values():
            equip(each, f"{name} ")
        return
    command.epilog = f"\b\nExample: tunedeck {name} {command.epilog or ''}".rstrip()
    for argument in (each for each in command.params if isinstance(each, click.Argument)):
        takes_job = argument.name == "job" or name == "export"
        takes_file = argument.name in ("sources", "log") or name == "build"
        if (takes_job or takes_file) and argument.type is click.STRING:
            argument.type = _Completing(takes_job, takes_file)


class _Completing(click.types.StringParamType):
    def __init__(self, jobs: bool, files: bool) -> None:
        self._jobs, self._files = jobs, files

    def shell_complete(self, ctx: click.Context, param: click.Parameter, incomplete: str) -> list[CompletionItem]:
        is_here = ctx.find_root().params.get("on") is None  # a login would make the shell wait
        names = _job_names(incomplete) if self._jobs and is_here else []
        if self._files and not names:
            return [CompletionItem(incomplete, type="file")]
        return [CompletionItem(name) for name in names]


COMMANDS = [completion]
