"""The TUI in a terminal, with 50 jobs, 500 tasks in one of them, a million trials and a million log lines."""

import contextlib
import statistics
import tempfile
import time
from pathlib import Path

import psutil

from protocol.state import Budget, Point
from tests.benchmarks.scale import NUMBERS
from tests.support import models
from tests.support.deck import ENGINES, ROOT, TUNEDECK, Deck
from tests.support.ledgers import add_job, opened
from tests.support.terminal import Terminal
from tuned.rules import progress

STORED_JOBS, TASKS, MILLION = 47, 500, 1_000_000  # three real jobs make up the fifty
WATCH_SECONDS, QUIET_SECONDS = 20, 0.08
TOUR = [*"1gjjkk2gjjsSjG", "\r", *"[[3aa4kkgjG", "\x02", "\x02", *"5671?q"]
LIMITS = {
    "jobs on screen, ms": 1000,
    "key, p95, ms": 50,
    "key while tuning, median, ms": 50,
    "idle, bytes/s": 100,
    "idle, % of a core": 3,
    "tuning, bytes/s": 10_000,
    "tuning, % of a core": 3,
    "memory, MB": 150,
    "growth over 4 tours, MB": 10,
}


def fill(home):
    """The trials and the log lines all belong to the first job, and so do the 500 tasks."""
    home.create()
    with opened(home.store) as ledger, ledger.transaction():
        for number in range(STORED_JOBS):
            job = add_job(ledger, 25 if number else TASKS, paused=True, budget=Budget(), framework="torch")
            known = {"untuned_ms": 1.0, "record_ms": 0.5, "flops": 1e7, "trials": 0 if number else MILLION // TASKS}
            tasks = [
                progress.with_times(task, label=f"dense 64→{task.index}", **known) for task in ledger.jobs[job].tasks
            ]
            ledger.update(job, tasks=tasks)
        for step in range(1, 5001):
            ms = 250 + 250 / step
            ledger.store.add_point(1, Point(trials=200 * step, seconds=100.0 * step, estimate_ms=ms, tasks_ms=ms))
        ledger.update(1, trials=MILLION, tuning_seconds=500_000.0)
        run = ledger.store.database.run
        run(f"{NUMBERS} INSERT INTO records SELECT i, 1 + i % {TASKS}, i, hex(randomblob(300)), NULL FROM n", MILLION)
        run(
            "INSERT INTO measurements SELECT id, 1, workload - 1, id, 'trial', id, id, "
            "(500 + abs(random() % 5000)) / 1e6, 0, NULL, NULL, random(), NULL FROM records"
        )
        run(
            f"{NUMBERS} INSERT INTO logs SELECT 1, i, 1.7e9 + i, 'info', i % {TASKS}, hex(randomblob(40)) FROM n",
            MILLION,
        )


def answer_ms(terminal, key):
    """From the key to the end of the first burst of output."""
    while terminal.read(QUIET_SECONDS):
        pass
    start = time.perf_counter()
    terminal.press(key)
    if not terminal.read(0.5):
        return None
    end = time.perf_counter()
    while terminal.read(0.003):
        end = time.perf_counter()
    return (end - start) * 1000


def tour(terminal):
    return [ms for key in TOUR if (ms := answer_ms(terminal, key))]


def watch(terminal, process):
    while terminal.read(0.3):
        pass
    sent, used, end = len(terminal.output), sum(process.cpu_times()[:2]), time.monotonic() + WATCH_SECONDS
    while time.monotonic() < end:
        terminal.read(0.1)
    return (len(terminal.output) - sent) / WATCH_SECONDS, (sum(process.cpu_times()[:2]) - used) / WATCH_SECONDS * 100


@contextlib.contextmanager
def attached(deck, size):
    (deck.home.path / "detach.json").unlink(missing_ok=True)
    with Terminal(deck, f"exec {TUNEDECK}", size) as terminal:
        while b"job4" not in terminal.output:  # in view at either end of the list
            assert terminal.read(30)
        yield terminal


def measure(deck, size, real):
    found, starts = {}, []
    for _ in range(3):
        start = time.perf_counter()
        with attached(deck, size):
            starts.append((time.perf_counter() - start) * 1000)
    found["jobs on screen, ms"] = statistics.median(starts)
    with attached(deck, size) as terminal:
        process = psutil.Process(terminal.process.pid)
        keys = tour(terminal)
        settled = process.memory_info().rss
        keys += tour(terminal) + tour(terminal)
        found["key, median, ms"], found["key, p95, ms"] = statistics.median(keys), statistics.quantiles(keys, n=20)[-1]
        found["idle, bytes/s"], found["idle, % of a core"] = watch(terminal, process)
        for job in real:
            deck.client.resume(job)
        found["key while tuning, median, ms"] = statistics.median(tour(terminal) + tour(terminal))
        terminal.press(":")
        terminal.see("Commands")
        terminal.press(f"go job {real[-1]},")
        terminal.see(f"Go to job {real[-1]},")
        terminal.press("\r")
        terminal.see("Now  Tuning")
        found["tuning, bytes/s"], found["tuning, % of a core"] = watch(terminal, process)
        deck.client.pause(None)
        found["memory, MB"] = process.memory_info().rss / 2**20
        found["growth over 4 tours, MB"] = (process.memory_info().rss - settled) / 2**20
    return found


def disturbance(deck, timed, running):
    """One library's latency with a TUI that shows a running job, over its latency with that TUI stopped."""
    deck.client.resume(running)
    latencies = {True: [], False: []}
    with attached(deck, (200, 60)) as terminal:
        process = psutil.Process(terminal.process.pid)
        for shown in (True, False, False, True) * 2:
            process.resume() if shown else process.suspend()
            build = deck.client.build(timed)
            while not (build := deck.client.get_build(build.id)).finished_at:
                time.sleep(0.3)
                terminal.read()
            latencies[shown].append(build.untuned_ms)
    return statistics.median(latencies[True]) / statistics.median(latencies[False])


def main():
    with tempfile.TemporaryDirectory() as folder, Deck(Path(folder, "home")) as deck:
        fill(deck.home)
        model = models.mlp(Path(folder, "m.onnx"))
        real = [deck.submit(model, engine=engine, time="1d") for engine in ENGINES]
        for job in real:
            deck.when(job, lambda found: found.trials)
        deck.client.pause(None)
        small, large = (measure(deck, size, real) for size in ((80, 24), (200, 60)))
        timed = deck.submit(ROOT / "tuned/demo_model.py", engine="autotvm", paused=True, priority=10)
        ratio = disturbance(deck, timed, real[-1])
    print(f"{'':30}{'80x24':>8}{'200x60':>8}")
    for name in small:
        print(f"{name:30}{small[name]:8.1f}{large[name]:8.1f}")
    print(f"a library's latency with the TUI, over without: {ratio:.3f}")
    return [name for name, limit in LIMITS.items() if max(small[name], large[name]) > limit]
