"""Whether a log's records can serve a task, and if not, why."""

import math
from collections.abc import Sequence
from typing import Any

from protocol.state import Task

from ..tvm_logs.subjects import Subject, family, sizes, target_options

Shapes = list[list[int]]


def serves(logged: str | None, target: dict[str, Any]) -> bool:
    """Any CPU of the same family will do, because a record is timed again before it counts."""
    if not logged:
        return True
    options = target_options(logged)
    return options["kind"] == target["kind"] and family(options) in (None, family(target))


def _release(version: str) -> list[str]:
    return version.split(".")[:2]


def _other_batch(ours: Shapes, theirs: Shapes) -> bool:
    return [shape[1:] for shape in ours] == [shape[1:] for shape in theirs] and ours[0] != theirs[0]


def _other_layout(ours: Shapes, theirs: Shapes) -> bool:
    return [math.prod(shape) for shape in ours] == [math.prod(shape) for shape in theirs]


def why_not(task: Task, workload: str, target: dict[str, Any], tvm: str, logged: Sequence[Subject]) -> str:
    """For a task that got no record from `logged`. Tasks are compared by their first two operands."""
    same = [each for each in logged if each.workload == workload]
    if not (usable := [each for each in same or logged if serves(each.target, target)]):
        return f"the log is for another target ({(same or logged)[0].target})"
    if same:
        return "its records in the log had failed, or fail here"
    other_tvm = next((each.tvm for each in usable if each.tvm and _release(each.tvm) != _release(tvm)), None)
    version = other_tvm and f"the log is from another TVM version ({other_tvm}, not {tvm})"
    ours = task.shapes[: min(2, len(task.shapes) - 1)]
    theirs = [each.shapes[: len(ours)] for each in usable if ours and len(each.shapes) >= len(ours)]
    if ours in theirs:
        return version or "the log has these shapes, but from another TVM version, importer or fusion of operators"
    for what, differs in (("batch size", _other_batch), ("layout", _other_layout)):
        if found := next((shapes for shapes in theirs if differs(ours, shapes)), None):
            return f"the log is for another {what} ({sizes(found)}, not {sizes(ours)})"
    if version:
        return version
    if alike := [shapes for shapes in theirs if list(map(len, shapes)) == list(map(len, ours))]:
        return f"the log has only other shapes (such as {sizes(alike[0])}, not {sizes(ours)})"
    return "the log has no task like it"
