"""A race between the jobs of one model in a group: when to judge it, who has lost, and who gets their budget."""

import statistics
from collections import defaultdict
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from protocol.spec import MAX_COUNT
from protocol.state import CHECKPOINTS, Budget, Compared, JobState

from .job import JobRecord
from .lifecycle import is_held
from .progress import MOST_SECONDS

FAIR_START = 0.2  # of its budget, before which no job is stopped
LATE_MARGIN, EARLY_MARGIN = 1.05, 1.65  # how far behind the leader a job may be, at the end and at the start


def heats(jobs: Iterable[JobRecord]) -> dict[tuple[str | None, str], list[JobRecord]]:
    """Those that can be judged now. A job that is done stays in as a rival."""
    found = defaultdict(list)
    for job in jobs:
        if (
            job.race
            and not job.race.lost
            and (is_running(job) or (job.stage in (JobState.BUILDING, JobState.DONE) and job.built_ms))
        ):
            found[job.group, job.race.heat].append(job)
    return found


def is_running(job: JobRecord) -> bool:
    return job.stage == JobState.TUNING and not is_held(job) and job.covered_seconds is not None


def checkpoint(heat: Sequence[JobRecord]) -> int | None:
    """The one that the heat has reached, if it has not been judged yet."""
    running = [job for job in heat if is_running(job)]
    if not running or len(heat) < 2:
        return None
    reached = min(CHECKPOINTS, int(statistics.fmean(job.progress or 0 for job in running) * (CHECKPOINTS + 1)))
    return reached if any(job.race and job.race.checkpoints < reached for job in running) else None


def has_lost(job: JobRecord, own: Compared, leader_ms: float) -> bool:
    """`job` is as it stood when it was built. The more budget it has left, the further behind it may be."""
    spent = job.progress or 0
    margin = EARLY_MARGIN + spent * (LATE_MARGIN - EARLY_MARGIN)
    return spent >= FAIR_START and own.behind and (own.latency_ms or 0) > margin * leader_ms


def inherited(heirs: Sequence[JobRecord], loser: JobRecord) -> list[Budget]:
    """Each heir's budget, with an even part of the trials and the time that the loser has left."""
    trials = max(0, (loser.budget.trials or 0) - loser.trials)
    seconds = max(0.0, (loser.budget.seconds or 0) - loser.tuning_seconds)
    budgets = []
    for place, budget in enumerate(heir.budget for heir in heirs):
        part = trials // len(heirs) + (place < trials % len(heirs))
        budgets.append(
            replace(
                budget,
                trials=budget.trials and min(MAX_COUNT, budget.trials + part),
                seconds=budget.seconds and min(MOST_SECONDS, budget.seconds + seconds / len(heirs)),
            )
        )
    return budgets
