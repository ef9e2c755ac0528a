"""Making the tuned library, and when it is faulty, finding the record to blame and doing without it."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, replace

from protocol.state import Task

from ...rules import choices
from ...rules.delivery import Variant
from ...rules.job import JobRecord
from ...store.ledger import Ledger
from ...wire.building import Records, Shared
from ...wire.tuning import precision_of, rounds
from ..records import booking
from .selection import Selection
from .variants import Variants

MAX_REJECTED = 8  # in one build
SINGLED_OUT = 3  # tasks that round; after that many, all that gain less from it than a culprit stay exact too
GRAPH_TUNER_RECORDS = 200  # for each task
OTHER_RECORDS = 24  # likewise, among which to find runners-up, and one in the layout that a shared weight has


@dataclass
class Tuned:
    selection: Selection
    variant: Variant | None  # none if no record is worth applying
    rejected: list[tuple[Task, str]]
    offered: JobRecord  # as it then stood, with the layers that the engine leads in

    @property
    def job(self) -> JobRecord:
        return self.selection.job


async def select(
    ledger: Ledger, variants: Variants, job: JobRecord, force: bool, lowered: Mapping[int, str] | None = None
) -> Selection:
    """The options that are ahead, as far as their copies of the weights fit the build's size.

    A record goes with the graph tuner's choices, or with the records that follow it for the sake of a shared weight.
    Under the precision `auto`, a task has float32 unless `lowered` gives it another.
    """
    graph_tuner = ledger.store.plan(job.id).spec.graph_tuner  # it needs a record for every convolution
    tasks = [task for task in job.needed_tasks if task.record_ms]
    tasks = [task for task in tasks if force or graph_tuner or task.record_ms == task.best_ms]
    others = GRAPH_TUNER_RECORDS if graph_tuner else OTHER_RECORDS
    if job.precision == "auto":
        own = (by_precision(ledger, job, task).get((lowered or {}).get(task.index, "float32")) for task in tasks)
        records = [each[:others] for each in own if each]
    else:
        records = [ledger.store.records.best_records(job.id, task, others) for task in tasks]
    shared = Shared(records, choices.won(job), [])
    if not graph_tuner and (shared.groups or shared.won):
        shared = await variants.sharing_weights(shared.groups, job, with_defaults=not force)

    def gain_ms(group: Records) -> float:
        task = job.tasks[group[0]["task"]]
        return task.weight * ((task.untuned_ms or 0) - (task.record_ms or 0))

    # Rounding errors add up, and bisection blames the last group, so that is to be the one that gains least.
    groups = sorted(shared.groups, key=lambda group: (True, -gain_ms(group)) if _rounds(group) else (False, 0))
    return Selection(choices.with_winners(job, shared.won), groups, shared.won, shared.runners_up)


def by_precision(ledger: Ledger, job: JobRecord, task: Task) -> dict[str, Records]:
    """All of its records, the best first."""
    records: dict[str, Records] = {}
    for record in ledger.store.records.best_records(job.id, task, task.trials + (task.inherited or 0)):
        records.setdefault(precision_of(record["schedule"]), []).append(record)
    return records


def _rounds(group: Records) -> bool:
    return rounds(group[0]["schedule"])


async def make_tuned(ledger: Ledger, variants: Variants, job: int, force: bool, untuned_works: bool) -> Tuned:
    """With our kernel for every layer. If even the untuned library is faulty, no record is to blame."""
    rejected: list[tuple[Task, str]] = []
    suspects: set[int] = set()
    singled_out = 0
    while True:
        offered = ledger.jobs[job]
        selection = await select(ledger, variants, choices.passing_over(offered, choices.won_by_engine(offered)), force)
        groups = selection.groups
        if not (groups or selection.won):
            return Tuned(selection, None, rejected, offered)
        variant = await variants.tuned(selection)
        made = Tuned(selection, variant, rejected, offered)
        if not variant.fault or not untuned_works or len(rejected) == MAX_REJECTED:
            return made
        count, fault = await fewest_groups_that_fail(variants, selection, variant.fault)
        if not count and selection.won:  # it is faulty with no record at all
            ledger.log(job, "warning", f"Vendors' libraries are left out, because with them the model {fault}")
            for index in selection.won:
                ledger.update_contest(job, index, error=f"with the libraries, the model {fault}")
            variants.discard(variant)
            continue
        if not count:
            return made
        culprit = groups[count - 1][0]
        if variant.mismatch and _rounds(groups[count - 1]):
            singled_out += 1
            for group in groups[count - 1 : count if singled_out <= SINGLED_OUT else None]:
                booking.keep_exact(ledger, job, group[0]["task"], fault)
        # A fault that was seen only once may have been the machine's, and would fall on the last record.
        elif count < len(groups) or culprit["id"] in suspects:
            rejected.append((selection.job.tasks[culprit["task"]], fault))
            booking.reject(ledger, job, culprit["task"], culprit["id"], fault)
        suspects.add(culprit["id"])
        variants.discard(variant)


async def fewest_groups_that_fail(variants: Variants, selection: Selection, fault: str) -> tuple[int, str]:
    async def with_first(count: int) -> Variant:
        return await variants.tuned(replace(selection, groups=selection.groups[:count]))

    return await fewest_that_fail(variants, with_first, -1, len(selection.groups), fault)


async def fewest_that_fail(
    variants: Variants, with_first: Callable[[int], Awaitable[Variant]], works: int, fails: int, fault: str
) -> tuple[int, str]:
    """By bisection, how many parts it takes to spoil the library, and how. The last of them is the culprit."""
    while fails - works > 1:
        middle = (works + fails) // 2
        variant = await with_first(middle)
        works, fails, fault = (works, middle, variant.fault) if variant.fault else (middle, fails, fault)
        variants.discard(variant)
    return fails, fault
