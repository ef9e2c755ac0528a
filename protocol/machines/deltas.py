"""Sending only the fields that have changed. A job's event has all of them, which is too much for a slow link."""

from collections.abc import Mapping
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from ..state import Job, Task
from .frames import Update

T = TypeVar("T", Job, Task)


def difference(before: Mapping[int, Job], now: Mapping[int, Job]) -> Update:
    whole, changed, tasks = [], {}, {}
    for number, job in now.items():
        old = before.get(number)
        if old is job:
            continue
        if old is None or len(old.tasks) != len(job.tasks):
            whole.append(job)
            continue
        if fields := _fields(old, job):
            changed[number] = fields
        if of_tasks := {
            new.index: _fields(was, new) for was, new in zip(old.tasks, job.tasks, strict=True) if was != new
        }:
            tasks[number] = of_tasks
    return Update(whole=whole, changed=changed, tasks=tasks, removed=[each for each in before if each not in now])


def applied(before: Mapping[int, Job], update: Update, machine: str) -> dict[int, Job]:
    jobs = {number: job for number, job in before.items() if number not in update.removed}
    jobs |= {job.id: replace(job, machine=machine) for job in update.whole}
    for number in update.changed.keys() | update.tasks.keys():
        job, of_tasks = jobs[number], update.tasks.get(number, {})
        tasks = [_patched(task, of_tasks[task.index]) if task.index in of_tasks else task for task in job.tasks]
        jobs[number] = replace(_patched(replace(job, tasks=[]), update.changed.get(number, {})), tasks=tasks)
    return jobs


def _fields(old: T, new: T) -> dict[str, Any]:
    names = (name for name in new.__struct_fields__ if name != "tasks")
    return {name: getattr(new, name) for name in names if getattr(old, name) != getattr(new, name)}


def _patched(old: T, fields: dict[str, Any]) -> T:
    return msgspec.convert(msgspec.to_builtins(old) | fields, type(old))
