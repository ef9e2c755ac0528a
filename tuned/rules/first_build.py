"""Which jobs deliver a build before they tune, and when that build serves a request for one."""

from protocol.state import BuildSummary, JobState

from . import lifecycle
from .job import JobRecord


def is_awaited(job: JobRecord) -> bool:
    """Whether the job's own worker is about to deliver it, or may be, as its tasks are not known yet.

    A layer's first design is near its best. TVM's default kernels are not, so a job without layers has no such build.
    """
    is_new = job.stage in (JobState.QUEUED, JobState.PREPARING) and job.untuned_ms is None and job.best_build is None
    will_tune = job.budget.trials != 0 and not job.trials and not lifecycle.is_held(job)
    return is_new and will_tune and (job.has_layers or not job.tasks)


def still_current(job: JobRecord) -> BuildSummary | None:
    """The first build, while the job has no record that another one could apply."""
    is_running = job.stage in (JobState.PREPARING, JobState.TUNING) and not lifecycle.is_held(job)
    return job.first_build if is_running and not any(task.record_ms for task in job.tasks) else None
