"""Filling a store with made-up trials, and reading all of it."""

from tuned.store import Measured


def add_trials(ledger, job, count, name="trial"):
    with ledger.transaction():
        for number in range(count):
            trial = Measured(f"{name} {number}", "x" * 1000, seconds=1 + number / 7)
            ledger.store.records.add_trial(ledger.jobs[job], 0, trial)


def contents(ledger):
    run = ledger.store.database.run
    tables = [name for (name,) in run("SELECT name FROM sqlite_master WHERE type = 'table'")]
    return {table: run(f"SELECT * FROM {table}") for table in tables} | {"version": run("PRAGMA user_version")}
