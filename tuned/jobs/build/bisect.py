"""Making the tuned library, and when it is faulty, finding the record to blame and doing without it."""

from dataclasses import dataclass, replace

from protocol.state import Job, Task

from ...rules import choices
from ...rules.delivery import Variant
from ...store.ledger import Ledger
from ...wire.building import Records
from ...wire.tuning import rounds
from ..records import booking
from .selection import Selection
from .variants import Variants

MAX_REJECTED = 8  # in one build
SINGLED_OUT = 3  # tasks that round; after that many, all that gain less from it than a culprit stay exact too
GRAPH_TUNER_RECORDS = 200  # for each task
LAYOUT_RECORDS = 24  # likewise, among which to find one in the layout of the other shapes'


@dataclass
class Tuned:
    selection: Selection
    variant: Variant | None  # none if no record is worth applying
    rejected: list[tuple[Task, str]]

    @property
    def job(self) -> Job:
        return self.selection.job


async def _select(ledger: Ledger, variants: Variants, job: Job, force: bool) -> Selection:
    """The options that are ahead. A record goes with the graph tuner's choices, or other shapes' that follow it."""
    graph_tuner = ledger.store.plan(job.id).spec.graph_tuner  # it needs a record for every convolution
    tasks = [task for task in job.current_tasks if task.record_ms]
    tasks = [task for task in tasks if force or graph_tuner or task.record_ms == task.best_ms]
    replaced = choices.replaced_tasks(job.tasks)
    tasks = [task for task in tasks if task.index not in replaced]
    packs_for_shapes = bool(job.shapes) and job.target["kind"] == "llvm"
    others = GRAPH_TUNER_RECORDS if graph_tuner else LAYOUT_RECORDS if packs_for_shapes else 0
    groups = [ledger.store.records.best_records(job.id, task, others) for task in tasks]
    if packs_for_shapes and groups:
        groups = await variants.sharing_weights(groups, job, with_defaults=not force)

    def gain_ms(group: Records) -> float:
        task = job.tasks[group[0]["task"]]
        return task.weight * ((task.untuned_ms or 0) - (task.record_ms or 0))

    # Rounding errors add up, and bisection blames the last group, so that is to be the one that gains least.
    groups.sort(key=lambda group: (True, -gain_ms(group)) if _rounds(group) else (False, 0))
    return Selection(job, groups, choices.won_by_libraries(job))


def _rounds(group: Records) -> bool:
    return rounds(group[0]["schedule"])


async def make_tuned(ledger: Ledger, variants: Variants, job: int, force: bool, untuned_works: bool) -> Tuned:
    """If even the untuned library is faulty, no record is to blame."""
    rejected: list[tuple[Task, str]] = []
    suspects: set[int] = set()
    singled_out = 0
    while True:
        selection = await _select(ledger, variants, ledger.jobs[job], force)
        groups = selection.groups
        if not (groups or selection.won):
            return Tuned(selection, None, rejected)
        variant = await variants.tuned(selection)
        made = Tuned(selection, variant, rejected)
        if not variant.fault or not untuned_works or len(rejected) == MAX_REJECTED:
            return made
        count, fault = await _fewest_that_fail(variants, selection, variant.fault)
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


async def _fewest_that_fail(variants: Variants, selection: Selection, fault: str) -> tuple[int, str]:
    """By bisection, how many of the groups it takes to spoil the library. The last of them is the culprit."""
    works, fails = -1, len(selection.groups)
    while fails - works > 1:
        middle = (works + fails) // 2
        variant = await variants.tuned(replace(selection, groups=selection.groups[:middle]))
        works, fails, fault = (works, middle, variant.fault) if variant.fault else (middle, fails, fault)
        variants.discard(variant)
    return fails, fault
