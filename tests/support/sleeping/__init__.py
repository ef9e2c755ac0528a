"""The real daemon on a server that is not there, with jobs whose stages only sleep."""

import json
import sys
from pathlib import Path

from msgspec.structs import replace

from protocol.state import Budget
from tests.support import ledgers, states
from tuned.resources.machine import cpu_model


def add_job(deck, stages, tasks=4, **fields):
    """Before the daemon starts. `stages` is for worker.py."""
    deck.home.create()
    usual = {"runtime": "sleeping", "target": {"kind": "llvm"}, "budget": Budget(trials=10**6)}
    usual |= {"untuned_ms": 10.0, "spent": {"prepare": 1.0}}  # so it is never prepared again
    with ledgers.opened(deck.home.store) as ledger:
        job = ledgers.add_job(ledger, tasks, **usual | fields)
        ledger.update(job, tasks=[states.task(index, untuned_ms=10.0, best_ms=10.0) for index in range(tasks)])
        ledger.store.set_plan(job, replace(ledgers.PLAN, device=cpu_model()))
    deck.home.job_folder(job).mkdir(parents=True)
    (deck.home.job_folder(job) / "model.json").write_text(json.dumps({"folder": str(deck.home.job_folder(job))}))
    (deck.home.job_folder(job) / "stages.json").write_text(json.dumps(stages))
    return job


def start(deck, folder, count):
    (runtimes := folder / "tunedeck/runtimes").mkdir(parents=True, exist_ok=True)
    (python := folder / "python").write_text(
        f'#!/bin/sh\nexec {sys.executable} -S {Path(__file__).with_name("worker.py")} "$@"\n'
    )
    python.chmod(0o755)
    (runtimes / "sleeping.json").write_text(json.dumps({"name": "sleeping", "python": str(python)}))
    deck.env["XDG_DATA_HOME"] = str(folder)
    deck.configure(memory_mb=10**6)
    deck.start_with(cores(count))


def cores(count):
    """Python after which a daemon or a node has that many."""
    return f"from tuned.settings import Settings; Settings.usable_cores = lambda _: list(range({count}))"


def seconds_compiled(deck, job):
    path = deck.home.job_folder(job) / "compiled"
    return path.stat().st_size if path.exists() else 0


def timings(deck, job):
    lines = (deck.home.job_folder(job) / "timings").read_text().splitlines()
    return [tuple(map(float, line.split())) for line in lines]
