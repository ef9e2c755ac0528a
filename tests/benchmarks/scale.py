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


def start_up(deck):
    deck.cli("daemon", "stop")
    deck.client.close()
    return seconds(deck.client.ping)


def medians_in_turns(decks, measure, turns):
    """In milliseconds. The machine's speed can double between one moment and the next, so the daemons take turns."""
    taken = [[measure(deck) for deck in decks] for _ in range(turns)]
    return [statistics.median(each) * 1000 for each in zip(*taken, strict=True)]


def command_p99(client, followers):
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
    return statistics.quantiles(commands, n=100)[98] * 1000


def idle_percent(daemon):
    before = sum(daemon.cpu_times()[:2])
    time.sleep(IDLE_SECONDS)
    return (sum(daemon.cpu_times()[:2]) - before) / IDLE_SECONDS * 100


def measure(decks):
    """Each figure's value for each of the daemons."""
    starts = medians_in_turns(decks, start_up, 5)
    with contextlib.ExitStack() as stack:
        followers = {deck: [stack.enter_context(Follower(deck.home)) for _ in range(CLIENTS)] for deck in decks}
        return {
            "start-up, ms": starts,
            "snapshot, ms": medians_in_turns(decks, lambda deck: seconds(deck.client.snapshot), 100),
            "command p99, ms": [command_p99(deck.client, followers[deck]) for deck in decks],
            "memory, MB": [deck.daemon().memory_info().rss / 2**20 for deck in decks],
            "idle, % of a core": [idle_percent(deck.daemon()) for deck in decks],
        }


def main():
    with contextlib.ExitStack() as stack:
        decks = []
        for trials in (100_000, 1_000_000):
            decks.append(stack.enter_context(Deck(stack.enter_context(tempfile.TemporaryDirectory()))))
            fill(decks[-1].home, trials)
        figures = measure(decks)
    tenth, whole = ({name: values[size] for name, values in figures.items()} for size in (0, 1))
    print(f"{'stored trials':20}{'100,000':>10}{'1,000,000':>12}{'ratio':>8}")
    for name in whole:
        print(f"{name:20}{tenth[name]:10.2f}{whole[name]:12.2f}{whole[name] / max(tenth[name], 1e-9):8.2f}")
    limits = {"command p99, ms": 20, "memory, MB": 150, "idle, % of a core": 1}
    limits |= {name: 2 * tenth[name] for name in ("start-up, ms", "snapshot, ms")}
    return [name for name, limit in limits.items() if whole[name] > limit]
