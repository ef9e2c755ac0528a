"""Which of a job's findings still ask for action. That changes when the job ends, and when it is extended again."""

from msgspec.structs import replace

from protocol.state import Finding, JobState, Task, TaskState

from . import findings, remaining_gain
from .build_findings import TRIALS_FOR_A_TASK
from .job import JobRecord

_PASSING = (findings.DISK_FULL, findings.STALLED, findings.LOG_UNREADABLE, findings.NO_NODE, findings.NODES_UNUSED)
_ONLY_NEWS = ("nothing_to_tune", "record_rejected", "no_bfloat16", "no_triton", "exact_shapes_only")
_OF_WRONG_BUILDS = ("wrong_output", "unverified", "needs_data")
# The advice for a job that has ended. A job that goes on again raises these anew if it has to.
_IN_HINDSIGHT = {
    findings.NOISY_TIMINGS: "The job has ended. `tunedeck compare {id}` times its build again.",
    findings.FAILING_TRIALS: "The job has ended. `tunedeck trials {id} --failed` has the errors.",
    findings.COST_MODEL_FAILED: "The job has ended. `tunedeck doctor` tries the cost model.",
}
_UNTUNED_TASKS = (findings.TASK_SET_ASIDE, "uncovered_tasks")
_CURED_BY_TUNING = ("uncovered_tasks", "untuned_faster")


def of_build(job: JobRecord, noticed: list[Finding]) -> list[Finding]:
    """A job that has nothing left to gain does not advise more tuning."""
    if job.end_reason != "nothing_to_gain":
        return noticed
    advice = f"More tuning would not change that. `tunedeck builds {job.id}` shows where the time goes."
    kept = (each for each in noticed if each.code not in _CURED_BY_TUNING)
    return [replace(each, advice=advice) if each.code == "slower_than_framework" else each for each in kept]


def set_aside(job: JobRecord) -> list[Task]:
    """The tasks that have failed and are worth a finding."""
    left_out = {task.index for task in job.needed_tasks} - {task.index for task in remaining_gain.that_matter(job)}
    return [task for task in job.tasks if task.ended == TaskState.FAILED and task.index not in left_out]


def has_unmatched_tasks(job: JobRecord) -> bool:
    return any(task.unmatched and not task.record_ms for task in remaining_gain.that_matter(job))


def settled(job: JobRecord) -> JobRecord:
    now = [each for finding in job.findings if (each := _as_it_stands(job, finding))]
    return job if now == job.findings else replace(job, findings=now)


def _as_it_stands(job: JobRecord, finding: Finding) -> Finding | None:
    code = finding.code
    if not job.ended:
        is_past = code in _IN_HINDSIGHT and not finding.actionable
        return None if is_past else replace(finding, actionable=code not in _ONLY_NEWS)
    if code in _PASSING:
        return None
    if code in _IN_HINDSIGHT:
        return replace(finding, advice=_IN_HINDSIGHT[code].format(id=job.id), actionable=False)
    if code in _UNTUNED_TASKS:
        trials = TRIALS_FOR_A_TASK * max(1, sum(not task.record_ms for task in remaining_gain.that_matter(job)))
        finding = replace(finding, advice=f"`tunedeck extend {job.id} --trials {trials}` tunes them.")
    is_given_up = job.stage == JobState.CANCELLED or job.end_reason == "lost_race"
    return replace(finding, actionable=code in _OF_WRONG_BUILDS or not (is_given_up or code in _ONLY_NEWS))
