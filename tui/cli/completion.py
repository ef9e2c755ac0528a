"""What every command gets alike: an example in its help, and completion of job names."""

from collections.abc import Iterator

import click
from click.shell_completion import CompletionItem, get_completion_class

from protocol import Client, TunedeckError

from . import shells

EXIT_STATUSES = """\b
Exit status:
  0    success; for wait the job is done, for build --wait it is verified
  1    a refusal or a failure
  2    a wrong command line
  3    wait reached its time-out
  4    the build of run is slower than its --baseline, or with --require-latency than --latency-ms
  130  interrupted"""
EXAMPLES = {
    "attach": "--read-only",
    "submit": "model.onnx --input x=1x3x224x224 --time 8h",
    "run": "model.onnx -o out --time 3h --deadline 4h",
    "status": "resnet18",
    "wait": "resnet18 --timeout 3600",
    "logs": "resnet18 -f",
    "trials": "resnet18 --failed",
    "history": "resnet18",
    "builds": "resnet18",
    "devices": "--json",
    "pause": "--all",
    "resume": "resnet18 --task 3",
    "priority": "resnet18 8",
    "extend": "resnet18 --time 2h",
    "cancel": "resnet18",
    "remove": "resnet18",
    "drain": "0",
    "undrain": "0",
    "retry": "resnet18",
    "set": "resnet18 trials=5000 tuning.run_timeout=30s",
    "clone": "resnet18 engine=ansor name=with-ansor",
    "show": "resnet18",
    "repro": "resnet18 -o bug.py",
    "disk": "",
    "clean": "--imports",
    "build": "resnet18 --weights retrained.onnx -o out",
    "inspect": "resnet-18.json",
    "watch": "tuning_logs/",
    "import": "resnet-18.json",
    "export": "resnet18 best.json --best",
    "fetch": "resnet18 -o resnet18-build",
    "copy-records": "resnet18 --to gpu2",
    "compare": "--group resnet18",
    "report": "--group resnet18 --compare -o resnet18.html",
    "metrics": "",
    "machine add": "gpu1 ana@gpu1.example.org --program '~/tunedeck/.venv/bin/tunedeck'",
    "machine remove": "gpu1",
    "cluster start": "lab slurm --listen 10.0.0.5 --cores 32 --workers 16",
    "cluster add": "lab tcp://127.0.0.1:8786 --no-tls",
    "cluster stop": "lab",
    "demo": "",
    "doctor": "",
    "selftest": "--target cuda",
    "completion": "bash",
    "runtime list": "",
    "runtime install": "tvm-0.19",
    "runtime add": "mine --python ~/venv/bin/python --env PYTHONPATH=$HOME/tvm/python",
}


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


def commands_of(group: click.Group, prefix: str = "") -> Iterator[tuple[str, click.Command]]:
    for name, command in group.commands.items():
        if isinstance(command, click.Group):
            yield from commands_of(command, f"{name} ")
        elif not command.hidden:
            yield prefix + name, command


def equip(group: click.Group) -> None:
    shells.register()
    for name, command in commands_of(group):
        command.epilog = f"\b\nExample: tunedeck {name} {EXAMPLES.get(name, '')}".rstrip()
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
