"""Trying each task's runners-up inside the whole model, in turns with its best record."""

from dataclasses import replace
from typing import Any

from protocol import units
from protocol.state import Build

from ...rules import finalists
from ...rules.delivery import Variant
from ...rules.faster import is_faster
from ...store.ledger import Ledger
from ...wire.building import Records
from ..records import booking
from .bisect import Tuned
from .selection import Selection
from .variants import Variants


async def judged_in_model(ledger: Ledger, build: Build, made: Variants, tuned: Tuned) -> Tuned:
    """With the records that win there, if the model as a whole is faster with them."""
    if not (incumbent := tuned.variant) or not (count := _rivals(ledger, made, tuned, incumbent)):
        return tuned
    lists = [_finalists(tuned.selection, record, count) for record in tuned.selection.records]
    rivals: dict[int, Variant] = {}
    for place in range(1, max(map(len, lists), default=0)):
        records = [each[place] if place < len(each) else each[0] for each in lists]
        rival = await made.tuned(tuned.selection.with_records(records))
        if rival.fault:  # a runner-up's output has not been checked before
            made.discard(rival)
        else:
            rivals[place] = rival
    winners = await _winners(made, incumbent, rivals, lists) if rivals else []
    for rival in rivals.values():
        made.discard(rival)
    if not (changed := [record for record, each in zip(winners, lists, strict=False) if record is not each[0]]):
        if rivals:
            ledger.log(build.job, "info", f"Build {build.id}: none of the runners-up is faster inside the model")
        return tuned
    selection = tuned.selection.with_records(winners)
    if not (challenger := await made.tuned(selection)).fault:
        await made.time([incumbent, challenger])
    times = f"{units.latency(challenger.latency_ms)} against {units.latency(incumbent.latency_ms)}"
    about = f"with the runners-up of {len(changed)} of {len(lists)} tasks, the model takes {times}"
    ledger.log(build.job, "info", f"Build {build.id}: {about}")
    if challenger.fault or not is_faster([challenger.latency_ms or 0], [incumbent.latency_ms or 0], by=0):
        made.discard(challenger)
        return tuned
    beaten = {record["task"]: record["id"] for record in tuned.selection.records}
    for record, source in zip(changed, await made.described(changed), strict=True):
        index = record["task"]
        if ledger.jobs[build.job].tasks[index].best_record == beaten[index]:
            booking.promote(ledger, build.job, index, record["id"], source)
    made.discard(incumbent)
    return replace(tuned, selection=selection, variant=challenger)


def _rivals(ledger: Ledger, made: Variants, tuned: Tuned, incumbent: Variant) -> int:
    job = tuned.job
    if incumbent.fault or not job.is_on_cpu or ledger.store.plan(job.id).spec.graph_tuner:
        return 0
    before = max((each.tuning_seconds or 0 for each in ledger.store.builds_of(job.id) if not each.weights), default=0)
    return finalists.rivals(job.tuning_seconds - before, incumbent.cost_seconds, made.weight_bytes, job.tasks_ms)


def _finalists(selection: Selection, applied: dict[str, Any], count: int) -> Records:
    """The record, and then those of its task that were nearly as fast alone."""
    others = [each for each in selection.runners_up if each["task"] == applied["task"]][:count]
    return [applied, *(each for each in others if each["seconds"] <= finalists.NEAR * applied["seconds"])]


async def _winners(made: Variants, incumbent: Variant, rivals: dict[int, Variant], lists: list[Records]) -> Records:
    """For each task. `rivals` are by the place in the lists that they took their records from."""
    own, *theirs = await made.profiled_in_turns([incumbent, *rivals.values()])
    runs, found = dict(zip(rivals, theirs, strict=True)), []
    for records in lists:
        task, places = records[0]["task"], [place for place in rivals if place < len(records)]
        times = [finalists.seconds_of(task, rivals[place].kernels, runs[place]) for place in places]
        position = finalists.winner(finalists.seconds_of(task, incumbent.kernels, own), times)
        found.append(records[0 if position is None else places[position]])
    return found
