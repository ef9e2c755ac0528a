"""Sharing the cores with other daemons: nothing runs on another's timing, and none times for long while one waits."""

from .. import clock
from ..rules.core_allocation import TURN_SECONDS
from .machine_locks import Doings, MachineLocks

POLL_SECONDS = 0.02
PATIENCE_SECONDS = 1.0  # for another daemon to move its work off a timing's cores; it may be frozen


class OtherDaemons:
    def __init__(self, locks: MachineLocks | None) -> None:
        self._locks = locks
        self.exist, self.doings = False, Doings()
        self._awaited_since: float | None = None

    def look(self) -> None:
        found = self._locks.others() if self._locks else None
        self.exist, self.doings = found is not None, found or Doings()

    def announce(self, ours: Doings) -> None:
        """And look again: of two daemons that take a core at the same moment, at least one then sees the other."""
        if self._locks:
            self._locks.announce(ours)
            self.look()

    def timers(self) -> str:
        """Words for those that time and are heeded."""
        daemons = self._locks.other_daemons() if self._locks else []
        return " and ".join(str(each) for each in daemons if each.doings.timing and not each.is_frozen)

    def may_time(self) -> bool:
        """While another waits for our timings, we begin none in every second turn."""
        now = clock.now()
        if self._awaited_since is not None and now - self._awaited_since >= 2 * TURN_SECONDS:
            self._awaited_since = None
        if self._awaited_since is None and self.doings.waiting:
            self._awaited_since = now
        return self._awaited_since is None or now - self._awaited_since < TURN_SECONDS or not self.doings.waiting
