"""Telling other people's use of a GPU from our own, in each of the ways that NVML lists processes."""

import asyncio

import pytest

from tests.support.gpu_leases import in_a_loop, landlord, until
from tests.support.gpus import NOT_SUPPORTED, UNKNOWN_ERROR
from tuned.resources import gpu_inventory as inventory
from tuned.resources import gpu_leases

LISTINGS = ["own", "host", "init", "none"]


@pytest.mark.parametrize("pids", LISTINGS)
@in_a_loop
async def test_our_own_children_are_no_strangers_and_are_not_replaced_over_and_over(gpus, pids):
    gpus.set(0, pids=pids)
    async with landlord(gpus) as daemon:
        tenants = [await daemon.tenant(), await daemon.tenant()]
        rounds = await asyncio.gather(*(tenant.calls(10) for tenant in tenants))
        assert all("pid" in result for each in rounds for result in each)
        assert len(gpus.contexts(0)) <= (2 if pids == "own" else 8)


@pytest.mark.parametrize(
    ("pids", "kind", "words"),
    [
        ("own", "compute", "(sleep, of"),
        ("own", "hidden", "memory that no process explains"),
        ("host", "compute", "in use by process"),
        ("init", "compute", "in use by process 1"),
        ("none", "compute", "memory that no process explains"),
    ],
)
@in_a_loop
async def test_a_call_that_a_stranger_joins_is_made_again_and_we_wait_without_a_context(gpus, gate, pids, kind, words):
    gpus.set(0, pids=pids)
    async with landlord(gpus) as daemon:
        tenant = await daemon.tenant()
        await tenant.call()  # so that it knows how much memory is its own
        call = tenant.call(gate)
        disturbed = int(await until(gate.read_text))
        with gpus.stranger(0, kind=kind) as stranger:
            gate.unlink()
            await tenant.waits(words)
            await until(lambda: gpus.open_contexts(0) == {stranger.pid})
            assert not call.done()
        assert (await call)["pid"] != disturbed
        await until(lambda: not tenant.job.findings)


@in_a_loop
async def test_a_hidden_stranger_who_leaves_as_our_child_does_is_not_taken_for_that_child(gpus, gate, monkeypatch):
    monkeypatch.setattr(inventory, "FREEING_SECONDS", 30)
    async with landlord(gpus) as daemon:
        tenant = await daemon.tenant()
        for _ in range(2):
            gate.write_text("")
            call = tenant.call(gate)
            child = int(await until(gate.read_text))
            with gpus.stranger(0, kind="hidden"):
                gate.unlink()
                await until(lambda: len(gpus.open_contexts(0)) == 1)
            assert (await call)["pid"] != child


@pytest.mark.parametrize(
    ("setting", "value", "words"),
    [
        ("load", 90, "load that no process explains"),
        ("list_error", UNKNOWN_ERROR, "NVML cannot say who is on it (Unknown Error)"),
        ("memory_error", UNKNOWN_ERROR, "NVML cannot say who is on it (Unknown Error)"),
    ],
)
@in_a_loop
async def test_load_or_an_error_keeps_a_job_off_unless_it_shares(gpus, setting, value, words):
    gpus.set(0, **{setting: value})
    async with landlord(gpus) as daemon:
        tenant = await daemon.tenant()
        call = tenant.call()
        await tenant.waits(words)
        assert words in daemon.leases.listed()[0].problem
        shared = await (await daemon.tenant(shared=True)).call()
        assert gpus.contexts(0) == {shared["pid"]}
        gpus.set(0, **{setting: 0})
        assert "pid" in await call


@in_a_loop
async def test_an_error_just_after_a_call_is_not_taken_for_nobody(gpus, gate, monkeypatch):
    monkeypatch.setattr(gpu_leases, "READ_SECONDS", 600)
    async with landlord(gpus) as daemon:
        call = (await daemon.tenant()).call(gate)
        await until(lambda: gpus.contexts(0))
        gpus.set(0, list_error=UNKNOWN_ERROR)
        gate.unlink()
        await until(lambda: call.done() or not gpus.open_contexts(0))
        assert not call.done()
        call.cancel()


@in_a_loop
async def test_where_nvml_has_no_list_memory_decides_and_with_neither_a_job_waits(gpus):
    gpus.set(0, list_error=NOT_SUPPORTED)
    async with landlord(gpus) as daemon:
        tenant = await daemon.tenant()
        assert "pid" in await tenant.call()
        with gpus.stranger(0):
            call = tenant.call()
            await tenant.waits("memory that no process explains")
            gpus.set(0, memory_error=NOT_SUPPORTED)
        await tenant.waits("neither processes nor memory")
        call.cancel()


@in_a_loop
async def test_the_load_that_our_own_calls_leave_behind_is_no_strangers(gpus, gate, monkeypatch):
    monkeypatch.setattr(inventory, "LOAD_LAG_SECONDS", 600)
    async with landlord(gpus) as daemon:
        tenant = await daemon.tenant()
        call = tenant.call(gate)
        await until(lambda: gpus.contexts(0))
        gpus.set(0, load=100)
        await until(lambda: daemon.gpu(0).load == 1)
        gate.unlink()
        first = await call
        await daemon.leases.gpus.refresh()
        assert await tenant.call() == first
        monkeypatch.setattr(inventory, "LOAD_LAG_SECONDS", 0.1)
        await until(lambda: daemon.gpu(0).unexplained_load)


@pytest.mark.parametrize("pids", ["own", "host"])
@in_a_loop
async def test_an_mps_server_is_no_stranger_but_its_client_is(gpus, pids):
    gpus.set(0, pids=pids)
    with gpus.stranger(0, mb=30 if pids == "host" else 300, command="nvidia-cuda-mps-server"):
        async with landlord(gpus) as daemon:
            tenant = await daemon.tenant()
            assert "pid" in await tenant.call()
            with gpus.stranger(0, mb=100, kind="mps"):
                call = tenant.call()
                await tenant.waits("is in use by process")
            assert "pid" in await call


@in_a_loop
async def test_a_display_server_explains_its_memory_and_load(gpus):
    gpus.set(0, load=25)
    with gpus.stranger(0, mb=900, kind="graphics"):
        async with landlord(gpus) as daemon:
            assert "pid" in await (await daemon.tenant()).call()
