"""Telling of jobs that have just been submitted, once it is known that TVM can import their models."""

import shlex

import click
from msgspec.structs import replace

from protocol import Client
from protocol.state import Group, Job, JobState

from .. import text
from .output import note, report, table
from .progress import followed

no_wait_option = click.option("--no-wait", is_flag=True, help="Return before TVM has imported the model.")


def announce(client: Client, job: Job, as_json: bool, no_wait: bool, from_logs: bool = False) -> int:
    """Waits until TVM has imported the new job's model. Gives the exit status."""
    first = f"Submitted job {job.id}, {job.name}. {job.framework} runs the model in {text.latency(job.framework_ms)}."
    lines = [first, f"It starts from the log: {text.setting(job)}, recipe {job.recipe}."] if from_logs else [first]
    lines += [f"Its sizes: {sizes}."] if (sizes := text.sizes(job)) else []
    if not as_json:
        report(False, None, "\n".join([*lines, *map(text.finding, job.findings)]))
    try:
        job = job if no_wait else followed(client, job, as_json, _can_be_left)
    except KeyboardInterrupt:
        note(f"Job {job.id} goes on. `tunedeck cancel {job.id}` ends it.")
        raise
    if job.state == JobState.FAILED and not job.trials:
        report(as_json, job, "")
        note(f"Error: job {job.id} failed. {job.error}")
        return 1
    report(as_json, job, _what_next(client, job))
    return 0


def announce_group(client: Client, group: Group, as_json: bool, no_wait: bool) -> int:
    """The same for several jobs."""
    if not as_json:
        rows = [
            (str(job.id), job.name, job.engine, job.framework, text.latency(job.framework_ms)) for job in group.jobs
        ]
        listed = table(("ID", "NAME", "ENGINE", "FRAMEWORK", "ITS LATENCY"), rows)
        report(False, None, f"Submitted {text.counted(len(group.jobs), 'job')} in the group {group.group}.\n{listed}")
    flag = f"--group {shlex.quote(group.group)}"
    try:
        jobs = group.jobs if no_wait else [followed(client, job, as_json, _can_be_left) for job in group.jobs]
    except KeyboardInterrupt:
        note(f"The jobs go on. `tunedeck cancel {flag}` ends them.")
        raise
    failed = [job for job in jobs if job.state == JobState.FAILED and not job.trials]
    for job in failed:
        note(f"Error: job {job.id}, {job.name}, failed. {job.error}")
    if all(job.paused for job in jobs):
        told = f"`tunedeck resume {flag}` starts them."
    elif all(map(_is_imported, jobs)):
        told = _with_logout(client, f"Once they are done, `tunedeck compare {flag}` says which is fastest.")
    else:
        told = f"TVM has not imported every model yet, which may still fail. `tunedeck status {flag}` will say."
    report(as_json, replace(group, jobs=jobs), "" if len(failed) == len(jobs) else told)
    return int(bool(failed))


def _can_be_left(job: Job) -> bool:
    return _is_imported(job) or _is_held_up(job)


def _is_imported(job: Job) -> bool:
    return bool(job.tasks) or job.stage not in (JobState.QUEUED, JobState.PREPARING)


def _is_held_up(job: Job) -> bool:
    return (job.state == JobState.PAUSED and not job.imports_while_paused) or bool(
        job.waiting_for and not job.preparing
    )


def _with_logout(client: Client, told: str) -> str:
    daemon = client.ping()
    if daemon.logout_warning:
        return f"{told}\n{daemon.logout_warning}"
    return f"{told} You can log out." if daemon.outlives_logout else told


def _what_next(client: Client, job: Job) -> str:
    if job.paused:
        return f"`tunedeck resume {job.id}` starts it."
    if _is_imported(job) and job.after:
        return _with_logout(client, f"It starts when job {' and '.join(map(str, job.after))} has ended.")
    if _is_imported(job) and job.budget.trials != 0 and job.has_layers:
        first = f"`tunedeck build {job.id} -o DIR` gives its first verified build shortly, while tuning goes on."
        return _with_logout(client, f"{first}\n`tunedeck` attaches to it.")
    if _is_imported(job):
        return _with_logout(client, "`tunedeck` attaches to it.")
    waiting = f" It is waiting for {job.waiting_for}." if job.waiting_for else ""
    return f"TVM has not imported the model yet, which may still fail.{waiting} `tunedeck status {job.id}` will say."
