"""Trials as CSV."""

import codecs
import csv
import datetime
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from protocol import Client
from protocol.placing import placed
from protocol.state import Exported, Job, Trial
from tuned.tvm_logs.formats import Record

_FORMULA = ("=", "+", "-", "@")


class Row(NamedTuple):
    task: int
    name: str
    target: str | None
    at: str | None
    latency_ms: float | None
    verified: bool | None
    cause: str | None
    error: str | None


def _moment(at: float | None) -> str | None:
    return datetime.datetime.fromtimestamp(at, datetime.UTC).isoformat(timespec="seconds") if at else None


def rows_of_records(records: Iterable[Record]) -> Iterator[Row]:
    numbers: dict[object, int] = {}
    for each in records:
        task, ms = numbers.setdefault(each.subject.key, len(numbers)), each.seconds and each.seconds * 1000
        yield Row(task, each.subject.name, each.subject.target, _moment(each.at), ms, None, each.cause, None)


def _fastest(trials: Iterable[Trial], checked: bool) -> list[Trial]:
    found: dict[int, Trial] = {}
    for trial in trials:
        holder = found.get(trial.task)
        if (
            trial.latency_ms
            and (trial.verified or not checked)
            and (not holder or trial.latency_ms < (holder.latency_ms or 0))
        ):
            found[trial.task] = trial
    return list(found.values())


def rows_of_job(client: Client, job: Job, best: bool) -> Iterator[Row]:
    target = " ".join(str(job.target[key]) for key in ("kind", "mcpu") if key in job.target)
    for each in _fastest(client.trials(job.id), not job.watch) if best else client.trials(job.id):
        job = job if each.task < len(job.tasks) else client.job(job.id)  # a watched log has gained a task
        outcome = each.latency_ms, each.verified, each.cause, each.error
        yield Row(each.task, job.tasks[each.task].title, target, _moment(each.at), *outcome)


def _cell(value: object) -> object:
    """A spreadsheet would run text that starts like a formula."""
    risky = isinstance(value, str) and (value.lstrip().startswith(_FORMULA) or value.startswith(("\t", "\r")))
    return f"'{value}" if risky else value


def write(rows: Iterable[Row], dest: Path, force: bool) -> Exported:
    count, tasks = 0, set()
    with placed(dest, ("trials.csv",), force) as files:
        writer = csv.writer(codecs.getwriter("utf-8-sig")(files["trials.csv"], "replace"))
        writer.writerow(Row._fields)
        for row in rows:
            writer.writerow(map(_cell, row))
            count += 1
            tasks.add(row.task)
    return Exported(path=str(dest), records=count, tasks=len(tasks))
