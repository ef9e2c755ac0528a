"""How a retrained model stands to its job's: whether it has the same graph, and which records its tasks take.

Its tasks may be other ones although its graph is the same, because a kernel has scalars and uniform weights folded in.
"""

import os
from collections.abc import Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from protocol.state import Build, Contest, Task

from . import choices, succession
from .job import JobRecord

_CONTEST_RESULTS = ("fixed_ms", "spared_ms", "error", "passed_over_ms")

Model = Mapping[str, Any]  # as the intake describes it


def title(model: str) -> str:
    """For a manifest, which is shipped, and so names no folder of this machine."""
    return os.path.basename(model) if os.path.isabs(model) else model


def tensor_difference(jobs: Model, own: Model) -> str | None:
    for side in ("inputs", "outputs"):
        if len(own[side]) != len(jobs[side]):
            return f"the number of its {side} is {len(own[side])}, and of the job's {len(jobs[side])}"
        for mine, theirs, name in zip(own[side], jobs[side], _names(own, side), strict=True):
            if _kind(mine) != _kind(theirs):
                return f"its {side[:-1]} {name} is {_kind(mine)}, and the job's is {_kind(theirs)}"
    if "bounds" in jobs and "bounds" not in own:
        return f"its sizes cannot stay open, as the job's do, because {own.get('why_fixed')}"
    return None


def renamed(jobs: Model, own: Model) -> list[str]:
    """A note for each input or output that a caller of the job's builds would not find."""
    sides = ("inputs", "outputs") if "serving" in jobs else ()
    pairs = ((side, *names) for side in sides for names in zip(_names(own, side), _names(jobs, side), strict=True))
    return [f"its {side[:-1]} {mine} is called {theirs} in the job" for side, mine, theirs in pairs if mine != theirs]


def _names(model: Model, side: str) -> list[str]:
    return [each["name"] for each in model["serving"][side]]


def _kind(tensor: Mapping[str, Any]) -> str:
    return f"{'x'.join(map(str, tensor['shape'])) or 'a scalar'} in {tensor['dtype']}"


def kernel_difference(job: JobRecord, lowered: Sequence[Task]) -> str | None:
    """For models that have no ONNX form to compare."""
    own = {each.title.partition(" +")[0] for each in lowered if not each.is_retired}
    jobs = {each.title.partition(" +")[0] for each in job.current_tasks}
    if gained := sorted(own - jobs):
        return f"it computes {gained[0]}, which the job's does not"
    return next((f"it does not compute {title}, as the job's does" for title in sorted(jobs - own)), None)


def predecessors(job: JobRecord, lowered: Sequence[Task]) -> dict[int, Task]:
    """For each new task, the job's that is most like it. `lowered` has the job's tasks at their own numbers."""
    lost_first = sorted(job.current_tasks, key=lambda task: not lowered[task.index].is_retired)
    found = {task.index: succession.predecessor(task, lost_first) for task in lowered[len(job.tasks) :]}
    return {index: task for index, task in found.items() if task}


def as_job(
    job: JobRecord, lowered: Sequence[Task], contests: Sequence[Contest], lenders: Mapping[int, Task]
) -> JobRecord:
    """The job as it would stand with the retrained model's tasks, each with its own results or its lender's."""
    own = dict(enumerate(job.tasks)) | dict(lenders)
    tasks = [
        replace(succession.kept(own[task.index], task), index=task.index) if task.index in own else task
        for task in lowered
    ]

    def with_results(contest: Contest) -> Contest:
        layer = own[contest.layer].index if contest.layer in own else contest.layer
        alike = (each for each in job.contests if (each.layer, each.library) == (layer, contest.library))
        earlier = next((each for each in alike if layer is not None or each.name == contest.name), None)
        return replace(contest, **{name: getattr(earlier, name) for name in _CONTEST_RESULTS}) if earlier else contest

    return choices.settled(replace(job, tasks=tasks, contests=list(map(with_results, contests))))


def verdict(job: JobRecord, best: Build | None) -> str | None:
    """Which library the job would deliver, tuned or untuned. None if only timing both can tell.

    Under MetaSchedule a record changes only its own kernel, and it has beaten that kernel's default.
    """
    is_judged = best and not (best.force_tuned or best.is_first)
    if best and is_judged and (best.delivered == "tuned" or best.trials == job.trials):
        return best.delivered
    return "tuned" if job.engine == "metaschedule" else None


def as_judged(retrained: JobRecord, best: Build | None) -> JobRecord:
    """With only those layers left to the engine that it won inside the job's best build."""
    won = {each.name for each in (best.contests if best else ()) if each.layer is not None and each.winner == "library"}
    return choices.passing_over(retrained, (each for each in choices.won_by_engine(retrained) if each.name not in won))
