"""Whether a library or the tuned kernels get each subgraph, and which tasks are no longer worth tuning."""

from collections import Counter
from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from protocol.state import Contest, Job, Task

from . import templates

FAR = 2  # times the library's time
FAIR_TRIALS, SETTLED_GAIN = 32, 0.05  # what a task gets, and is down to, before it is judged


def _side_ms(fixed_ms: float | None, calls: Mapping[int, int], tasks: Sequence[Task]) -> float | None:
    losers = templates.losers(tasks)
    calls = {index: count for index, count in calls.items() if index not in losers}
    if fixed_ms is None or any(tasks[index].best_ms is None for index in calls):
        return None
    return fixed_ms + sum(count * (tasks[index].best_ms or 0) for index, count in calls.items())


def _judged(contest: Contest, tasks: Sequence[Task]) -> Contest:
    library_ms = None if contest.error else _side_ms(contest.fixed_ms, contest.leaves, tasks)
    if contest.mode == "offload":
        return replace(contest, library_ms=library_ms, winner="library")
    tuned_ms = _side_ms(contest.spared_ms, contest.replaces, tasks)
    wins = library_ms is not None and (tuned_ms is None or library_ms < tuned_ms)
    return replace(contest, library_ms=library_ms, tuned_ms=tuned_ms, winner="library" if wins else "tuned")


def settled(job: Job) -> Job:
    """With each contest's times and winner as they follow from the tasks', and the calls that the losers give up."""
    if not job.contests and not templates.families(job.tasks):
        return job
    contests = [_judged(contest, job.tasks) for contest in job.contests]
    unused = Counter({index: job.tasks[index].weight for index in templates.losers(job.tasks)})
    for contest in contests:
        unused.update(contest.replaces if contest.winner == "library" else contest.leaves)
    tasks = [replace(task, unused=min(task.weight, unused[task.index])) for task in job.tasks]
    return replace(job, contests=contests, tasks=tasks)


def won(job: Job) -> list[int]:
    return [contest.index for contest in job.contests if contest.mode == "compete" and contest.winner == "library"]


def outdone(job: Job) -> list[Task]:
    """The open tasks whose every call is on a side that will not win."""
    lost: Counter[int] = Counter()
    for contest in job.contests:
        rivals = [job.tasks[index] for index in contest.replaces]
        tried = all(t.ended or (t.trials >= FAIR_TRIALS and t.recent_gain < SETTLED_GAIN) for t in rivals)
        if contest.error or (contest.tuned_ms and contest.fixed_ms and contest.tuned_ms < contest.fixed_ms):
            lost.update(contest.leaves)
        elif tried and contest.tuned_ms and contest.library_ms and contest.tuned_ms > FAR * contest.library_ms:
            lost.update(contest.replaces)
    return [task for task in job.tasks if not task.ended and 0 < task.weight <= lost[task.index]]
