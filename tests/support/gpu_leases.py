"""The daemon's leases and real workers' side of them, on stand-in GPUs, without a daemon or TVM."""

import asyncio
import contextlib
import functools
import os
import sys
import tempfile
import time
from pathlib import Path

from msgspec.structs import replace

from protocol.spec import DeviceSpec
from tests.support import ledgers, states
from tests.support.gpus import SOURCES
from tuned.devices.cpu import Cpu
from tuned.devices.gpu_leases import GpuLeases, GpuWorker
from tuned.processes.child import Launch, started

PATIENCE = 30


def in_a_loop(test):
    @functools.wraps(test)
    def run(**fixtures):
        asyncio.run(asyncio.wait_for(test(**fixtures), 3 * PATIENCE))

    return run


async def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {condition}"
        await asyncio.sleep(0.01)
    return value


class Tenant:
    """A job and its worker."""

    def __init__(self, ledger, job):
        self._ledger, self.id, self.weight, self.worker = ledger, job, 1, None

    @property
    def job(self):
        return self._ledger.jobs[self.id]

    async def calls(self, count):
        """As a round's are: at once, with one in line for each that runs."""
        return await self.worker.run("run", gates=[None] * count)

    def call(self, gate=None):
        async def one():
            return (await self.worker.run("run", gates=[gate and str(gate)]))[0]

        return asyncio.ensure_future(one())

    async def waits(self, words):
        await until(lambda: any(words in each.message for each in self.job.findings if each.code == "device_busy"))

    def log(self):
        return "\n".join(line.text for line in self._ledger.store.logs.page(self.id, None, 100))


class Landlord:
    """What a daemon has of GPUs."""

    def __init__(self, gpus, folder, stack):
        self._gpus, self._folder, self._stack = gpus, folder, stack
        self.ledger, self.cpu = stack.enter_context(ledgers.opened(folder / "store")), Cpu()
        self.leases = GpuLeases(self.ledger, self.cpu, folder / "gpus")

    def gpu(self, index):
        return self.leases.gpus.found[self._gpus.uuids[index]]

    async def tenant(self, *uuids, shared=False, model="A10"):
        uuids = list(uuids or self._gpus.uuids[:1])
        with self.ledger.transaction():
            plan = replace(ledgers.PLAN, spec=replace(ledgers.PLAN.spec, device=DeviceSpec(shared=shared)))
            number = self.ledger.store.add_job(plan)
            self.ledger.put(states.job(id=number, name=f"job{number}", gpus=uuids, device=model))
        tenant = Tenant(self.ledger, number)
        claim = self._stack.enter_context(self.cpu.claim(lambda: tenant.weight, "tuning", number))
        env = os.environ | self._gpus.env | {"LEASES": str(self.leases.socket), "UUIDS": " ".join(uuids)}
        launch = Launch(SOURCES, "worker", sys.executable, env, list(os.sched_getaffinity(0)), self._folder)
        kind = functools.partial(GpuWorker, leases=self.leases)
        tenant.worker = await self._stack.enter_async_context(started(launch, claim, kind))
        return tenant


@contextlib.asynccontextmanager
async def landlord(gpus):
    async with contextlib.AsyncExitStack() as stack:
        made = Landlord(gpus, Path(stack.enter_context(tempfile.TemporaryDirectory())), stack)
        running = asyncio.create_task(made.leases.run())
        stack.callback(running.cancel)
        await until(made.leases.socket.exists)
        yield made
        assert not running.done(), running.exception()
