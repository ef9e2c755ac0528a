"""`tunedeck submit`."""

import dataclasses
from pathlib import Path
from typing import Any

import click

from protocol import JobSpec, TunedeckError
from protocol.assignments import assignments, pairs, variations
from protocol.jobfile import absolute, changed, named_paths, tidied
from protocol.machines.remote_client import RemoteClient
from protocol.matrix import Batch, load_batch
from protocol.spec import parse_dim
from protocol.state import Group, Job, Survey

from .. import text
from .announcing import announce, announce_group, no_wait_option
from .logs import settings_for
from .output import connected, example, json_option, report, table
from .progress import transferring


def job_batch(
    sources: tuple[str, ...],
    inputs: tuple[str, ...],
    logs: tuple[str, ...],
    changes: tuple[str, ...] = (),
    **settings: Any,
) -> Batch:
    vary, changed_keys = variations(settings.pop("vary", ())), tidied(assignments(changes))
    engines = [name.strip().lower() for each in settings.pop("engines", ()) for name in each.split(",")]
    if len(engines := list(dict.fromkeys(engines))) > 1 and "engine" not in vary:
        vary = {"engine": engines} | vary
    elif engines:
        settings["engine"] = engines[0]
    sizes = pairs(settings.pop("dims", ()), "--dim batch=1")
    settings["dims"] = {name.strip(): parse_dim(name, size) for name, size in sizes.items()} or None
    for key in ("starts", "outputs", "gpus", "libraries", "only", "skip", "tags", "after"):
        settings[key] = list(settings.get(key, ())) or None
    if logs and not all(source.lower().endswith(".toml") for source in sources):
        settings |= {k: value for k, value in settings_for(logs).items() if settings.get(k) is None and k not in vary}
    settings |= {"inputs": pairs(inputs, "--input x=1x3x224x224") or None, "logs": logs or None}
    batch = load_batch(sources, vary, list(changed_keys), **settings)
    specs = [changed(spec, changed_keys) for spec in batch.specs] if changes else batch.specs
    return dataclasses.replace(batch, specs=specs)


def only_spec(batch: Batch, flag: str) -> JobSpec:
    if len(batch.specs) > 1:
        raise TunedeckError(f"{flag} takes one job, and this makes {len(batch.specs)}. Give one model and one engine.")
    return batch.specs[0]


