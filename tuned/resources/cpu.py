"""This machine's cores: carrying out `rules.core_allocation`, by moving, stopping and continuing processes."""

import asyncio
import contextlib
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from protocol.state import CoreUse, Device, Lease

from .. import clock
from ..rules.core_allocation import TURN_SECONDS, Bidder, Grant, Limits, Want, allocate, levelled
from ..rules.topology import Topology
from . import machine
from .claims import LOOK_SECONDS, Account, Claim, Mode
from .machine_locks import Doings, MachineLocks
from .other_daemons import PATIENCE_SECONDS, POLL_SECONDS, OtherDaemons

NOTICEABLE_SECONDS = 2.0  # of waiting for another daemon
MOST_OF_THE_TIME = 0.1  # for handing out cores, which with hundreds of claims would otherwise keep commands waiting


class Cpu:
    def __init__(self, topology: Topology, locks: MachineLocks | None = None, whole_machine: bool = False) -> None:
        self.topology, self.cores, self.model = topology, topology.numbers, machine.cpu_model()
        self.on_weights: list[Callable[[], None]] = []  # are called when a priority has changed, or a pause
        self.on_timing_cores: Callable[[frozenset[int]], None] = lambda cores: None
        self._others, self._whole_machine = OtherDaemons(locks), whole_machine
        self._accounts: list[Account] = []
        self._timing: frozenset[int] = frozenset()
        self._turn_began = self._rests_until = 0.0
        self._next: asyncio.Handle | None = None
        self._is_due = False

    @contextlib.contextmanager
    def account(
        self, weight: Callable[[], int], purpose: str, job: int | None = None, width: int = 1, may_sleep: bool = False
    ) -> Iterator[Account]:
        account = Account(weight, purpose, job, width, self._schedule_soon)
        account.may_sleep = may_sleep
        self._accounts.append(account)
        self._schedule_soon()
        try:
            yield account
        finally:
            self._accounts.remove(account)
            self._schedule_soon()

    @contextlib.contextmanager
    def claim(self, weight: Callable[[], int], purpose: str, job: int | None = None) -> Iterator[Claim]:
        """One core, for work that is all of one piece."""
        with self.account(weight, purpose, job) as account, account.claim(purpose) as claim:
            yield claim

    def due(self, account: Account) -> float:
        """How many cores its priority gives it among the accounts that want some."""
        others = sum(each.known_weight for each in self._accounts if each.claims and each is not account)
        return len(self.cores) * (account.known_weight or 1) / ((account.known_weight or 1) + others)

    def waiting_for(self, accounts: Iterable[Account]) -> str | None:
        """Words for the other daemons that have kept any of these off the cores for a while."""
        since = min((each.kept_off_since for each in accounts if each.kept_off_since), default=clock.now())
        timers = self._others.timers() if clock.now() - since >= NOTICEABLE_SECONDS else None
        return f"cores, on which {timers} is timing" if timers else None

    def accounts_of(self, job: int) -> list[Account]:
        return [account for account in self._accounts if account.job == job]

    def heed_weights(self) -> None:
        """Call this whenever a weight may have changed. A pause takes effect at once."""
        if any(account.weight() != account.known_weight for account in self._accounts):
            self.schedule()

    def schedule(self) -> None:
        """Hand out the cores anew."""
        began, weights_changed = time.thread_time(), self._take_standings()
        claims = [claim for account in self._accounts for claim in account.claims]
        for claim in claims:
            if claim.account.may_sleep:
                claim.look_for_sleep()
        self._others.look()
        grants = allocate(self.topology, self._bidders(), self._limits())
        self._hand_out(claims, self._agreed(claims, grants))
        self._plan_next(claims)
        self._rests_until = clock.now() + (time.thread_time() - began) / MOST_OF_THE_TIME
        for watcher in self.on_weights if weights_changed else ():
            watcher()

    def _schedule_soon(self) -> None:
        """Not at once, so that work which goes straight on to its next step is in line for the cores that it had."""
        if not self._is_due:
            if self._next:
                self._next.cancel()
            rest = max(0.0, self._rests_until - clock.now())
            self._next, self._is_due = asyncio.get_running_loop().call_later(rest, self.schedule), True

    def _take_standings(self) -> bool:
        """Returns whether a weight has changed."""
        changed = reprioritized = False
        for account in self._accounts:
            account.settle()
            old, account.known_weight = account.known_weight, account.weight()
            if old != account.known_weight:
                changed, reprioritized = True, reprioritized or bool(old and account.known_weight)
                account.active.set() if account.known_weight else account.active.clear()
        if reprioritized or clock.now() - self._turn_began >= TURN_SECONDS:
            self._turn_began = clock.now()
            short = [each.is_short and bool(each.known_weight) and not reprioritized for each in self._accounts]
            for account, used in zip(self._accounts, levelled([a.used for a in self._accounts], short), strict=True):
                account.used = account.standing = used
                account.was_short, account.is_short = account.is_short, False
        return changed

    def _bidders(self) -> list[Bidder]:
        def wants(account: Account) -> list[Want]:
            claims = sorted(account.claims, key=lambda claim: claim.urgency)
            return [claim.want for claim in claims if claim.mode is Mode.CORES]

        active = (account for account in self._accounts if account.known_weight)
        return [Bidder(each.known_weight, each.standing, each.was_short, wants(each)) for each in active]

    def _limits(self) -> Limits:
        doings = self._others.doings
        return Limits(doings.timing, doings.busy, self._others.may_time(), self._whole_machine)

    def _agreed(self, claims: list[Claim], grants: dict[Want, Grant]) -> dict[Want, Grant]:
        """Tell the other daemons. Leaves out a timing that has not begun, if one of them has just taken its cores."""
        timing = frozenset(core for want, grant in grants.items() if want.is_timing for core in grant.reserved)
        busy = frozenset(core for want, grant in grants.items() if not want.is_timing for core in grant.cores)
        theirs = self._others.doings.timing
        wanting = (claim for claim in claims if theirs and claim.account.known_weight and claim.mode is Mode.CORES)
        kept_off = {
            each.account for each in wanting if each.want not in grants and self._is_kept_off(each.want, theirs)
        }
        for account in self._accounts:
            account.kept_off_since = (account.kept_off_since or clock.now()) if account in kept_off else None
        self._others.announce(Doings(timing, busy, bool(kept_off)))
        if timing != self._timing:
            self._timing = timing
            self.on_timing_cores(timing)
        if not timing.isdisjoint(theirs := self._others.doings.timing):
            late = [claim.want for claim in claims if claim.want.is_timing and not claim.held.is_set()]
            if lost := [want for want in late if want in grants and not grants[want].reserved.isdisjoint(theirs)]:
                return self._agreed(claims, {want: grant for want, grant in grants.items() if want not in lost})
        return grants

    def _is_kept_off(self, want: Want, theirs: frozenset[int]) -> bool:
        if not want.is_timing:
            return want.least > len(set(self.cores) - theirs)
        is_wide = want.in_quiet or (self._whole_machine and not want.drives_gpu)
        return all(theirs & (seat.zone if is_wide else seat.reserved) for seat in self.topology.seats(want.least))

    def _hand_out(self, claims: list[Claim], grants: dict[Want, Grant]) -> None:
        busy = {core for grant in grants.values() for core in grant.cores} | self._others.doings.busy
        untimed = tuple(core for core in self.cores if core not in self._timing | self._others.doings.timing)
        cores: dict[Claim, tuple[int, ...] | None] = {}
        for claim in claims:
            grant = grants.get(claim.want)
            if grant and not claim.want.grant:
                claim.granted_at = clock.now()
            claim.want.grant = grant
            if claim.mode is Mode.CORES:
                cores[claim] = grant.cores if grant and self._may_begin(claim, grant) else None
                claim.account.is_short |= not grant
            else:
                cores[claim] = untimed if claim.mode is Mode.AWAY or (untimed and claim.account.known_weight) else None
            if grant and claim.want.is_timing and not claim.had_company:
                claim.had_company = not busy.isdisjoint(grant.zone - grant.reserved)
        for claim in sorted(claims, key=lambda claim: (cores[claim] is not None, claim.want.is_timing)):
            claim.run_on(cores[claim])  # the stops come first, and the timings last
        for account in self._accounts:
            account.cores_held = sum(len(claim.want.grant.reserved) for claim in account.claims if claim.want.grant)
        free = len(self.cores) - sum(account.cores_held for account in self._accounts)
        for account in self._accounts:
            account.pace = min(1.0, max(1, account.cores_held + free) / account.width) if account.known_weight else 0

    def _may_begin(self, claim: Claim, grant: Grant) -> bool:
        """A timing waits for other daemons to move their work off its cores."""
        if claim.held.is_set() or not claim.want.is_timing or grant.reserved.isdisjoint(self._others.doings.busy):
            return True
        return clock.now() - claim.granted_at >= PATIENCE_SECONDS

    def _plan_next(self, claims: list[Claim]) -> None:
        if self._next:
            self._next.cancel()
        self._next, self._is_due = None, False
        if any(claim.account.known_weight for claim in claims):
            delays = [max(POLL_SECONDS, self._turn_began + TURN_SECONDS - clock.now())]
            delays += [LOOK_SECONDS] if any(claim.account.may_sleep for claim in claims) else []
            delays += [POLL_SECONDS] if self._others.exist else []
            self._next = asyncio.get_running_loop().call_later(min(delays), self.schedule)

    def listed(self) -> Device:
        uses: defaultdict[tuple[int | None, str, str, int | None], list[int]] = defaultdict(list)
        for account in self._accounts:
            for claim in account.claims:
                if claim.want.grant:
                    uses[account.job, account.purpose, claim.step, claim.task] += claim.want.grant.reserved
        self._others.look()
        if theirs := self._others.doings.timing.intersection(self.cores):
            uses[None, "another daemon", "time", None] += theirs
        shown = [
            CoreUse(job=job, purpose=purpose, step=step, task=task, cores=sorted(cores))
            for (job, purpose, step, task), cores in uses.items()
        ]
        leases = [_lease(account) for account in self._accounts]
        return Device(name="cpu", model=self.model, cores=self.cores, leases=leases, uses=shown)


def _lease(account: Account) -> Lease:
    holding = [claim for claim in account.claims if claim.want.grant]
    modes = {claim.mode for claim in account.claims}
    if not account.weight():
        state = "paused"
    elif holding:
        state = "timing" if any(claim.want.is_timing for claim in holding) else "holding"
    elif Mode.ASLEEP in modes:
        state = "asleep"
    else:
        state = "remote" if Mode.AWAY in modes or account.awaits_device else "waiting"
    return Lease(job=account.job, purpose=account.purpose, state=state, priority=account.weight())
