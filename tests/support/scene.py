"""A store with jobs in the middle of things, always the same. All are paused or ended, so they stay as they are."""

import random
import time
from unittest import mock

from msgspec.structs import replace

from protocol.state import Budget, Build, Gap, Kernel
from tests.support.ledgers import add_job, opened
from tuned.jobs.records import booking
from tuned.rules import build_findings, findings, progress
from tuned.store import Measured

HOSTILE = "[/a/b] A[vi, vk] \u6f22"
LABELS = ("conv2d 64→128 3x3/2 @28x28 +add+relu", "dense 512→1000", "max_pool2d 1x64x112x112")
LONG_AGO = 1_700_000_000


def tune(ledger, name, engine, count):
    fields = {"framework": "torch", "framework_ms": 9.0, "untuned_ms": 20.0, "budget": Budget(trials=400)}
    job, chance = add_job(ledger, 3, name=name, engine=engine, paused=True, **fields), random.Random(count)
    for index, label in enumerate(LABELS):
        known = {"label": label, "weight": 3 - index, "flops": None if index == 2 else 2e8, "untuned_ms": 3.0}
        ledger.put_task(job, progress.with_times(ledger.jobs[job].tasks[index], **known))
        ledger.store.add_computation(job, index, "for i, k in T.grid(4, 8):\n    C[i] = C[i] + A[i, k] * 2.0")
    for number in range(count):
        task = ledger.update(job, tuning_seconds=30.0 * (number + 1), covered_seconds=120.0).tasks[number % 2]
        ms = 1 + 8 * chance.random() ** 2 + 12 / (number + 2)
        trial = Measured(str(number), "[]", score=-ms + chance.random(), seconds=ms / 1000, recheck_seconds=ms / 1000)
        if number % 20 == 6:
            trial = Measured(str(number), "[]", cause="run_crash", error=f"killed at 0x{number}\nthe second line")
        elif ms < (task.record_ms or 99):
            trial = replace(trial, verified=True, source=f"sch.split(loop, factors=[{number}, 8])")
        booking.book(ledger, job, task.index, trial)
    return job


def _build(ledger, job):
    kernels = [
        Kernel(name="conv", source="tuned", task=0, calls=3, ms=6.0),
        Kernel(name="fused_layout_transform", source="default", why="ansor has no task for it", calls=1, ms=1.5),
    ]
    times = {"latency_ms": 12.0, "tuned_ms": 12.0, "untuned_ms": 20.0, "framework_ms": 9.0, "warmup_ms": 31.0}
    times |= {"tuned_spread_ms": 0.2, "untuned_spread_ms": 0.6, "trials": 60, "tuning_seconds": 1800.0}
    gap = Gap(measured_ms=12.0, tasks_ms=9.5, tuned_ms=0.9, default_ms=0, untasked_ms=1.5, overhead_ms=0.1)
    found = build_findings.uncovered_tasks(ledger.jobs[job], [(ledger.jobs[job].tasks[2], 0.25)])
    files = {"path": "/builds/1", "library": "/builds/1/model.so", "size_bytes": 47_000_000}
    result = {"delivered": "tuned", "verified": True, "finished_at": LONG_AGO, "gap": gap, "findings": [found]}
    build = Build(
        id=ledger.queue_build(job).id,
        job=job,
        state="done",
        kernels=kernels,
        run=[0, 1, 0, 0],
        **times,
        **files,
        **result,
    )
    ledger.put_build(build)
    ledger.update(
        job,
        best_build=build.id,
        built_ms=12.0,
        spent={"prepare": 60, "search": 720, "compile": 1440, "time": 1300, "learn": 140},
    )
    ledger.set_finding(job, found.code, found)


def make(home):
    home.create()
    with opened(home.store) as ledger, ledger.transaction():
        with mock.patch("time.time", lambda: LONG_AGO):
            _build(ledger, tune(ledger, "resnet18-ansor", "ansor", 120))
            other = tune(ledger, "resnet18-metaschedule", "metaschedule", 50)
            ledger.set_finding(other, findings.NOISY_TIMINGS, findings.noisy_timings(0.4))
            failed = add_job(ledger, 0, name=HOSTILE, framework="onnxruntime")
            ledger.fail(failed, "ld: cannot find [bold]\x1b[2J\x07")
        for job in list(ledger.jobs.values()):
            tasks = [replace(task, last_gain_at=task.last_gain_at and time.time() - 86400) for task in job.tasks]
            ledger.update(job.id, tasks=tasks)
