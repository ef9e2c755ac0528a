"""What `inspect` says of a log."""

from collections import Counter
from pathlib import Path

from msgspec import Struct

from protocol.errors import TunedeckError

from .reading import Log
from .skips import Skip

MAX_TASKS = 50_000


class TaskSummary(Struct):
    name: str
    format: str
    workload: str
    target: str | None
    tvm: str | None
    records: int = 0
    failed: int = 0
    failures: dict[str, int] = {}
    best_ms: float | None = None
    best_record: int | None = None  # counted within the task, from 1
    best_line: int | None = None
    best_at: float | None = None


class Summary(Struct):
    format: str  # that of most records
    records: int
    failed: int
    failures: dict[str, int]
    skipped_lines: int
    skipped: list[Skip]
    targets: list[str]
    first_at: float | None
    last_at: float | None
    tasks: list[TaskSummary]


def summarize(path: Path) -> Summary:
    log, tasks, moments = Log(path), dict[object, TaskSummary](), list[float]()
    for records in log.batches():
        subject, task = None, TaskSummary("", "", "", None, None)
        for record in records:
            if record.subject is not subject:
                subject = record.subject
                if (key := subject.key) not in tasks:
                    tasks[key] = TaskSummary(subject.name, *key, subject.tvm)
                task = tasks[key]
            task.records += 1
            if record.cause:
                task.failed += 1
                task.failures[record.cause] = task.failures.get(record.cause, 0) + 1
            elif record.seconds and (task.best_ms is None or record.seconds * 1000 < task.best_ms):
                task.best_ms, task.best_record = record.seconds * 1000, task.records
                task.best_line, task.best_at = record.line, record.at
        if moments := moments + [record.at for record in records if record.at]:
            moments = [min(moments), max(moments)]
        if len(tasks) > MAX_TASKS:
            raise TunedeckError(f"{path} has over {MAX_TASKS} tasks, the limit. Split it.", "too_large")
    formats, failures = Counter[str](), Counter[str]()
    for task in tasks.values():
        formats[task.format] += task.records
        failures.update(task.failures)
    return Summary(
        format=formats.most_common(1)[0][0],
        records=formats.total(),
        failed=failures.total(),
        failures=dict(failures.most_common()),
        skipped_lines=log.skips.count,
        skipped=log.skips.first,
        targets=list(dict.fromkeys(task.target for task in tasks.values() if task.target)),
        first_at=min(moments, default=None),
        last_at=max(moments, default=None),
        tasks=list(tasks.values()),
    )
