"""The commands that only look."""

import math
import time
from collections import Counter

import click

from protocol import causes
from protocol.client import POLL_SECONDS
from protocol.messages import MAX_PAGE
from protocol.state import Build, Job, Task, Work

from .. import device_text, text
from .other_homes import other_homes
from .output import connected, json_option, report, table
from .progress import followed


def _jobs_table(jobs: list[Job]) -> str:
    def row(job: Job) -> tuple[str, ...]:
        state, eta = job.state + " !" * bool(job.findings), None if job.ended else job.eta_seconds
        latencies = map(text.latency, (job.estimate_ms, job.built_ms, job.untuned_ms))
        return (
            str(job.id),
            job.name,
            job.engine,
            state,
            str(job.priority),
            text.trials(job),
            *latencies,
            text.duration(eta),
        )

    return table(
        ("ID", "NAME", "ENGINE", "STATE", "PRI", "TRIALS", "ESTIMATE", "BUILT", "UNTUNED", "ETA"), map(row, jobs)
    )


def _work_table(in_flight: list[Work]) -> str:
    def row(work: Work) -> tuple[str, ...]:
        age, who = text.duration(max(0, time.time() - work.since)), text.one_line(work.who, 40)
        return str(work.id), work.kind.replace("_", " "), work.state, age, who, text.one_line(work.subject, 200)

    listed = table(("WORK", "KIND", "STATE", "FOR", "WHO", "OF"), map(row, in_flight))
    return f"{listed}\n`tunedeck cancel --work N` ends one."


def _tasks_table(job: Job) -> str:
    def row(task: Task) -> tuple[str, ...]:
        counts = map(str, (task.priority, task.weight, task.trials, task.failed_trials))
        speed = text.latency(task.best_ms), text.latency(task.untuned_ms), text.figure(text.gflops(task))
        return (
            str(task.index),
            task.title,
            text.task_state(job, task),
            *counts,
            *speed,
            text.percent(text.task_share(job, task)),
        )

    headings = ("#", "TASK", "STATE", "PRI", "WEIGHT", "TRIALS", "FAILED", "BEST", "DEFAULT", "GFLOPS", "SHARE")
    return table(headings, map(row, job.tasks))


def describe_build(build: Build, job: Job) -> str:
    lines = [f"Build {build.id}: {text.build_result(build, job.framework)}", *text.build_details(build)]
    lines += [*map(text.contest, build.contests), *(f"! {text.finding(found)}" for found in build.findings)]
    rows = [
        (
            text.kernel_name(k, job.tasks)[:50],
            str(k.calls or text.UNKNOWN),
            text.latency(k.ms),
            k.library or k.source,
            k.why or "",
        )
        for k in build.kernels
    ]
    return "\n".join(lines + ["", table(("KERNEL", "CALLS", "TIME", "SOURCE", "BECAUSE"), rows)] * bool(rows))


def describe(job: Job) -> str:
    trials = f"{job.trials} of {job.budget.trials}" if job.budget.trials else str(job.trials)
    spent = text.duration(job.tuning_seconds) + f" of {text.duration(job.budget.seconds)}" * bool(job.budget.seconds)
    lines = [
        f"Job {job.id}, {job.name}: {text.setting(job)}" + f", priority {job.priority}" * (not job.watch),
        text.activity(job),
        *([f"Pipeline:  {pipeline}"] if (pipeline := text.pipeline(job)) else []),
        f"Trials:    {trials}, {job.failed_trials} failed",
        f"Time:      {spent}" + f", about {text.duration(job.eta_seconds)} to go" * bool(job.eta_seconds),
    ]
    if job.watch:
        lines.append(f"Estimate:  {text.estimate(job)}")
    else:
        lines += [
            f"CPU:       {text.spent(job)}",
            f"Estimate:  {text.estimate(job)}; after another hour, {text.forecast(job)}",
            f"Measured:  untuned {text.latency(job.untuned_ms)}, {job.framework} {text.latency(job.framework_ms)}",
        ]
    if job.build:
        lines.append(f"Build {job.build.id}:".ljust(11) + text.build_result(job.build, job.framework))
        lines += [f"           {job.build.path}"] * bool(job.build.path)
    lines += [f"! {text.finding(found)}" for found in job.findings]
    if job.tasks:
        lines += ["", _tasks_table(job)]
    if job.contests:
        lines += ["", *map(text.contest, job.contests)]
    return "\n".join(lines)


