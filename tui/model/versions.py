"""Which jobs are of one model, as it is retrained, renamed or tuned again. No I/O."""

from collections.abc import Iterable

from protocol import hub_names
from protocol.state import Job

MOST_JOBS = 20


def _source(job: Job) -> str:
    return hub_names.parse(job.model).name if hub_names.is_on_hub(job.model) else job.model


def _graph(job: Job) -> set[tuple[str, int]]:
    return {(task.title, task.weight) for task in job.current_tasks if not task.contender}


def of_model(job: Job, jobs: Iterable[Job]) -> list[Job]:
    """The latest of those that have its file, its name on the hub, or its tasks. It is among them."""
    source, graph = _source(job), _graph(job)
    kin = [
        each
        for each in jobs
        if each.id != job.id and each.build and (_source(each) == source or (graph and _graph(each) == graph))
    ]
    return [job, *kin[-MOST_JOBS + 1 :]]


def setting(job: Job) -> object:
    """Latencies compare only between jobs that have the same."""
    return job.device, job.target, job.threads, job.precision, [(each.dims, each.share) for each in job.shapes]
