"""Which option computes each part of a model that has several, and how far the others are still worth tuning.

A contest is a choice between a library and the tuned kernels. A task with alternatives, such as AutoTVM's other
templates or Winograd's method, is a choice among those tasks. Under Ansor and AutoTVM a layer is a choice between our
kernel and the engine's own. They nest: alternatives are settled first, then layers, and then libraries.
"""

import dataclasses
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from protocol.state import Contest, JobFacts, Kernel, Task

from .faster import CLEARLY, is_faster
from .job import JobRecord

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
    is_engines: bool = False  # it is the engine's own kernels for a layer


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
    settled_ms: Mapping[int, float] | None = None,
) -> Option:
    """`settled_ms` has what a call takes, for the tasks that have lost theirs in a smaller choice."""
    settled_ms = settled_ms or {}
    own = [tasks[index] for index in calls if index not in settled_ms]
    ms = None
    if fixed_ms is not None and not error and all(_own_ms(task) is not None for task in own):
        ms = fixed_ms + sum(count * settled_ms.get(index, _own_ms(tasks[index]) or 0) for index, count in calls.items())
    return Option(calls, fixed_ms, error, ms, is_ready=all(_own_ms(task) == task.best_ms for task in own))


def _among_alternatives(tasks: Sequence[Task]) -> list[Choice]:
    rivals: dict[int, list[Task]] = {}
    for task in tasks:
        if task.alternative_to is not None:
            rivals.setdefault(task.alternative_to, [tasks[task.alternative_to]]).append(task)
    return [Choice([_option(tasks, {task.index: task.weight}) for task in each]) for each in rivals.values()]


def replaced_tasks(tasks: Sequence[Task]) -> set[int]:
    """The tasks whose calls go to another task, and whose records a build therefore leaves out."""
    return {index for choice in _among_alternatives(tasks) for option in choice.losers for index in option.calls}


def of_layers(job: JobFacts) -> dict[int, Choice]:
    """By their contests. Our kernel is the first option, and the engine's own kernels are the second."""
    contests = [contest for contest in job.contests if contest.layer is not None]
    replaced = dict.fromkeys(replaced_tasks(job.tasks), 0.0) if contests else {}
    alternatives = {task.index: task.alternative_to for task in job.tasks if task.alternative_to is not None}
    choices = {}
    for contest in contests:
        ours = _option(job.tasks, contest.replaces, contest.spared_ms)
        others = {index: contest.leaves[usual] for index, usual in alternatives.items() if usual in contest.leaves}
        theirs = _option(job.tasks, others | contest.leaves, contest.fixed_ms, contest.error, replaced)
        called = [job.tasks[index] for index in theirs.calls if index not in replaced]
        ms = theirs.ms if all(task.record_ms for task in called) else None
        is_tuned = all(task.record_ms == task.best_ms for task in called)
        # The two sides were timed apart, so only a clear lead counts. It takes one more to undo a build's verdict.
        to_beat = [ours.ms or 0, *filter(None, [contest.passed_over_ms])]
        is_ready = is_tuned and is_faster([ms or 0], [min(to_beat)], CLEARLY)
        choices[contest.index] = Choice([ours, dataclasses.replace(theirs, ms=ms, is_ready=is_ready, is_engines=True)])
    return choices


def _of_contests(job: JobFacts) -> dict[int, Choice]:
    """A library is the last option, and the only one for what is offloaded."""
    choices = of_layers(job)
    if not (of_libraries := [contest for contest in job.contests if contest.layer is None]):
        return choices
    settled_ms = dict.fromkeys(replaced_tasks(job.tasks), 0.0)
    for contest in job.contests:
        if contest.layer is not None and (winner := choices[contest.index].winner).is_engines:
            settled_ms[contest.layer] = (winner.ms or 0) / contest.replaces[contest.layer]
    for contest in of_libraries:
        tuned = _option(job.tasks, contest.replaces, contest.spared_ms, None, settled_ms)
        library = _option(job.tasks, contest.leaves, contest.fixed_ms, contest.error, settled_ms)
        choices[contest.index] = Choice([library] if contest.mode == "offload" else [tuned, library])
    return choices


def of_job(job: JobFacts) -> list[Choice]:
    return [*_among_alternatives(job.tasks), *_of_contests(job).values()]


def _calls(options: Iterable[Option]) -> Counter[int]:
    calls: Counter[int] = Counter()
    for option in options:
        calls.update(option.calls)
    return calls


def _shown(contest: Contest, choice: Choice) -> Contest:
    *tuned, library = choice.options
    winner = "library" if choice.winner is library else "tuned"
    return replace(contest, library_ms=library.ms, tuned_ms=tuned[0].ms if tuned else None, winner=winner)


def _named(contest: Contest) -> Contest:
    """A layer's contest with its winner's name and lead."""
    ours = (contest.backend, contest.tuned_ms)
    theirs = (contest.library, contest.library_ms)
    (name, winner_ms), (_, loser_ms) = (theirs, ours) if contest.winner == "library" else (ours, theirs)
    speed_up = round(loser_ms / winner_ms, 3) if winner_ms and loser_ms and contest.winner != "untuned" else None
    return replace(contest, won_by=name, speed_up=speed_up)


