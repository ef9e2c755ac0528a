"""What a build's profile says: where the time goes, why a kernel is not tuned, and how to estimate better."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from protocol.state import Finding, Gap, Kernel, Task, TaskState

from . import build_findings, choices, remaining_gain
from .job import JobRecord

UNTASKED_SHARE = 0.4  # of the latency, from which kernels that are no tasks are worth a finding
LIBRARY_SHARE = 0.1  # of the kernels' time, from which a library that could compete for it is worth a finding
SLOWER_THAN_FRAMEWORK = 1.5
NOTICEABLE_MS = 0.2  # below this, a latency is mostly the cost of a call


def profiled(kernels: Sequence[Kernel], profile: Mapping[str, Mapping[str, float]], latency_ms: float) -> list[Kernel]:
    """Kernels with their calls and times, slowest first. What the profiler itself adds is scaled away."""
    total_ms = sum(each["seconds"] for each in profile.values()) * 1000
    scale = 1000 * min(1, latency_ms / total_ms) if total_ms else 0
    known = {kernel.name: kernel for kernel in kernels}
    known |= {name: Kernel(name=name, source="default") for name in profile if name not in known}
    timed = [
        replace(known[name], calls=int(each["calls"]), ms=each["seconds"] * scale) for name, each in profile.items()
    ]
    return sorted(timed, key=lambda kernel: -(kernel.ms or 0))


def weighted(
    profiles: Sequence[Mapping[str, Mapping[str, float]]], shares: Sequence[float]
) -> dict[str, dict[str, float]]:
    """Of several shapes: each kernel's calls in one run of each, and its seconds in a mean request."""
    found: dict[str, dict[str, float]] = {}
    for profile, share in zip(profiles, shares, strict=True):
        for name, each in profile.items():
            total = found.setdefault(name, {"calls": 0, "seconds": 0})
            total["calls"] += each["calls"]
            total["seconds"] += each["seconds"] * share
    return found


def explained(job: JobRecord, kernels: Sequence[Kernel], applied: set[int], passed_over: bool) -> list[Kernel]:
    """`applied` are the tasks whose records were given to the tuned library; `passed_over` says that it lost."""

    def why(kernel: Kernel) -> str:
        if passed_over and (kernel.task is None or kernel.task in applied):
            return "the untuned model was delivered"
        if kernel.task is None:
            return f"{job.engine} has no task for it" if applied else "the model was built without records"
        task = job.tasks[kernel.task]
        if task.index in applied:
            return "TVM did not match its task's record"
        if task.record_ms is not None:
            return "it is faster than its task's best record"
        if task.ended == TaskState.SKIPPED:
            return "its task is skipped"
        if task.ended == TaskState.FAILED or task.paused:
            return f"its task is {'paused' if task.paused else 'set aside'}, and has no record"
        if task.unmatched and not task.trials:
            return task.unmatched
        return "no trial of its task gave a usable record" if task.trials else "its task has had no trial"

    return [replace(kernel, why=why(kernel)) if kernel.source == "default" else kernel for kernel in kernels]


def _alone_ms(task: Task, kernel: Kernel) -> float:
    return task.frequency * ((task.record_ms if kernel.source == "tuned" else task.untuned_ms) or 0)


def gap(job: JobRecord, kernels: Sequence[Kernel], latency_ms: float) -> Gap:
    """`job` is as it stood when the build took its records."""
    inside, alone = {"tuned": 0.0, "default": 0.0}, {"tuned": 0.0, "default": 0.0}
    for kernel in kernels:
        if kernel.task is not None:
            inside[kernel.source] += kernel.ms or 0
            alone[kernel.source] += (kernel.calls or 0) * _alone_ms(job.tasks[kernel.task], kernel)
    untasked = sum(kernel.ms or 0 for kernel in kernels if kernel.task is None)
    library = sum(kernel.ms or 0 for kernel in kernels if kernel.library)
    return Gap(
        measured_ms=latency_ms,
        tasks_ms=sum(alone.values()),
        tuned_ms=inside["tuned"] - alone["tuned"],
        default_ms=inside["default"] - alone["default"],
        untasked_ms=untasked - library,
        library_ms=library,
        overhead_ms=max(0.0, latency_ms - sum(inside.values()) - untasked),
    )


