"""The commands that only look."""

import math
import time
from collections import Counter

import click

from protocol import causes
from protocol.client import POLL_SECONDS
from protocol.state import Build, Job, JobState, Task, Work

from .. import device_text, text
from ..model.log_window import log_query
from .other_homes import other_homes
from .output import connected, example, json_option, report, table
from .progress import followed
from .selection import Selection, selecting


def _jobs_table(jobs: list[Job]) -> str:
    grouped = any(job.group for job in jobs)

    def row(job: Job) -> tuple[str, ...]:
        state = text.state(job) + (" !" if job.to_do else "")
        return (
            str(job.id),
            job.name,
            *([job.group or ""] if grouped else []),
            job.engine,
            state,
            str(job.priority),
            text.trials(job),
            text.headline(job),
            *map(text.latency, (job.estimate_ms, job.built_ms, job.framework_ms)),
            text.duration(None if job.ended else job.eta_seconds),
        )

    first = ("ID", "NAME", "GROUP") if grouped else ("ID", "NAME")
    rest = ("ENGINE", "STATE", "PRI", "TRIALS", "VS FRAMEWORK", "ESTIMATE", "BUILT", "FRAMEWORK", "ETA")
    return table((*first, *rest), map(row, jobs))


def _work_table(in_flight: list[Work]) -> str:
    def row(work: Work) -> tuple[str, ...]:
        age, who = text.duration(max(0, time.time() - work.since)), text.one_line(work.who, 40)
        state = f"waiting for {work.waiting_for}" if work.waiting_for else work.state
        subject = f"{work.subject} ({work.step})" if work.step and work.state != "queued" else work.subject
        return str(work.id), work.kind.replace("_", " "), state, age, who, text.one_line(subject, 200)

    listed = table(("WORK", "KIND", "STATE", "FOR", "WHO", "OF"), map(row, in_flight))
    return f"{listed}\n`tunedeck cancel --work N` ends one."


def _tasks_table(job: Job) -> str:
    has_layers = bool(text.of_layers(job.contests))

    def row(task: Task) -> tuple[str, ...]:
        counts = map(str, (task.priority, task.weight, task.trials, task.failed_trials))
        speed = text.latency(task.best_ms), text.latency(task.untuned_ms), text.figure(text.gflops(task))
        return (
            str(task.index),
            task.title,
            text.task_state(job, task),
            *counts,
            *speed,
            *([text.percent(task.of_limit)] if job.limits else []),
            text.percent(text.task_share(job, task)),
            *([text.task_outcome(job, task)] if has_layers else []),
        )

    headings = ("#", "TASK", "STATE", "PRI", "WEIGHT", "TRIALS", "FAILED", "BEST", "DEFAULT", "GFLOPS")
    last = (*(["OF LIMIT"] if job.limits else []), "SHARE", *(["WINNER"] if has_layers else []))
    return table((*headings, *last), map(row, sorted(job.tasks, key=text.heaviness, reverse=True)))


def describe_build(build: Build, job: Job, with_kernels: bool = True) -> str:
    lines = [f"Build {build.id}: {text.build_result(build, job.framework)}", *text.build_details(build)]
    lines += [*text.contests(build.contests), *map(text.finding, build.findings)]
    rows = [
        (
            text.kernel_name(k, job.tasks)[:50],
            str(k.calls or text.UNKNOWN),
            text.latency(k.ms),
            text.kernel_source(k),
            k.why or "",
        )
        for k in build.kernels
    ]
    if build.accuracy and with_kernels:
        lines += ["", table(text.mixture_headings(build.accuracy), list(map(text.mixture, build.mixtures)))]
        lines += [text.another_mixture(build.job, build.accuracy)]
    if rows and with_kernels and not build.is_first:  # that has no profile
        lines += ["", table(("KERNEL", "CALLS", "TIME", "SOURCE", "BECAUSE"), rows)]
    if layers := [(e.name[:50], str(e.calls), text.layer_contest(e)) for e in text.of_layers(build.contests)]:
        lines += ["", table(("LAYER", "CALLS", "WINNER"), layers)]
    return "\n".join(lines)


def describe(job: Job) -> str:
    most = "at most " if job.budget.is_default else ""
    trials = f"{job.trials} of {most}{job.budget.trials}" if job.budget.trials else str(job.trials)
    spent = text.duration(job.tuning_seconds) + (
        f" of {text.duration(job.budget.seconds)}" if job.budget.seconds else ""
    )
    lines = [
        f"Job {job.id}, {job.name}: {text.setting(job)}" + ("" if job.watch else f", priority {job.priority}"),
        text.activity(job),
        *([] if job.watch else [f"Result:    {text.result(job)}"]),
        *([f"Ready:     {ready}"] if (ready := text.first_build(job)) else []),
        *([f"Labels:    {labels}"] if (labels := text.labels(job)) else []),
        *([f"Pipeline:  {pipeline}"] if (pipeline := text.pipeline(job)) else []),
        f"Trials:    {trials}, {job.failed_trials} failed",
        f"Time:      {spent}"
        + (f", {text.time_left(job)} {text.duration(job.eta_seconds)} to go" if job.eta_seconds else ""),
    ]
    if job.watch:
        lines.append(f"Estimate:  {text.estimate(job)}")
    else:
        untuned, over_untuned = text.latency(job.untuned_ms), text.speed_up(job.untuned_ms, job.built_ms)
        gain = (
            "" if over_untuned == text.UNKNOWN or job.first_build else f"; the build gains {over_untuned} over untuned"
        )
        lines += [
            f"CPU:       {text.spent(job)}",
            f"Estimate:  {text.estimate(job)}; after another hour, {text.forecast(job)}",
            f"Measured:  {job.framework} {text.latency(job.framework_ms)}, untuned {untuned}{gain}",
            *([f"Limits:    {text.limits(job.limits)}"] if job.limits else []),
        ]
    if job.build:
        lines.append(f"Build {job.build.id}:".ljust(11) + text.build_result(job.build, job.framework))
        lines += [f"           {job.build.path}"] if job.build.path else []
    lines += [f"Best:      {job.best_path}"] if job.best_path else []
    lines += [f"Sizes:     {sizes}"] if (sizes := text.sizes(job)) else []
    heading = "Tuned at:" if job.bounds else "Shapes:"
    lines += [f"{'' if at else heading:11}{text.shape(shape)}" for at, shape in enumerate(job.shapes)]
    lines += map(text.finding, job.findings)
    if job.tasks:
        lines += ["", _tasks_table(job)]
    if job.contests:
        lines += ["", *text.contests(job.contests)]
    return "\n".join(lines)


