"""Work that is no job yet, or none at all: submits, dry runs, imports, exports and the like.

Each piece is listed and can be cancelled. It waits only for a few others of its own queue.
"""

import asyncio
import contextlib
import contextvars
import itertools
import time
from collections.abc import AsyncIterator, Iterator
from dataclasses import dataclass, field
from typing import Any

from msgspec.structs import replace

from protocol.errors import TunedeckError
from protocol.spec import DEFAULT_PRIORITY
from protocol.state import Work

from .claims import Account
from .cpu import Cpu

AT_ONCE = 2  # in each queue: a submit holds a model and a framework in memory, and an export a TVM
AT_ONCE_WITH_SLEEPERS = 8
ASLEEP_SECONDS = 2.0  # after which a piece makes way for the next
QUEUE_POLL_SECONDS = 0.1
URGENT_WEIGHT, URGENT_SECONDS = 30, 30  # someone is waiting at a prompt, but not for long at the jobs' expense
_QUEUES = {"dry_run": "submit", "submit_group": "submit", "repro": "export"}  # other kinds have their own


@dataclass
class _Piece:
    work: Work
    task: asyncio.Task[Any]
    started: bool = False
    cancelled_by: str | None = None
    accounts: list[Account] = field(default_factory=list)

    @property
    def queue(self) -> str:
        return _QUEUES.get(self.work.kind, self.work.kind)

    @property
    def is_asleep(self) -> bool:
        return any(claim.seconds_asleep >= ASLEEP_SECONDS for each in self.accounts for claim in each.claims)

    def listed(self, cpu: Cpu) -> Work:
        state = "queued" if not self.started else "asleep" if self.is_asleep else "running"
        return replace(self.work, state=state, waiting_for=cpu.waiting_for(self.accounts))


_CURRENT = contextvars.ContextVar[_Piece | None]("piece", default=None)


def begin(step: str) -> None:
    """Say what the current piece of work does next, for whoever waits for it."""
    if piece := _CURRENT.get():
        piece.work = replace(piece.work, step=step)


class InFlight:
    def __init__(self, cpu: Cpu) -> None:
        self._cpu, self._numbers = cpu, itertools.count(1)
        self._pieces: dict[int, _Piece] = {}

    def listed(self) -> list[Work]:
        return [piece.listed(self._cpu) for piece in self._pieces.values()]

    def of_request(self, request: str) -> Work | None:
        return next((each.listed(self._cpu) for each in self._pieces.values() if each.work.request == request), None)

    @contextlib.asynccontextmanager
    async def running(self, kind: str, subject: str, who: str, request: str | None = None) -> AsyncIterator[None]:
        """Around a piece of work, which waits here for its turn. Cancelling it raises a `TunedeckError`."""
        task = asyncio.current_task()
        assert task
        work = Work(id=next(self._numbers), kind=kind, subject=subject, who=who, request=request, since=time.time())
        piece = self._pieces[work.id] = _Piece(work, task)
        _CURRENT.set(piece)
        try:
            while not self._may_start(piece):
                begin("waiting for its turn")
                await asyncio.sleep(QUEUE_POLL_SECONDS)
            piece.work = work
            piece.started = True
            yield
        except asyncio.CancelledError:
            if piece.cancelled_by is None or task.uncancel():
                raise
            raise cancelled(piece.cancelled_by) from None
        finally:
            del self._pieces[work.id]

    def cancel(self, ref: int | str, who: str) -> Work:
        """By its number, or by the id of the request that asked for it."""
        for piece in self._pieces.values():
            if ref in (piece.work.id, piece.work.request):
                if piece.cancelled_by is None:
                    piece.cancelled_by = who
                    piece.task.cancel()
                return piece.listed(self._cpu)
        raise TunedeckError(f"No work {ref!r} is in flight. `tunedeck status` lists what is.", "not_found")

    async def done_or_asleep(self, task: asyncio.Task[Any]) -> None:
        """For whoever takes its pieces one by one."""
        while not task.done() and not any(each.task is task and each.is_asleep for each in self._pieces.values()):
            await asyncio.wait([task], timeout=QUEUE_POLL_SECONDS)

    @contextlib.contextmanager
    def account(self, purpose: str, job: int | None = None) -> Iterator[Account]:
        """For the current piece's children."""
        task = asyncio.current_task()
        accounts = next((piece.accounts for piece in self._pieces.values() if piece.task is task), [])
        with self._cpu.account(lambda: URGENT_WEIGHT, purpose, job, may_sleep=True) as account:
            account.weight = lambda: URGENT_WEIGHT if account.seconds < URGENT_SECONDS else DEFAULT_PRIORITY
            accounts.append(account)
            try:
                yield account
            finally:
                accounts.remove(account)

    def _may_start(self, piece: _Piece) -> bool:
        queue = [each for each in self._pieces.values() if each.queue == piece.queue]
        ahead = queue[: queue.index(piece)]
        if piece.queue in ("clean", "compare"):
            return not ahead
        return len(ahead) < AT_ONCE_WITH_SLEEPERS and sum(not each.is_asleep for each in ahead) < AT_ONCE


def cancelled(who: str) -> TunedeckError:
    return TunedeckError(f"It was cancelled by {who}.", "cancelled")
