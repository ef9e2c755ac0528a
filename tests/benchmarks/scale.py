"""The daemon with 50 jobs, a million stored trials and 20 attached clients, against a tenth of the trials."""

import contextlib
import random
import statistics
import tempfile
import time

from protocol import Follower
from protocol.state import Budget
from tests.support.deck import Deck
from tests.support.ledgers import add_job, opened

JOBS, TASKS, CLIENTS = 50, 25, 20
IDLE_SECONDS = 20
NUMBERS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?1) "


def fill(home, trials):
    """Made-up trials whose schedule and features are about the size of real ones."""
    home.create()
    with opened(home.store) as ledger, ledger.transaction():
        for _ in range(JOBS):
            add_job(ledger, TASKS, paused=True, trials=trials // JOBS, budget=Budget())
        run = ledger.store.database.run
        rows = f"SELECT i, 1 + i % {JOBS * TASKS}, hex(randomblob(8)), hex(randomblob(300)), randomblob(600) FROM n"
        run(f"{NUMBERS} INSERT INTO records {rows}", trials)
        run(
            f"INSERT INTO measurements SELECT id, 1 + (workload - 1) / {TASKS}, (workload - 1) % {TASKS}, id, "
            "'trial', id, id, abs(random() % 1000) / 1e6, 0, NULL, NULL, NULL, NULL FROM records"
        )


def seconds(action):
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def measure(deck):
    client, starts = deck.client, []
    for _ in range(5):
        deck.cli("daemon", "stop")
        client.close()
        starts.append(seconds(client.ping))
    with contextlib.ExitStack() as stack:
        followers = [stack.enter_context(Follower(deck.home)) for _ in range(CLIENTS)]
        snapshots = [seconds(client.snapshot) for _ in range(100)]
        commands, chance = [], random.Random(0)
        for _ in range(500):
            job = chance.randint(1, JOBS)
            commands.append(seconds(lambda job=job: client.set_priority(job, chance.randint(1, 10))))
            commands.append(seconds(lambda job=job: client.job(job)))
            commands.append(seconds(lambda job=job: client.logs(job)))
            commands.append(seconds(lambda job=job: next(client.trials(job))))
            for follower in followers:
                follower.poll(0)
        assert all(follower.replica.jobs[job] == client.job(job) for follower in followers)
        daemon = deck.daemon()
        before = sum(daemon.cpu_times()[:2])
        time.sleep(IDLE_SECONDS)
        return {
            "start-up, ms": statistics.median(starts) * 1000,
            "snapshot, ms": statistics.median(snapshots) * 1000,
            "command p99, ms": statistics.quantiles(commands, n=100)[98] * 1000,
            "memory, MB": daemon.memory_info().rss / 2**20,
            "idle, % of a core": (sum(daemon.cpu_times()[:2]) - before) / IDLE_SECONDS * 100,
        }


def main():
    results = []
    for trials in (100_000, 1_000_000):
        with tempfile.TemporaryDirectory() as folder, Deck(folder) as deck:
            fill(deck.home, trials)
            results.append(measure(deck))
    tenth, whole = results
    print(f"{'stored trials':20}{'100,000':>10}{'1,000,000':>12}{'ratio':>8}")
    for name in whole:
        print(f"{name:20}{tenth[name]:10.2f}{whole[name]:12.2f}{whole[name] / max(tenth[name], 1e-9):8.2f}")
    limits = {"command p99, ms": 20, "memory, MB": 150, "idle, % of a core": 1}
    limits |= {name: 2 * tenth[name] for name in ("start-up, ms", "snapshot, ms")}
    return [name for name, limit in limits.items() if whole[name] > limit]
