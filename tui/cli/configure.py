"""The commands for a job that has been running for a while: its settings, a second try, a bug report."""

from pathlib import Path

import click
import msgspec
import tomli_w

from .output import connected, json_option, report
from .progress import ticking
from .submit import announce, assignments, no_wait_option

_changes = click.argument("changes", nargs=-1, metavar="KEY=VALUE...")


@click.command()
@click.argument("job")
@json_option
def retry(job: str, as_json: bool) -> None:
    """Go on with a failed job once its cause is mended. It keeps its trials."""
    with connected() as client:
        client.retry(job)
        found = client.job(job)
    report(as_json, {"jobs": [found]}, f"Retrying job {found.id}, {found.name}.")


@click.command("set")
@click.argument("job")
@_changes
@json_option
def set_settings(job: str, changes: tuple[str, ...], as_json: bool) -> None:
    """Change a job's settings, where its records stay comparable. The value none is a key's default."""
    with connected() as client:
        client.set(number := client.job(job).id, **assignments(changes))
        found = client.job(number)
    again = "retry" if found.state in ("failed", "cancelled") else "extend"
    ended = f" It has ended: `tunedeck {again}` goes on with it." * found.ended
    report(as_json, {"jobs": [found]}, f"Changed job {found.id}, {found.name}.{ended}")


@click.command()
@click.argument("job")
@_changes
@no_wait_option
@json_option
def clone(job: str, changes: tuple[str, ...], no_wait: bool, as_json: bool) -> int:
    """Submit a job again with changes. It starts from those of the old job's records that fit."""
    settings = assignments(changes)
    with connected() as client:
        with ticking(as_json, "Loading and running the model"):
            made = client.clone(job, **settings)
        return announce(client, made, as_json, no_wait)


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


@click.command()
@click.argument("job")
@click.argument("trial", required=False, type=click.IntRange(0, 2**62))
@click.option("-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="A new file, in place of stdout.")
@json_option
def repro(job: str, trial: int | None, output: Path | None, as_json: bool) -> None:
    """Write a trial as a script that needs only TVM. By default it is the latest that failed."""
    with connected() as client:
        script = client.repro(job, trial)
    if output:
        with output.open("x", encoding="utf-8") as file:
            file.write(script)
    report(
        as_json, {"script": script}, f"Wrote {output}. Run it with the job's runtime." if output else script.rstrip()
    )


COMMANDS = [retry, set_settings, clone, show, repro]
