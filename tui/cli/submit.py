"""`tunedeck submit`."""

import re
import tomllib
from collections.abc import Callable
from typing import Any

import click

from protocol import Client, JobSpec, TunedeckError, load_job
from protocol.finite import TOO_LONG
from protocol.jobfile import changed, dotted, tidied
from protocol.state import Job, Survey

from .. import text
from .logs import settings_for
from .output import connected, json_option, note, report, table
from .progress import followed, ticking

no_wait_option = click.option("--no-wait", is_flag=True, help="Return before TVM has imported the model.")


def pairs(values: tuple[str, ...], example: str, key_of: Callable[[str], str] = str) -> dict[str, str]:
    """NAME=VALUE. `key_of` gives the one spelling of a name that has several."""
    if bad := [value for value in values if "=" not in value.strip("=")]:
        raise TunedeckError(f"{bad[0]!r} needs a name and a value, as in {example}.")
    found: dict[str, str] = {}
    for name, value in (each.split("=", 1) for each in values):
        if (first := found.setdefault(key := key_of(name), value)) != value:
            raise TunedeckError(f"{key} is given twice, as {first!r} and as {value!r}. Keep one.")
    return found


def assignments(values: tuple[str, ...]) -> dict[str, Any]:
    """KEY=VALUE, with the value as in a job file, but for the quotes that text may do without."""

    def read(key: str, text: str) -> Any:
        try:
            return None if text.lower() == "none" else tomllib.loads(f"value = {text}")["value"]
        except tomllib.TOMLDecodeError:
            return text
        except ValueError as error:
            raise TunedeckError(f"{key} is {TOO_LONG}. Give a smaller one.") from error
        except RecursionError as error:
            raise TunedeckError(f"{key} is nested too deeply to be read.") from error

    given = pairs(values, "trials=5000", lambda name: dotted(name.strip().replace("-", "_")))
    return {key: read(key, text) for key, text in given.items()}


def job_spec(
    source: str, inputs: tuple[str, ...], logs: tuple[str, ...], changes: tuple[str, ...] = (), **settings: Any
) -> JobSpec:
    sizes = pairs(settings.pop("dims", ()), "--dim batch=1")
    if bad := [name for name, size in sizes.items() if not re.fullmatch(r"\s*0*[1-9][0-9]{0,8}\s*", size)]:
        raise TunedeckError(f"--dim {bad[0]}: {sizes[bad[0]]!r} is not a size. Give one number, 1 or more.")
    settings["dims"] = {name.strip(): int(size) for name, size in sizes.items()} or None
    for key in ("outputs", "gpus", "libraries", "only", "skip"):
        settings[key] = list(settings.get(key, ())) or None
    if logs and not source.lower().endswith(".toml"):
        settings |= {key: value for key, value in settings_for(logs).items() if settings.get(key) is None}
    settings |= {"inputs": pairs(inputs, "--input x=1x3x224x224") or None, "logs": logs or None}
    spec = load_job(source, **settings)
    return changed(spec, tidied(assignments(changes))) if changes else spec


@click.command()
@click.argument("source", metavar="JOB.toml|MODEL")
@click.option("--engine", help="metaschedule (the default), ansor or autotvm.")
@click.option("--name", help="By default, the model file's name.")
@click.option("--trials", type=int, help="The trial budget; 2000 if there is no time budget either.")
@click.option("--time", help="The time budget, such as 90s, 45m or 8h.")
@click.option("--latency-ms", type=float, help="Stop when the estimate is down to this.")
@click.option("--patience", type=int, help="Stop after this many trials without a 1% gain.")
@click.option("--priority", type=int, help="1 to 10, default 5: its share of the device's time.")
@click.option("--input", "inputs", multiple=True, metavar="NAME=1x3x224x224[:TYPE]", help="An input's shape and type.")
@click.option("--dim", "dims", multiple=True, metavar="NAME=SIZE", help="The size of a dimension that the model names.")
@click.option(
    "--output", "outputs", multiple=True, metavar="NAME", help="End an ONNX or TensorFlow model at this tensor."
)
@click.option("--data", metavar="FILE.npz", help="Your own values for the inputs, to check builds on.")
@click.option("--python", metavar="PATH", help="Run file.py:function in this interpreter, with its torch.")
@click.option("--build-every", metavar="TIME", help="Build after each such stretch of tuning, such as 1h.")
@click.option("--build-gain", type=float, metavar="PERCENT", help="Build after each such gain.")
@click.option("--target", help='"native" (the default), "cuda", or any TVM target.')
@click.option("--host", help="With a GPU's target: the target of the CPU beside it.")
@click.option(
    "--cuda-compiler",
    metavar="nvcc|nvrtc",
    help="Which of NVIDIA's compilers to use; by default the first that works.",
)
@click.option("--gpu", "gpus", multiple=True, help="A number, a UUID or a model such as A100; by default all.")
@click.option("--shared", is_flag=True, default=None, help="Use a GPU even while others do.")
@click.option(
    "--library",
    "libraries",
    multiple=True,
    metavar="NAME[:offload]",
    help="Let it compete for subgraphs, or take them.",
)
@click.option("--tracker", metavar="HOST:PORT", help="Time on a remote device, through this RPC tracker.")
@click.option("--key", help="That device's key at the tracker.")
@click.option("--runtime", help="By default, the usual one for the engine.")
@click.option("--threads", type=int, help="By default, every usable core.")
@click.option("--search", help="fast (the default), or stock for TVM's own search parameters.")
@click.option(
    "--log", "logs", multiple=True, help="Start from a TVM log, with its engine and target and the stock recipe."
)
@click.option("--recipe", help="stock rewrites nothing, to match a script's log; by default the latest.")
@click.option("--reuse/--no-reuse", default=None, help="Start from earlier jobs' and imported records; the default.")
@click.option("--tuner", help="For AutoTVM: xgb (the default), ga, random or grid.")
@click.option("--graph-tuner", is_flag=True, default=None, help="For AutoTVM: choose layouts across the graph.")
@click.option("--only", multiple=True, metavar="TASK", help="Tune only tasks with this number, or this in their name.")
@click.option("--skip", multiple=True, metavar="TASK", help="Leave such tasks out.")
@click.option("--seed", type=int, help="For the search's random choices.")
@click.option("--setup", metavar="FILE.py", help="Run this first in the runtime: your own operators and rules.")
@click.option(
    "--set", "changes", multiple=True, metavar="KEY=VALUE", help="Any key of a job file, such as float16=true."
)
@click.option("--dry-run", is_flag=True, help="List the tasks and suggest a budget. No job is made.")
@click.option("--paused", is_flag=True, default=None, help="List its tasks, but do not tune until resumed.")
@no_wait_option
@json_option
def submit(as_json: bool, dry_run: bool, no_wait: bool, **settings: Any) -> int:
    """Tune a model: .onnx, TorchScript .pt, torch.export .pt2, TensorFlow, or file.py:function.

    Flags override a job file.
    """
    spec = job_spec(**settings)
    with connected() as client:
        with ticking(as_json, f"Loading and running {spec.model.path}"):
            answer = client.dry_run(spec) if dry_run else client.submit(spec)
        if isinstance(answer, Job):
            return announce(client, answer, as_json, no_wait, bool(spec.logs))
    report(as_json, answer, _surveyed(answer))
    return 0


