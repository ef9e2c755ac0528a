"""What a bridge runs in a Dask worker. The worker's own process imports no TVM: it has children, as a daemon does."""

import asyncio
import functools
import itertools
import platform
import shutil
import socket
import tempfile
from pathlib import Path
from typing import Any

import distributed
import msgspec

from protocol.home import Home

from ..processes.child import CallFailed
from ..processes.cluster.messages import Answer, Work
from ..processes.launcher import Launcher
from ..resources import machine
from ..rules import gpu_selection
from ..rules.node_fitness import NodeFacts
from ..settings import Settings
from ..store import Database, Store
from ..store.ledger import Ledger
from ..wire.errors import Refusal
from ..wire.orders import encoded
from . import content
from .node_jobs import NodeJobs, Unfit

LOG_LINES = 100


class Node:
    """Its ledger only tells its cores and GPUs who is asking. It goes with the node, and nothing is read back."""

    def __init__(self, worker: Any) -> None:
        self._worker, home = worker, Home(tempfile.mkdtemp(prefix="tunedeck-", dir=worker.local_directory))
        home.scratch.mkdir()
        self._launcher = Launcher.of(home, Settings(), Ledger(Store(Database(home.store)), LOG_LINES))
        self.kept = content.Kept(home.path / "kept")
        self._jobs, self._serial = NodeJobs(self._launcher, self.kept), itertools.count()
        self._works: dict[tuple[str, int], asyncio.Task[Any]] = {}
        self._duties = [asyncio.create_task(each) for each in (self._launcher.gpu_leases.run(), self._jobs.tidy())]

    def facts(self) -> NodeFacts:
        cpu, gpus = self._launcher.cpu, self._launcher.gpu_leases.gpus.found.values()
        return NodeFacts(
            name=socket.gethostname(),
            code=self._launcher.code.digest,
            processor=platform.machine(),
            cpu=cpu.model,
            instruction_sets=machine.instruction_sets(),
            seats=[len(cpu.topology.seats(threads + 1)) for threads in range(len(cpu.cores))],
            gpus=[gpu.model for gpu in gpus if not gpu_selection.unfitness(gpu)],
        )

    def withdraw(self, client: str, number: int) -> None:
        if task := self._works.get((client, number)):
            task.cancel()

    async def carry_out(self, client: str, work: Work) -> tuple[Answer, dict[str, bytes]]:
        """With the files that it made."""
        if lacking := self.kept.lacks([*work.files.values(), *work.inputs]):
            return Answer(work.id, "lacks", " ".join(lacking)), {}
        folder = self._launcher.home.scratch / f"order-{next(self._serial)}"
        self._works[client, work.id] = task = asyncio.create_task(self._run(client, work, folder))
        try:
            await asyncio.wait([task])
            return (Answer(work.id, "lost", "it was withdrawn"), {}) if task.cancelled() else task.result()
        except (Unfit, OSError) as error:
            return Answer(work.id, "unfit", str(error)), {}
        except Refusal as refusal:
            return Answer(work.id, "refused", str(refusal)), {}
        except CallFailed as failure:
            how: Any = "lost" if failure.killed or failure.terminated else failure.how
            is_full = Home(folder).has_no_room()
            return (
                Answer(work.id, "unfit", "its disk is full") if is_full else Answer(work.id, how, failure.reason)
            ), {}
        finally:
            task.cancel()
            del self._works[client, work.id]
            shutil.rmtree(folder, ignore_errors=True)

    async def _run(self, client: str, work: Work, folder: Path) -> tuple[Answer, dict[str, bytes]]:
        folder.mkdir()
        for name in work.inputs:
            self.kept.link(name, folder / name)
        order = content.order_of(work, folder.joinpath)
        async with self._jobs.opened(work.files) as job:
            if work.reports_beginning:
                await self._worker.scheduler.log_event(topic=client, msg={"began": work.id})  # before it can end us
            ran = await job.run(order, work)
        made: dict[str, bytes] = {}

        def sent_back(path: Path) -> Path:
            made[path.name] = path.read_bytes()
            return Path(work.scratch, path.name)

        result = msgspec.Raw(encoded(content.with_paths(ran.result, sent_back)).rstrip())
        return Answer(work.id, "done", "", result, ran.seconds, ran.had_company), made


@functools.cache
def _node(worker: Any) -> Node:
    return Node(worker)


async def describe(dask_worker: Any) -> bytes:
    return msgspec.json.encode(_node(dask_worker).facts())


async def keep(files: list[tuple[bytes, str]], dask_worker: Any) -> None:
    for data, suffix in files:
        _node(dask_worker).kept.add(data, suffix)


async def withdraw(client: str, number: int, dask_worker: Any) -> None:
    _node(dask_worker).withdraw(client, number)


async def carry_out(client: str, work: bytes) -> tuple[bytes, dict[str, bytes], list[str]]:
    """The answer, the files that it made, and the names that the node keeps them under."""
    node = _node(distributed.get_worker())
    answer, made = await node.carry_out(client, msgspec.json.decode(work, type=Work))
    return msgspec.json.encode(answer), made, [node.kept.add(data, Path(name).suffix) for name, data in made.items()]
