"""`tunedeck run`: one job from its model to its build, with a daemon that lives only as long as the command."""

import contextlib
import itertools
import os
import signal
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click
from msgspec.structs import replace

from protocol import Client, TunedeckError, record_files
from protocol.errors import DaemonUnavailable
from protocol.jobfile import absolute
from protocol.launch import daemon_for_run
from protocol.spec import parse_duration
from protocol.state import Job, JobState, Recorded, TaskState
from protocol.version import REVISION

from .... import text
from ...build import Delivery, pop_form, wheel_option, wheel_version_option, with_runtime_option
from ...output import chosen_machine, example, fail, json_option, note, report
from ...submit import job_batch, only_spec, submit
from . import folders, following, resuming
from .delivering import RunFolder
from .gates import COMPARE_SECONDS, TOO_SLOW, Gates, checked

LEFT_OUT = ("after", "as_json", "dry_run", "group", "no_wait", "paused", "race", "send", "vary")  # of submit's flags
STARTS = 3  # of a daemon that dies
_STOPPING = (signal.SIGTERM, signal.SIGINT, signal.SIGHUP)


class Stopped(BaseException):
    def __init__(self, number: int) -> None:
        self.number = number


@contextlib.contextmanager
def _stoppable() -> Iterator[None]:
    """A second signal does not cut the tidying short. One that is ignored, as under nohup, stays so."""

    def stop(number: int, _: object) -> None:
        for each in _STOPPING:
            signal.signal(each, signal.SIG_IGN)
        raise Stopped(number)

    for number in _STOPPING:
        if signal.getsignal(number) is not signal.SIG_IGN:
            signal.signal(number, stop)
    try:
        yield
    except Stopped as stopped:
        told = f"Stopped by {signal.Signals(stopped.number).name}. The same command goes on where it was."
        fail(told, "interrupted", 128 + stopped.number)


def _deadline(given: str | None) -> float | None:
    """The earlier of the user's and the end of Slurm's job."""
    slurms = os.environ.get("SLURM_JOB_END_TIME", "")
    ends = [time.time() + parse_duration(given)] if given else []
    return min([*ends, *([float(slurms)] if slurms.isdecimal() else [])], default=None)


@example("model.onnx -o out --time 3h --deadline 4h")
@click.command(params=[each for each in submit.params if each.name not in LEFT_OUT])
@click.option(
    "-o", "folder", required=True, metavar="DIR", help="For the build, and for the state that a run goes on from."
)
@click.option("--deadline", metavar="TIME", help="Be done within this, such as 4h, with a build of what there is.")
@click.option("--records", metavar="FOLDER", help="Start from the tuning results in this folder, and update them.")
@click.option("--retune", is_flag=True, help="With --records: also tune the tasks that it has results for.")
@click.option("--baseline", metavar="BUILD", help="Exit with 4 if the build is slower than this folder's or wheel's.")
@click.option("--require-latency", is_flag=True, help="Exit with 4 if the build takes longer than --latency-ms.")
@with_runtime_option
@wheel_option
@wheel_version_option
@json_option
def run(
    folder: str,
    deadline: str | None,
    records: str | None,
    retune: bool,
    baseline: str | None,
    require_latency: bool,
    as_json: bool,
    **settings: Any,
) -> int:
    """Tune a model in the foreground, write its build to a folder, and exit.

    The same command goes on where it was, on any machine that sees the folder. `TUNEDECK_HOME=DIR tunedeck` attaches.
    """
    if chosen_machine():
        raise click.UsageError("`run` works where it is started, so it takes no --on.")
    delivery = Delivery(Path(absolute(folder)), **pop_form(settings))
    end = _deadline(deadline)
    spec = only_spec(job_batch(**settings), "`run`")
    kept = _records(records, retune, delivery.folder)
    gates = checked(baseline, require_latency, spec, delivery.folder)
    if require_latency and not spec.tune:  # the latency is then no budget
        spec = replace(spec, budget=replace(spec.budget, latency_ms=None))
    end = end - COMPARE_SECONDS if end and gates.baseline else end
    with _stoppable(), folders.held(delivery.folder) as home:
        (run_folder := RunFolder(home, delivery)).require_room(spec)
        for start in itertools.count(1):
            try:
                with daemon_for_run(home), Client(home, start=False, timeout=60) as client:
                    job = _built(client, resuming.job_for(client, replace(spec, paused=False), kept), end, gates)
                    return _handed_over(client, job, run_folder, kept, gates, as_json)
            except DaemonUnavailable as error:
                if home.was_stopped():
                    raise TunedeckError("Its daemon was stopped. The same command goes on where it was.") from error
                if start == STARTS:
                    raise
                note("The daemon has ended, and is started again.")
    raise AssertionError


