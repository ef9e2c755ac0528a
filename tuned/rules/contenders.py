"""How much of a job goes to the engine's tasks for layers that they have not won, and to which of them.

Our kernels nearly always win, and a trial of the engine's costs several of theirs. So those tasks do not compete with
the others for rounds. They have a share of the budget, which grows as the other tasks stop gaining.
"""

from collections import defaultdict
from collections.abc import Sequence

from protocol.spec import DEFAULT_PRIORITY
from protocol.state import Task

from . import choices
from .headroom import SETTLED_TRIALS
from .job import JobRecord
from .lifecycle import open_tasks

LEAST_SHARE = 0.15
MOST_SHARE = 0.5
TRIAL_SECONDS = 1.5  # with its part of the search, until some have been made
HEAD_START = 16  # trials that each task is taken to have had, so that a close contest goes before a much lighter one
WAITING = 0.1  # the part that a task with a record counts for, while another of its option has none


def is_rationed(task: Task) -> bool:
    """One whose priority has been raised takes its turns as any task does."""
    return task.stands_by and task.priority <= DEFAULT_PRIORITY


def _settledness(task: Task) -> float:
    return 1.0 if task.ended or task.paused else min(1, (task.trials - task.last_gain_trial) / SETTLED_TRIALS)


def share(job: JobRecord) -> float:
    total_ms = sum(task.model_ms for task in job.tasks)
    settled_ms = sum(task.model_ms * _settledness(task) for task in job.tasks)
    return LEAST_SHARE + (MOST_SHARE - LEAST_SHARE) * (settled_ms / total_ms if total_ms else 0)


def can_afford(job: JobRecord, trials: int) -> bool:
    """Whether that many more stay within the share: of the trials if those will end the job, else of the time."""
    if all(map(is_rationed, open_tasks(job))):
        return True
    rationed = list(filter(is_rationed, job.tasks))
    made = sum(task.trials for task in rationed)
    if job.budget.trials and job.trials / job.budget.trials >= (job.progress or 0):
        return made + trials <= share(job) * (job.trials + trials)
    spent = sum(task.tuning_seconds for task in rationed)
    cost = trials * (spent / made if made else TRIAL_SECONDS)
    return spent + cost <= share(job) * (sum(task.tuning_seconds for task in job.tasks) + cost)


def most_promising(job: JobRecord, tasks: Sequence[Task]) -> tuple[Task, Task]:
    """The one of `tasks` to tune next, and the heaviest layer that it may win.

    A layer counts for its time, and for less by as many times as the engine is behind.
    """
    worth: defaultdict[int, dict[int, float]] = defaultdict(dict)  # by task, and then by layer
    for choice in choices.of_layers(job).values():
        ours, theirs = choice.options
        layer = job.tasks[next(iter(ours.calls))]
        layer_ms = layer.frequency * (choice.winner.ms or 0)
        for index, count in theirs.calls.items():
            task = job.tasks[index]
            if theirs.error:
                part = 0.0
            elif theirs.ms:
                own = min(1, count * task.record_ms / theirs.ms) if task.record_ms else 1
                part = own * (choice.winner.ms or 0) / theirs.ms
            else:
                part = WAITING if task.record_ms else 1
            worth[index][layer.index] = part * layer_ms

    def promise(task: Task) -> tuple[float, float]:
        return task.priority * sum(worth[task.index].values()) / (HEAD_START + task.trials), task.flops or 0

    task = max(tasks, key=promise)
    return task, job.tasks[max(worth[task.index], key=worth[task.index].__getitem__)]


def expected_ms(job: JobRecord, task: Task) -> float:
    """Of one call. A contender's default kernel is not timed, so until it has a record its layers' times must do."""
    usual = task.index if task.alternative_to is None else task.alternative_to
    layers = (each.layer for each in job.contests if each.layer is not None and usual in each.leaves)
    return task.record_ms or task.untuned_ms or max((job.tasks[layer].best_ms or 0 for layer in layers), default=0)
