"""Which of our processes hold a context, and where."""

import asyncio

import pytest

from tests.support.gpu_leases import in_a_loop, landlord, until
from tests.support.gpus import EXCLUSIVE, PROHIBITED
from tuned.resources import gpu_leases
from tuned.resources.machine_locks import MachineLocks


@in_a_loop
async def test_an_idle_job_gives_up_its_context_but_a_long_call_keeps_its_own(gpus, gate, monkeypatch):
    monkeypatch.setattr(gpu_leases, "IDLE_SECONDS", 0.2)
    async with landlord(gpus) as daemon:
        busy, idle = await daemon.tenant(), await daemon.tenant(gpus.uuids[1])
        call = busy.call(gate)
        (first,) = await until(lambda: gpus.contexts(0))
        before = await idle.call()
        await until(lambda: not gpus.open_contexts(1))
        gate.unlink()
        assert (await call)["pid"] == first
        assert (await idle.call())["pid"] != before["pid"]


@in_a_loop
async def test_a_context_that_is_kept_outlasts_an_idle_one_but_gives_way_to_a_stranger(gpus, monkeypatch):
    monkeypatch.setattr(gpu_leases, "IDLE_SECONDS", 0.2)
    async with landlord(gpus) as daemon:
        keeper, other = await daemon.tenant(keeps_context=True), await daemon.tenant()
        kept, idle = (await keeper.call())["pid"], (await other.call())["pid"]
        await until(lambda: idle not in gpus.open_contexts(0))
        assert gpus.open_contexts(0) == {kept}
        with gpus.stranger(0):
            await until(lambda: kept not in gpus.open_contexts(0))


@in_a_loop
async def test_calls_for_one_gpu_wait_for_it_though_the_job_has_another(gpus):
    async with landlord(gpus) as daemon:
        tenant = await daemon.tenant(*gpus.uuids[:2], only=gpus.uuids[0])
        with gpus.stranger(0):
            call = tenant.call()
            done, _ = await asyncio.wait([call], timeout=3 * gpu_leases.READ_SECONDS)
        assert not done
        assert (await call)["uuid"] == gpus.uuids[0]


@in_a_loop
async def test_calls_stay_where_the_job_has_a_context(gpus):
    async with landlord(gpus) as daemon:
        tenant = await daemon.tenant(*gpus.uuids[:2])
        with gpus.stranger(0) as stranger:
            first = await tenant.call()
        await until(lambda: not daemon.gpu(0).others)
        assert await tenant.call() == first
        assert gpus.contexts(0) == {stranger.pid}


@in_a_loop
async def test_a_stranger_who_came_since_the_last_reading_is_seen_before_a_context_opens(gpus, monkeypatch):
    monkeypatch.setattr(gpu_leases, "READ_SECONDS", 600)
    async with landlord(gpus) as daemon:
        tenant = await daemon.tenant(*gpus.uuids[:2])
        with gpus.stranger(0) as stranger:
            assert (await tenant.call())["uuid"] == gpus.uuids[1]
        assert gpus.contexts(0) == {stranger.pid}


@pytest.mark.parametrize("pids", ["own", "none"])
@in_a_loop
async def test_two_daemons_that_meet_on_a_gpu_both_get_their_turn(gpus, gate, monkeypatch, pids):
    monkeypatch.setattr(gpu_leases, "IDLE_SECONDS", 0.3)
    gpus.set(0, pids=pids)
    async with landlord(gpus) as one, landlord(gpus) as other:
        tenants = [await one.tenant(), await other.tenant()]
        with monkeypatch.context() as patch:  # as if both had looked at the same moment
            patch.setattr(gpu_leases.rules, "obstacle", lambda gpu, shared: None)
            patch.setattr(MachineLocks, "has_other_user", lambda self, uuid: False)  # each from its own container
            calls = [tenant.call(gate) for tenant in tenants]
            met = await until(lambda: len(gpus.open_contexts(0)) == 2 and gpus.open_contexts(0))
        gate.unlink()
        assert {result["pid"] for result in await asyncio.gather(*calls)} != met


@in_a_loop
async def test_even_a_job_that_shares_keeps_off_a_gpu_on_which_another_daemon_times(gpus, gate):
    async with landlord(gpus) as one, landlord(gpus) as other:
        timing = (await one.tenant()).call(gate)
        await until(gate.read_text)
        sharing = await other.tenant(*gpus.uuids[:2], shared=True)
        assert {result["uuid"] for result in await sharing.calls(5)} == {gpus.uuids[1]}
        waiting = (await other.tenant(shared=True)).call()
        await until(lambda: [lease.state for lease in other.leases.listed()[0].leases] == ["waiting"])
        gate.unlink()
        timing.cancel()
        assert (await waiting)["uuid"] == gpus.uuids[0]


@in_a_loop
async def test_in_exclusive_mode_workers_and_loans_hand_over_the_one_context(gpus):
    gpus.set(0, mode=EXCLUSIVE)
    async with landlord(gpus) as daemon:
        tuning, building = await daemon.tenant(), await daemon.tenant(shared=True)
        for tenant in (tuning, building, tuning):
            assert {(await tenant.call())["pid"]} == gpus.open_contexts(0)
        async with daemon.leases.borrowed(gpus.uuids[:1], False, 0) as loan:
            assert loan
            assert not gpus.open_contexts(0)
        rounds = await asyncio.gather(tuning.calls(20), building.calls(20))
        assert len({result["pid"] for each in rounds for result in each}) < 15  # not a context for each call
        assert gpus.refusals(0) == 0


@in_a_loop
async def test_in_exclusive_mode_even_a_job_that_shares_waits_and_a_refused_context_is_no_failure(gpus):
    gpus.set(0, mode=EXCLUSIVE)
    async with landlord(gpus) as daemon:
        tenant = await daemon.tenant(shared=True)
        with gpus.stranger(0):
            call = tenant.call()
            await tenant.waits("EXCLUSIVE_PROCESS allows no sharing")
            gpus.set(0, taken=1)
        assert "pid" in await call
        assert gpus.refusals(0) == 1


@in_a_loop
async def test_a_job_whose_gpu_is_gone_moves_to_a_free_one_of_its_model_and_says_so(gpus):
    with gpus.stranger(0):
        async with landlord(gpus) as daemon:
            tenant = await daemon.tenant("GPU-of-an-earlier-allocation")
            assert (await tenant.call())["uuid"] == gpus.uuids[1]
            assert tenant.job.gpus == gpus.uuids[1:2]
            assert f"Moving to GPU 1 ({gpus.uuids[1]}), of the same model, because GPU-of-an-earlier" in tenant.log()


@in_a_loop
async def test_a_job_moves_off_a_gpu_that_becomes_unfit_but_never_to_another_model(gpus):
    async with landlord(gpus) as daemon:
        tenant = await daemon.tenant()
        await tenant.call()
        gpus.set(0, mig=1)
        await until(lambda: daemon.gpu(0).mig)
        assert (await tenant.call())["uuid"] == gpus.uuids[1]
        gpus.set(1, mode=PROHIBITED)
        await until(lambda: not gpus.open_contexts(1))
        call = tenant.call()
        await tenant.waits("GPU 1 is in the compute mode PROHIBITED")
        other = await daemon.tenant(gpus.uuids[2], model="T4")
        await other.call()
        assert (tenant.job.gpus, call.done()) == (gpus.uuids[1:2], False)
        call.cancel()
