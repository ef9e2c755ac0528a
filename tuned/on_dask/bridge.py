"""`python -m tuned.on_dask.bridge CLUSTER`: the daemon's child that is the cluster's client.

It sends each order with the files that its node lacks, brings back the files that it made, and says which nodes answer.
"""

import asyncio
import contextlib
import os
import sys
import time
from collections import defaultdict
from pathlib import Path
from typing import Any

import distributed
import msgspec

from ..processes.cluster import known
from ..processes.cluster.messages import (
    MAX_LINE_BYTES,
    Answer,
    Began,
    Demand,
    FromBridge,
    Nodes,
    ToBridge,
    Withdraw,
    Work,
)
from ..rules.node_fitness import NodeFacts
from ..wire.channel import die_with_parent
from ..wire.orders import encoded
from . import connecting, content, keeping, node
from .connecting import ANSWER_SECONDS, SILENT_SECONDS

LOOK_SECONDS = 0.5
MOST_NAMES = 100_000  # that are remembered of each node
TRIES = 3  # to have a node describe itself, or keep the files of an order


def say(message: FromBridge) -> None:
    sys.stdout.buffer.write(msgspec.json.encode(message) + b"\n")
    sys.stdout.buffer.flush()


class Session:
    """With one life of a scheduler."""

    def __init__(self, client: Any) -> None:
        self._client, self._demand = client, 0
        self._works: dict[int, tuple[str, asyncio.Task[None]]] = {}
        self._facts: dict[str, asyncio.Task[NodeFacts]] = {}  # by the node's address, as are the next two
        self._heard: dict[str, tuple[float, float]] = {}  # its latest heartbeat on the scheduler's clock, and on ours
        self._has: defaultdict[str, dict[str, asyncio.Future[Any] | None]] = defaultdict(dict)  # with its sending
        self._errands: set[asyncio.Task[None]] = set()
        client.subscribe_topic(client.id, lambda event: say(Began(event[1]["began"])))

    async def run(self) -> None:
        """Until the scheduler is gone or silent."""
        looking = asyncio.create_task(self._look())
        try:
            while self._client.status == "running" and not looking.done():  # Dask would try for a while to reconnect
                await asyncio.sleep(LOOK_SECONDS / 5)
            raise (looking.done() and looking.exception()) or OSError("its scheduler has gone")
        finally:
            for task in (looking, *(task for _, task in self._works.values()), *self._facts.values(), *self._errands):
                task.cancel()

    async def _look(self) -> None:
        while True:
            async with asyncio.timeout(ANSWER_SECONDS):
                found = await self._client.scheduler.identity(n_workers=-1)
                await self._client.set_metadata([connecting.DEMANDS, self._client.id], self._demand)
                trouble = await self._client.get_metadata(connecting.TROUBLE, None)
            say(Nodes(self._answering(found["workers"]), trouble=trouble))
            await asyncio.sleep(LOOK_SECONDS)

    def take(self, message: ToBridge) -> None:
        match message:
            case Demand(slots):
                self._demand = slots
            case Work():
                self._works[message.id] = message.node, asyncio.create_task(self._carry_out(message))
            case Withdraw(number) if number in self._works:
                address, task = self._works.pop(number)
                task.cancel()
                self._errands.add(errand := asyncio.create_task(self._withdraw(address, number)))
                errand.add_done_callback(self._errands.discard)

    def _answering(self, workers: dict[str, Any]) -> list[NodeFacts]:
        for address in self._facts.keys() - workers.keys():
            self._facts.pop(address).cancel()
            self._has.pop(address, None)
            del self._heard[address]
        now, found = time.monotonic(), []
        for address, worker in workers.items():
            if address not in self._facts:
                self._facts[address] = asyncio.create_task(self._describe(address, worker))
            if address not in self._heard or self._heard[address][0] != worker["last_seen"]:
                self._heard[address] = worker["last_seen"], now
            is_alive = now - self._heard[address][1] < SILENT_SECONDS and worker["status"] in ("running", "paused")
            if is_alive and self._facts[address].done():
                found.append(self._facts[address].result())
        return found

    async def _describe(self, address: str, worker: dict[str, Any]) -> NodeFacts:
        about = {"name": str(worker["name"]), "address": address, "slots": worker["nthreads"]}
        failure: Exception = OSError()
        for _ in range(TRIES):
            try:
                facts = msgspec.json.decode(await self._on(address, node.describe), type=NodeFacts)
                return msgspec.structs.replace(facts, **about | {"name": f"{facts.name}/{worker['name']}"})
            except Exception as error:  # it may only be going
                failure = error
                await asyncio.sleep(2 * LOOK_SECONDS)
        return NodeFacts(problem=f"Tunedeck does not run there ({connecting.reason(failure)})", **about)

    async def _on(self, address: str, function: Any, *arguments: Any) -> Any:
        """At once, beside what fills the node's slots."""
        return (await self._client.run(function, *arguments, workers=[address]))[address]

    async def _withdraw(self, address: str, number: int) -> None:
        """Dask does not stop a task that has begun."""
        with contextlib.suppress(Exception):
            await asyncio.wait_for(self._on(address, node.withdraw, self._client.id, number), ANSWER_SECONDS)

    async def _carry_out(self, work: Work) -> None:
        try:
            answer = await self._answer(work)
        except (OSError, KeyError, distributed.KilledWorker, distributed.CancelledError) as error:
            await asyncio.sleep(2 * LOOK_SECONDS)  # so that a scheduler's end is told first, for which nobody is blamed
            how: Any = "unfit" if getattr(error, "filename", None) else "lost"
            answer = Answer(work.id, how, connecting.reason(error))
        except Exception as error:
            answer = Answer(work.id, "unfit", connecting.reason(error))
        del self._works[work.id]
        say(answer)

    async def _answer(self, work: Work) -> Answer:
        work, paths = _by_content(work)
        has = self._has[work.node]
        for _ in range(TRIES):
            await self._send_files(work.node, paths)
            answer, made, kept = await self._submit(work)
            if answer.how != "lacks":
                break
            for name in answer.text.split():
                has.pop(name, None)
        else:
            return Answer(work.id, "unfit", "it does not keep the files that it is sent")
        has |= dict.fromkeys(kept)
        for name, data in made.items():
            (draft := Path(work.scratch, "arriving")).write_bytes(data)
            draft.replace(Path(work.scratch, Path(name).name))
        return answer

    async def _submit(self, work: Work) -> tuple[Answer, dict[str, bytes], list[str]]:
        options = {"workers": [work.node], "priority": -work.rank, "pure": False}
        future = self._client.submit(node.carry_out, self._client.id, msgspec.json.encode(work), **options)
        try:
            answer, made, kept = await future
        finally:
            future.release()
        return msgspec.json.decode(answer, type=Answer), made, kept

    async def _send_files(self, address: str, paths: dict[str, Path]) -> None:
        if len(has := self._has[address]) > MOST_NAMES:
            has.clear()
        if new := {name: path for name, path in paths.items() if name not in has}:
            has |= dict.fromkeys(new, asyncio.ensure_future(self._send(address, new)))
        for sending in {each for name in paths if (each := has.get(name))}:
            await asyncio.shield(sending)

    async def _send(self, address: str, paths: dict[str, Path]) -> None:
        has = self._has[address]
        try:
            files = await asyncio.to_thread(lambda: [(path.read_bytes(), path.suffix) for path in paths.values()])
            await self._on(address, node.keep, files)
        except BaseException:
            for name in paths:
                has.pop(name, None)
            raise
        has |= dict.fromkeys(paths)


