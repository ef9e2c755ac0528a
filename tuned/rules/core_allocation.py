"""Who gets which cores.

Cores go one want at a time to the bidder that has had the least for its weight. Standings change only between turns,
so within a turn the same wants give the same answer.
"""

import heapq
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field

from .topology import Seat, Topology

TURN_SECONDS = 0.5


@dataclass(frozen=True)
class Grant:
    cores: tuple[int, ...]  # to run on
    reserved: frozenset[int]  # those, and any that stay idle for it
    zone: frozenset[int] = frozenset()  # of a timing


@dataclass(eq=False)
class Want:
    least: int = 1
    most: int = 1  # it gets more than `least` only if nobody else wants them
    is_timing: bool = False
    in_quiet: bool = False  # no other work may share a timing's cache or memory
    is_fixed: bool = False  # it keeps what it has until it ends
    grant: Grant | None = None
    prefers: tuple[int, ...] = ()
    drives_gpu: bool = False  # the timing itself is not on these cores


@dataclass
class Bidder:
    weight: int
    standing: float  # its core-seconds over its weight
    is_short: bool  # it lacked cores in the last turn, so it wins a tie
    wants: Sequence[Want]  # the most urgent first


@dataclass(frozen=True)
class Limits:
    timing_elsewhere: frozenset[int] = frozenset()  # cores on which other daemons time
    busy_elsewhere: frozenset[int] = frozenset()
    may_time: bool = True
    whole_machine: bool = False  # every timing on the CPU keeps all other work off


@dataclass
class _Allocation:
    topology: Topology
    limits: Limits
    grants: dict[Want, Grant] = field(default_factory=dict)
    untimed: list[Want] = field(default_factory=list)  # counted, but not yet placed
    taken: set[int] = field(default_factory=set)
    in_use: set[int] = field(default_factory=set)
    room: int = 0
    fixed: int = 0
    drains: bool = False  # a want whose turn it is waits for timings to end, so no other may begin

    def divide(self, bidders: Sequence[Bidder]) -> None:
        held = [self._keep_fixed(bidder) for bidder in bidders]
        self.taken |= self.limits.timing_elsewhere.intersection(self.topology.numbers)
        self.room = len(self.topology.numbers) - len(self.taken)
        queues = [deque(want for want in bidder.wants if want not in self.grants) for bidder in bidders]

        def place_in_line(at: int, saves_up: bool) -> tuple[bool, float, bool, int, int]:
            bidder = bidders[at]
            standing = bidder.standing + held[at] * TURN_SECONDS / bidder.weight
            return saves_up, standing, not bidder.is_short, -bidder.weight, at

        line = sorted(place_in_line(at, False) for at, queue in enumerate(queues) if queue)
        while line and self.room:
            saves_up, *_, at = heapq.heappop(line)
            want = queues[at].popleft()
            if given := self._give(want):
                held[at] += given
            elif self._width(want) <= self.room + self.fixed:
                self.drains = True
            else:  # it takes only what nobody else wants, until it is far enough behind to come first
                saves_up = True
            if queues[at]:
                heapq.heappush(line, place_in_line(at, saves_up))

    def _keep_fixed(self, bidder: Bidder) -> int:
        held = 0
        for want in bidder.wants:
            if want.grant and want.is_fixed:
                self.grants[want] = want.grant
                self.taken |= want.grant.reserved
                held += len(want.grant.reserved)
            elif want.grant:
                self.in_use |= want.grant.reserved
        self.fixed += held
        return held

    def _give(self, want: Want) -> int:
        """How many cores it took."""
        if want.least > self.room or (want.is_fixed and self.drains):
            return 0
        if not want.is_timing:
            self.untimed.append(want)
            self.room -= want.least
            return want.least
        seats = self.topology.seats(want.least) if self.limits.may_time else []
        free = [seat for seat in seats if self._fits(self._reserved(want, seat))]
        if not free:
            return 0
        busy = self.in_use | self.limits.busy_elsewhere
        seat = min(free, key=lambda seat: (seat.cores != want.prefers, len(seat.reserved & busy)))
        self.grants[want] = Grant(seat.cores, reserved := self._reserved(want, seat), seat.zone)
        self.taken |= reserved
        self.room -= len(reserved)
        return len(reserved)

    def _fits(self, reserved: frozenset[int]) -> bool:
        return len(reserved) <= self.room and reserved.isdisjoint(self.taken)

    def _reserved(self, want: Want, seat: Seat) -> frozenset[int]:
        if self.limits.whole_machine and not want.drives_gpu:
            return frozenset(self.topology.numbers)
        return seat.zone if want.in_quiet else seat.reserved

    def _width(self, want: Want) -> int:
        return len(self._reserved(want, self.topology.seats(want.least)[0])) if want.is_timing else want.least

    def place(self) -> None:
        """Work stays on the cores that it has, where it can."""
        cores: dict[Want, list[int]] = {}
        for want in self.untimed:
            had = want.grant.cores if want.grant else ()
            if want.grant and len(had) == want.least == want.most and self.taken.isdisjoint(had):  # as most do
                self.grants[want] = want.grant
                self.taken.update(had)
            else:
                cores[want] = [core for core in had if core not in self.taken][: want.least]
                self.taken.update(cores[want])
        free = [core for core in self.topology.for_other_work if core not in self.taken]
        spare = deque(sorted(free, key=lambda core: core in self.limits.busy_elsewhere))
        for want in cores:
            cores[want] += [spare.popleft() for _ in range(want.least - len(cores[want]))]
        for want in cores:
            cores[want] += [spare.popleft() for _ in range(min(len(spare), want.most - want.least))]
            given = tuple(sorted(cores[want]))
            self.grants[want] = (
                want.grant if want.grant and want.grant.cores == given else Grant(given, frozenset(given))
            )


def allocate(topology: Topology, bidders: Sequence[Bidder], limits: Limits) -> dict[Want, Grant]:
    """No want may ask for more cores than there are."""
    allocation = _Allocation(topology, limits)
    allocation.divide(bidders)
    allocation.place()
    return allocation.grants


def levelled(used: Sequence[float], were_short: Sequence[bool]) -> list[float]:
    """Standings for a new turn. A bidder that had all it wanted gets no credit for what it left to others."""
    floor = min((each for each, is_short in zip(used, were_short, strict=True) if is_short), default=None)
    return [0.0 if floor is None else max(0.0, each - floor) for each in used]
