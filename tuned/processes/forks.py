"""Warm processes of one kind. There are as many as have been busy at once, and a crash or a hang costs one order."""

import contextlib
import time
from collections.abc import AsyncIterator, Callable
from typing import TypeVar
from weakref import WeakKeyDictionary

from ..resources.claims import Claim
from ..wire.errors import Refusal
from ..wire.orders import Order
from ..wire.runtime import Fork
from .child import CallFailed
from .worker import Forked, Worker

R = TypeVar("R")
IDLE_SECONDS = 30.0
# TVM 0.27 never unloads a library. Each takes five of a process's 65,530 mappings, and then no more can be loaded.
MOST_KERNEL_RUNS = 2000


class Forks:
    def __init__(self, worker: Worker, order: Fork, idle_seconds: float = IDLE_SECONDS) -> None:
        self._worker, self._order, self._idle_seconds = worker, order, idle_seconds
        self._idle: dict[Forked, float] = {}  # with when each became so, the latest last
        self._first_mb: WeakKeyDictionary[Forked, float] = WeakKeyDictionary()
        self._uses: WeakKeyDictionary[Forked, int] = WeakKeyDictionary()

    async def call(self, order: Order[R], claim: Claim, timeout: float | None) -> R:
        async with self.lent(claim) as child:
            return await child.call(order, timeout)

    @contextlib.asynccontextmanager
    async def lent(self, claim: Claim, suits: Callable[[Forked], bool] = lambda _: False) -> AsyncIterator[Forked]:
        """One that runs under the claim, once that has cores. An idle one that `suits` is taken first."""
        await claim.held.wait()
        child = self._take(suits) or await self._worker.fork(self._order, claim)
        try:
            with child.under(claim):
                yield child
        except (CallFailed, Refusal):
            self._put_back(child)
            raise
        except BaseException:  # it may still be at work
            child.close()
            raise
        self._put_back(child)

    def close(self) -> None:
        """End the idle ones."""
        while self._idle:
            self._idle.popitem()[0].close()

    def _take(self, suits: Callable[[Forked], bool]) -> Forked | None:
        for child in [child for child in self._idle if child.is_gone]:  # killed while idle, which is nobody's fault
            del self._idle[child]
            child.close()
        found = next(filter(suits, reversed(self._idle)), None) or next(reversed(self._idle), None)
        if found:
            del self._idle[found]
        return found

    def _put_back(self, child: Forked) -> None:
        self._uses[child] = self._uses.get(child, 0) + 1
        is_full = self._order.service == "kernel_runs" and self._uses[child] >= MOST_KERNEL_RUNS
        if child.is_gone or is_full or self._has_grown(child):
            child.close()
            return
        self._idle[child] = now = time.monotonic()
        for stale in [each for each, since in self._idle.items() if now - since > self._idle_seconds]:
            del self._idle[stale]
            stale.close()

    def _has_grown(self, child: Forked) -> bool:
        if self._order.service == "build_runs":  # it holds each library that it times in turns, and ends with its build
            return False
        size_mb = child.memory_mb()
        if size_mb <= self._first_mb.setdefault(child, size_mb) + self._worker.growth_mb:
            return False
        self._worker.log(f"Replacing a process ({self._order.service}) that has grown to {size_mb:.0f} MB")
        return True
