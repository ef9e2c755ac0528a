"""The daemon's leases and its real way to a GPU, on stand-in GPUs, without a daemon or TVM."""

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
from tests.support.gpu.boot import OpenContext
from tests.support.gpus import SOURCES
from tests.support.machines import cpu_of
from tuned.processes.child import CallFailed
from tuned.processes.devices.local_gpus import GpuPool
from tuned.processes.devices.pool import Use
from tuned.processes.interpreter import Launch, started
from tuned.processes.worker import Worker
from tuned.resources.gpu_leases import GpuLeases
from tuned.resources.machine_locks import MachineLocks
from tuned.rules.job import LocalGpus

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
        self._ledger, self.id, self.weight, self.pool = ledger, job, 1, None

    @property
    def job(self):
        return self._ledger.jobs[self.id]

    async def calls(self, count):
        """As a round's are: all at once."""
        return await asyncio.gather(*(self.call() for _ in range(count)))

    def call(self, gate=None):
        async def one():
            try:
                return (await self.pool.run(lambda: OpenContext(gate), Use(60))).result
            except CallFailed as failure:
                return {"failure": str(failure)}

        return asyncio.ensure_future(one())

    async def waits(self, words):
        await until(lambda: any(words in each.message for each in self.job.findings if each.code == "device_busy"))

    def log(self):
        return "\n".join(line.text for line in self._ledger.store.logs.page(self.id, None, 100))


class Landlord:
    """What a daemon has of GPUs."""

    def __init__(self, gpus, folder, stack):
        self._gpus, self._folder, self._stack = gpus, folder, stack
        self.ledger, self.cpu = stack.enter_context(ledgers.opened(folder / "store")), cpu_of(8)
        self.leases = GpuLeases(self.ledger, stack.enter_context(contextlib.closing(MachineLocks())))
        self.cpu.on_weights.append(self.leases.schedule)

    def gpu(self, index):
        return self.leases.gpus.found[self._gpus.uuids[index]]

    async def tenant(self, *uuids, shared=False, model="A10", **terms):
        uuids = list(uuids or self._gpus.uuids[:1])
        with self.ledger.transaction():
            plan = replace(ledgers.PLAN, spec=replace(ledgers.PLAN.spec, device=DeviceSpec(shared=shared)))
            number = self.ledger.store.add_job(plan)
            self.ledger.put(states.job(id=number, name=f"job{number}", gpus=uuids, device=LocalGpus(model=model)))
        tenant = Tenant(self.ledger, number)
        enter = self._stack.enter_context
        account = enter(self.cpu.account(lambda: tenant.weight, "tuning", number))
        process = enter(started(Launch(SOURCES, "worker", sys.executable, os.environ | self._gpus.env, self._folder)))
        worker = enter(contextlib.closing(Worker(process, account, 1024, print)))
        own = enter(self.leases.tenant(account, **terms))
        tenant.pool = GpuPool(worker, "kernel_runs", self.leases, own, keep=False)
        return tenant


@contextlib.asynccontextmanager
async def landlord(gpus):
    async with contextlib.AsyncExitStack() as stack:
        made = Landlord(gpus, Path(stack.enter_context(tempfile.TemporaryDirectory())), stack)
        running = asyncio.create_task(made.leases.run())
        stack.callback(running.cancel)
        await asyncio.sleep(0)
        yield made
        assert not running.done(), running.exception()