def announce(client: Client, job: Job, as_json: bool, no_wait: bool, from_logs: bool = False) -> int:
    """Waits until TVM has imported the new job's model. Gives the exit status."""
    first = f"Submitted job {job.id}, {job.name}. {job.framework} runs the model in {text.latency(job.framework_ms)}."
    lines = [first, f"It starts from the log: {text.setting(job)}, recipe {job.recipe}."] if from_logs else [first]
    if not as_json:
        report(False, None, "\n".join([*lines, *(f"! {text.finding(found)}" for found in job.findings)]))
    try:
        job = job if no_wait else followed(client, job, as_json, lambda now: _is_imported(now) or _is_held_up(now))
    except KeyboardInterrupt:
        note(f"Job {job.id} goes on. `tunedeck cancel {job.id}` ends it.")
        raise
    if job.state == "failed" and not job.trials:
        report(as_json, job, "")
        note(f"Error: job {job.id} failed. {job.error}")
        return 1
    report(as_json, job, _what_next(job))
    return 0


def _is_imported(job: Job) -> bool:
    return bool(job.tasks) or job.stage not in ("queued", "preparing")


def _is_held_up(job: Job) -> bool:
    return (job.state == "paused" and not job.imports_while_paused) or bool(job.waiting_for and not job.preparing)


def _what_next(job: Job) -> str:
    if job.paused:
        return f"`tunedeck resume {job.id}` starts it."
    if _is_imported(job):
        return "`tunedeck` attaches to it. You can log out."
    waiting = f" It is waiting for {job.waiting_for}." if job.waiting_for else ""
    return f"TVM has not imported the model yet, which may still fail.{waiting} `tunedeck status {job.id}` will say."


def _surveyed(survey: Survey) -> str:
    rows = (
        (
            str(t.index),
            t.label or t.name,
            str(t.weight),
            text.latency(t.untuned_ms),
            text.percent(t.share),
            str(t.trials or "skipped"),
        )
        for t in sorted(survey.tasks, key=lambda task: -(task.share or 0))
    )
    basis = (
        "the default kernels' time" if survey.shares_of == "time" else "the arithmetic, since the device was not used"
    )
    return "\n".join(
        [
            *survey.notes,
            table(("#", "TASK", "CALLS", "DEFAULT", "SHARE", "TRIALS"), rows),
            f"Shares are of {basis}. {survey.framework} runs the model in {text.latency(survey.framework_ms)}.",
            f"Suggested: --trials {survey.suggested_trials}" if survey.tasks else "There is nothing to tune.",
        ]
    )


def spec_from(arguments: list[str]) -> JobSpec:
    """The job that `tunedeck submit` would submit for these arguments."""
    try:
        settings = submit.make_context("submit", arguments, help_option_names=[]).params
    except click.ClickException as error:
        raise TunedeckError(error.format_message()) from error
    del settings["as_json"], settings["no_wait"]
    if settings.pop("dry_run"):
        raise TunedeckError("--dry-run is for the command line.")
    return job_spec(**settings)


COMMANDS = [submit]
