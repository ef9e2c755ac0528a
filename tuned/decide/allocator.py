"""Which task gets a job's next round, how long the round is, and why. One allocator serves every engine."""

import copy
from collections import Counter
from dataclasses import dataclass

from msgspec.structs import replace

from protocol.spec import DEFAULT_PRIORITY
from protocol.state import Job, Task

from .lifecycle import open_tasks
from .sharing import FairShare

FIRST_ROUND = 4
MIN_ROUND, MAX_ROUND = 8, 64
BASE_GAIN = 0.1  # the share of its latency that a task is expected to lose when its tuning time doubles


@dataclass(frozen=True)
class Pick:
    task: int
    trials: int
    reason: str


def gain_per_second(task: Task) -> float:
    """Milliseconds of model latency that a second spent on this task is expected to remove.

    Calls that a library has for now count too, because the task may yet win them.
    """
    return (
        task.weight
        * (task.best_ms or 0)
        * task.in_model
        * (BASE_GAIN + task.recent_gain)
        / max(task.tuning_seconds, 0.1)
    )


def first_round(job: Job) -> int:
    """Every core gets a candidate to compile. Stock TVM's rounds are all of the longest size."""
    return job.round_trials or (MAX_ROUND if job.search == "stock" else min(MAX_ROUND, max(FIRST_ROUND, job.threads)))


def _heaviness(task: Task) -> tuple[float, float, int]:
    return task.model_ms, task.weight * (task.flops or 0), task.weight


def pick(job: Job, turns: FairShare[int]) -> Pick | None:
    """The next round, if a task is open. `turns` is the time used by each priority; the caller charges it."""
    tasks = open_tasks(job)
    left = (
        max(MAX_ROUND, first_round(job)) * len(tasks) if job.budget.trials is None else job.budget.trials - job.trials
    )
    if not tasks or left <= 0:
        return None
    if unmeasured := [
        task for task in tasks if task.trials == task.failed_trials and task.weight and not task.record_ms
    ]:
        task = max(unmeasured, key=lambda task: (-task.trials, task.priority, _heaviness(task)))
        # A small budget is spread thinner, so that it still gives a whole-model estimate.
        trials = max(1, min(first_round(job), left // len(unmeasured)))
        if task.trials:
            return Pick(task.index, trials, "it has no working schedule yet")
        return Pick(task.index, trials, f"first round: the heaviest of {len(unmeasured)} untried")

    # Tasks of one priority pool their shares and spend them where they gain most. A lowered priority is
    # only a cap: it must not win a task time that it would not have had.
    leader = max(tasks, key=gain_per_second)
    pools: Counter[int] = Counter()
    for task in tasks:
        if task.priority >= min(DEFAULT_PRIORITY, leader.priority):
            pools[task.priority] += task.priority
    turns.set_weights(pools)
    priority = turns.next()
    task = max((task for task in tasks if task.priority == priority), key=gain_per_second)
    reason = f"highest expected gain, {gain_per_second(task) * 60:.2g} ms a minute"
    if len(pools) > 1:
        reason = f"priority {priority}'s turn, and its {reason}"
    growing = max(MIN_ROUND, first_round(job), min(MAX_ROUND, task.trials // 3))
    return Pick(task.index, min(left, job.round_trials or growing), reason)


def likely_next(job: Job, turns: FairShare[int], current: Pick) -> Pick | None:
    """The pick after the current round, if that round takes the usual time and gains nothing."""
    task, tasks, turns = job.tasks[current.task], list(job.tasks), copy.deepcopy(turns)
    seconds = current.trials * (task.tuning_seconds / task.trials if task.trials else 1)
    spent = {"trials": task.trials + current.trials, "tuning_seconds": task.tuning_seconds + seconds}
    tasks[task.index] = replace(task, recent_gain=task.recent_gain / 2, **spent)
    turns.charge(task.priority, seconds)
    return pick(replace(job, tasks=tasks, trials=job.trials + current.trials), turns)
