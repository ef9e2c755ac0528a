"""Through a real Dask scheduler: two one-core nodes against one, and 512 slots whose stages only sleep.

PARTS (nodes, slots) and ENGINES narrow it. It needs the right to make a network namespace.
"""

import contextlib
import os
import statistics
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path

import psutil

from tests.benchmarks.race.models import convnet
from tests.support import clusters, sleeping
from tests.support.deck import ENGINES, Deck, until
from tuned.processes import runtimes

SECONDS = 45
SAMPLE = '#include <regex>\nint marks() { return std::regex("a").mark_count(); }'
NODES, SLOTS, TASKS = 4, 128, 20
STAGES = {"search": [0.5, 1.5], "compile": [2, 12], "time": [0.1, 0.1]}
WARM_UP_SECONDS, LONG_SECONDS = 25, 45
OUR_SETTINGS = "from tuned.on_dask import connecting; connecting.configure()"
# In place of a node's children, since two cores cannot hold 512 processes that wake.
SLEEPING_NODE = f"""
import asyncio, contextlib, json, random
from tuned.on_dask import node_jobs
from tuned.processes.devices.pool import Ran
from tuned.wire import tuning
{sleeping.cores(SLOTS)}
{OUR_SETTINGS}
class Job:
    async def run(self, order, work):
        seconds, result = 0, None
        if isinstance(order, tuning.CompileKernel):
            seconds, result = random.uniform(*{STAGES["compile"]}), tuning.Kernel(order.path, "kernel", [], False, [])
            order.path.write_text(str(json.loads(order.schedule or '{{"seconds": 0.01}}')["seconds"]).ljust(50_000))
        elif isinstance(order, tuning.TimeKernel):
            own, rival = (each and float(each.path.read_text()) for each in (order.kernel, order.rival))
            seconds, result = random.uniform(*{STAGES["time"]}), tuning.Timing(own, rival, 0, 0)
        elif not isinstance(order, tuning.CheckKernel):
            result = "" if isinstance(order, tuning.Describe) else tuning.Reference([], [], "signed")
        await asyncio.sleep(seconds)
        return Ran(result, seconds)
node_jobs.NodeJobs.opened = lambda self, files: contextlib.nullcontext(Job())
"""


def _chosen(variable, names):
    return os.environ.get(variable, "").replace(",", " ").split() or names


def _trials_in(deck, seconds):
    before = deck.client.job(1).trials
    time.sleep(seconds)
    return deck.client.job(1).trials - before


def _real_trials(folder, engine, count):
    """The daemon, its searches and the scheduler have the nodes' cores, and no other."""
    usual, known = os.sched_getaffinity(0), runtimes.folder()
    with Deck(folder / "home") as deck, contextlib.ExitStack() as stack:
        (folder / "tunedeck").mkdir(parents=True)
        (folder / "tunedeck/runtimes").symlink_to(known)
        deck.env["XDG_DATA_HOME"] = str(folder)
        os.sched_setaffinity(0, sorted(usual)[:count])
        stack.callback(os.sched_setaffinity, 0, usual)
        deck.cli("cluster", "start", "c", "local", "--min-workers", count, "--cores", 1)
        stack.callback(deck.cli, "cluster", "stop", "c")
        deck.cli("daemon", "start")
        deck.submit(convnet(folder / "m.onnx"), engine=engine, threads=1, time="1d", seed=0, cluster="c")
        deck.when(1, lambda job: job.trials)
        return _trials_in(deck, SECONDS)


def _own_ratio():
    """Of two compilers that share nothing over one. Virtual cores are often two halves of one core."""

    def seconds(count):
        start, compile_one = time.monotonic(), f"echo '{SAMPLE}' | g++ -O2 -c -xc++ - -o /dev/null"
        for compiler in [subprocess.Popen(compile_one, shell=True) for _ in range(count)]:
            assert compiler.wait() == 0
        return time.monotonic() - start

    return 2 * seconds(1) / seconds(2)


def nodes(folder):
    totals = Counter()
    print(f"Trials in {SECONDS} s\nengine        one node  two nodes  ratio  two plain compilers over one")
    for engine in _chosen("ENGINES", ENGINES):
        one, two = (_real_trials(folder / f"{engine}-{count}", engine, count) for count in (1, 2))
        totals.update({1: one, 2: two})
        print(f"{engine:13} {one:8} {two:10} {two / one:6.2f} {_own_ratio():6.2f}", flush=True)
    print(f"{'all':13} {totals[1]:8} {totals[2]:10} {totals[2] / totals[1]:6.2f}")
    return totals[2] >= 1.7 * totals[1]


def slots(folder):
    with Deck(folder / "home") as deck, clusters.Existing(folder, code=OUR_SETTINGS) as cluster:
        deck.env["XDG_DATA_HOME"] = str(folder)
        cluster.join(deck)
        sleeping.add_job(deck, STAGES, TASKS, cluster="c")
        workers = [cluster.worker(number, deck.env, SLOTS, SLEEPING_NODE) for number in range(NODES)]
        sleeping.start(deck, folder, 8)
        until(lambda: len(clusters.nodes(deck)) == NODES)
        time.sleep(WARM_UP_SECONDS)
        bridge = next(each for each in deck.workers() if "tuned.on_dask.bridge" in each.cmdline())
        parts = {"daemon": [deck.daemon()], "bridge": [bridge], "scheduler": [cluster.scheduler], "nodes": workers}

        def used():
            return {name: sum(sum(psutil.Process(p.pid).cpu_times()[:2]) for p in own) for name, own in parts.items()}

        before, trials, after = used(), _trials_in(deck, LONG_SECONDS), used()
    ideal = NODES * SLOTS / (statistics.fmean(STAGES["compile"]) + statistics.fmean(STAGES["time"]))
    rate = trials / LONG_SECONDS
    print(f"{NODES * SLOTS} slots: {rate:.1f} trials a second, {rate / ideal:.0%} of the ideal")
    print(
        "CPU for each trial, ms:",
        ", ".join(f"{name} {1000 * (after[name] - before[name]) / trials:.1f}" for name in parts),
    )
    return rate >= 0.8 * ideal


def main():
    parts = {"nodes": nodes, "slots": slots}
    with tempfile.TemporaryDirectory() as folder, clusters.own_network():
        return [f"cluster, {name}" for name in _chosen("PARTS", parts) if not parts[name](Path(folder))]
