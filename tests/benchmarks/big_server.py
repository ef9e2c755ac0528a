"""The real daemon on a made-up server: 128 cores, 8 GPUs, compiles that sleep for 2 to 12 s and timings for 0.1 s."""

import itertools
import statistics
import tempfile
import time
from pathlib import Path

from tests.benchmarks.scale import seconds
from tests.support import sleeping
from tests.support.deck import Deck
from tests.support.gpus import Gpus, build_driver
from tuned.rules.job import LocalGpus

CORES, GPUS, TASKS = 128, 8, 20
STAGES = {"search": [0.5, 1.5], "compile": [2, 12], "time": [0.1, 0.1]}
WARM_UP_SECONDS, SECONDS = 45, 90
ALLOWED = min(CORES / statistics.fmean(STAGES["compile"]), GPUS / statistics.fmean(STAGES["time"]))  # trials a second


def measure(folder, driver, count):
    gpus = Gpus(driver, folder / "gpus", *["A100"] * GPUS)
    priorities = list(itertools.islice(itertools.cycle(range(1, 11)), count))
    with Deck(folder / "home") as deck:
        deck.env |= gpus.env
        jobs = [
            sleeping.add_job(deck, STAGES, TASKS, device=LocalGpus(model="A100"), gpus=gpus.uuids, priority=p)
            for p in priorities
        ]
        sleeping.start(deck, folder, CORES)

        def totals():
            trials = sum(job.trials for job in deck.client.jobs())
            return time.monotonic(), trials, [sleeping.seconds_compiled(deck, job) for job in jobs]

        time.sleep(WARM_UP_SECONDS)
        (began, trials_before, compiled_before), commands = totals(), []
        used = sum(deck.daemon().cpu_times()[:2])
        for job, priority in itertools.cycle(zip(jobs, priorities, strict=True)):
            commands.append(seconds(lambda job=job: deck.client.job(job)))
            commands.append(seconds(lambda job=job, priority=priority: deck.client.set_priority(job, priority)))
            commands.append(seconds(lambda job=job: deck.client.logs(job)))
            time.sleep(0.1)
            if time.monotonic() - began > SECONDS:
                break
        ended, trials, compiled = totals()
        had = [after - before for before, after in zip(compiled_before, compiled, strict=True)]
        shares = [
            each / sum(had) / (priority / sum(priorities)) for each, priority in zip(had, priorities, strict=True)
        ]
        return {
            "trials a second": (trials - trials_before) / (ended - began),
            "of what compiling allows": (trials - trials_before) / (ended - began) / ALLOWED,
            "worst share's error": max(abs(share - 1) for share in shares),
            "command p99, ms": statistics.quantiles(commands, n=100)[98] * 1000,
            "memory, MB": deck.daemon().memory_info().rss / 2**20,
            "daemon, part of a core": (sum(deck.daemon().cpu_times()[:2]) - used) / (ended - began),
            "pause, ms": 1000 * seconds(lambda: deck.client.pause(None)),
        }


def main():
    with tempfile.TemporaryDirectory() as folder:
        driver = build_driver(Path(folder))
        results = {count: measure(Path(folder, str(count)), driver, count) for count in (1, 20)}
    print(f"{'jobs':26}" + "".join(f"{count:10}" for count in results))
    for name in results[1]:
        print(f"{name:26}" + "".join(f"{found[name]:10.2f}" for found in results.values()))
    most = {"worst share's error": 0.15, "command p99, ms": 20, "memory, MB": 150, "pause, ms": 2000}
    missed = [f"{name} with {n}" for n, found in results.items() for name in most if found[name] > most[name]]
    return missed + [f"throughput with {n}" for n, found in results.items() if found["of what compiling allows"] < 0.8]
