"""Choosing the records of a job with several shapes, so that a weight is packed in as few layouts as pay.

Tasks that read the same weights are a family. It gets the layout in which it is fastest as a whole. A task that has
no record in that layout follows a task that has one: it takes that schedule, fitted to its own sizes.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from ...compiler.size_budget import Upgrade, spend
from ...wire.building import Records, ShareWeights
from ..engines.base import Engine
from ..values import Candidate, Histories, Layout, Outcome, Task

FOLLOWING = 1.25  # of a task's best time: what a schedule that was never timed is taken to need
APART = 3  # likewise, what it counts for that a task cannot have its family's layout at all
EARNS = 0.1  # a second layout must save this share of the latency for each time that it adds the model's weights


@dataclass(frozen=True)
class _Option:
    seconds: float  # of a mean request
    record: dict[str, Any] | None = None  # None is the default kernel
    lender: int | None = None  # the task whose record it follows


_Options = dict[int, dict[Layout, _Option]]  # of a family, by task


def families(tasks: Sequence[Task]) -> list[list[int]]:
    """Those with more than one task."""
    found: list[tuple[set[str], list[int]]] = []
    for index, task in enumerate(tasks):
        met = [each for each in found if not each[0].isdisjoint(task.weights)]
        whole = set(task.weights).union(*(keys for keys, _ in met)), [*(at for _, own in met for at in own), index]
        found = [each for each in found if each not in met] + [whole]
    return [sorted(indexes) for _, indexes in found if indexes[1:]]


def following(engine: Engine, task: Task, own: str | None, lender: Task, schedule: str) -> Candidate | None:
    """A schedule for the task that packs its weights as the lender's does. It stays near `own` if it can."""
    wanted = engine.layout(lender, schedule)
    found = engine.like(task, own, lender, schedule)
    return next((each for each in found if engine.layout(task, each.schedule) == wanted), None)


def with_common_defaults(engine: Engine, tasks: Sequence[Task], histories: Histories) -> Histories:
    """Default kernels may pack weights too. In a family with no record, they follow its heaviest task's."""
    recorded, added = {task.workload for task, _ in histories}, list[tuple[Task, list[Outcome]]]()
    for family in ([tasks[at] for at in indexes] for indexes in families(tasks)):
        leader = max(family, key=lambda task: task.weight * task.frequency * (task.flops or 0))
        if recorded.isdisjoint(task.workload for task in family) and (schedule := engine.default_schedule(leader)):
            made = ((task, following(engine, task, None, leader, schedule)) for task in family if task is not leader)
            added += [(task, [Outcome(candidate, None)]) for task, candidate in made if candidate]
    return [*histories, *added]


def chosen_records(engine: Engine, tasks: Sequence[Task], order: ShareWeights, weight_bytes: int) -> list[Records]:
    timed = {group[0]["task"]: group for group in order.groups}
    chosen = {index: _Option(0, group[0]) for index, group in timed.items()}
    all_options = [_options(engine, tasks, family, timed, order.default_seconds) for family in families(tasks)]
    layouts = [_first_layouts(options) for options in all_options]
    room = order.room - sum(_bytes(tasks, own) - _bytes(tasks, dict.fromkeys(own, Layout())) for own in layouts)
    least = EARNS * order.model_seconds / max(1, weight_bytes)

    def further() -> Iterator[Upgrade[tuple[dict[int, Layout], dict[int, Layout]]]]:
        """Each other layout that would pay, with its family's layouts and the tasks that would take it."""
        for options, now in zip(all_options, layouts, strict=True):
            for layout in {each for own in options.values() for each in own}:
                gains = {at: own[now[at]].seconds - own[layout].seconds for at, own in options.items() if layout in own}
                if takers := {at: layout for at, gain in gains.items() if gain > 0}:
                    more = _bytes(tasks, now | takers) - _bytes(tasks, now)
                    if (gain_per_byte := sum(gains[at] for at in takers) / max(1, more)) >= least:
                        yield Upgrade(gain_per_byte, more, (now, takers))

    for now, takers in spend(room, further):
        now.update(takers)
    for options, own in zip(all_options, layouts, strict=True):
        chosen |= {index: options[index][layout] for index, layout in own.items()}
    groups: dict[int, Records] = {}
    for index, option in sorted(chosen.items(), key=lambda pair: pair[1].lender is not None):
        if option.record:
            groups.setdefault(index if option.lender is None else option.lender, []).append(option.record)
    return list(groups.values())


def _options(
    engine: Engine, tasks: Sequence[Task], family: list[int], timed: dict[int, Records], defaults: list[float | None]
) -> _Options:
    """A task's first is its fastest."""
    options: _Options = {}
    for index in family:
        task, own = tasks[index], options.setdefault(index, {})
        calls, records = task.weight * task.frequency, timed.get(index, [])
        fastest = records[0]["seconds"] if records else 0
        for record in records:
            own.setdefault(
                engine.layout(task, record["schedule"]), _Option(calls * max(fastest, record["seconds"]), record)
            )
        if (default := defaults[index]) or not records:
            own.setdefault(engine.layout(task, None), _Option(calls * max(fastest, default or 0)))
    lenders = {next(iter(options[index])): index for index in reversed(family) if index in timed}
    for index, own in options.items():
        seconds = FOLLOWING * next(iter(own.values())).seconds
        schedule = timed[index][0]["schedule"] if index in timed else None
        for layout, lender in lenders.items():
            if layout not in own or (own[layout].record is None and own[layout].seconds > seconds):
                theirs = timed[lender][0]
                if made := following(engine, tasks[index], schedule, tasks[lender], theirs["schedule"]):
                    derived = theirs | {"task": index, "hash": made.hash, "schedule": made.schedule}
                    own[layout] = _Option(seconds, derived, lender)
    return options


def _first_layouts(options: _Options) -> dict[int, Layout]:
    """A task that has no choice, such as a lookup in a table that is a weight too, has no say."""

    def seconds(layout: Layout) -> float:
        choosing = [own for own in options.values() if len(own) > 1]
        return sum(
            own[layout].seconds if layout in own else APART * next(iter(own.values())).seconds for own in choosing
        )

    offered = dict.fromkeys(layout for own in options.values() for layout in own)
    common = min(offered, key=seconds)
    return {index: common if common in own else next(iter(own)) for index, own in options.items()}


def _bytes(tasks: Sequence[Task], layouts: dict[int, Layout]) -> float:
    copies = {(key, layout): size for at, layout in layouts.items() for key, size in tasks[at].weights.items()}
    return math.fsum(size * layout.growth for (_, layout), size in copies.items())