def _by_content(work: Work) -> tuple[Work, dict[str, Path]]:
    """With the path of each file that it needs. One that an order names and that does not exist is for it to make."""
    inputs: dict[str, Path] = {}

    def named(path: Path) -> Path:
        if not path.exists():
            return Path(path.name)
        inputs[name := content.name_of(path)] = path
        return Path(name)

    order = content.order_of(work, named)
    files = {place: content.name_of(Path(path)) for place, path in work.files.items()}
    paths = inputs | {files[place]: Path(path) for place, path in work.files.items()}
    return msgspec.structs.replace(work, order=msgspec.Raw(encoded(order)), files=files, inputs=list(inputs)), paths


class Bridge:
    def __init__(self, name: str) -> None:
        self._name = name
        self._session: Session | None = None

    async def run(self) -> None:
        await asyncio.gather(self._listen(), self._stay_connected())

    async def _listen(self) -> None:
        lines = asyncio.StreamReader(MAX_LINE_BYTES)
        await asyncio.get_running_loop().connect_read_pipe(lambda: asyncio.StreamReaderProtocol(lines), sys.stdin)
        async for line in lines:
            if self._session:  # or else the daemon is about to hear that it has no nodes
                self._session.take(msgspec.json.decode(line, type=ToBridge))
        os._exit(0)

    async def _stay_connected(self) -> None:
        while True:
            try:
                await asyncio.to_thread(keeping.revive, cluster := known.find(self._name))
                async with connecting.connected(cluster) as client:
                    self._session = Session(client)
                    try:
                        await self._session.run()
                    except Exception as error:
                        self._lose(error)  # before the client is closed, which takes a while
            except Exception as error:
                self._lose(error)
            await asyncio.sleep(LOOK_SECONDS)

    def _lose(self, error: Exception) -> None:
        self._session = None
        say(Nodes([], connecting.reason(error)))


if __name__ == "__main__":
    die_with_parent()
    connecting.configure()
    connecting.silence()
    asyncio.run(Bridge(sys.argv[1]).run())
