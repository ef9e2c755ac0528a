"""The examples as five jobs for an hour: memory, descriptors, and each build against the estimate before it."""

import contextlib
import statistics
import tempfile
import time
from pathlib import Path

import psutil

from protocol import Follower
from tests.benchmarks import forecast
from tests.support.deck import ENGINES, ROOT, Deck, codes

SAMPLE_SECONDS = 5
MINUTES, PERIODS = 60, 6
DAEMON_GROWTH_MB = 5
BUILD_DESCRIPTORS = 4  # the daemon's count comes and goes with the builds that run
WORKER_MB = 3072  # a build holds the model several times over
ESTIMATE_ERROR = 0.15
WORKER_DESCRIPTORS = 100
EXAMPLES = [path for engine in ENGINES for path in sorted((ROOT / "examples").glob(f"*-{engine}.toml"))]


def sample(deck):
    daemon, workers = deck.daemon(), []
    for worker in deck.workers():
        with contextlib.suppress(psutil.Error):
            family = [worker, *worker.children(recursive=True)]
            workers.append((sum(p.memory_full_info().pss for p in family) / 2**20, sum(p.num_fds() for p in family)))
    memory, descriptors = (max((worker[i] for worker in workers), default=0) for i in (0, 1))
    return daemon.memory_info().rss / 2**20, daemon.num_fds(), memory, descriptors


def report_builds(deck, job):
    print(f"\n{job.name}: {job.state}, {len(job.tasks)} tasks, {job.trials} trials, {job.tuning_seconds:.0f} s")
    print(f"{job.framework} {job.framework_ms:.1f} ms\ntrials  seconds  estimate  tuned  ratio  untuned  MB")
    builds = [build for build in deck.client.builds(job.id) if build.tuned_ms]
    ratios = [build.estimate_ms / build.tuned_ms for build in builds]
    for b, ratio in zip(builds, ratios, strict=True):
        times = f"{b.estimate_ms:8.1f}  {b.tuned_ms:5.1f}  {ratio:5.2f}  {b.untuned_ms:7.1f}"
        print(f"{b.trials:6}  {b.tuning_seconds:7.0f}  {times}  {b.size_bytes / 1e6:.1f}  {' '.join(codes(b))}")
    met = {
        "verified builds": builds and all(build.verified for build in builds),
        "the estimate after a build": ratios[1:] and all(abs(ratio - 1) <= ESTIMATE_ERROR for ratio in ratios[1:]),
    }
    return [f"{name} of {job.name}" for name, is_met in met.items() if not is_met]


def main():
    with tempfile.TemporaryDirectory() as folder, Deck(Path(folder)) as deck, Follower(deck.home) as follower:
        for example in EXAMPLES:
            deck.submit(example, trials=1_000_000, build_every="3m")
        print("minute  trials  daemon MB  descriptors  largest worker MB  descriptors")
        rows, recorder = [], forecast.Recorder(deck.client)
        for period in range(1, PERIODS + 1):
            samples, end = [], time.monotonic() + 60 * MINUTES / PERIODS
            while time.monotonic() < end:
                time.sleep(SAMPLE_SECONDS)
                follower.poll(0)
                samples.append(sample(deck))
                for job in follower.replica.jobs.values():
                    recorder.look(job)
            columns = list(zip(*samples, strict=True))
            rows.append(row := (*map(statistics.median, columns[:2]), *map(max, columns[2:])))
            trials = sum(job.trials for job in deck.client.jobs())
            minute = MINUTES * period / PERIODS
            print(f"{minute:6.0f}  {trials:6}  {row[0]:9.1f}  {row[1]:11.0f}  {row[2]:17.0f}  {row[3]:11}", flush=True)
        jobs = deck.client.jobs()
        missed = [name for job in jobs for name in report_builds(deck, job)]
        recorder.keep()
    flat = rows[-1][0] - rows[1][0] <= DAEMON_GROWTH_MB and rows[-1][1] - rows[1][1] <= BUILD_DESCRIPTORS
    bounded = all(row[2] <= WORKER_MB and row[3] <= WORKER_DESCRIPTORS for row in rows)
    met = {"a flat daemon": flat, "bounded workers": bounded, "running jobs": not any(job.ended for job in jobs)}
    return missed + [name for name, is_met in met.items() if not is_met]
