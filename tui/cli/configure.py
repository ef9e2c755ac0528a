"""The commands for a job that has been running for a while: its settings, a second try, a bug report."""

import dataclasses
from pathlib import Path

import click
import msgspec
import tomli_w

from protocol.assignments import assignments
from protocol.state import Job, JobState

from .announcing import announce, no_wait_option
from .output import connected, example, json_option, report
from .progress import transferring
from .selection import Selection, each, selecting
from .steering import steer

LABELS = {"name", "group", "tags", "note"}
_changes = click.argument("changes", nargs=-1, metavar="KEY=VALUE...")


@example("resnet18")
@click.command()
@selecting
@json_option
def retry(selection: Selection, as_json: bool) -> int:
    """Go on with failed jobs once the cause is mended. They keep their trials."""
    return steer(
        selection, as_json, "Retrying", lambda client, job: client.retry(job.id), lambda j: j.state == JobState.FAILED
    )


@example("resnet18 trials=5000 tuning.run_timeout=30s")
@click.command("set")
@selecting
@json_option
def set_settings(selection: Selection, as_json: bool) -> int:
    """Change jobs' settings, given as KEY=VALUE after the jobs, where their records stay comparable.

    The value none is a key's default.
    """
    words, first = selection.names, int(not selection.is_filter)  # a job's own name may have an equals sign
    count = next((at for at in range(first, len(words)) if "=" in words[at]), min(first, len(words)))
    selection, settings = dataclasses.replace(selection, names=words[:count]), assignments(words[count:])
    with connected() as client:
        done, status = each(selection.jobs(client, lambda j: not j.watch), lambda job: client.set(job.id, **settings))
        jobs = [client.job(job.id) for job in done]
    report(as_json, {"jobs": jobs}, "\n".join(_changed(job, settings.keys() <= LABELS) for job in jobs))
    return status


def _changed(job: Job, only_labels: bool) -> str:
    again = "retry" if job.state in (JobState.FAILED, JobState.CANCELLED) else "extend"
    ended = f" It has ended: `tunedeck {again}` goes on with it." if job.ended and not only_labels else ""
    return f"Changed job {job.id}, {job.name}.{ended}"


@example("resnet18 engine=ansor name=with-ansor")
@click.command()
@click.argument("job")
@_changes
@no_wait_option
@json_option
def clone(job: str, changes: tuple[str, ...], no_wait: bool, as_json: bool) -> int:
    """Submit a job again with changes. It starts from those of the old job's records that fit."""
    settings = assignments(changes)
    with connected() as client:
        with transferring(client, as_json, "Taking in the model"):
            made = client.clone(job, **settings)
        return announce(client, made, as_json, no_wait)


@example("resnet18")
@click.command()
@click.argument("job")
@json_option
def show(job: str, as_json: bool) -> None:
    """Print a job file for a job as it now stands."""
    with connected() as client:
        spec, found = client.spec(job), client.job(job)
    values = {"engine": spec.engine, "target": spec.target, "priority": spec.priority} | msgspec.to_builtins(spec)
    resolved = msgspec.json.encode(found.target).decode()
    report(as_json, values, f"# Its target is {resolved}\n{tomli_w.dumps(values).rstrip()}")


@example("resnet18 -o bug.py")
@click.command()
@click.argument("job")
@click.argument("trial", required=False, type=click.IntRange(0, 2**62))
@click.option("-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="A new file, in place of stdout.")
@json_option
def repro(job: str, trial: int | None, output: Path | None, as_json: bool) -> None:
    """Write a trial as a script that needs only TVM. By default it is the latest that failed.

    The script runs on this machine, with the weights in their plain layout and with the exact exp.
    """
    with connected() as client:
        script = client.repro(job, trial)
    if output:
        with output.open("x", encoding="utf-8") as file:
            file.write(script)
    report(
        as_json, {"script": script}, f"Wrote {output}. Run it with the job's runtime." if output else script.rstrip()
    )


COMMANDS = [retry, set_settings, clone, show, repro]
