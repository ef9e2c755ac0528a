"""`tunedeck run`: one job from its model to its build, with a daemon that lives only as long as the command."""

import contextlib
import os
import signal
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click
from msgspec.structs import replace

from protocol import Client, JobSpec, TunedeckError
from protocol.errors import DaemonUnavailable
from protocol.jobfile import absolute
from protocol.launch import daemon_for_run
from protocol.spec import parse_duration
from protocol.version import REVISION

from ... import text
from ..build import Delivery, pop_form, wheel_option, wheel_version_option, with_runtime_option
from ..output import chosen_machine, fail, json_option, note, report
from ..submit import job_batch, only_spec, submit
from . import folders, following, resuming
from .delivering import RunFolder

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


@click.command(params=[each for each in submit.params if each.name not in LEFT_OUT])
@click.option(
    "-o", "folder", required=True, metavar="DIR", help="For the build, and for the state that a run goes on from."
)
@click.option("--deadline", metavar="TIME", help="Be done within this, such as 4h, with a build of what there is.")
@with_runtime_option
@wheel_option
@wheel_version_option
@json_option
def run(folder: str, deadline: str | None, as_json: bool, **settings: Any) -> None:
    """Tune a model in the foreground, write its build to a folder, and exit.

    The same command goes on where it was, on any machine that sees the folder. `TUNEDECK_HOME=DIR tunedeck` attaches.
    """
    if chosen_machine():
        raise click.UsageError("`run` works where it is started, so it takes no --on.")
    delivery = Delivery(Path(absolute(folder)), **pop_form(settings))
    end = _deadline(deadline)
    spec = only_spec(job_batch(**settings), "`run`")
    with _stoppable(), folders.held(delivery.folder) as home:
        (run_folder := RunFolder(home, delivery)).require_room(spec)
        for start in range(1, STARTS + 1):
            try:
                with daemon_for_run(home), Client(home, start=False, timeout=60) as client:
                    _to_the_build(client, replace(spec, paused=False), end, run_folder, as_json)
                return
            except DaemonUnavailable as error:
                if home.was_stopped():
                    raise TunedeckError("Its daemon was stopped. The same command goes on where it was.") from error
                if start == STARTS:
                    raise
                note("The daemon has ended, and is started again.")


def _to_the_build(client: Client, spec: JobSpec, end: float | None, folder: RunFolder, as_json: bool) -> None:
    job = following.until_built(client, resuming.job_for(client, spec), end)
    if job.stage == "done" and job.build and job.build.revision < REVISION:
        note("The job's build is of an earlier release, so it is built again.")
        if not (rebuilt := client.build(job.id, wait=True)).verified:
            raise TunedeckError(f"There is no verified build. {text.build_result(rebuilt, job.framework)}", "no_build")
        job = client.job(job.id)
    if job.best_build is None:
        failed = text.build_result(job.last_build, job.framework) if job.last_build else text.activity(job)
        raise TunedeckError(f"There is no verified build. {job.error or failed}", "no_build")
    build = folder.deliver(client, client.get_build(job.best_build))
    lines = [f"Build {build.id}: {text.build_result(build, job.framework)}", *map(text.finding, build.findings)]
    lines.append(f"It is in {build.library if folder.delivery.wheel else build.path}.")
    if not job.ended:
        lines.append("The deadline came before the end of the budget. The same command goes on tuning.")
    if job.ended and job.state != "done":
        raise TunedeckError(f"{text.activity(job)} An earlier build is in {build.path}.", job.state)
    report(as_json, {"finished": job.ended, "job": job, "build": build}, "\n".join(lines))


COMMANDS = [run]
