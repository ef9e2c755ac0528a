"""The commands that change a job."""

import click

from protocol import Client

from .output import connected, json_option, report

_task_option = click.option("--task", help="One task, by its number or name, instead of the whole job.")
_all_option = click.option("--all", "every", is_flag=True, help="Every job that has not ended.")


def _confirm(client: Client, as_json: bool, ids: list[int], verb: str, task: str | None = None) -> None:
    jobs = [client.job(job) for job in ids]
    subject = f"task {task} of " if task else ""
    lines = [f"{verb} {subject}job {job.id}, {job.name}." for job in jobs]
    report(as_json, {"jobs": jobs}, "\n".join(lines) or "No job is running.")


def _one_or_all(job: str | None, every: bool) -> None:
    if (job is None) != every:
        raise click.UsageError("Name one job, or give --all.", click.get_current_context())


@click.command()
@click.argument("job", required=False)
@_task_option
@_all_option
@json_option
def pause(job: str | None, task: str | None, every: bool, as_json: bool) -> None:
    """Stop a job from using the CPU until it is resumed."""
    _one_or_all(job, every)
    with connected() as client:
        _confirm(client, as_json, client.pause(job, task), "Paused", task)


@click.command()
@click.argument("job", required=False)
@_task_option
@_all_option
@json_option
def resume(job: str | None, task: str | None, every: bool, as_json: bool) -> None:
    """Let a paused job go on, or try a task that was set aside again."""
    _one_or_all(job, every)
    with connected() as client:
        _confirm(client, as_json, client.resume(job, task), "Resumed", task)


@click.command()
@click.argument("job")
@click.argument("value", metavar="PRIORITY", type=click.IntRange(1, 10))
@_task_option
@json_option
def priority(job: str, value: int, task: str | None, as_json: bool) -> None:
    """Set a job's share of the device's time, or a task's share of its job's, from 1 to 10."""
    with connected() as client:
        client.set_priority(job, value, task)
        _confirm(client, as_json, [client.job(job).id], f"Priority {value} for", task)


@click.command()
@click.argument("job")
@click.option("--trials", type=click.IntRange(1, 10**9), help="This many more trials.")
@click.option("--time", help="This much more time, such as 2h.")
@json_option
def extend(job: str, trials: int | None, time: str | None, as_json: bool) -> None:
    """Give a job more budget. One that has ended goes on from its trials."""
    with connected() as client:
        client.extend(job, trials, time)
        _confirm(client, as_json, [client.job(job).id], "Extended")


@click.command()
@click.argument("job", required=False)
@click.option(
    "--work", type=click.IntRange(0, 2**62), metavar="N", help="A submit, import or export that `status` lists."
)
@json_option
def cancel(job: str | None, work: int | None, as_json: bool) -> None:
    """End a job. It keeps its trials, and can still be built or extended."""
    if (job is None) == (work is None):
        raise click.UsageError("Name one job, or give --work.", click.get_current_context())
    with connected() as client:
        if job is not None:
            client.cancel(job)
            _confirm(client, as_json, [client.job(job).id], "Cancelled")
        elif work is not None:
            ended = client.cancel_work(work)
            report(as_json, {"work": ended}, f"Cancelled work {ended.id}: {ended.kind} {ended.subject}".rstrip() + ".")


def _drain(gpu: str, drained: bool, as_json: bool, verb: str) -> None:
    with connected() as client:
        uuid = client.drain(gpu, drained)
    report(as_json, {"device": uuid, "drained": drained}, f"{verb} {uuid}.")


@click.command()
@click.argument("gpu")
@json_option
def drain(gpu: str, as_json: bool) -> None:
    """Keep every job off a GPU, named by its number or UUID, once the timing on it is over."""
    _drain(gpu, True, as_json, "Drained")


@click.command()
@click.argument("gpu")
@json_option
def undrain(gpu: str, as_json: bool) -> None:
    """Let jobs use a drained GPU again."""
    _drain(gpu, False, as_json, "Gave back")


COMMANDS = [pause, resume, priority, extend, cancel, drain, undrain]
