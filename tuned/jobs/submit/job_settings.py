"""A job's settings after it is submitted: what follows from them, which may change, and how they now stand."""

from collections.abc import Mapping
from typing import Any

import msgspec
from msgspec.structs import replace

from protocol import jobfile
from protocol.errors import TunedeckError
from protocol.spec import DEFAULT_TRIALS, MAX_COUNT, BudgetSpec, JobSpec, parse_accuracy, parse_duration
from protocol.state import Budget, BuildSchedule

from ...processes.cluster import known
from ...rules import task_filter
from ...rules.job import JobRecord
from ...rules.timeouts import method_of
from ...store.ledger import Ledger
from ...store.plan import Plan
from ..names import job_name, require_label
from . import placement

MAX_COOLDOWN_SECONDS = 600
_LABELS = ("name", "group", "tags", "note", "after")
_FREE = (
    *_LABELS,
    "priority",
    "notify",
    "search",
    "tuner",
    "budget",
    "build",
    "tasks",
    "tuning",
    "device.shared",
    "cluster",
    "accuracy",
)
_OTHER_TASKS = "its tasks would be other ones, which its records do not fit"
_OTHER_TIMES = "new timings would not compare with its records'"
_FIXED = (
    dict.fromkeys(("model", "engine", "runtime", "recipe", "precision", "graph", "libraries", "setup"), _OTHER_TASKS)
    | dict.fromkeys(("target", "host", "threads", "device", "link", "tuning.flush_cache"), _OTHER_TIMES)
    | {"cuda_compiler": _OTHER_TIMES}
    | {"graph_tuner": "its builds would not compare with each other"}
)


def _duration(seconds: float) -> str:
    size, unit = next(((size, unit) for size, unit in ((3600, "h"), (60, "m")) if not seconds % size), (1, "s"))
    return f"{seconds / size:.3f}".rstrip("0").rstrip(".") + unit


def check(spec: JobSpec) -> None:
    for tag in spec.tags:
        require_label(tag, "tag")
    if spec.group is not None:
        require_label(spec.group, "group's name")
    elif spec.race:
        raise TunedeckError("A race is between the jobs of a group. Give several engines or settings, or --group.")
    if spec.engine != "autotvm" and (spec.tuner or spec.graph_tuner):
        raise TunedeckError(f'tuner and graph_tuner are not for {spec.engine}. Remove them, or use engine = "autotvm".')
    if not spec.tune and spec.budget != BudgetSpec():
        raise TunedeckError("A job with tune = false spends no budget. Remove one or the other, or `extend` the job.")
    if (method_of(spec).cooldown or 0) > MAX_COOLDOWN_SECONDS:
        raise TunedeckError(f"The cooldown comes before every timing, and may be {MAX_COOLDOWN_SECONDS} s at most.")
    if spec.accuracy is not None or spec.precision == "auto":
        _check_auto(spec)


def _check_auto(spec: JobSpec) -> None:
    if spec.precision != "auto":
        raise TunedeckError("A limit on accuracy is for the precision auto. Add --precision auto, or remove the limit.")
    if spec.accuracy is None or spec.model.data is None:
        raise TunedeckError(
            "The precision auto needs real samples and a limit, as in --data samples.npz --accuracy cosine=0.995."
        )
    if ".py:" in (metric := parse_accuracy(spec.accuracy)[0]):
        placement.require_function(metric, "metric's")
    if spec.engine != "metaschedule" or spec.is_remote or spec.libraries:
        raise TunedeckError(
            "The precision auto needs the engine metaschedule, on this machine and without libraries. "
            "Otherwise use bfloat16, or submit a model that is quantized already."
        )


def check_cluster(spec: JobSpec) -> None:
    if spec.cluster is not None:
        known.require_dask()
        known.find(spec.cluster)


