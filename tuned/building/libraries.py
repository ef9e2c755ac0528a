"""Making whole-model libraries in a worker, and running them. A fault in one may take the worker with it."""

import asyncio
import contextlib
import shutil
import tempfile
from collections.abc import AsyncIterator, Sequence
from pathlib import Path
from typing import Any

import msgspec

from protocol.state import Kernel

from ..decide import diagnosis
from ..decide.delivery import Variant
from ..devices.cpu import Claim
from ..processes.child import CallFailed, Child, ChildDied
from ..worker import durable
from ..workshop import OPEN_TIMEOUT, Workshop, latencies_ms

COMPILE_TIMEOUT = 7200
MIN_RUN_TIMEOUT, RUN_TIMEOUT_FACTOR = 600, 20  # the factor is on the sum of the default kernels' times
SLOW_MS = 10_000  # a first run this long is its own timing
SIZE_FACTOR, SIZE_SLACK = 1.2, 2_000_000

Records = list[dict[str, Any]]


class Faulty(Exception):
    """What was asked of the worker is to blame, not the machine."""


def _described(folder: Path) -> tuple[list[Kernel], list[dict[str, Any]]] | None:
    """The kept untuned library's kernels and largest constants, if its files are whole."""
    with contextlib.suppress(OSError, msgspec.DecodeError):
        if all(path.stat().st_size for path in folder.iterdir()) and any(folder.glob("model.*")):
            return msgspec.json.decode(
                (folder / "compiled.json").read_bytes(), type=tuple[list[Kernel], list[dict[str, Any]]]
            )
    return None


