"""The daemon borrowing a GPU for a child of its own."""

import asyncio
import contextlib
import os
import subprocess
import sys

import pytest

from tests.support.gpu_leases import in_a_loop, landlord, until

HOLD = "import ctypes, sys; sys.stdin.readline(); ctypes.CDLL('libcuda.so.1').cudaSetDevice(0); sys.stdin.read()"


@contextlib.asynccontextmanager
async def child_with_a_context(gpus, loan, *wrapper):
    env = os.environ | gpus.env | {"CUDA_VISIBLE_DEVICES": loan.uuid}
    with subprocess.Popen([*wrapper, sys.executable, "-c", HOLD], env=env, stdin=subprocess.PIPE, bufsize=0) as child:
        loan.note(child.pid)
        child.stdin.write(b"\n")
        await until(lambda: gpus.open_contexts(gpus.uuids.index(loan.uuid)))
        yield child


@pytest.mark.parametrize("wrapper", [(), ("sh", "-c", '"$@"; exit', "sh")], ids=["itself", "through a script"])
@pytest.mark.parametrize("pids", ["own", "none"])
@in_a_loop
async def test_a_loans_child_is_no_stranger_and_ends_with_the_loan(gpus, pids, wrapper):
    gpus.set(0, pids=pids)
    async with landlord(gpus) as daemon, contextlib.AsyncExitStack() as stack:
        async with daemon.leases.borrowed(gpus.uuids[:1], False, 0) as loan:
            await stack.enter_async_context(child_with_a_context(gpus, loan, *wrapper))
            assert await loan.was_alone()
        await until(lambda: not gpus.open_contexts(0))


@pytest.mark.parametrize("kind", ["compute", "hidden"])
@pytest.mark.parametrize("shared", [False, True])
@in_a_loop
async def test_a_loan_knows_when_it_had_company(gpus, kind, shared):
    async with (
        landlord(gpus) as daemon,
        daemon.leases.borrowed(gpus.uuids[:1], shared, 0) as loan,
        child_with_a_context(gpus, loan),
    ):
        with gpus.stranger(0, kind=kind):
            assert await loan.was_alone() == shared


@in_a_loop
async def test_a_loan_is_of_a_free_gpu_or_of_none(gpus):
    async with landlord(gpus) as daemon:
        with gpus.stranger(0):  # whom no reading has shown yet
            async with daemon.leases.borrowed(gpus.uuids[:2], False, 0) as loan:
                assert loan.uuid == gpus.uuids[1]
                async with daemon.leases.borrowed(gpus.uuids[:2], False, 0.1) as second:
                    assert second is None
        assert not any(device.leases for device in daemon.leases.listed())
        async with daemon.leases.borrowed(gpus.uuids[:1], False, 30) as loan:
            assert loan.uuid == gpus.uuids[0]


@in_a_loop
async def test_a_loan_lets_the_call_in_progress_end_and_goes_before_a_job_that_waits(gpus, gate):
    async with landlord(gpus) as daemon:
        first, second = await daemon.tenant(), await daemon.tenant()
        running = first.call(gate)
        (pid,) = await until(lambda: gpus.contexts(0))
        waiting = second.call()

        async def borrow():
            async with daemon.leases.borrowed(gpus.uuids[:1], False, 30):
                return gpus.contexts(0), gpus.open_contexts(0)

        await until(lambda: len(daemon.leases.listed()[0].leases) == 2)
        loan = asyncio.ensure_future(borrow())
        await until(lambda: len(daemon.leases.listed()[0].leases) == 3)
        gate.unlink()
        assert await loan == ({pid}, set())
        assert (await running)["pid"] == pid
        assert "pid" in await waiting
