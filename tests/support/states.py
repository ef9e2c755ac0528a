"""Jobs and tasks as values, for the tests of decisions."""

from protocol.state import Budget, Job, Task
from tuned.rules.job import JobRecord

_DEFAULTS = {"id": 1, "name": "j", "engine": "ansor", "stage": "tuning", "budget": Budget(trials=1000)}


def task(index, **fields):
    return Task(index=index, name=f"t{index}", **fields)


def tuned(index, best_ms=1.0, **fields):
    return task(index, **{"best_ms": best_ms, "record_ms": best_ms, "trials": 4, "tuning_seconds": 4.0, **fields})


def shown(*tasks, **fields):
    """A job as clients see it."""
    return Job(tasks=list(tasks), **_DEFAULTS | fields)


def job(*tasks, **fields):
    return JobRecord(tasks=list(tasks), **_DEFAULTS | fields)