class Libraries:
    def __init__(self, shop: Workshop, job: int, claim: Claim, scratch: Path) -> None:
        self._shop, self._job, self._claim, self.scratch = shop, job, claim, scratch
        self.weight_bytes = int(shop.ledger.store.plan(job).model["weight_bytes"])
        self.size_limit = int(SIZE_FACTOR * self.weight_bytes + SIZE_SLACK)
        self.notes: list[str] = []  # of the latest compile
        self._made_of: dict[Path, tuple[Records | None, Sequence[int]]] = {}
        self._stack = contextlib.AsyncExitStack()
        self._worker: Child | None = None

    async def aclose(self) -> None:
        self._worker = None
        await self._stack.aclose()

    async def lower(self) -> Any:
        """Have the job keep its lowered model. Gives its tasks and contests, and the importer's notes."""
        return await (await self._open()).call("lower", timeout=OPEN_TIMEOUT)

    async def untuned(self) -> Variant:
        """It never changes, so the job keeps it, once there are tasks for its kernels to refer to.

        Under MetaSchedule a run of it may take minutes, so a slow one that was right is not run again.
        """
        kept = self._shop.folder(self._job) / "untuned"
        if kept.exists() and not _described(kept):  # a power cut under an earlier release may have left it empty
            shutil.rmtree(kept)
        if not kept.exists():
            early = not self._shop.ledger.jobs[self._job].tasks
            made = await self._compile(None)
            if made.build_error:  # perhaps only because someone killed the linker
                made = await self._compile(None)
            if made.build_error or early:
                return await self.checked(made)
            (made.folder / "compiled.json").write_bytes(msgspec.json.encode([made.kernels, made.largest]))
            await asyncio.to_thread(durable.sync_tree, made.folder)
            if not kept.exists():  # another build may have been quicker
                durable.rename(made.folder, kept)
        kernels, largest = _described(kept) or ([], [])
        variant, passed = Variant(kept, kernels=kernels, largest=largest), kept / "passed.json"
        with contextlib.suppress(OSError, ValueError):
            variant.warmup_ms, variant.is_partial = float(passed.read_text()), True
            return variant
        if not (await self.checked(variant)).fault and (variant.warmup_ms or 0) >= SLOW_MS:
            passed.write_text(str(variant.warmup_ms))
        return variant

    async def tuned(self, records: Records, won: Sequence[int]) -> Variant:
        """`won` are the contests that go to their libraries."""
        return await self.checked(await self._compile(records, won))

    async def as_cuda_graph(self, plain: Variant) -> Variant:
        """A checked twin of it, whose kernels are launched as one graph."""
        twin = Variant(await self.copied(plain), kernels=plain.kernels, largest=plain.largest, cuda_graph=True)
        records, won = self._made_of.get(plain.folder, (None, ()))
        try:
            async with self._attempt() as worker:
                order = {"folder": str(twin.folder), "records": records, "won": won}
                await worker.call("compile_for_cuda_graph", timeout=COMPILE_TIMEOUT, **order)
        except Faulty as fault:
            twin.build_error = str(fault)
        return await self.checked(twin, in_full=True)

    async def copied(self, variant: Variant) -> Path:
        """Its files in a new scratch folder, without our notes on them."""
        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        leave_out = shutil.ignore_patterns("compiled.json", "passed.json")
        await asyncio.to_thread(shutil.copytree, variant.folder, folder, ignore=leave_out, dirs_exist_ok=True)
        return folder

    def discard(self, variant: Variant) -> None:
        """Whichever process has it loaded lets go of it when it loads the next."""
        shutil.rmtree(variant.folder, ignore_errors=True)

    async def time(self, variants: Sequence[Variant]) -> None:
        """Time those that run, in turns."""
        for variant in variants:
            if (variant.warmup_ms or 0) >= SLOW_MS:
                variant.latency_ms, variant.spread_ms = variant.warmup_ms, 0
        if running := [each for each in variants if each.warmup_ms is not None and each.warmup_ms < SLOW_MS]:
            timed = await latencies_ms(await self._open(), [self._order(each) for each in running])
            for variant, (latency_ms, spread_ms) in zip(running, timed, strict=True):
                variant.latency_ms, variant.spread_ms = latency_ms, spread_ms

    async def profile(self, variant: Variant) -> None:
        if variant.latency_ms is None:
            return
        try:
            async with self._attempt() as worker:
                profile = await worker.time("profile", timeout=self._call_timeout(), **self._order(variant))
            if profile is not None:
                variant.kernels = diagnosis.profiled(variant.kernels, profile, variant.latency_ms)
        except Faulty as fault:  # a TVM may be built without its profiler
            self._shop.ledger.log(self._job, "warning", f"The library cannot be profiled: {fault}")

    async def _compile(self, records: Records | None, won: Sequence[int] = ()) -> Variant:
        variant = Variant(Path(tempfile.mkdtemp(dir=self.scratch)))
        self._made_of[variant.folder] = records, won
        order = {"folder": str(variant.folder), "records": records, "size_limit": self.size_limit, "won": won}
        try:
            async with self._attempt() as worker:
                compiled = await worker.call("compile", timeout=COMPILE_TIMEOUT, **order)
        except Faulty as fault:
            variant.build_error = str(fault)
            return variant
        variant.kernels, variant.largest = msgspec.convert(compiled["kernels"], list[Kernel]), compiled["largest"]
        self.notes = compiled["notes"]
        return variant

    async def checked(self, variant: Variant, in_full: bool = False) -> Variant:
        """Unless `in_full`, a slow library is run on only the first of the inputs."""
        if variant.build_error:
            return variant
        order = self._order(variant) | {"slow_seconds": None if in_full else SLOW_MS / 1000}
        try:
            async with self._attempt() as worker:
                first = await worker.time("check", timeout=self._call_timeout(), **order)
            variant.mismatch, variant.warmup_ms = first["mismatch"], first["seconds"] * 1000
            variant.blind_spot, variant.is_partial = first["blind_spot"], first["is_partial"]
        except Faulty as fault:
            variant.run_error = str(fault)
        return variant

    def _order(self, variant: Variant) -> dict[str, Any]:
        graph = {"cuda_graph": True} if variant.cuda_graph else {}
        return {"folder": str(variant.folder), "seconds": self._run_timeout()} | graph

    def _call_timeout(self) -> float | None:
        """A run on another device is limited in the worker, which knows when it has begun."""
        return self._run_timeout() if self._shop.ledger.jobs[self._job].device == "cpu" else None

    def _run_timeout(self) -> float:
        default_ms = sum(task.weight * (task.untuned_ms or 0) for task in self._shop.ledger.jobs[self._job].tasks)
        return max(MIN_RUN_TIMEOUT, RUN_TIMEOUT_FACTOR * default_ms / 1000)

    async def _open(self) -> Child:
        if self._worker is None:
            self._worker = await self._stack.enter_async_context(self._shop.worker(self._job, "building", self._claim))
        return self._worker

    @contextlib.asynccontextmanager
    async def _attempt(self) -> AsyncIterator[Child]:
        worker = await self._open()
        try:
            yield worker
        except CallFailed as failure:
            if (isinstance(failure, ChildDied) and failure.killed) or self._shop.disk_is_full():
                raise
            await self.aclose()
            raise Faulty(str(failure)) from failure


@contextlib.asynccontextmanager
async def opened(shop: Workshop, job: int, claim: Claim) -> AsyncIterator[Libraries]:
    with tempfile.TemporaryDirectory(prefix="build-", dir=shop.home.scratch, ignore_cleanup_errors=True) as scratch:
        async with contextlib.aclosing(Libraries(shop, job, claim, Path(scratch))) as libraries:
            yield libraries
