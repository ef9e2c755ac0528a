"""What Tunedeck may notice of a job. docs/jobs.md lists the codes, which are stable."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from protocol import units
from protocol.causes import advice
from protocol.state import Finding, Task

from ..wire import shapes
from . import remaining_gain
from .job import JobRecord

SENSIBLE_TRIALS = 100  # for each task
MOST_NAMED = 3  # nodes in a finding

BUDGET_TOO_SMALL = "budget_too_small"
COST_MODEL_FAILED = "cost_model_failed"
FAILING_TRIALS = "failing_trials"
DEVICE_BUSY = "device_busy"
DEVICE_UNREACHABLE = "device_unreachable"
DISK_FULL = "disk_full"
NO_NODE = "no_node"
NODES_UNUSED = "nodes_unused"
NOISY_TIMINGS = "noisy_timings"
RECORDS_UNMATCHED = "records_unmatched"
STALLED = "stalled"
LOG_UNREADABLE = "log_unreadable"
TASK_SET_ASIDE = "task_set_aside"


def has(findings: Iterable[Finding], code: str) -> bool:
    return any(finding.code == code for finding in findings)


def first_line(text: str) -> str:
    return text.strip().partition("\n")[0][:300]


def disk_full(folder: str, lack: str) -> Finding:
    return Finding(
        code=DISK_FULL,
        message=f"The disk that holds {folder} has {lack}, so the job is paused.",
        advice="Free some space, with `tunedeck remove` for instance. The job resumes by itself.",
    )


def device_unreachable(problem: str) -> Finding:
    return Finding(
        code=DEVICE_UNREACHABLE,
        message=problem,
        advice="Check the tracker's address and the key, and start a server of the job's TVM version under it. "
        "The job spends nothing while it waits, and goes on by itself.",
    )


def device_busy(problems: Sequence[str]) -> Finding:
    return Finding(
        code=DEVICE_BUSY,
        message=f"The job has no GPU to time on: {'; '.join(problems)}.",
        advice="It spends nothing while it waits, and goes on by itself. `tunedeck undrain GPU` gives one back, "
        "and a job with --shared times beside other people's work.",
    )


def no_node(job: int, cluster: str, why: str) -> Finding:
    return Finding(
        code=NO_NODE,
        message=f"The cluster {cluster} {why}.",
        advice="The job spends nothing while it waits, and goes on by itself. `tunedeck cluster list` shows the "
        f"cluster, and `tunedeck set {job} cluster=none` moves the job to this machine.",
    )


def nodes_unused(faults: Mapping[str, str]) -> Finding:
    """`faults` are by the node's name."""
    named = [f"Node {name} {fault.rstrip('.')}." for name, fault in sorted(faults.items())]
    more = [f"{len(named) - MOST_NAMED} more are in `tunedeck devices`."] if named[MOST_NAMED:] else []
    return Finding(
        code=NODES_UNUSED,
        message=" ".join(named[:MOST_NAMED] + more),
        advice="A node needs this release of Tunedeck and the job's runtime. To time kernels, it also needs the "
        "job's model of CPU or GPU.",
    )


def noisy_timings(share: float) -> Finding:
    return Finding(
        code=NOISY_TIMINGS,
        message=f"Other processes took {share:.0%} of the job's cores during its timings, which makes them unreliable.",
        advice="Pause the job until the machine is quiet, or set `cores` in settings.toml to cores that are free.",
    )


def stalled(seconds: float) -> Finding:
    return Finding(
        code=STALLED,
        message=f"The job has had the CPU for {units.duration(seconds)} without finishing a trial.",
        advice="See its current step in `tunedeck status`. Pause the task that it is on to let the others go on.",
    )


def tasks_set_aside(tasks: Sequence[Task]) -> Finding:
    names = ", ".join(task.title for task in tasks[:3]) + (f" and {len(tasks) - 3} more" if len(tasks) > 3 else "")
    return Finding(
        code=TASK_SET_ASIDE,
        message=f"Set aside: {names}. {first_line(tasks[0].error or '')}",
        advice="The other tasks go on. Once the cause is mended, `tunedeck resume JOB --task TASK` tries again.",
    )


def nothing_to_tune(engine: str) -> Finding:
    return Finding(
        code="nothing_to_tune",
        message=f"The model has nothing that {engine} can tune, so it is built with TVM's default kernels.",
        advice="Ansor tunes reductions, AutoTVM convolutions and matrix products, and MetaSchedule any kernel.",
    )