@click.command()
@click.argument("job", required=False)
@json_option
def status(job: str | None, as_json: bool) -> None:
    """List the jobs and the work in flight, or show one job with its tasks. JOB is an id or a name."""
    with connected() as client:
        if job is not None:
            found = client.job(job)
            report(as_json, found, describe(found))
        else:
            jobs, work = (now := client.snapshot()).jobs, now.in_flight
            listed = _jobs_table(jobs) if jobs else "No jobs. Try `tunedeck submit MODEL`, or `tunedeck demo`."
            if work:
                report(as_json, {"jobs": jobs, "in_flight": work}, f"{listed}\n\n{_work_table(work)}")
            else:
                report(as_json, {"jobs": jobs}, listed)
        if job is None and (beside := other_homes(client.home, bool(jobs))):
            click.echo(text.plain(beside), err=as_json or bool(jobs))


@click.command()
@click.argument("job")
@click.option("--timeout", type=click.FloatRange(0), metavar="SECONDS", help="Give up after this long, with status 3.")
@json_option
def wait(job: str, timeout: float | None, as_json: bool) -> int:
    """Wait for a job to end. The exit status is 0 only if it ends as done."""
    if timeout is not None and math.isnan(timeout):
        raise click.BadParameter("nan is not a number of seconds.", param_hint="--timeout")
    deadline = time.monotonic() + (math.inf if timeout is None else timeout)
    with connected() as client:
        found = followed(client, client.job(job), as_json, lambda now: now.ended or time.monotonic() >= deadline)
    report(as_json, found, describe(found))
    return 0 if found.state == "done" else 1 if found.ended else 3


@click.command()
@click.argument("job")
@click.option("-f", "--follow", is_flag=True, help="Go on printing until the job ends.")
@json_option
def logs(job: str, follow: bool, as_json: bool) -> None:
    """Print a job's log."""
    if follow and as_json:
        raise click.UsageError("--json prints one object, so it cannot follow.")
    kept, after = [], 0
    with connected() as client:
        found = client.job(job)
        while True:
            page = client.logs(found.id, after)
            after = page[-1].number if page else after
            if as_json:
                kept += page
            elif page:
                click.echo("\n".join(map(text.log_line, page)))
            if len(page) < MAX_PAGE:
                if not follow or found.ended:
                    break
                time.sleep(POLL_SECONDS)
                found = client.job(found.id)
    report(as_json, {"lines": kept}, "")


@click.command()
@click.argument("job")
@click.option("--failed", is_flag=True, help="Only the failed ones, with their full error text.")
@json_option
def trials(job: str, failed: bool, as_json: bool) -> None:
    """List a job's trials."""
    with connected() as client:
        found = [trial for trial in client.trials(job) if trial.cause or not failed]
        names = [task.title for task in client.job(job).tasks]
    if failed:
        parts = []
        for cause, count in Counter(trial.cause or "" for trial in found).most_common():
            parts.append(f"== {cause}: {text.counted(count, 'trial')}. {causes.advice(cause)}")
            parts += [
                f"{text.moment(t.at)} {names[t.task]}, trial {t.id}:\n{t.error}" for t in found if t.cause == cause
            ]
        shown = "\n\n".join(parts)
    else:
        rows = ((text.moment(t.at), names[t.task], t.cause or text.latency(t.latency_ms), str(t.id)) for t in found)
        shown = table(("WHEN", "TASK", "RESULT", "ID"), rows)
    report(as_json, {"trials": found}, shown or "No trial has failed.")


@click.command()
@click.argument("job")
@json_option
def history(job: str, as_json: bool) -> None:
    """Show who did what to a job, and when."""
    with connected() as client:
        entries = client.history(job)
    rows = ((text.moment(entry.at), text.one_line(entry.who, 60), entry.what) for entry in entries)
    report(as_json, {"history": entries}, table(("WHEN", "WHO", "WHAT"), rows))


@click.command()
@click.argument("job")
@json_option
def builds(job: str, as_json: bool) -> None:
    """List a job's builds, and show where the latest one's time goes."""
    with connected() as client:
        found, made = client.job(job), client.builds(job)
    lines = [f"Build {build.id}: {text.build_result(build, found.framework)}" for build in made[:-1]]
    lines += [describe_build(build, found) for build in made[-1:]]
    lines += [
        f"\nThe job's best is build {each.id}, in {each.path}" for each in made[:-1] if each.id == found.best_build
    ]
    report(as_json, {"builds": made}, "\n".join(lines) or f"None yet. `tunedeck build {found.id}` makes one.")


@click.command()
@json_option
def devices(as_json: bool) -> None:
    """List the devices, and what each core and GPU is doing."""
    with connected() as client:
        found, jobs = client.devices(), {job.id: job for job in client.jobs()}
    report(as_json, {"devices": found}, "\n".join(device_text.device(device, jobs) for device in found))


COMMANDS = [status, wait, logs, trials, history, builds, devices]
