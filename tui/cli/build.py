"""`tunedeck build`, of a job or of a model with someone's log."""

from typing import Any

import click

from protocol import Client, TunedeckError
from protocol.state import Build

from .. import text
from .output import connected, json_option, note, report
from .reports import describe_build
from .submit import job_spec


def _from_logs(client: Client, job: int, tuned: bool) -> Build:
    found = client.wait(job)
    if not found.build:
        raise TunedeckError(text.activity(found))
    build = client.get_build(found.build.id)
    return client.build(job, tuned=True, wait=True) if tuned and build.verified else build


@click.command()
@click.argument("source", metavar="JOB|MODEL")
@click.option("--wait", is_flag=True, help="Wait for the result. The exit status is 0 only if it is verified.")
@click.option("--tuned", is_flag=True, help="Apply the records even if the untuned model is faster.")
@click.option("--log", "logs", multiple=True, help="Build MODEL from this TVM log, without tuning, and wait.")
@click.option("--input", "inputs", multiple=True, metavar="NAME=1x3x224x224[:TYPE]", help="With --log, as for submit.")
@click.option("--target", help="With --log; by default the log's.")
@click.option("--runtime", help="With --log; by default the usual one for its engine.")
@click.option("--recipe", help="With --log; by default stock.")
@json_option
def build(source: str, wait: bool, tuned: bool, as_json: bool, **settings: Any) -> int:
    """Build a library from the best records so far, check it and time it. The job goes on."""
    if not settings["logs"] and any(settings.values()):
        raise click.UsageError("--input, --target, --runtime and --recipe go with --log.", click.get_current_context())
    spec = job_spec(source, tune=False, reuse=False, **settings) if settings["logs"] else None
    with connected() as client:
        if spec:
            job, wait = client.submit(spec), True
            note(f"Building as job {job.id}, {job.name}. It goes on if you leave.")
            made = _from_logs(client, job.id, tuned)
        else:
            made = client.build(source, tuned=tuned, wait=wait)
        told = describe_build(made, client.job(made.job))
    report(as_json, made, told if wait else f"{told}. `tunedeck builds {made.job}` will show the result.")
    return int(wait and not made.verified)


COMMANDS = [build]
