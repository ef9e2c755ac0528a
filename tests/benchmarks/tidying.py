"""How long other commands take while `remove` and `clean` work on a million stored trials, half of them one job's."""

import itertools
import statistics
import tempfile
import threading

from protocol import Client
from tests.benchmarks.scale import JOBS, TASKS, fill, seconds
from tests.support.deck import Deck
from tests.support.ledgers import opened

TRIALS, LIMIT_MS = 1_000_000, 200


def prepare(home):
    """Returns the job to remove. Its rows lie among the others', as those of jobs that took turns do."""
    fill(home, TRIALS)
    with opened(home.store) as ledger, ledger.transaction():
        ledger.store.database.run("UPDATE measurements SET job = 1 WHERE job <= ?", JOBS // 2)
        ledger.move(1, "cancel", trials=TRIALS // 2)
    return 1


def others_ms(deck, action):
    """The seconds that the action takes, and the times of the reads and the changes that another client makes."""
    times, done = [], threading.Event()

    def ask():
        with Client(deck.home, timeout=600) as client:
            for priority in itertools.cycle(range(1, 11)):
                times.append(1000 * seconds(lambda priority=priority: client.set_priority(JOBS, priority)))
                times.append(1000 * seconds(lambda: client.job(JOBS)))
                times.append(1000 * seconds(lambda: next(client.trials(JOBS, task=TASKS - 1))))
                if done.wait(0.01):
                    return

    (asking := threading.Thread(target=ask)).start()
    try:
        return seconds(action), times
    finally:
        done.set()
        asking.join()


def main():
    with tempfile.TemporaryDirectory() as folder, Deck(folder) as deck, Client(deck.home, timeout=600) as client:
        job = prepare(deck.home)
        deck.configure(backup_seconds=10**6)
        deck.home.store.with_suffix(".backup").touch()  # or the first backup would fall into the measurement
        client.ping()
        before = deck.home.store.stat().st_size
        results = {"remove": others_ms(deck, lambda: client.remove(job)), "clean": others_ms(deck, client.clean)}
        after = deck.home.store.stat().st_size
    print(f"{'during':10}{'it took, s':>12}{'commands':>10}{'median, ms':>12}{'slowest, ms':>13}")
    for name, (took, times) in results.items():
        print(f"{name:10}{took:12.2f}{len(times):10}{statistics.median(times):12.1f}{max(times):13.1f}")
    print(
        f"The store went from {before >> 20} MB to {after >> 20} MB. `clean` waits for the removed job's trials to go."
    )
    missed = [f"commands during {name}" for name, (_, times) in results.items() if max(times) > LIMIT_MS]
    return missed + (["the store's size"] if after > 0.6 * before else [])
