"""Making the tuned library, and when it is faulty, finding the record to blame and doing without it."""

from dataclasses import dataclass, field

from protocol.state import Job, Task

from ...rules import contests, templates
from ...rules.delivery import Variant
from ...store.ledger import Ledger
from ...wire.building import Records
from ..records import booking
from .variants import Variants

MAX_REJECTED = 8  # in one build
GRAPH_TUNER_RECORDS = 200  # for each task


@dataclass
class Tuned:
    job: Job  # as it stood when the records were taken
    variant: Variant | None = None  # none if no record is worth applying
    applied: set[int] = field(default_factory=set)
    rejected: list[tuple[Task, str]] = field(default_factory=list)


def _records(ledger: Ledger, job: Job, force: bool) -> list[Records]:
    """For each task whose record is to be applied, that record and any others that the engine may choose from."""
    graph_tuner = ledger.store.plan(job.id).spec.graph_tuner  # it needs a record for every convolution
    tasks = [task for task in job.tasks if task.record_ms and (force or graph_tuner or task.record_ms == task.best_ms)]
    losers = templates.losers(job.tasks)
    tasks = [task for task in tasks if task.index not in losers]
    return [ledger.store.records.best_records(job.id, task, GRAPH_TUNER_RECORDS * graph_tuner) for task in tasks]


def _joined(groups: list[Records]) -> Records:
    return [record for group in groups for record in group]


async def make_tuned(ledger: Ledger, variants: Variants, job: int, force: bool, untuned_works: bool) -> Tuned:
    """If even the untuned library is faulty, no record is to blame."""
    rejected: list[tuple[Task, str]] = []
    suspects: set[int] = set()
    while True:
        now = ledger.jobs[job]
        groups, won = _records(ledger, now, force), contests.won(now)
        if not (groups or won):
            return Tuned(now, rejected=rejected)
        variant = await variants.tuned(_joined(groups), won)
        made = Tuned(now, variant, {group[0]["task"] for group in groups}, rejected)
        if not variant.fault or not untuned_works or len(rejected) == MAX_REJECTED:
            return made
        count, fault = await _fewest_that_fail(variants, groups, won, variant.fault)
        if not count and won:  # it is faulty with no record at all
            ledger.log(job, "warning", f"The libraries are left out, because with them the model {fault}")
            for index in won:
                ledger.update_contest(job, index, error=f"with the libraries, the model {fault}")
            variants.discard(variant)
            continue
        if not count:
            return made
        culprit = groups[count - 1][0]
        # A fault that was seen only once may have been the machine's, and would fall on the last record.
        if count < len(groups) or culprit["id"] in suspects:
            rejected.append((now.tasks[culprit["task"]], fault))
            booking.reject(ledger, job, culprit["task"], culprit["id"], fault)
        suspects.add(culprit["id"])
        variants.discard(variant)


async def _fewest_that_fail(variants: Variants, groups: list[Records], won: list[int], fault: str) -> tuple[int, str]:
    """By bisection, how many of the groups it takes to spoil the library. The last of them is the culprit."""
    works, fails = -1, len(groups)
    while fails - works > 1:
        middle = (works + fails) // 2
        variant = await variants.tuned(_joined(groups[:middle]), won)
        works, fails, fault = (works, middle, variant.fault) if variant.fault else (middle, fails, fault)
        variants.discard(variant)
    return fails, fault