def calibrated(now: JobRecord, built_from: JobRecord, kernels: Sequence[Kernel], split: Gap) -> JobRecord:
    """The job with the build's real call counts as weights, and an estimate that would have been right."""
    contested = {index for choice in choices.of_job(now) for option in choice.options for index in option.calls}
    tasks = []
    for task, then in zip(now.tasks, built_from.tasks, strict=True):
        own = [kernel for kernel in kernels if kernel.task == task.index]
        alone = sum((kernel.calls or 0) * _alone_ms(then, kernel) for kernel in own)
        ratio = sum(kernel.ms or 0 for kernel in own) / alone if alone else 1.0
        weight = task.weight if task.index in contested else sum(kernel.calls or 0 for kernel in own)
        tasks.append(replace(task, weight=weight, in_model=ratio))
    rest_ms = split.untasked_ms + split.library_ms + split.overhead_ms - built_from.contests_ms
    return replace(now, tasks=tasks, rest_ms=rest_ms)


def coverage(job: JobRecord, kernels: Sequence[Kernel], latency_ms: float | None) -> list[Finding]:
    """Findings on the kernels that tuning has not reached."""
    spent = {task.index: 0.0 for task in job.tasks}
    for kernel in kernels:
        if kernel.task is not None:
            spent[kernel.task] += kernel.ms or 0
    if not any(spent.values()):  # the library has no kernel of the tasks', so their own times must do
        spent = {task.index: task.model_ms for task in job.tasks}
        whole = sum(spent.values())
    else:
        whole = latency_ms or 0
    bare = [(task, spent[task.index] / whole if whole else None) for task in job.current_tasks]
    left_out = remaining_gain.negligible({task.index: share for task, share in bare})
    bare = [(task, share) for task, share in bare if task.record_ms is None and task.index not in left_out]
    followers = {kernel.task for kernel in kernels if kernel.source == "tuned"}  # of another shape's record
    bare = [(task, share) for task, share in bare if task.index not in followers]
    bare = [(t, share) for t, share in bare if t.ended != TaskState.SKIPPED and (not t.unused or t.unused < t.weight)]
    bare = sorted(bare, key=lambda pair: -(pair[1] or 0))
    found = [build_findings.uncovered_tasks(job, bare)] if bare else []
    untasked = [kernel for kernel in kernels if kernel.task is None and not kernel.library]
    untasked_ms = sum(kernel.ms or 0 for kernel in untasked)
    if latency_ms and len(untasked) < len(kernels) and untasked_ms > max(UNTASKED_SHARE * latency_ms, NOTICEABLE_MS):
        found.append(build_findings.untunable_kernels(job, [(k.name, (k.ms or 0) / latency_ms) for k in untasked]))
    return found


def untried_libraries(kernels: Sequence[Kernel]) -> list[Finding]:
    total_ms = sum(kernel.ms or 0 for kernel in kernels)
    spent: dict[str, float] = {}
    for kernel in kernels:
        for name in kernel.untried:
            spent[name] = spent.get(name, 0) + (kernel.ms or 0)
    shares = {name: ms / total_ms for name, ms in sorted(spent.items()) if ms > LIBRARY_SHARE * total_ms}
    return [build_findings.untried_libraries(shares)] if shares else []


def against_framework(job: JobRecord, latency_ms: float | None) -> list[Finding]:
    if not latency_ms or not job.rival_ms:
        return []
    slower = latency_ms > max(SLOWER_THAN_FRAMEWORK * job.rival_ms, job.rival_ms + NOTICEABLE_MS)
    return [build_findings.slower_than_framework(job, latency_ms, job.rival_ms)] if slower else []
