"""What a self-test found."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import msgspec

from protocol.errors import TunedeckError

from ..processes.child import CallFailed
from ..wire.errors import Refusal


class Failed(Exception):
    """What a check tried did not work."""


class Skipped(Exception):
    """The check cannot run here."""


class Result(msgspec.Struct, frozen=True):
    name: str
    result: str  # passed, failed or skipped
    detail: str
    seconds: float = 0.0


@dataclass(frozen=True)
class Step:
    name: str
    run: Callable[[], str]  # gives the detail of a pass


class Report:
    def __init__(self, show: Callable[[Result], None]) -> None:
        self.results: list[Result] = []
        self._show = show

    @property
    def ok(self) -> bool:
        """Nothing failed, and something ran."""
        found = {each.result for each in self.results}
        return "passed" in found and "failed" not in found

    def take(self, steps: Sequence[Step], obstacle: str | None = None) -> bool:
        """Run steps that each need the one before, or skip them all for the obstacle. Says if all passed."""
        for step in steps:
            began, result, detail = time.monotonic(), "skipped", obstacle
            if not obstacle:
                try:
                    result, detail = "passed", step.run()
                except Skipped as reason:
                    obstacle = detail = str(reason)
                except (Failed, TunedeckError, CallFailed, Refusal) as error:
                    result, detail, obstacle = "failed", str(error), f"It needs `{step.name}`, which failed."
            self.results.append(Result(step.name, result, detail or "", round(time.monotonic() - began, 1)))
            self._show(self.results[-1])
        return not obstacle