@example("model.onnx --input x=1x3x224x224 --time 8h")
@click.command()
@click.argument("sources", metavar="JOB.toml|MODEL...", nargs=-1, required=True)
@click.option("--engine", "engines", multiple=True, help="metaschedule (the default), ansor or autotvm; or several.")
@click.option("--vary", multiple=True, metavar="KEY=A,B", help="A job for each value of a job file's key.")
@click.option("--name", help="By default, the model file's name. In a group, the start of each job's.")
@click.option("--group", help="The group that the jobs make or join; by default named after the models.")
@click.option(
    "--race", is_flag=True, default=None, help="Stop the group's clear losers, and give the leaders their budget."
)
@click.option("--after", multiple=True, metavar="JOB", help="Do not tune until that job has ended.")
@click.option("--tag", "tags", multiple=True, help="A word to find the job by.")
@click.option("--note", help="Anything that you want to remember of it.")
@click.option("--trials", type=int, help="The trial budget. With no budget, a job ends when nothing is left to gain.")
@click.option("--time", help="The time budget, such as 90s, 45m or 8h.")
@click.option("--latency-ms", type=float, help="Stop when the estimate is down to this.")
@click.option("--patience", type=int, help="Stop after this many trials without a 1% gain.")
@click.option("--priority", type=int, help="1 to 10, default 5: its share of the cores and the device.")
@click.option("--input", "inputs", multiple=True, metavar="NAME=1x3x224x224[:TYPE]", help="An input's shape and type.")
@click.option(
    "--dim",
    "dims",
    multiple=True,
    metavar="NAME=LOW..HIGH|SIZE,...",
    help="A named dimension's range, which stays open; or its size, or several.",
)
@click.option("--traffic", metavar="FILE.csv", help="With a range: the sizes of sample requests, to tune for.")
@click.option("--start", "starts", multiple=True, metavar="NAME", help="Start an ONNX model at this tensor.")
@click.option(
    "--output", "outputs", multiple=True, metavar="NAME", help="End an ONNX or TensorFlow model at this tensor."
)
@click.option(
    "--data", metavar="FILE", help="Your own inputs to check builds on, as .npz, or as .txt for an hf: model."
)
@click.option("--python", metavar="PATH", help="Run file.py:function in this interpreter, with its torch.")
@click.option("--architecture", metavar="CLASS", help="Load a Hugging Face model as this class, such as AutoModel.")
@click.option(
    "--trust-remote-code", is_flag=True, default=None, help="Run the Python code that a Hugging Face model comes with."
)
@click.option("--build-every", metavar="TIME", help="Build after each such stretch of tuning, such as 1h.")
@click.option("--build-gain", type=float, metavar="PERCENT", help="Build after each such gain.")
@click.option("--target", help='"native" (the default), "cuda", or any TVM target.')
@click.option(
    "--precision",
    help="What layers may round to: bfloat16, on a GPU tf32 or float16, or auto. The default is float32.",
)
@click.option(
    "--accuracy",
    metavar="METRIC=LIMIT",
    help="What auto keeps to on --data: cosine, top1, rank, error, perplexity or file.py:function, as in cosine=0.995.",
)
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
@click.option("--cluster", metavar="NAME", help="Compile and time on this cluster's nodes.")
@click.option("--runtime", help="By default, the usual one for the engine.")
@click.option("--threads", type=int, help="That the model runs on; by default one for each usable core.")
@click.option("--search", help="fast (the default), or stock for TVM's own search parameters.")
@click.option(
    "--log",
    "logs",
    multiple=True,
    help="Start from a TVM log, with its engine and target, and the recipe that it fits.",
)
@click.option("--recipe", help="default, or stock, which rewrites nothing, to match a script's log.")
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
@click.option(
    "--send", multiple=True, type=click.Path(exists=True), help="With --on: a file in model.py's folder that it reads."
)
@click.option("--dry-run", is_flag=True, help="List the tasks and suggest a budget. No job is made.")
@click.option("--paused", is_flag=True, default=None, help="List its tasks, but do not tune until resumed.")
@no_wait_option
@json_option
def submit(as_json: bool, dry_run: bool, no_wait: bool, send: tuple[str, ...], **settings: Any) -> int:
    """Tune a model: hf:OWNER/NAME, its folder, .onnx, .pt, .pt2, TensorFlow, or file.py:function.

    Flags override a job file. Several models, engines or values make a group, with a job for each combination.
    """
    batch = job_batch(**settings)
    spec = only_spec(batch, "--dry-run") if dry_run else batch.specs[0]
    subject = text.counted(len(batch.specs), "job") + "' models" if batch.specs[1:] else spec.model.path
    with connected() as client:
        if isinstance(client, RemoteClient):
            client.send_too = _beside_a_script(send, batch)
        with transferring(client, as_json, f"Taking in {subject}"):
            answer = (
                client.dry_run(spec)
                if dry_run
                else client.submit_group(batch)
                if batch.is_group
                else client.submit(spec)
            )
        if isinstance(answer, Job):
            return announce(client, answer, as_json, no_wait, bool(spec.logs))
        if isinstance(answer, Group):
            return announce_group(client, answer, as_json, no_wait)
    report(as_json, answer, _surveyed(answer))
    return 0


def _beside_a_script(paths: tuple[str, ...], batch: Batch) -> list[Path]:
    folders = {Path(path).parent for spec in batch.specs for path in named_paths(spec) if path.endswith(".py")}
    found = [Path(absolute(path)) for path in paths]
    if stray := next((path for path in found if not any(map(path.is_relative_to, folders))), None):
        raise TunedeckError(f"--send is for files in the folder of the job's Python file, and {stray} is not.")
    return found


def _surveyed(survey: Survey) -> str:
    rows = (
        (
            str(t.index),
            t.label or t.name,
            str(t.weight),
            text.latency(t.untuned_ms),
            "standby" if t.contender else text.percent(t.share),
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


def batch_from(arguments: list[str]) -> Batch:
    """The jobs that `tunedeck submit` would submit for these arguments."""
    try:
        settings = submit.make_context("submit", arguments, help_option_names=[]).params
    except click.ClickException as error:
        raise TunedeckError(error.format_message()) from error
    del settings["as_json"], settings["no_wait"]
    if any([settings.pop("dry_run"), settings.pop("send")]):
        raise TunedeckError("--dry-run and --send are for the command line.")
    return job_batch(**settings)


COMMANDS = [submit]