def _time_for(job: JobRecord, trials: int) -> str:
    """What it needs beyond its budget to reach so many trials, at its own pace once it has one."""
    seconds = trials * job.tuning_seconds / job.trials - (job.budget.seconds or 0) if job.trials else 3600
    return f"{math.ceil(seconds / 3600)}h" if seconds >= 3600 else f"{max(1, math.ceil(seconds / 60))}m"


def budget_too_small(job: JobRecord) -> Finding:
    count = len(remaining_gain.that_matter(job))
    sensible = SENSIBLE_TRIALS * count
    limits = [
        f"{job.budget.trials} trials" if job.budget.trials else "",
        units.duration(job.budget.seconds) if job.budget.seconds else "",
    ]
    more = [
        f"--trials {max(1, sensible - (job.budget.trials or 0))}" if job.budget.trials else "",
        f"--time {_time_for(job, sensible)}" if job.budget.seconds else "",
    ]
    tasks = "1 task" if count == 1 else f"{count} tasks"
    return Finding(
        code=BUDGET_TOO_SMALL,
        message=f"A budget of {' or '.join(filter(None, limits))} is too small for {tasks}: "
        "the search will hardly get past its first guesses.",
        advice=f"About {sensible} trials would be sensible: `tunedeck extend {job.id} {' '.join(filter(None, more))}`.",
    )


def fixed_shapes(model: Mapping[str, Any]) -> Finding | None:
    if not (why := model.get("why_fixed")):
        return None
    sizes = "; ".join(shapes.title(each["dims"]) for each in model["serving"]["shapes"])
    return Finding(
        code="fixed_shapes",
        message=f"The sizes cannot stay open: {why}. The job has fixed shapes instead: {sizes}.",
        advice="A request is padded to the next shape where that is right. To choose the shapes, give lists of sizes.",
    )


def no_triton(why: str) -> Finding:
    return Finding(
        code="no_triton",
        message="The job has only TVM's own kernels, which use less of this GPU than constructed ones do.",
        advice=f"Constructed kernels need Triton, but {why} Then submit the model again.",
    )


def no_bfloat16() -> Finding:
    return Finding(
        code="no_bfloat16",
        message="This CPU has no bfloat16 instructions that Tunedeck can use, so it computes no faster in bfloat16.",
        advice="Only layers that are limited by reading their weights may gain. Remove precision to keep float32.",
    )


def failing_trials(job: int, causes: Sequence[str | None]) -> Finding:
    counts = Counter(filter(None, causes)).most_common()
    listed = ", ".join(f"{count} {cause}" for cause, count in counts)
    return Finding(
        code=FAILING_TRIALS,
        message=f"{sum(count for _, count in counts)} of the latest {len(causes)} trials failed: {listed}.",
        advice=f"{advice(counts[0][0])} `tunedeck trials {job} --failed` has the errors.",
    )


def cost_model_failed(runtime: str, error: str) -> Finding:
    return Finding(
        code=COST_MODEL_FAILED,
        message=f"The cost model failed inside xgboost, so the search goes on unguided: {first_line(error)}",
        advice=f"Reinstall xgboost in the runtime {runtime}; `tunedeck doctor` tries it. Then restart the daemon.",
    )


def log_stalled(job: int, seconds: float) -> Finding:
    return Finding(
        code=STALLED,
        message=f"The log has had no new record for over {units.duration(seconds)}.",
        advice=f"Check that the script still runs. If it has finished, `tunedeck cancel {job}` ends the watch.",
    )


def log_unreadable(problem: str) -> Finding:
    return Finding(code=LOG_UNREADABLE, message=problem, advice="The watch goes on once that is mended.")


def records_unmatched(job: JobRecord) -> Finding:
    bare = [task for task in job.tasks if task.unmatched and not task.record_ms]
    listed = "; ".join(f"{task.title}: {task.unmatched}" for task in bare[:3]) + (
        "; and others" if len(bare) > 3 else ""
    )
    return Finding(
        code=RECORDS_UNMATCHED,
        message=f"The log has no usable record for {len(bare)} of {len(job.current_tasks)} tasks. {listed}.",
        advice="A record fits only the shapes, layout, target and TVM version that it was tuned for. "
        "Give the script's --input, --target and --runtime, or tune those tasks.",
    )
