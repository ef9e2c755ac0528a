"""How much faster a task could still become on its machine."""

from protocol.state import Limits, Task, TaskState

from ..wire.tuning import Demand
from .job import JobRecord

FEWEST_OPERATIONS = 2**25  # a smaller model's time goes to calls, of which the limits say nothing
REACHABLE = 0.9  # of a limit; few kernels get nearer
SETTLED_TRIALS = 32  # without a gain, by when a constructed task has had every step from its best designs
SPENT_TRIALS = 128  # and by when its other designs have had their chance too


def is_worth_measuring(job: JobRecord) -> bool:
    operations = sum(task.weight * (task.flops or 0) for task in job.needed_tasks)
    return job.target["kind"] == "llvm" and operations >= FEWEST_OPERATIONS


def highest(before: Limits, now: Limits) -> Limits:
    return Limits(
        gflops={kind: max(value, before.gflops.get(kind, 0)) for kind, value in now.gflops.items()},
        weights_gb_s=max(before.weights_gb_s, now.weights_gb_s),
        cache_gb_s=max(before.cache_gb_s, now.cache_gb_s),
    )


def limit_ms(demand: Demand, limits: Limits) -> float | None:
    arithmetic = min((count / limits.gflops[kind] for kind, count in demand.operations.items()), default=0)
    reading = demand.weight_bytes / limits.weights_gb_s + demand.other_bytes / limits.cache_gb_s
    return max(arithmetic, reading) / 1e6 or None


def _has_stopped_gaining(task: Task, trials: int) -> bool:
    is_idle = task.constructed and task.record_ms and task.trials - task.last_gain_trial >= trials
    return bool(is_idle or task.paused or task.ended in (TaskState.EXHAUSTED, TaskState.FAILED))


def below_limit(task: Task) -> float:
    """The part of its time that it would lose by coming as near its limit as kernels do. Without a limit, all of it."""
    return max(0.0, 1 - (task.of_limit or 0) / REACHABLE)


def room(task: Task) -> float:
    """The most of its time that more tuning is likely to remove."""
    return 0.0 if _has_stopped_gaining(task, SETTLED_TRIALS) else below_limit(task)


def utmost_room(task: Task) -> float:
    """The same with luck, which may take it to the limit itself."""
    return 0.0 if _has_stopped_gaining(task, SPENT_TRIALS) else 1 - (task.of_limit or 0)