def settled(job: JobRecord) -> JobRecord:
    """The job with the calls that its losing options give up, and with each contest's times and winner."""
    by_contest = _of_contests(job)
    if not (choices := [*_among_alternatives(job.tasks), *by_contest.values()]):
        return job
    unused = _calls(option for choice in choices for option in choice.losers)
    of_libraries = (by_contest[contest.index] for contest in job.contests if contest.layer is None)
    taken = _calls(option for choice in of_libraries for option in choice.losers)
    contests = []
    for contest in job.contests:
        choice = by_contest[contest.index]
        contest = _shown(contest, choice)
        if contest.layer is not None:
            layer = job.tasks[contest.layer]
            lost = min(1, taken[layer.index] / max(1, layer.weight))  # to libraries, whichever side has the layer
            if choice.winner.is_engines:
                unused.update({index: round(lost * count) for index, count in choice.winner.calls.items()})
            trials = sum(job.tasks[index].trials for index in choice.options[-1].calls)
            backend = layer.record_backend or layer.backend
            contest = _named(replace(contest, backend=backend, trials=trials, frequency=layer.frequency * (1 - lost)))
        contests.append(contest)
    contending = _calls(option for choice in choices for option in choice.options if option.is_engines)
    tasks = [
        replace(task, unused=min(task.weight, unused[task.index]), contender=0 < task.weight <= contending[task.index])
        for task in job.tasks
    ]
    return replace(job, tasks=tasks, contests=contests)


def as_built(contest: Contest, kernels: Sequence[Kernel], is_tuned: bool) -> Contest:
    """As it is in a delivered library that has these kernels."""
    if contest.mode == "compete" and not is_tuned:
        contest = replace(contest, winner="untuned")
    if contest.layer is None:
        return contest
    backend = next((kernel.backend for kernel in kernels if kernel.task == contest.layer), None)
    return _named(replace(contest, backend=backend or contest.backend))


def won(job: JobRecord) -> list[int]:
    """The contests that a library or the engine has won."""
    return [contest.index for contest in job.contests if contest.mode == "compete" and contest.winner == "library"]


def is_open(contest: Contest) -> bool:
    """Whether a build may give it to its library, or to the engine.

    A library may get one that it lost, so that shapes agree on a weight. The engine's kernels have to earn each layer.
    """
    is_timed = contest.library_ms is not None and contest.tuned_ms is not None
    return is_timed and (contest.layer is None or contest.winner == "library")


def with_winners(job: JobRecord, won: Collection[int]) -> JobRecord:
    """The job as a build has it that gives just these contests to the libraries and the engine."""
    contests = [
        replace(each, winner="library" if each.index in won else "tuned") if each.mode == "compete" else each
        for each in job.contests
    ]
    return replace(job, contests=contests)


def won_by_engine(job: JobRecord) -> list[Contest]:
    """The layers that the engine has won, the one that gains most from that first."""
    contests = [each for each in job.contests if each.layer is not None and each.winner == "library"]
    return sorted(contests, key=lambda contest: -gain_ms(contest))


def gain_ms(contest: Contest) -> float:
    """What a mean request saves if the library or the engine has the contest."""
    return contest.frequency * ((contest.tuned_ms or 0) - (contest.library_ms or 0))


def passing_over(job: JobRecord, contests: Iterable[Contest]) -> JobRecord:
    """The job with these layers left to our kernels, until the engine's are clearly faster than they were there."""
    times = {contest.index: contest.library_ms for contest in contests}
    marked = [replace(each, passed_over_ms=times.get(each.index, each.passed_over_ms)) for each in job.contests]
    return settled(replace(job, contests=marked))


def with_error(job: JobRecord, contest: Contest, error: str) -> JobRecord:
    contests = [replace(each, error=error) if each.index == contest.index else each for each in job.contests]
    return settled(replace(job, contests=contests))


def to_time(job: JobRecord, about_to_tune: int | None = None) -> list[Contest]:
    """The contests whose kernels that are no tasks must be timed now.

    A layer's wait until each of the engine's tasks for it has a record or is about to get one, as most never do.
    """
    usual = [task.index if task.alternative_to is None else task.alternative_to for task in job.tasks]
    recorded = {usual[task.index] for task in job.tasks if task.record_ms or task.index == about_to_tune}
    untimed = (contest for contest in job.contests if contest.fixed_ms is None and not contest.error)
    return [each for each in untimed if each.layer is None or all(usual[index] in recorded for index in each.leaves)]


def stakes(job: JobFacts) -> list[float]:
    """For each task, the share of its time that counts towards getting trials.

    A losing option counts as if it took the winner's time. Otherwise, the slower it was, the more trials it would get.
    The engine's kernels for a layer that they have not won do not count, because they have a share of their own.
    """
    choices = of_job(job)
    idle = _calls(option for choice in choices for option in choice.losers if option.is_engines)
    shares = [max(0.0, 1 - idle[task.index] / max(1, task.weight)) for task in job.tasks]
    for choice in choices:
        winner_ms = choice.winner.ms
        for option in choice.losers:
            for index, count in option.calls.items():
                task = job.tasks[index]
                if winner_ms and option.ms and task.best_ms and task.weight and not option.is_engines:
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


def outdone(job: JobRecord) -> list[Task]:
    """The open tasks whose every call is in an option that will not win."""
    lost = _calls(each for choice in of_job(job) for each in choice.losers if not _may_win(each, choice, job.tasks))
    return [task for task in job.tasks if not task.ended and 0 < task.weight <= lost[task.index]]
