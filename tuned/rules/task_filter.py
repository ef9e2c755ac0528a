"""Which of a job's tasks its settings leave to tune."""

from collections.abc import Sequence

from msgspec.structs import replace

from protocol.errors import TunedeckError
from protocol.spec import TasksSpec
from protocol.state import Task

LISTED = 30
MAY_BE_ABSENT = "winograd"  # a layer has that method among its designs, and so has no such task to skip


def _matches(task: Task, word: int | str) -> bool:
    text = str(word).strip().lower()
    return text == str(task.index) if text.isdecimal() else text in task.name.lower() or text in task.label.lower()


def applied(tasks: Sequence[Task], wanted: TasksSpec) -> list[Task]:
    """With those that are not wanted `skipped`, and no others."""
    skipped = [word for word in wanted.skip if str(word).strip().lower() != MAY_BE_ABSENT]
    for word in (*wanted.only, *skipped) if tasks else ():
        if not any(_matches(task, word) for task in tasks):
            listed = "; ".join(f"{task.index} {task.title}" for task in tasks[:LISTED])
            has_layers = any(task.constructed for task in tasks)
            fix = "Correct [tasks]" + (", or set graph.layers = false for the engine's own tasks" if has_layers else "")
            raise TunedeckError(f"No task matches {word!r}. {fix}. The tasks are: {listed}.")
    if tasks and not any(is_wanted(task, wanted) for task in tasks if not task.is_retired):
        raise TunedeckError("[tasks] leaves no task to tune. Skip fewer.")
    return [_ended(task, "skipped", not is_wanted(task, wanted)) for task in tasks]


def is_wanted(task: Task, wanted: TasksSpec) -> bool:
    chosen = not wanted.only or any(_matches(task, word) for word in wanted.only)
    return chosen and not any(_matches(task, word) for word in wanted.skip)


def capped(tasks: Sequence[Task], most_trials: int | None) -> list[Task]:
    return [_ended(task, "capped", most_trials is not None and task.trials >= most_trials) for task in tasks]


def _ended(task: Task, how: str, is_so: bool) -> Task:
    return replace(task, ended=how if is_so else None) if task.ended in (None, how) else task