@example("resnet18")
@click.command()
@selecting
@click.option(
    "--state", "states", multiple=True, type=click.Choice((*map(str, JobState), "waiting")), help="May be repeated."
)
@json_option
def status(selection: Selection, states: tuple[str, ...], as_json: bool) -> None:
    """List the jobs and the work in flight, or show one job with its tasks. JOB is an id or a name."""
    with connected() as client:
        if selection.is_one and not states:
            found = client.job(selection.names[0])
            report(as_json, found, describe(found))
            return
        now = client.snapshot()
        jobs = selection.jobs(client) if selection.names else list(filter(selection.admits, now.jobs))
        jobs = [job for job in jobs if not states or {job.state, text.state(job)} & set(states)]
        none = "No job matches." if now.jobs else "No jobs. Try `tunedeck submit MODEL`, or `tunedeck demo`."
        listed = _jobs_table(jobs) if jobs else none
        if now.in_flight:
            report(as_json, {"jobs": jobs, "in_flight": now.in_flight}, f"{listed}\n\n{_work_table(now.in_flight)}")
        else:
            report(as_json, {"jobs": jobs}, listed)
        if not client.machine and (beside := other_homes(client.home, bool(now.jobs))):
            click.echo(text.plain(beside), err=as_json or bool(now.jobs))


@example("resnet18 --timeout 3600")
@click.command()
@selecting
@click.option("--timeout", type=click.FloatRange(0), metavar="SECONDS", help="Give up after this long, with status 3.")
@json_option
def wait(selection: Selection, timeout: float | None, as_json: bool) -> int:
    """Wait for jobs to end. The exit status is 0 only if they all end as done."""
    if timeout is not None and math.isnan(timeout):
        raise click.BadParameter("nan is not a number of seconds.", param_hint="--timeout")
    deadline = time.monotonic() + (math.inf if timeout is None else timeout)
    with connected() as client:
        jobs = [
            followed(client, client.job(job.id), as_json, lambda now: now.ended or time.monotonic() >= deadline)
            for job in selection.jobs(client)
        ]
    if selection.is_one:
        report(as_json, jobs[0], describe(jobs[0]))
    else:
        report(as_json, {"jobs": jobs}, _jobs_table(jobs))
    return 3 if not all(job.ended for job in jobs) else int(any(job.state != JobState.DONE for job in jobs))


@example("resnet18 -f")
@click.command()
@click.argument("job")
@click.option("-f", "--follow", is_flag=True, help="Go on printing until the job ends.")
@click.option("--search", default="", help='Only lines with all of these words or "phrases", or that match re:PATTERN.')
@json_option
def logs(job: str, follow: bool, search: str, as_json: bool) -> None:
    """Print a job's log."""
    if follow and as_json:
        raise click.UsageError("--json prints one object, so it cannot follow.")
    kept, after = [], 0
    with connected() as client:
        found = client.job(job)
        while True:
            page = client.search_logs(found.id, start=after, backward=False, **log_query(search))
            after = max(after, page.reached)
            if as_json:
                kept += page.lines
            elif page.lines:
                click.echo("\n".join(map(text.log_line, page.lines)))
            if not page.more:
                if not follow or found.ended:
                    break
                time.sleep(POLL_SECONDS)
                found = client.job(found.id)
    report(as_json, {"lines": kept}, "")


@example("resnet18 --failed")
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


@example("resnet18")
@click.command()
@click.argument("job")
@json_option
def history(job: str, as_json: bool) -> None:
    """Show who did what to a job, and when."""
    with connected() as client:
        entries = client.history(job)
    rows = ((text.moment(entry.at), text.one_line(entry.who, 60), entry.what) for entry in entries)
    report(as_json, {"history": entries}, table(("WHEN", "WHO", "WHAT"), rows))


@example("resnet18")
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


@example("--json")
@click.command()
@json_option
def devices(as_json: bool) -> None:
    """List the devices, and what each core and GPU is doing."""
    with connected() as client:
        found, jobs = client.devices(), {job.id: job for job in client.jobs()}
    report(as_json, {"devices": found}, "\n".join(device_text.device(device, jobs) for device in found))


COMMANDS = [status, wait, logs, trials, history, builds, devices]
