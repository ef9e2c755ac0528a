"""Which task gets a job's next round, how long the round is, and why. One allocator serves every engine."""

import copy
import dataclasses
import math
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from msgspec.structs import replace

from protocol import units
from protocol.spec import DEFAULT_PRIORITY
from protocol.state import Task

from . import choices, contenders, headroom, remaining_gain
from .flow import MOST_SEARCHERS
from .job import JobRecord
from .lifecycle import open_tasks
from .sharing import FairShare

FIRST_ROUND = 4
MIN_ROUND, MAX_ROUND = 8, 64
NEAR = 0.25  # of the leader's expected gain
BASE_GAIN = 0.1  # the share of its latency that a task is expected to lose when its tuning time doubles
SLIGHT_GAIN = 0.02  # and one that seems to have no room left
NO_ROOM = 0.001  # of its gain counts for a task that no longer keeps a job without a budget from ending


@dataclass(frozen=True)
class Pick:
    task: int
    trials: int
    reason: str


def gain_per_second(task: Task) -> float:
    """Milliseconds of model latency that a second spent on this task is expected to remove, if it has all its calls."""
    return (
        task.weight
        * task.frequency
        * (task.best_ms or 0)
        * task.in_model
        * (min(BASE_GAIN, max(SLIGHT_GAIN, headroom.room(task))) + task.recent_gain)
        / max(task.tuning_seconds, 0.1)
    )


def _gains(job: JobRecord) -> list[float]:
    """By task. Calls that another option has for now count in part, because the task may yet win them."""
    gains = [stake * gain_per_second(task) for task, stake in zip(job.tasks, choices.stakes(job), strict=True)]
    if not job.budget.is_default:
        return gains
    return [gain if room else gain * NO_ROOM for gain, room in zip(gains, remaining_gain.rooms(job), strict=True)]


def first_round(job: JobRecord, cores: float = 1) -> int:
    """The tasks' rounds together give every core a candidate to compile. Stock TVM's are all of the longest size."""
    count = sum(not task.stands_by for task in open_tasks(job))
    for_cores = max(FIRST_ROUND, math.ceil(cores / min(MOST_SEARCHERS, max(1, count))))
    return job.round_trials or (MAX_ROUND if job.search == "stock" else min(MAX_ROUND, for_cores))


def _heaviness(task: Task) -> tuple[float, float, int]:
    return task.model_ms, task.weight * (task.flops or 0), task.weight


def pick(job: JobRecord, turns: FairShare[int], cores: float = 1) -> Pick | None:
    """The next round, if a task is open. `turns` is the time used by each priority; the caller charges it."""
    cap = job.budget.task_trials
    if not (found := _pick(job, [task for task in open_tasks(job) if not cap or task.trials < cap], turns, cores)):
        return None
    return dataclasses.replace(found, trials=min(found.trials, cap - job.tasks[found.task].trials)) if cap else found


def _pick(job: JobRecord, tasks: list[Task], turns: FairShare[int], cores: float) -> Pick | None:
    first = first_round(job, cores)
    left = max(MAX_ROUND, first) * len(tasks) if job.budget.trials is None else job.budget.trials - job.trials
    if not tasks or left <= 0:
        return None
    rationed = [task for task in tasks if contenders.is_rationed(task)]
    tasks = [task for task in tasks if not contenders.is_rationed(task)]
    if unmeasured := [
        task for task in tasks if task.trials == task.failed_trials and task.weight and not task.record_ms
    ]:
        task = max(unmeasured, key=lambda task: (-task.trials, task.priority, _heaviness(task)))
        # A small budget is spread thinner, so that it still gives a whole-model estimate.
        trials = max(1, min(first, left // len(unmeasured)))
        if task.trials:
            return Pick(task.index, trials, "it has no working schedule yet")
        return Pick(task.index, trials, f"first round: the heaviest of {len(unmeasured)} untried")
    if rationed:
        task, layer = contenders.most_promising(job, rationed)
        trials = min(left, _later_round(job, task, first) if task.trials else first)
        if not tasks or contenders.can_afford(job, trials):
            return Pick(task.index, trials, f"{job.engine}'s turn to try for the layer {layer.title}")

    # Tasks of one priority pool their shares and spend them where they gain most. A lowered priority is
    # only a cap: it must not win a task time that it would not have had.
    gains = _gains(job)
    leader = max(tasks, key=lambda task: gains[task.index])
    pools: Counter[int] = Counter()
    for task in tasks:
        if task.priority >= min(DEFAULT_PRIORITY, leader.priority):
            pools[task.priority] += task.priority
    turns.set_weights(pools)
    priority = turns.next()
    task = max((task for task in tasks if task.priority == priority), key=lambda task: gains[task.index])
    reason = f"highest expected gain, {units.latency(gains[task.index] * 60)} a minute"
    if len(pools) > 1:
        reason = f"priority {priority}'s turn, and its {reason}"
    return Pick(task.index, min(left, _later_round(job, task, first)), reason)


def _later_round(job: JobRecord, task: Task, first: int) -> int:
    return job.round_trials or max(MIN_ROUND, first, min(MAX_ROUND, task.trials // 3))


def as_if_done(job: JobRecord, in_flight: Mapping[int, int]) -> JobRecord:
    """The job once these trials of its tasks have taken the usual time and gained nothing. So they reserve budget."""
    tasks = list(job.tasks)
    for index, count in in_flight.items():
        task = tasks[index]
        seconds = count * (task.tuning_seconds / task.trials if task.trials else 1)
        spent = {"trials": task.trials + count, "tuning_seconds": task.tuning_seconds + seconds}
        tasks[index] = replace(task, recent_gain=task.recent_gain / 2, **spent) if count else task
    return replace(job, tasks=tasks, trials=job.trials + sum(in_flight.values()))


def pick_beside(job: JobRecord, turns: FairShare[int], cores: float, taken: Collection[int]) -> Pick | None:
    """While the tasks `taken` cannot have a round. Another gets it only if it is nearly as promising."""
    wanted = pick(job, turns, cores)
    if not wanted or wanted.task not in taken:
        return wanted
    rest = replace(job, tasks=[replace(task, paused=True) if task.index in taken else task for task in job.tasks])
    if not (other := pick(rest, copy.deepcopy(turns), cores)):
        return None
    first, second = job.tasks[wanted.task], job.tasks[other.task]
    if contenders.is_rationed(second):
        return other if contenders.can_afford(job, other.trials) else None
    gains = _gains(job)
    is_near = second.priority >= first.priority and gains[other.task] >= NEAR * gains[wanted.task]
    return other if is_near or not second.trials else None


def likely_next(job: JobRecord, turns: FairShare[int], current: Pick, cores: float = 1) -> Pick | None:
    """The pick after the current round, if that round takes the usual time and gains nothing."""
    later, turns = as_if_done(job, {current.task: current.trials}), copy.deepcopy(turns)
    task = job.tasks[current.task]
    turns.charge(task.priority, later.tasks[task.index].tuning_seconds - task.tuning_seconds)
    return pick(later, turns, cores)
