"""`tunedeck demo`."""

import itertools
import time
from importlib import resources
from typing import get_args

import click

from protocol import Client
from protocol.spec import EngineName
from protocol.state import JobState
from tuned.processes.runtime_install import install

from ... import text
from ..attach import attach, has_terminal
from ..output import connected, note

ENGINES = get_args(EngineName)
TRIALS = 24
TIME = "30s"  # each, so that a slow machine does fewer trials rather than take longer


@click.command()
@click.pass_context
def demo(context: click.Context) -> int:
    """Submit one small real job for each engine, then attach. Without a terminal, wait for them."""
    install(note)
    model = f"{resources.files('tuned') / 'demo_model.py'}:make"
    with connected() as client:
        taken, ids = {job.name for job in client.jobs()}, []
        for engine in ENGINES:
            names = (f"demo-{engine}" + (f"-{copy}" if copy > 1 else "") for copy in itertools.count(1))
            name = next(name for name in names if name not in taken)
            click.echo(f"Submitting {name} ...")
            ids.append(client.submit(model, engine=engine, name=name, trials=TRIALS, time=TIME).id)
        if not has_terminal():
            return _follow(client, ids)
    context.invoke(attach)
    return 0


def _follow(client: Client, ids: list[int]) -> int:
    shown: dict[int, str] = {}
    while True:
        jobs = [client.job(job) for job in ids]
        for job in jobs:
            line = f"{job.name}: {job.state}, {job.trials} trials, estimate {text.latency(job.estimate_ms)}"
            if job.ended:
                result = text.build_result(job.build, job.framework) if job.build else text.activity(job)
                line += f"; {job.error or result}"
            if shown.get(job.id) != line:
                shown[job.id] = line
                click.echo(text.plain(line))
        if all(job.ended for job in jobs):
            return int(any(job.state != JobState.DONE for job in jobs))
        time.sleep(2)
