"""The commands that change a job."""

from collections.abc import Callable

import click

from protocol import Client
from protocol.spec import MAX_COUNT
from protocol.state import Job, JobState

from .output import connected, example, json_option, report
from .selection import Selection, each, selecting

_task_option = click.option("--task", help="One task, by its number or name, instead of the whole job.")
_all_option = click.option("--all", "every", is_flag=True, help="Every job that has not ended.")


def steer(
    selection: Selection,
    as_json: bool,
    verb: str,
    act: Callable[[Client, Job], object],
    suits: Callable[[Job], object] = lambda job: not job.ended and not job.watch,
    task: str | None = None,
) -> int:
    """Do something to each of the jobs, and say so. Gives the exit status."""
    with connected() as client:
        done, status = each(selection.jobs(client, suits), lambda job: act(client, job))
        _confirm(client, as_json, [job.id for job in done], verb, task)
    return status


def _confirm(client: Client, as_json: bool, ids: list[int], verb: str, task: str | None = None) -> None:
    jobs = [client.job(job) for job in ids]
    subject = f"task {task} of " if task else ""
    lines = [f"{verb} {subject}job {job.id}, {job.name}." for job in jobs]
    report(as_json, {"jobs": jobs}, "\n".join(lines) or "There is no job that this applies to.")


def _pause_or_resume(selection: Selection, task: str | None, every: bool, as_json: bool, pauses: bool) -> int:
    verb, act = ("Paused", Client.pause) if pauses else ("Resumed", Client.resume)
    if bool(selection) == every:
        raise click.UsageError("Name one job or several, or give --all.")
    if not every:
        return steer(selection, as_json, verb, lambda client, job: act(client, job.id, task), task=task)
    with connected() as client:
        _confirm(client, as_json, act(client, None, task), verb)
    return 0


@example("--all")
@click.command()
@selecting
@_task_option
@_all_option
@json_option
def pause(selection: Selection, task: str | None, every: bool, as_json: bool) -> int:
    """Stop jobs at once, and free their cores and GPUs until they are resumed."""
    return _pause_or_resume(selection, task, every, as_json, True)


@example("resnet18 --task 3")
@click.command()
@selecting
@_task_option
@_all_option
@json_option
def resume(selection: Selection, task: str | None, every: bool, as_json: bool) -> int:
    """Let paused jobs go on, or try a task that was set aside again."""
    return _pause_or_resume(selection, task, every, as_json, False)


@example("resnet18 8")
@click.command()
@selecting
@click.argument("value", metavar="PRIORITY", type=click.IntRange(1, 10))
@_task_option
@json_option
def priority(selection: Selection, value: int, task: str | None, as_json: bool) -> int:
    """Set a job's share of the cores and the device, or a task's share of its job's time, from 1 to 10."""
    verb = f"Priority {value} for"
    return steer(selection, as_json, verb, lambda client, job: client.set_priority(job.id, value, task), task=task)


@example("resnet18 --time 2h")
@click.command()
@selecting
@click.option("--trials", type=click.IntRange(1, MAX_COUNT), help="This many more trials.")
@click.option("--time", help="This much more time, such as 2h.")
@json_option
def extend(selection: Selection, trials: int | None, time: str | None, as_json: bool) -> int:
    """Give each job more budget. One that has ended goes on from its trials.

    Of a group, jobs that have failed, were cancelled or have lost its race are left out.
    """

    def suits(job: Job) -> bool:
        return (
            job.state not in (JobState.FAILED, JobState.CANCELLED) and job.end_reason != "lost_race" and not job.watch
        )

    return steer(selection, as_json, "Extended", lambda client, job: client.extend(job.id, trials, time), suits)


@example("resnet18")
@click.command()
@selecting
@click.option(
    "--work", type=click.IntRange(0, 2**62), metavar="N", help="A submit, import or export that `status` lists."
)
@json_option
def cancel(selection: Selection, work: int | None, as_json: bool) -> int:
    """End jobs. Each keeps its trials, and can still be built or extended."""
    if bool(selection) == (work is not None):
        raise click.UsageError("Name one job or several, or give --work.")
    if work is None:
        return steer(selection, as_json, "Cancelled", lambda client, job: client.cancel(job.id), lambda j: not j.ended)
    with connected() as client:
        ended = client.cancel_work(work)
    report(as_json, {"work": ended}, f"Cancelled work {ended.id}: {ended.kind} {ended.subject}".rstrip() + ".")
    return 0


def _drain(gpu: str, drained: bool, as_json: bool, verb: str) -> None:
    with connected() as client:
        uuid = client.drain(gpu, drained)
    report(as_json, {"device": uuid, "drained": drained}, f"{verb} {uuid}.")


@example("0")
@click.command()
@click.argument("gpu")
@json_option
def drain(gpu: str, as_json: bool) -> None:
    """Keep every job off a GPU, named by its number or UUID, once the timing on it is over."""
    _drain(gpu, True, as_json, "Drained")


@example("0")
@click.command()
@click.argument("gpu")
@json_option
def undrain(gpu: str, as_json: bool) -> None:
    """Let jobs use a drained GPU again."""
    _drain(gpu, False, as_json, "Gave back")


COMMANDS = [pause, resume, priority, extend, cancel, drain, undrain]
