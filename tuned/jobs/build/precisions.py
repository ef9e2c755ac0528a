"""The precision `auto`: building the fastest mixture of precisions that is as accurate as the job asks."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace

from protocol.spec import parse_accuracy
from protocol.state import Build, Mixture

from ...rules.delivery import Variant
from ...rules.job import JobRecord
from ...store.ledger import Ledger
from ...wire.building import Lowering, Mixed, Records, Tried
from ...wire.errors import Refusal
from ...wire.shapes import function_name
from . import bisect
from .bisect import Tuned
from .selection import Selection
from .variants import Faulty, Variants

# The lower precisions, from the most accurate. Those of one rank may each be the more accurate in some layer.
RANKS = {"float32": 0, "tf32": 1, "float16": 2, "bfloat16": 2, "8-bit": 3, "int8": 4, "rotated-int8": 4, "4-bit": 5}
# A build measures the layers' harms one by one for this share of the job's tuning time, or else for these seconds.
SEARCH_SHARE, LEAST_SEARCH_SECONDS = 0.25, 5


async def mixed(ledger: Ledger, build: Build, made: Variants, tuned: Tuned, untuned: Variant) -> Tuned:
    """`tuned` is in float32. It stays if no lower precision is faster, or if the mixture fails."""
    exact = tuned.variant or untuned
    job = tuned.offered
    if exact.fault or not (offers := _offers(ledger, job)):
        return tuned
    metric, limit = parse_accuracy(ledger.store.plan(job.id).spec.accuracy or "")

    def say(level: str, text: str) -> None:
        ledger.log(job.id, level, f"Build {build.id}: {text}")

    leaders = _leaders(exact)

    async def selected(precision: str, tasks: Collection[int]) -> Selection:
        own = {leaders.get(task) for task in tasks}
        lowered = {task: precision for task, leader in leaders.items() if leader in own}
        return await bisect.select(ledger, made, job, build.force_tuned, lowered)

    say("info", f"measuring what {', '.join(offers)} would gain and harm in each layer")
    lowered = {precision: await selected(precision, tasks) for precision, tasks in offers.items()}
    seconds = max(LEAST_SEARCH_SECONDS, SEARCH_SHARE * job.tuning_seconds)
    try:
        found = await made.mixed(exact, lowered, metric, limit, seconds)
    except (Faulty, Refusal) as fault:
        say("warning", f"it stays in float32, because the precisions cannot be measured: {fault}")
        return tuned
    if found.has_stepped_back:
        say("info", "a faster mixture met the limit on the search's samples, but not on the others")
    if found.unmeasured:
        say("info", f"the harms of {found.unmeasured} options are only estimated. Another build measures more of them")
    lowerings = [Lowering(name, lowered[name].records, calls) for name, calls in found.chosen.calls.items()]
    selection = replace(tuned.selection, lowerings=lowerings)
    variant = await made.of_mixture(selection, exact, metric, limit)
    if variant.fault:
        say(
            "warning",
            f"it stays in float32, because {'its mixture' if lowerings else 'even that'} {variant.fault}",
        )
        made.discard(variant)
        return tuned
    variant.mixtures = [_described(each, found) for each in found.front]
    return replace(tuned, selection=selection, variant=variant)


def _leaders(variant: Variant) -> dict[int, int]:
    """For each task, the first of its function's. With open sizes a function has several, which share one precision."""
    first: dict[str, int] = {}
    kernels = ((function_name(each.name), each.task) for each in variant.kernels if each.task is not None)
    return {task: first.setdefault(name, task) for name, task in kernels}


def _offers(ledger: Ledger, job: JobRecord) -> dict[str, list[int]]:
    """By lower precision, the tasks in which it was faster alone than every more accurate one."""
    offers = defaultdict(list)
    for task in job.needed_tasks:
        records: dict[str, Records] = bisect.by_precision(ledger, job, task)
        seconds = {precision: own[0]["seconds"] for precision, own in records.items()}
        for precision in (each for each in seconds if RANKS[each]):
            if all(seconds[precision] < theirs for other, theirs in seconds.items() if RANKS[other] < RANKS[precision]):
                offers[precision].append(task.index)
    return {precision: offers[precision] for precision in RANKS if precision in offers}


def _described(tried: Tried, found: Mixed) -> Mixture:
    return Mixture(
        latency_ms=1000 * tried.seconds,
        figure=tried.figure,
        limit=tried.limit,
        calls={precision: sum(map(len, calls.values())) for precision, calls in tried.calls.items()},
        is_built=tried == found.chosen,
    )
