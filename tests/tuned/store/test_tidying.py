"""`remove` and `clean` take short steps or threads, and lose nothing that comes meanwhile."""

import asyncio
import contextlib
import itertools
import shutil
import sqlite3
import threading

import pytest

from protocol import Home
from tests.support.deck import until
from tests.support.ledgers import add_job, opened
from tests.support.machines import cpu_of
from tests.support.stores import add_trials, contents
from tuned.host.reserve import Reserve
from tuned.jobs.tidying import Tidier
from tuned.store import compaction, removal
from tuned.store.database import compacting_path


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


def test_no_turn_of_the_event_loop_deletes_more_than_a_step_s_rows(ledger, tmp_path):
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
        tidier = Tidier(home := Home(tmp_path), ledger, cpu_of(1), Reserve(home, ledger.store.database))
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
    assert database.sizes()[1] == 0


def test_the_next_daemon_finishes_a_removal(deck):
    deck.home.create()
    with opened(deck.home.store) as ledger:
        add_trials(ledger, job := add_job(ledger), 300)
        remove(ledger, job)
    (folder := deck.home.jobs / str(job)).mkdir(parents=True)
    compacting_path(deck.home.store).write_text("half a copy")
    assert deck.client.jobs() == []
    assert not compacting_path(deck.home.store).exists()
    until(lambda: not folder.exists())
    deck.client.clean()
    deck.cli("daemon", "stop")
    with opened(deck.home.store) as ledger:
        assert [contents(ledger)[table] for table in ("jobs", "measurements", "records")] == [[], [], []]


@contextlib.asynccontextmanager
async def compacting(ledger, monkeypatch):
    """Its copy is under way for as long as the block lasts."""
    begun, go_on, real = threading.Event(), threading.Event(), compaction._copy
    monkeypatch.setattr(compaction, "_copy", lambda *args: (begun.set(), go_on.wait(), real(*args)))
    task = asyncio.create_task(compaction.compact(ledger.store.database))
    try:
        await asyncio.to_thread(begun.wait)
        yield task
    finally:
        go_on.set()
    await task


@pytest.mark.parametrize("trials", [3, 2000])
def test_what_is_written_while_the_store_shrinks_is_kept(ledger, monkeypatch, trials):
    job, path = with_free_pages(ledger), ledger.store.database.path
    free_before = ledger.store.database.sizes()[1]

    async def scenario():
        async with compacting(ledger, monkeypatch):
            add_trials(ledger, job, trials, "meanwhile")
            with pytest.raises(ZeroDivisionError), ledger.transaction():
                add_trials(ledger, job, 2, "undone")
                raise ZeroDivisionError
            remove(ledger, 2)
            ledger.log(add_job(ledger), "info", "a new job")
            return contents(ledger)

    assert asyncio.run(scenario()) == contents(ledger)
    assert ledger.store.database.sizes()[1] < free_before / 10
    ledger.log(job, "info", "afterwards")
    (crashed := path.parent / "crashed").mkdir()
    for file in path.parent.glob("store.*"):
        shutil.copy(file, crashed)
    with opened(crashed / path.name) as again:
        assert contents(again) == contents(ledger)


@pytest.mark.parametrize("fault", [asyncio.CancelledError, sqlite3.DatabaseError])
def test_a_compaction_that_is_cancelled_or_goes_wrong_leaves_the_store_as_it_was(ledger, monkeypatch, fault):
    job, database = with_free_pages(ledger), ledger.store.database
    before = database.path.stat().st_ino

    async def scenario():
        async with compacting(ledger, monkeypatch) as task:
            if fault is asyncio.CancelledError:
                task.cancel()
            database.connection.execute("INSERT INTO drained VALUES ('unnoted')")
            ledger.store.set_drained("unnoted", False)
            ledger.log(job, "info", "meanwhile")

    with pytest.raises(fault):
        asyncio.run(scenario())
    assert (database.path.stat().st_ino, compacting_path(database.path).exists()) == (before, False)
    assert [line.text for line in ledger.store.logs.page(job, 0, 10)] == ["meanwhile"]
    assert database.run("PRAGMA wal_autocheckpoint") != [(0,)]