def job_fields(spec: JobSpec) -> dict[str, Any]:
    """Those of a job's state that its spec sets."""
    limits, every = msgspec.structs.asdict(spec.budget), spec.build.every
    time = limits.pop("time")
    seconds = None if time is None else parse_duration(time)
    limits["trials"] = limits["trials"] or (None if seconds else DEFAULT_TRIALS) if spec.tune else 0
    return {
        "group": spec.group,
        "tags": spec.tags,
        "note": spec.note,
        "cluster": spec.cluster,
        "priority": spec.priority,
        "search": spec.search,
        "round_trials": spec.tuning.round_trials,
        "budget": Budget(seconds=seconds, is_default=spec.tune and spec.budget == BudgetSpec(), **limits),
        "schedule": BuildSchedule(
            every_seconds=None if every is None else parse_duration(every), gain_percent=spec.build.gain
        ),
    }


def awaited(ledger: Ledger, spec: JobSpec, job: int | None = None) -> list[int]:
    """The jobs of `after` that have not ended. `job` is the one that would wait, if it exists already."""
    found = list(dict.fromkeys(each.id for each in map(ledger.find, spec.after) if not each.ended))
    ahead, seen = list(found), set(found)
    while ahead:
        if (number := ahead.pop()) == job:
            raise TunedeckError("The job would wait for itself, and never start. Name other jobs in `after`.")
        further = set(ledger.jobs[number].after) & ledger.jobs.keys() - seen
        ahead, seen = [*ahead, *further], seen | further
    return found


def effective(job: JobRecord, plan: Plan) -> JobSpec:
    """A spec that would make the job as it now is."""
    limits = msgspec.structs.asdict(job.budget)
    seconds = limits.pop("seconds")
    is_default = limits.pop("is_default")
    # A store may hold a budget that was extended past what a job file can say.
    limits["trials"] = min(limits["trials"] or 0, MAX_COUNT) or None
    budget = BudgetSpec() if is_default else BudgetSpec(time=seconds and _duration(seconds), **limits)
    now: dict[str, Any] = {"name": job.name, "priority": job.priority, "runtime": job.runtime, "threads": job.threads}
    now |= {"group": job.group, "tags": job.tags, "note": job.note, "after": job.after, "race": bool(job.race)}
    now["recipe"] = plan.spec.recipe_name
    return replace(plan.spec, budget=budget, tune=job.budget.trials != 0, paused=False, **now)


def why_fixed(key: str) -> str | None:
    """None for a key that `set` may change."""
    table = key.partition(".")[0]
    if key not in _FIXED and (key in _FREE or table in _FREE):
        return None
    return _FIXED.get(key) or _FIXED.get(table) or "it only counts when a job is submitted"


def change(ledger: Ledger, job: JobRecord, settings: Mapping[str, Any]) -> None:
    """A worker sees the new plan after its round, and makes way for one that has it."""
    if not settings:
        raise TunedeckError("Say what to set, as in trials=5000.")
    plan = ledger.store.plan(job.id)
    before = effective(job, plan)
    spec = jobfile.changed(before, settings)
    for key in settings:
        if why := why_fixed(key):
            raise TunedeckError(
                f"Cannot set {key} of {job.name}: {why}. `tunedeck clone {job.id} {key}=...` makes a job that has it."
            )
    if spec.tuning.flush_cache != before.tuning.flush_cache:
        raise TunedeckError(f"Cannot set tuning.flush_cache of {job.name}: {_OTHER_TIMES}.")
    check(spec)
    if "cluster" in settings:
        check_cluster(spec)
    fields = job_fields(spec)
    fields["schedule"] = replace(
        fields["schedule"], last_seconds=job.schedule.last_seconds, last_ms=job.schedule.last_ms
    )
    fields["name"] = job.name if spec.name in (None, job.name) else job_name(ledger, spec.name, "")
    fields["after"] = awaited(ledger, spec, job.id)
    tasks = task_filter.applied(job.tasks, spec.tasks) if spec.tasks != before.tasks else job.tasks
    fields["tasks"] = task_filter.capped(tasks, spec.budget.task_trials)
    if not set(settings) <= set(_LABELS):
        ledger.store.set_plan(job.id, replace(plan, spec=spec))
    ledger.update(job.id, **fields)
