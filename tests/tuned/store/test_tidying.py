"""`remove` and `clean` take short steps or threads, and lose nothing that comes meanwhile."""

import asyncio
import contextlib
import itertools
import shutil
import sqlite3

import pytest

from protocol import Home
from tests.support.deck import ROOT, until
from tests.support.ledgers import add_job, opened
from tests.support.machines import cpu_of
from tests.support.stores import add_trials, contents
from tuned.host.reserve import Reserve
from tuned.jobs.tidying import Tidier
from tuned.store import removal


@pytest.fixture
def ledger(tmp_path):
    with opened(tmp_path / "store.sqlite", log_lines=10_000) as ledger:
        yield ledger


def remove(ledger, job):
    with ledger.transaction():
        del ledger.jobs[job]


def with_free_pages(ledger):
    """Returns a job that stays."""
    kept, gone = add_job(ledger), add_job(ledger)
    add_trials(ledger, gone, 2000)
    add_trials(ledger, kept, 20)
    ledger.store.database.run("DELETE FROM measurements WHERE job = ?", gone)
    ledger.store.database.run("DELETE FROM records WHERE id NOT IN (SELECT record FROM measurements)")
    ledger.store.database.checkpoint()
    return kept


def test_no_turn_of_the_event_loop_deletes_more_than_a_step_s_rows(ledger):
    gone, kept = add_job(ledger), add_job(ledger)
    database, rows = ledger.store.database, []
    database.run("UPDATE tasks SET workload = 1 WHERE number = 0")  # so the two share their first records
    add_trials(ledger, gone, 3000)
    add_trials(ledger, kept, 10)
    with ledger.transaction():
        for _ in range(3 * removal.LINES_AT_ONCE):
            ledger.store.logs.add(gone, "info", None, "a line", 10_000)
    database.run("INSERT INTO log_tasks VALUES (1, '', '', '', '')")
    with ledger.transaction():
        database.run_many("INSERT INTO log_records VALUES (NULL, 1, ?, 1, '')", [(n,) for n in range(3000)])

    def count():
        tables = ("measurements", "records", "logs", "log_records")
        rows.append(sum(database.run(f"SELECT COUNT(*) FROM {table}")[0][0] for table in tables))

    async def scenario():
        tidier = tidier_of(ledger)
        count()
        remove(ledger, gone)
        assert (list(ledger.store.jobs()), ledger.store.records.of_other_jobs(kept, 0, 10)) == ([kept], [])
        cleaning = asyncio.create_task(tidier.clean(imports=True))
        while not cleaning.done():
            count()
            await asyncio.sleep(0)
        return cleaning.result()

    assert asyncio.run(scenario()).imported_records == 3000
    assert max(before - after for before, after in itertools.pairwise(rows)) <= removal.LINES_AT_ONCE
    assert (rows[-1], len(ledger.store.records.trials(kept, 0, 100))) == (20, 10)
    assert database.run("SELECT id FROM jobs") == [(kept,)]
    assert database.run("PRAGMA freelist_count") == [(0,)]


def test_the_next_daemon_finishes_a_removal(deck):
    deck.home.create()
    with opened(deck.home.store) as ledger:
        add_trials(ledger, job := add_job(ledger), 300)
        remove(ledger, job)
    (folder := deck.home.jobs / str(job)).mkdir(parents=True)
    assert deck.client.jobs() == []
    until(lambda: not folder.exists())
    deck.client.clean()
    deck.cli("daemon", "stop")
    with opened(deck.home.store) as ledger:
        assert [contents(ledger)[table] for table in ("jobs", "measurements", "records")] == [[], [], []]


def tidier_of(ledger):
    home = Home(ledger.store.database.path.parent)
    return Tidier(home, ledger, cpu_of(1), Reserve(home, ledger.store.database))


def test_what_is_written_while_the_store_shrinks_is_kept_and_outlasts_a_crash(ledger):
    job, path = with_free_pages(ledger), ledger.store.database.path
    size_before, turns = path.stat().st_size, itertools.count()

    async def scenario():
        cleaning = asyncio.create_task(tidier_of(ledger).clean(imports=False))
        while not cleaning.done():
            ledger.log(job, "info", f"turn {next(turns)}")
            (crashed := path.parent / "crashed").mkdir(exist_ok=True)
            for file in path.parent.glob("store.*"):
                shutil.copy(file, crashed)
            with opened(crashed / path.name) as again:
                assert contents(again) == contents(ledger)
            await asyncio.sleep(0.001)
        cleaning.result()

    asyncio.run(scenario())
    assert len(ledger.store.logs.page(job, 0, 10_000)) == next(turns) > 3
    assert path.stat().st_size < size_before / 5


def test_a_store_of_an_earlier_release_shrinks_too(tmp_path):
    with contextlib.closing(sqlite3.connect(path := tmp_path / "store.sqlite")) as connection:
        connection.executescript((ROOT / "tests/fixtures/stores/v4.sql").read_text())
    with opened(path) as ledger:
        with_free_pages(ledger)
        size_before = path.stat().st_size
        asyncio.run(tidier_of(ledger).clean(imports=False))
        assert path.stat().st_size < size_before / 3
