"""Compiling a whole model, with records or without, and running what comes out."""

import asyncio
import contextlib
import functools
import shutil
import tempfile
from collections.abc import AsyncIterator, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from protocol.state import Kernel

from ... import durable
from ...processes.child import CallFailed
from ...processes.devices.pool import DevicePool, Use
from ...processes.forks import Forks
from ...processes.launcher import Launcher
from ...processes.worker import Worker
from ...resources.disk import Disk
from ...rules import diagnosis, timeouts
from ...rules.core_allocation import Want
from ...rules.delivery import Variant
from ...rules.placement import cores_to_time
from ...store.ledger import Ledger
from ...wire.building import (
    CheckBuild,
    CompileBuild,
    CompileForCudaGraph,
    CompilePart,
    Lower,
    Lowered,
    ProfileBuild,
    Records,
    TimeBuild,
)
from ...wire.errors import Refusal
from ...wire.orders import Order
from ...wire.runtime import Fork
from ..latency import latencies_ms

R = TypeVar("R")
MIN_RUN_TIMEOUT, RUN_TIMEOUT_FACTOR = 600, 20  # the factor is on the sum of the default kernels' times
SLOW_MS = 10_000  # a first run this long is its own timing
SIZE_FACTOR, SIZE_SLACK = 1.2, 2_000_000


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


class Variants:
    def __init__(
        self, ledger: Ledger, disk: Disk, job: int, folder: Path, worker: Worker, device: DevicePool, scratch: Path
    ) -> None:
        self._ledger, self._disk, self._job, self._folder, self.scratch = ledger, disk, job, folder, scratch
        self._worker, self._device, self._builders = worker, device, Forks(worker, Fork("builder"))
        plan = ledger.store.plan(job)
        self._file, self.weight_bytes = plan.library, int(plan.model["weight_bytes"])
        self.size_limit = int(SIZE_FACTOR * self.weight_bytes + SIZE_SLACK)
        self.notes: list[str] = []  # of the latest compile
        self._made_of: dict[Path, tuple[Records | None, Sequence[int]]] = {}

    def close(self) -> None:
        self._builders.close()
        self._device.renew()

    async def lower(self) -> Lowered:
        with self._blamed():
            return await self._in_builder(Lower(), timeouts.OPEN)

    async def part_is_faulty(self, folder: Path) -> bool:
        """`folder` has a part of the model, with its outputs."""
        try:
            with self._blamed():
                await self._in_builder(CompilePart(folder), timeouts.OPEN)
                order = CheckBuild(folder / self._file, False, None, folder)
                return bool((await self._on_device(order, Variant(folder))).mismatch)
        except (Faulty, Refusal):
            return True

    async def untuned(self) -> Variant:
        """It never changes, so the job keeps it, once there are tasks for its kernels to refer to.

        Under MetaSchedule a run of it may take minutes, so a slow one that was right is not run again.
        """
        kept = self._folder / "untuned"
        if kept.exists() and not _described(kept):  # a power cut under an earlier release may have left it empty
            shutil.rmtree(kept)
        if not kept.exists():
            early = not self._ledger.jobs[self._job].tasks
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
            with self._blamed():
                await self._in_builder(CompileForCudaGraph(twin.folder, records, list(won)), timeouts.STEP)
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
            timed = await latencies_ms([functools.partial(self._sample, each) for each in running])
            for variant, (latency_ms, spread_ms) in zip(running, timed, strict=True):
                variant.latency_ms, variant.spread_ms = latency_ms, spread_ms

    async def profile(self, variant: Variant) -> None:
        if variant.latency_ms is None:
            return
        try:
            with self._blamed():
                profile = await self._on_device(ProfileBuild(variant.folder / self._file), variant)
            if profile is not None:
                variant.kernels = diagnosis.profiled(variant.kernels, profile, variant.latency_ms)
        except Faulty as fault:  # a TVM may be built without its profiler
            self._ledger.log(self._job, "warning", f"The library cannot be profiled: {fault}")

    async def _compile(self, records: Records | None, won: Sequence[int] = ()) -> Variant:
        variant = Variant(Path(tempfile.mkdtemp(dir=self.scratch)))
        self._made_of[variant.folder] = records, won
        order = CompileBuild(variant.folder, records, list(won), self.size_limit)
        try:
            with self._blamed():
                compiled = await self._in_builder(order, timeouts.STEP)
        except Faulty as fault:
            variant.build_error = str(fault)
            return variant
        variant.kernels, variant.largest = msgspec.convert(compiled.kernels, list[Kernel]), compiled.largest
        self.notes = compiled.notes
        return variant

    async def checked(self, variant: Variant, in_full: bool = False) -> Variant:
        """Unless `in_full`, a slow library is run on only the first of the inputs."""
        if variant.build_error:
            return variant
        order = CheckBuild(variant.folder / self._file, variant.cuda_graph, None if in_full else SLOW_MS / 1000)
        try:
            with self._blamed():
                first = await self._on_device(order, variant)
            variant.mismatch, variant.warmup_ms = first.mismatch, first.seconds * 1000
            variant.blind_spot, variant.is_partial = first.blind_spot, first.is_partial
        except Faulty as fault:
            variant.run_error = str(fault)
        return variant

    async def _sample(self, variant: Variant) -> float:
        return await self._on_device(TimeBuild(variant.folder / self._file, variant.cuda_graph), variant)

    async def _on_device(self, order: Order[R], variant: Variant) -> R:
        tasks, path = self._ledger.jobs[self._job].tasks, variant.folder / self._file
        default_seconds = sum(task.weight * (task.untuned_ms or 0) for task in tasks) / 1000
        timeout, suspect = max(MIN_RUN_TIMEOUT, RUN_TIMEOUT_FACTOR * default_seconds), f"{self.scratch} {path}"
        in_quiet = not isinstance(order, CheckBuild)  # that is a timing only where it takes many seconds
        use = Use(timeout, in_quiet=in_quiet, is_urgent=True, size=path.stat().st_size, suspect=suspect)
        return (await self._device.run(lambda: order, use)).result

    async def _in_builder(self, order: Order[R], timeout: float) -> R:
        """Folding constants runs kernels, on the model's threads."""
        self._device.give_back()
        with self._worker.account.claim("build", want=Want(1, cores_to_time(self._ledger.jobs[self._job]))) as claim:
            return await self._builders.call(order, claim, timeout)

    @contextlib.contextmanager
    def _blamed(self) -> Iterator[None]:
        try:
            yield
        except CallFailed as failure:
            if failure.killed or self._disk.is_full():
                raise
            self.close()  # a faulty build may have spoiled the process that ran it
            raise Faulty(str(failure)) from failure


@contextlib.asynccontextmanager
async def opened(launcher: Launcher, disk: Disk, job: int, worker: Worker) -> AsyncIterator[Variants]:
    home, ledger = launcher.home, launcher.ledger
    with (
        tempfile.TemporaryDirectory(prefix="build-", dir=home.scratch, ignore_cleanup_errors=True) as scratch,
        launcher.device(ledger.jobs[job], worker, "build_runs") as device,
        contextlib.closing(Variants(ledger, disk, job, home.job_folder(job), worker, device, Path(scratch))) as made,
    ):
        yield made
