"""Which option computes each part of a model that has several, and how far the others are still worth tuning.

A contest is a choice between a library and the tuned kernels. A task with alternatives, such as AutoTVM's other
templates or Winograd's method, is a choice among those tasks. Only `of_job` knows the kinds.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from protocol.state import Contest, Job, Task

FAR = 2  # times the winner's time
FAIR_TRIALS = 128  # before a task is judged, as a space may be large, and its first candidates say little
SETTLED_GAIN = 0.05  # a task that has lately gained more may yet catch up


@dataclass(frozen=True)
class Option:
    """One way to compute a part of the model. Its times are of one run of the model."""

    calls: Mapping[int, int]  # by task
    fixed_ms: float | None  # of what is no task, such as a library's calls or a change of layout
    error: str | None
    ms: float | None  # in all; None if it has an error, or until all of it has been timed
    is_ready: bool  # whether a build could take it now


@dataclass(frozen=True)
class Choice:
    options: Sequence[Option]  # the first one wins a tie, or if none has been timed

    @property
    def winner(self) -> Option:
        timed = (each for each in self.options if each.is_ready and each.ms is not None)
        return min(timed, key=lambda each: each.ms or 0, default=self.options[0])

    @property
    def losers(self) -> list[Option]:
        winner = self.winner
        return [each for each in self.options if each is not winner]


def _own_ms(task: Task) -> float | None:
    """An alternative has no default kernel of its own, so only its record speaks for it."""
    return task.best_ms if task.alternative_to is None else task.record_ms


def _option(
    tasks: Sequence[Task],
    calls: Mapping[int, int],
    fixed_ms: float | None = 0,
    error: str | None = None,
    replaced: Collection[int] = (),
) -> Option:
    """The tasks in `replaced` have lost their calls in a smaller choice, so they take no time."""
    used = [(tasks[index], count) for index, count in calls.items() if index not in replaced]
    ms = None
    if fixed_ms is not None and not error and all(_own_ms(task) is not None for task, _ in used):
        ms = fixed_ms + sum(count * (_own_ms(task) or 0) for task, count in used)
    return Option(calls, fixed_ms, error, ms, is_ready=all(_own_ms(task) == task.best_ms for task, _ in used))


def _among_alternatives(tasks: Sequence[Task]) -> list[Choice]:
    rivals: dict[int, list[Task]] = {}
    for task in tasks:
        if task.alternative_to is not None:
            rivals.setdefault(task.alternative_to, [tasks[task.alternative_to]]).append(task)
    return [Choice([_option(tasks, {task.index: task.weight}) for task in each]) for each in rivals.values()]


def replaced_tasks(tasks: Sequence[Task]) -> set[int]:
    """The tasks whose calls go to another task, and whose records a build therefore leaves out."""
    return {index for choice in _among_alternatives(tasks) for option in choice.losers for index in option.calls}


def _of_contests(job: Job) -> Iterator[Choice]:
    """The library is the last option, and the only one for what is offloaded."""
    replaced = replaced_tasks(job.tasks) if job.contests else ()
    for contest in job.contests:
        tuned = _option(job.tasks, contest.replaces, contest.spared_ms, None, replaced)
        library = _option(job.tasks, contest.leaves, contest.fixed_ms, contest.error, replaced)
        yield Choice([library] if contest.mode == "offload" else [tuned, library])


def of_job(job: Job) -> list[Choice]:
    return [*_among_alternatives(job.tasks), *_of_contests(job)]


def _shown(contest: Contest, choice: Choice) -> Contest:
    *tuned, library = choice.options
    winner = "library" if choice.winner is library else "tuned"
    return replace(contest, library_ms=library.ms, tuned_ms=tuned[0].ms if tuned else None, winner=winner)


def settled(job: Job) -> Job:
    """The job with the calls that its losing options give up, and with each contest's times and winner."""
    if not (choices := of_job(job)):
        return job
    unused = sum((Counter(option.calls) for choice in choices for option in choice.losers), Counter[int]())
    tasks = [replace(task, unused=min(task.weight, unused[task.index])) for task in job.tasks]
    return replace(job, tasks=tasks, contests=list(map(_shown, job.contests, _of_contests(job))))


def won_by_libraries(job: Job) -> list[int]:
    return [contest.index for contest in job.contests if contest.mode == "compete" and contest.winner == "library"]


def stakes(job: Job) -> list[float]:
    """For each task, the share of its time that counts towards getting trials.

    A losing option counts as if it took the winner's time. Otherwise, the slower it was, the more trials it would get.
    """
    shares = [1.0] * len(job.tasks)
    for choice in of_job(job):
        winner_ms = choice.winner.ms
        for option in choice.losers:
            for index, count in option.calls.items():
                task = job.tasks[index]
                if winner_ms and option.ms and task.best_ms and task.weight:
                    counted = (_own_ms(task) or task.best_ms) * winner_ms / option.ms
                    shares[index] *= 1 - min(1, count / task.weight) * max(0, 1 - counted / task.best_ms)
    return shares


def _may_win(option: Option, choice: Choice, tasks: Sequence[Task]) -> bool:
    """The first option always gets its fair trials, since a build falls back on it if the winner proves wrong."""
    if option.error or not (winner_ms := choice.winner.ms):
        return not option.error
    if option is not choice.options[0] and (option.fixed_ms or 0) > winner_ms:
        return False
    own = (tasks[index] for index in option.calls)
    is_tried = all(task.ended or (task.trials >= FAIR_TRIALS and task.recent_gain < SETTLED_GAIN) for task in own)
    return not (is_tried and (option.ms or 0) > FAR * winner_ms)


def outdone(job: Job) -> list[Task]:
    """The open tasks whose every call is in an option that will not win."""
    lost: Counter[int] = Counter()
    for choice in of_job(job):
        for option in choice.losers:
            if not _may_win(option, choice, job.tasks):
                lost.update(option.calls)
    return [task for task in job.tasks if not task.ended and 0 < task.weight <= lost[task.index]]
