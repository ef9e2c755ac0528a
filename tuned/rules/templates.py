"""Which of an operator's templates gets its calls, where AutoTVM has a task for each."""

from collections.abc import Sequence

from protocol.state import Task

FAR = 2  # times the winner's time
FAIR_TRIALS, SETTLED_GAIN = 128, 0.05  # a template's space is large, and its first configs say little


def families(tasks: Sequence[Task]) -> list[list[Task]]:
    """Each operator that has several templates: the usual one, then the others."""
    found: dict[int, list[Task]] = {}
    for task in tasks:
        if task.alternative_to is not None:
            found.setdefault(task.alternative_to, [tasks[task.alternative_to]]).append(task)
    return list(found.values())


def _winner(family: list[Task]) -> Task:
    """A build takes any but the usual template only for its record."""
    usual, *others = family
    ahead = [task for task in others if task.record_ms and (usual.best_ms is None or task.record_ms < usual.best_ms)]
    ahead = [task for task in ahead if task.record_ms == task.best_ms]
    return min(ahead, key=lambda task: task.record_ms or 0, default=usual)


def losers(tasks: Sequence[Task]) -> set[int]:
    return {task.index for family in families(tasks) for task in family if task is not _winner(family)}


def outdone(tasks: Sequence[Task]) -> list[Task]:
    """The open tasks that have had their chance, and are far behind another template."""
    return [
        task
        for family in families(tasks)
        for task in family
        if not task.ended and task.trials >= FAIR_TRIALS and task.recent_gain < SETTLED_GAIN
        if task.record_ms and task.record_ms > FAR * (_winner(family).best_ms or task.record_ms)
    ]
