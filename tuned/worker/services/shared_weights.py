"""Choosing the contests and the records of a build, so that a weight is stored in as few layouts as pay.

A family of contests goes to the side on which it is fastest as a whole, and a family of tasks gets such a layout. A
task that has no record in that layout follows a task that has one: it takes that schedule, fitted to its own sizes.
"""

import functools
import math
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ...wire.building import Records, Shared, ShareWeights
from ..engines.base import Engine
from ..search.weight_copies import Budget, Reader, families
from ..values import Contest, Layout, Task

FOLLOWING = 1.25  # of a task's best time: what a schedule that was never timed is taken to need
APART = 3  # likewise, what it counts for that a task cannot have its family's layout at all
LEAN = 1.5  # times the plain weight; a larger layout, such as Winograd's, is taken only if there is room


@dataclass(frozen=True)
class _Option:
    seconds: float  # of a mean request
    record: dict[str, Any] | None = None  # None is the default kernel
    lender: int | None = None  # the task whose record it follows


_Options = dict[Layout, _Option]  # of a task and its alternatives, the fastest first


class Sharing:
    """What shares no weight stays as the order has it."""

    def __init__(
        self, engine: Engine, tasks: Sequence[Task], contests: Sequence[Contest], order: ShareWeights, weight_bytes: int
    ) -> None:
        self._engine = engine
        self._tasks = tasks
        self._contests = contests
        self._order = order
        self._timed = {group[0]["task"]: group for group in order.groups}
        # A layer with open sizes is one call with one weight, so no gain earns a second copy.
        model_seconds = math.inf if engine.setup.has_open_sizes else order.model_seconds
        self._budget = Budget(order.room, model_seconds, weight_bytes)
        self._layout = functools.cache(lambda index, schedule: engine.layout(tasks[index], schedule))

    def chosen(self) -> Shared:
        self._charge_lone_layers()
        won = self._won([], of_layers=False)
        won += self._won(won, of_layers=True)
        chosen = {at: _Option(0, group[0]) for at, group in self._timed.items() if at not in self._order.replaced}
        runners_up = {at: group[1:] for at, group in self._timed.items()}
        for index, (layout, option) in self._of_families(won).items():
            for at in self._variants(index):
                chosen.pop(at, None)
            if record := option.record:
                at = record["task"]
                chosen[at] = option
                others = (each for each in self._timed.get(at, []) if each is not record)
                runners_up[at] = [each for each in others if self._layout(at, each["schedule"]) == layout]
        groups: dict[int, Records] = {}
        for index, option in sorted(chosen.items(), key=lambda pair: (pair[1].lender is not None, pair[0])):
            if option.record:
                groups.setdefault(index if option.lender is None else option.lender, []).append(option.record)
        return Shared(list(groups.values()), won, [each for own in runners_up.values() for each in own])

    def _in_use(self, won: Collection[int]) -> dict[int, Mapping[str, int]]:
        """The weights of each task that has calls when these contests are won. An alternative is its usual task's."""
        calls = Counter({task.workload: task.weight for task in self._tasks})
        for index, contest in enumerate(self._contests):
            is_taken = index in won and (contest.layer is None or calls[contest.layer] > 0)
            calls.subtract(contest.replaces if is_taken else contest.leaves)
        usual = ((at, task) for at, task in enumerate(self._tasks) if not task.alternative_to)
        return {at: task.weights for at, task in usual if calls[task.workload] > 0}

    def _packed_families(self, won: Collection[int]) -> list[list[int]]:
        """Those that have a record. A GPU's kernels are not held to a common layout."""
        found = [] if self._engine.setup.on_gpu else families(self._in_use(won))
        return [each for each in found if any(at in self._timed for index in each for at in self._variants(index))]

    def _charge_lone_layers(self) -> None:
        """Their layouts were given room when the model was lowered."""
        shared = {at for family in self._packed_families(self._order.won) for at in family}
        for index, weights in self._in_use(self._order.won).items():
            if weights and index not in shared and index in self._timed and self._tasks[index].constructed:
                self._budget.charge([Reader(weights, {}, self._layout(index, self._timed[index][0]["schedule"]))])

    def _won(self, earlier: list[int], of_layers: bool) -> list[int]:
        """Of the libraries' contests, or of the layers'. Whoever wins one stores its weights in a layout of its own."""
        own = {at: each for at, each in enumerate(self._contests) if (each.layer is not None) == of_layers}
        in_use = [self._tasks[at] for at in self._in_use(earlier)]
        called = {None, *(task.workload for task in in_use)}
        readers: dict[int, Reader] = {}
        for index, contest in own.items():
            if contest.layer in called:
                gain = self._order.gains[index]
                theirs = {} if gain is None else {Layout(contest.library): -gain}
                readers[index] = Reader(contest.weights, {Layout(): 0.0} | theirs, Layout())
        contested = {(workload, key) for each in own.values() for workload in each.replaces for key in each.weights}
        for number, task in enumerate(in_use, len(self._contests)):
            kept = {key: size for key, size in task.weights.items() if (task.workload, key) not in contested}
            readers[number] = Reader(kept, {Layout(): 0.0}, Layout())
        sharing = families({at: reader.weights for at, reader in readers.items()})
        self._budget.improve([[readers[at] for at in family] for family in sharing])
        shared = {at: readers[at].layout != Layout() for family in sharing for at in family}
        return [at for at in own if shared.get(at, at in self._order.won)]

    def _of_families(self, won: Collection[int]) -> dict[int, tuple[Layout, _Option]]:
        options: dict[int, _Options] = {}
        readers: list[dict[int, Reader]] = []
        for family in self._packed_families(won):
            own = {index: self._options(index) for index in family}
            self._lend(own)
            options |= own
            readers.append({})
            for index, layout in _first_layouts({at: _lean(each) or each for at, each in own.items()}).items():
                seconds = {each: option.seconds for each, option in own[index].items()}
                readers[-1][index] = Reader(self._tasks[index].weights, seconds, layout)
        self._budget.improve([list(family.values()) for family in readers])
        return {at: (each.layout, options[at][each.layout]) for family in readers for at, each in family.items()}

    def _variants(self, index: int) -> list[int]:
        """The task, and then its alternatives."""
        workload = self._tasks[index].workload
        return [index, *(at for at, task in enumerate(self._tasks) if task.alternative_to == workload)]

    def _options(self, index: int) -> _Options:
        calls = self._tasks[index].weight * self._tasks[index].frequency
        timed = [
            _Option(calls * max(group[0]["seconds"], record["seconds"]), record)
            for group in filter(None, map(self._timed.get, self._variants(index)))
            for record in group
        ]
        options: _Options = {}
        for option in sorted(timed, key=lambda each: each.seconds):
            assert option.record
            options.setdefault(self._layout(option.record["task"], option.record["schedule"]), option)
        fastest = min((each.seconds for each in timed), default=0)
        if (default := self._order.default_seconds[index]) or not _lean(options):
            seconds = max(fastest, calls * default) if default else APART * fastest
            options.setdefault(self._layout(index, None), _Option(seconds))
        return options

    def _lend(self, family: dict[int, _Options]) -> None:
        """Offer each task the others' fastest layouts, and their fastest lean ones."""
        lent = {
            layout: option.record
            for own in reversed(family.values())
            for layout, option in (*list(own.items())[:1], *list(_lean(own).items())[:1])
            if option.record
        }
        for index, own in family.items():
            seconds = FOLLOWING * next(iter(own.values())).seconds
            for layout, theirs in lent.items():
                is_wanted = layout not in own or (own[layout].record is None and own[layout].seconds > seconds)
                if is_wanted and (derived := self._derived(index, theirs)):
                    own[layout] = _Option(seconds, derived, theirs["task"])

    def _derived(self, index: int, theirs: dict[str, Any]) -> dict[str, Any] | None:
        """An alternative follows only an alternative."""
        lender = self._tasks[theirs["task"]]
        variants = self._variants(index)
        for at in variants[1:] if lender.alternative_to else variants[:1]:
            own = self._timed[at][0]["schedule"] if at in self._timed else None
            if made := self._engine.following(self._tasks[at], own, lender, theirs["schedule"]):
                return theirs | {"task": at, "hash": made.hash, "schedule": made.schedule}
        return None


def _lean(options: _Options) -> _Options:
    return {layout: option for layout, option in options.items() if layout.growth <= LEAN}


def _first_layouts(family: dict[int, _Options]) -> dict[int, Layout]:
    """A task that has no choice, such as a lookup in a table that is a weight too, has no say.

    The tasks that cannot take the common layout agree on another.
    """

    def seconds(layout: Layout) -> float:
        choosing = [own for own in family.values() if len(own) > 1]
        return sum(
            own[layout].seconds if layout in own else APART * next(iter(own.values())).seconds for own in choosing
        )

    if not family:
        return {}
    common = min(dict.fromkeys(layout for own in family.values() for layout in own), key=seconds)
    others = _first_layouts({index: own for index, own in family.items() if common not in own})
    return {index: others.get(index, common) for index in family}
