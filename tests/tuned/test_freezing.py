"""A daemon that is frozen spends neither budgets nor time-outs, and holds up nobody else."""

import asyncio
import fcntl
import os
import signal
import subprocess
import time
import types

import pytest

from protocol import TunedeckError
from tests.support import sleeping
from tests.support.deck import Deck, until
from tests.support.machines import cpu_of
from tuned import clock
from tuned.processes import runtime_install, runtimes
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


@pytest.mark.full
def test_submit_and_doctor_name_a_daemon_that_froze_in_a_timing_and_go_on(deck, dense, tmp_path):
    cores = sorted(os.sched_getaffinity(0))
    deck.daemon()
    with Deck(tmp_path / "other") as other:
        sleeping.add_job(
            other, {"search": [0.01, 0.01], "compile": [0.01, 0.01], "time": [600, 600]}, threads=max(cores) + 1
        )
        sleeping.start(other, tmp_path, max(cores) + 1)
        other.client.set(1, **{"tuning.run_timeout": "1h"})
        until(lambda: any(set(use.cores) >= set(cores) for use in deck.client.devices()[0].uses))
        frozen = other.daemon()
        frozen.suspend()
        try:
            assert f"(process {frozen.pid}) is timing" in deck.cli("submit", dense, "--paused", timeout=120).stderr
            assert f"(process {frozen.pid})." in deck.cli("doctor", timeout=240).stdout
        finally:
            frozen.resume()


def test_an_install_names_the_one_that_it_waits_for_and_gives_up_if_that_is_stopped(own_runtimes):
    with subprocess.Popen(["sleep", "60"]) as holder, (runtimes.folder() / ".install.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        print(holder.pid, file=lock, flush=True)
        said = []

        def say(text):
            said.append(text)
            holder.send_signal(signal.SIGSTOP)

        try:
            with pytest.raises(TunedeckError, match="is stopped"), runtime_install.locked(say):
                pass
        finally:
            holder.kill()
    assert said == [f"Waiting for process {holder.pid}, which is installing a runtime."]