def _records(given: str | None, retune: bool, run_folder: Path) -> resuming.Records | None:
    """A damaged file is refused before any work is done."""
    if given is None:
        if retune:
            raise click.UsageError("--retune goes with --records FOLDER.")
        return None
    folder = Path(absolute(given))
    if folder.resolve().is_relative_to(run_folder.resolve()):
        raise click.UsageError("The records outlive a run's folder, so --records must lie outside that of -o.")
    record_files.read_folder(folder)
    return resuming.Records(folder, retune)


def _built(client: Client, job: Job, end: float | None, gates: Gates) -> Job:
    """An estimate leaves out part of the model until a build corrects it, so it may have stopped the job too soon."""
    job = following.until_built(client, job, end)
    while job.end_reason == "target_latency" and gates.misses_latency(job.built_ms) and resuming.reopen(client, job):
        note(f"The build takes {text.latency(job.built_ms)}, which is more than its estimate, so tuning goes on.")
        job = following.until_built(client, client.job(job.id), end)
    if job.stage == JobState.DONE and job.build and job.build.revision < REVISION:
        note("The job's build is of an earlier release, so it is built again.")
        if not (rebuilt := client.build(job.id, wait=True)).verified:
            raise TunedeckError(f"There is no verified build. {text.build_result(rebuilt, job.framework)}", "no_build")
        job = client.job(job.id)
    return job


def _handed_over(
    client: Client, job: Job, folder: RunFolder, records: resuming.Records | None, gates: Gates, as_json: bool
) -> int:
    """Deliver the build, update the records, and give the exit status."""
    if job.best_build is None:
        failed = text.build_result(job.last_build, job.framework) if job.last_build else text.activity(job)
        raise TunedeckError(f"There is no verified build. {job.error or failed}", "no_build")
    build = folder.deliver(client, client.get_build(job.best_build))
    lines = [f"Build {build.id}: {text.build_result(build, job.framework)}", *map(text.finding, build.findings)]
    lines.append(f"It is in {build.library if folder.delivery.wheel else build.path}.")
    if not job.ended:
        lines.append("The deadline came before the end of the budget. The same command goes on tuning.")
    if job.ended and job.state != JobState.DONE:
        raise TunedeckError(f"{text.activity(job)} An earlier build is in {build.path}.", job.state)
    result: dict[str, object] = {"finished": job.ended, "job": job, "build": build}
    if records:
        result["records"] = recorded = client.update_records(job.id, records.folder)
        lines.append(_about_records(recorded, job))
    verdict = gates.judge(client, build)
    if gates.baseline or gates.latency_ms:
        result |= {"too_slow": bool(verdict.failures), "comparison": verdict.comparison}
    report(as_json, result, "\n".join(lines + verdict.lines))
    for failure in verdict.failures:
        note(f"Error: {failure}")
    return TOO_SLOW if verdict.failures else 0


def _about_records(recorded: Recorded, job: Job) -> str:
    reused = f"The records had results for {recorded.reused} of {text.counted(recorded.tasks, 'task')}"
    if any(task.ended == TaskState.RECORDED for task in job.tasks):
        reused += ", which only --retune tunes again"
    if not recorded.written:
        return f"{reused}. They are unchanged."
    return f"{reused}. {recorded.path} has {text.counted(recorded.written, 'new or better result')}."
