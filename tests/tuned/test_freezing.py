"""A daemon that is frozen spends neither budgets nor time-outs."""

import asyncio
import time
import types

import pytest

from tests.support.machines import cpu_of
from tuned import clock
from tuned.processes import runtimes
from tuned.wire.runtime import TargetKind


@pytest.fixture
def freeze(monkeypatch):
    """Moves the daemon's clock on in one step, which is all that it sees of a freeze."""
    frozen = []
    monkeypatch.setattr(clock, "time", types.SimpleNamespace(monotonic=lambda: time.monotonic() + sum(frozen)))
    yield frozen.append
    monkeypatch.undo()
    clock.now.__self__._last = time.monotonic()


def test_a_claim_is_not_charged_for_it(freeze):
    async def scenario():
        with cpu_of(1).claim(lambda: 1, "tuning") as claim:
            await claim.held.wait()
            freeze(3600)
            assert 0 < claim.seconds < 60
            assert 0 < claim.account.seconds < 60

    asyncio.run(scenario())


def test_neither_a_call_nor_a_wait_times_out(freeze):
    async def scenario():
        async with runtimes.lone_worker(runtimes.find(runtimes.DEFAULT)) as worker:
            asyncio.get_running_loop().call_soon(freeze, 3600)
            assert await worker.call(TargetKind("llvm"), 600) == "llvm"
        asyncio.get_running_loop().call_soon(freeze, 3600)
        assert await clock.wait_for(asyncio.sleep(2 * clock.TICK_SECONDS, "in time"), 600) == "in time"
        with pytest.raises(TimeoutError):
            await clock.wait_for(asyncio.Event().wait(), 0.01)

    asyncio.run(scenario())


@pytest.mark.full
def test_a_job_keeps_its_time_budget_while_its_daemon_is_stopped(deck, dense):
    job = deck.submit(dense, engine="autotvm", time="20s")
    before, daemon = deck.when(job, lambda found: found.stage == "tuning"), deck.daemon()
    daemon.suspend()
    try:
        time.sleep(22)  # the fault itself
    finally:
        daemon.resume()
    deck.when(job, lambda found: found.trials > before.trials + 1)
