"""Asking for cores. An account is what has a priority: a job's tuning, a build, a submit. A claim is one piece of its
work, whose processes run only while it holds cores."""

import asyncio
import contextlib
import itertools
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Collection, Iterator
from enum import Enum, IntEnum, auto

from .. import clock
from ..rules.core_allocation import Want
from .process_group import ProcessGroup, cpu_use

LOOK_SECONDS = 0.2  # between two looks at whether a claim's processes are asleep
ASLEEP_SHARE = 0.075  # of a core
_serial = itertools.count()


class Rank(IntEnum):
    """Among an account's claims. Work that is nearer its end goes first, so that searches learn from it sooner."""

    RECHECK = auto()
    TIMING = auto()
    URGENT = auto()
    SEARCH = auto()
    COMPILE = auto()
    SPARE = auto()


class Mode(Enum):
    CORES = auto()
    ASLEEP = auto()  # it uses no CPU, so it takes no core, and is stopped only if every core is timing
    AWAY = auto()  # it works on another machine, and must never be stopped


class Claim:
    def __init__(self, account: "Account", step: str, task: int | None, rank: Rank, want: Want, mode: Mode) -> None:
        self.account, self.step, self.task, self.rank, self.want, self.mode = account, step, task, rank, want, mode
        self.held = asyncio.Event()
        self.is_counted = True  # as its account's time; not while it waits for a server
        self.had_company = False  # other work shared its timing's cache or memory
        self.granted_at = 0.0
        self._groups: set[ProcessGroup] = set()
        self._cores: Collection[int] = ()
        self._serial, self._seconds, self._since = next(_serial), 0.0, 0.0
        self._looked_at = self._used = self._fell_asleep_at = 0.0

    @property
    def seconds(self) -> float:
        """How long it has run in all."""
        return self._seconds + (clock.now() - self._since if self.held.is_set() else 0)

    @property
    def seconds_asleep(self) -> float:
        return clock.now() - self._fell_asleep_at if self.mode is Mode.ASLEEP else 0

    @property
    def urgency(self) -> tuple[Rank, bool, int]:
        """One that has begun goes before its equals, because it has a process already."""
        return self.rank, not self._since, self._serial

    def add_group(self, group: ProcessGroup) -> None:
        self._groups.add(group)
        self._apply(group)

    def remove_group(self, group: ProcessGroup) -> None:
        self._groups.discard(group)

    @contextlib.asynccontextmanager
    async def timing(self, threads: int) -> AsyncIterator[None]:
        """Meanwhile it has a seat for that many threads, in quiet."""
        usual = self.want
        self.wake()
        self._change(Want(threads, threads, is_timing=True, in_quiet=True, is_fixed=True))
        try:
            await self.held.wait()
            yield
        finally:
            usual.grant = None
            self._change(usual)

    @contextlib.asynccontextmanager
    async def uninterrupted(self) -> AsyncIterator[None]:
        """For work in one of the daemon's threads, which cannot be stopped for a timing."""
        while not self.held.is_set():
            await self.held.wait()
        self.want.is_fixed = True
        try:
            yield
        finally:
            self.want.is_fixed = False
            self.account.changed()

    def wake(self) -> None:
        """Its processes are about to be given work."""
        self._looked_at = self.seconds
        if self.mode is Mode.ASLEEP:
            self.mode = Mode.CORES
            self._change(self.want)

    def look_for_sleep(self) -> None:
        if (elapsed := self.seconds - self._looked_at) < LOOK_SECONDS:
            return
        use = cpu_use(self._groups)
        is_idle = bool(self._groups) and abs(use.seconds - self._used) < ASLEEP_SHARE * elapsed
        self._looked_at, self._used = self.seconds, use.seconds
        if not is_idle or self.want.is_timing:
            self.mode = Mode.CORES
        elif self.mode is Mode.CORES and not use.runnable:  # on a busy machine, a process may want a core and get none
            self.mode, self._fell_asleep_at = Mode.ASLEEP, clock.now()

    def set_counted(self, is_counted: bool) -> None:
        self.account.settle()
        self.is_counted = is_counted
        self.account.changed()

    def run_on(self, cores: Collection[int] | None) -> None:
        """With None, it is stopped."""
        if (cores is not None) != self.held.is_set():
            self._seconds = self.seconds
            if cores is None:
                self.held.clear()
            else:
                self._since = clock.now()
                self.held.set()
        elif cores is None or cores == self._cores:
            return
        self._cores = cores or ()
        for group in self._groups:
            self._apply(group)

    def _apply(self, group: ProcessGroup) -> None:
        if self.held.is_set() or self.mode is Mode.AWAY:
            group.run_on(self._cores)
        else:
            group.stop()

    def _change(self, want: Want) -> None:
        self.account.settle()
        self.run_on(None)
        self.want = want
        self.account.changed()


class Account:
    def __init__(
        self, weight: Callable[[], int], purpose: str, job: int | None, width: int, changed: Callable[[], None]
    ) -> None:
        self.weight = weight  # zero while it is paused
        self.purpose, self.job, self.changed = purpose, job, changed
        self.width = width  # with fewer cores than this, its clock runs slower
        self.may_sleep = False  # it runs the user's code, which may wait for something or never end
        self.claims: list[Claim] = []
        self.active = asyncio.Event()  # it has a weight
        self.kept_off_since: float | None = None  # by other daemons' timings
        self.awaits_device = 0  # its calls that wait for a GPU or a server
        self.used = self.standing = 0.0  # core-seconds over its weight: now, and when the turn began
        self.is_short = self.was_short = True  # it lacked cores: in this turn, and in the last
        self.known_weight, self.cores_held, self.pace = 0, 0, 0.0
        self._seconds, self._settled_at = 0.0, clock.now()
        self._spent: defaultdict[tuple[str, int | None], float] = defaultdict(float)

    @property
    def seconds(self) -> float:
        """On its clock, which runs while any of its work does."""
        self.settle()
        return self._seconds

    def take_spent(self) -> dict[tuple[str, int | None], float]:
        """Its seconds since the last call, by step and task."""
        self.settle()
        spent, self._spent = self._spent, defaultdict(float)
        return spent

    def settle(self) -> None:
        """Call this before its claims or its pace change."""
        last, self._settled_at = self._settled_at, clock.now()
        elapsed = self._settled_at - last
        if self.known_weight:
            self.used += elapsed * self.cores_held / self.known_weight
        running = [claim for claim in self.claims if claim.held.is_set() and claim.is_counted] if self.pace else []
        total = sum(claim.want.least for claim in running)
        for claim in running:
            self._spent[claim.step, claim.task] += elapsed * self.pace * claim.want.least / total
        self._seconds += elapsed * self.pace if running else 0

    @contextlib.contextmanager
    def claim(
        self,
        step: str,
        task: int | None = None,
        rank: Rank = Rank.URGENT,
        want: Want | None = None,
        mode: Mode = Mode.CORES,
    ) -> Iterator[Claim]:
        """Its `held` is set once it has cores: by default, one."""
        claim = Claim(self, step, task, rank, want or Want(), mode)
        self.claims.append(claim)
        self.changed()
        try:
            yield claim
        finally:
            self.settle()
            claim.run_on(None)
            self.claims.remove(claim)
            self.changed()
