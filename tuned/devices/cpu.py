"""The lease on this machine's CPU. One claim holds it at a time, and the others' processes are stopped."""

import asyncio
import contextlib
import os
import platform
import signal
from collections.abc import Callable, Iterator
from pathlib import Path

from protocol.state import Lease

from .. import clock
from ..decide.sharing import FairShare
from .cpu_use import cpu_use

TURN_SECONDS = 0.5
LOOK_SECONDS = 0.2  # between two looks at whether a claim's processes are asleep
ASLEEP_SHARE = 0.075  # of a core


def cpu_model() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    return next((line.partition(":")[2].strip() for line in lines if line.startswith("model name")), platform.machine())


class Claim:
    def __init__(self, cpu: "Cpu", weight: Callable[[], int], purpose: str, job: int | None, may_sleep: bool) -> None:
        self.purpose, self.job = purpose, job
        self.weight = weight  # zero while it is paused
        self.timing = 0  # a timing is not cut short for another claim's turn
        self.away = 0  # while it times on a GPU or a remote device, it runs beside whoever holds the CPU
        self.waiting = False  # for that device, which is not counted as its time
        self.may_sleep = may_sleep
        self.asleep = False  # it uses no CPU, so it takes no turns, and is stopped only for others' timings
        self.held = asyncio.Event()
        self._cpu = cpu
        self._groups: set[int] = set()
        self._seconds = 0.0
        self._since = 0.0
        self._looked_at = self._used = self._fell_asleep_at = 0.0

    @property
    def seconds(self) -> float:
        """How long it has held the lease in all."""
        return self._seconds + (clock.now() - self._since if self.held.is_set() and not self.waiting else 0)

    @property
    def seconds_asleep(self) -> float:
        return clock.now() - self._fell_asleep_at if self.asleep else 0

    @property
    def takes_turns(self) -> bool:
        return not self.away and not self.asleep and bool(self.weight())

    def add_group(self, group: int) -> None:
        self._groups.add(group)
        self._signal()

    def remove_group(self, group: int) -> None:
        self._groups.discard(group)

    @contextlib.contextmanager
    def undisturbed(self) -> Iterator[None]:
        self.timing += 1
        try:
            self._cpu.run_the_others()
            yield
        finally:
            self.timing -= 1
            self._cpu.schedule()

    @contextlib.contextmanager
    def elsewhere(self) -> Iterator[None]:
        self.away += 1
        try:
            self._cpu.schedule()
            yield
        finally:
            self.away -= 1
            self._cpu.schedule()

    def wake(self) -> None:
        """Its processes are about to be given work."""
        self._looked_at = self.seconds
        if self.asleep:
            self.asleep = False
            self._cpu.schedule()

    def look_for_sleep(self) -> None:
        if (elapsed := self.seconds - self._looked_at) < LOOK_SECONDS:
            return
        use = cpu_use(self._groups)
        quiet = bool(self._groups) and not self.timing and abs(use.seconds - self._used) < ASLEEP_SHARE * elapsed
        self._looked_at, self._used = self.seconds, use.seconds
        if not quiet:
            self.asleep = False
        elif not self.asleep and not use.runnable:  # on a busy machine, a process may want a core and get none
            self.asleep, self._fell_asleep_at = True, clock.now()

    def set_waiting(self, waiting: bool) -> None:
        self._seconds, self._since, self.waiting = self.seconds, clock.now(), waiting

    def set_held(self, held: bool) -> None:
        if held == self.held.is_set():
            return
        self._seconds, self._since = self.seconds, clock.now()
        if held:
            self.held.set()
        else:
            self.held.clear()
        self._signal()

    def _signal(self) -> None:
        for group in self._groups:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(group, signal.SIGCONT if self.held.is_set() else signal.SIGSTOP)


class Cpu:
    def __init__(self) -> None:
        self._claims: list[Claim] = []
        self._shares: FairShare[Claim] = FairShare()
        self._holder: Claim | None = None
        self._charged_until = self._turn_began = 0.0
        self._timer: asyncio.TimerHandle | None = None
        self.watchers: list[Callable[[], None]] = []  # are called whenever a claim may have changed

    @contextlib.contextmanager
    def claim(
        self, weight: Callable[[], int], purpose: str, job: int | None = None, may_sleep: bool = False
    ) -> Iterator[Claim]:
        claim = Claim(self, weight, purpose, job, may_sleep)
        self._claims.append(claim)
        try:
            self.schedule()
            yield claim
        finally:
            self._claims.remove(claim)
            self.schedule()

    def is_only_for(self, claim: Claim) -> bool:
        return [each for each in self._claims if each.takes_turns] == [claim]

    def leases(self) -> list[Lease]:
        def state(claim: Claim) -> str:
            if claim is self._holder:
                return "timing" if claim.timing else "holding"
            if claim.asleep:
                return "asleep"
            return "paused" if not claim.weight() else "remote" if claim.away else "waiting"

        return [Lease(job=c.job, purpose=c.purpose, state=state(c), priority=c.weight()) for c in self._claims]

    def schedule(self) -> None:
        """Hand the lease on if it is time to. Call this whenever a weight may have changed."""
        now, holder = clock.now(), self._holder
        if holder:
            self._shares.charge(holder, now - self._charged_until)
        self._charged_until = now
        watched = [claim for claim in self._claims if claim.may_sleep]
        for claim in watched:
            claim.look_for_sleep()
        weights = {claim: claim.weight() for claim in self._claims if claim.takes_turns}
        self._shares.set_weights(weights)
        keeps = holder is not None and holder in weights and (holder.timing or now - self._turn_began < TURN_SECONDS)
        if not keeps:
            self._holder, self._turn_began = self._shares.next(), now
        if holder and holder not in self._claims:
            holder.set_held(False)
        self.run_the_others()
        if self._holder:
            self._holder.set_held(True)
        if self._timer:
            self._timer.cancel()
        if len(weights) > 1 or watched:
            left = self._turn_began + TURN_SECONDS - now
            delay = min(left if left > 0 else TURN_SECONDS, LOOK_SECONDS if watched else TURN_SECONDS)
            self._timer = asyncio.get_running_loop().call_later(delay, self.schedule)
        for watcher in self.watchers:
            watcher()

    def run_the_others(self) -> None:
        """Stop every claim but the holder, apart from those that do not disturb it."""
        timing = bool(self._holder and self._holder.timing)
        for claim in self._claims:
            if claim is not self._holder:
                claim.set_held(bool((claim.away or (claim.asleep and not timing)) and claim.weight()))
