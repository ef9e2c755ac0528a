"""What becomes of a job's tasks when a later release lowers its model anew."""

import math
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from protocol.spec import TasksSpec
from protocol.state import Task, TaskState

from . import task_filter

_FROM_LOWERING = ("name", "label", "weight", "frequency", "alternative_to", "constructed", "backend", "flops", "shapes")
_STEERING = ("priority", "paused", "stays_exact", "limit_ms")


def sizes(task: Task) -> list[int]:
    """Its arguments' numbers of elements. Their shapes follow from their neighbours', and so change more easily."""
    return [math.prod(shape) for shape in task.shapes]


def likeness(task: Task, earlier: Task) -> tuple[bool, ...] | None:
    """How alike they are, or None if the earlier one's schedules cannot be meant for this kernel."""
    if (task.constructed, task.alternative_to is None) != (earlier.constructed, earlier.alternative_to is None):
        return None
    same_operator = task.title.partition(" +")[0] == earlier.title.partition(" +")[0]
    same_sizes = sizes(task) == sizes(earlier)
    if not (same_operator or same_sizes):
        return None
    return same_operator, same_sizes, task.label == earlier.label, task.name == earlier.name


def predecessor(task: Task, earlier: Iterable[Task]) -> Task | None:
    """The first of the earlier tasks that are most like this one."""
    return max((each for each in earlier if likeness(task, each)), key=lambda e: likeness(task, e) or (), default=None)


def merged(earlier: Sequence[Task], lowered: Sequence[Task], wanted: TasksSpec) -> list[Task]:
    """`lowered` has the earlier tasks at their own numbers, retired if the model has lost them, and then new ones."""
    gone = [old for old, new in zip(earlier, lowered, strict=False) if new.is_retired]
    return [
        *map(kept, earlier, lowered),
        *(_new(task, predecessor(task, reversed(gone)), wanted) for task in lowered[len(earlier) :]),
    ]


def kept(old: Task, new: Task) -> Task:
    if new.is_retired:
        return replace(old, ended=new.ended, error=None, weight=0, unused=0, alternative_to=None, unmatched=None)
    task = replace(old, **{name: getattr(new, name) for name in _FROM_LOWERING})
    inherited = 0 if old.trials and old.inherited is None else old.inherited
    return replace(task, ended=None if old.is_retired else old.ended, inherited=inherited)


def _new(task: Task, before: Task | None, wanted: TasksSpec) -> Task:
    if before is None or before.is_retired:
        return replace(task, ended=None if task_filter.is_wanted(task, wanted) else "skipped")
    steering = {name: getattr(before, name) for name in _STEERING}
    return replace(task, ended=TaskState.SKIPPED if before.ended == TaskState.SKIPPED else None, **steering)
