"""Compiling a whole model, with records or without, and running what comes out."""

import asyncio
import contextlib
import json
import shutil
import tempfile
from collections.abc import AsyncIterator, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from protocol.state import Accuracy, Kernel

from ... import durable
from ...compiler.size_budget import size_limit, spare_bytes
from ...processes.child import CallFailed
from ...processes.devices.pool import DevicePool, Use
from ...processes.forks import Forks
from ...processes.launcher import Launcher
from ...processes.worker import Worker
from ...resources.disk import Disk
from ...rules import choices, diagnosis, timeouts
from ...rules.core_allocation import Want
from ...rules.delivery import Variant
from ...rules.findings import first_line
from ...rules.job import JobRecord
from ...rules.placement import cores_to_time
from ...store.ledger import Ledger
from ...wire import faults, shapes
from ...wire.building import (
    BriefRecords,
    CheckBuild,
    CheckOpenBuild,
    CheckSizes,
    CompileBuild,
    CompilePart,
    DescribeRecords,
    LinkSample,
    Lower,
    Lowered,
    MeasureAccuracy,
    Mix,
    Mixed,
    ProfileBuild,
    ProfileInTurns,
    Records,
    Shared,
    ShareWeights,
    TimeBuild,
    WriteLoader,
)
from ...wire.errors import Refusal
from ...wire.orders import Order
from ...wire.runtime import Fork
from ...wire.tuning import precision_of, rounds
from ..latency import MOST_SAMPLES, MeanRequest, latencies_ms
from ..machine_fault import MachineFault
from .selection import Selection

R = TypeVar("R")
MIN_RUN_TIMEOUT, RUN_TIMEOUT_FACTOR = 600, 20  # the factor is on the sum of the default kernels' times
SAMPLED_FACTOR = 100  # on that, for an order that runs all of the user's samples, perhaps many times
SLOW_MS = 10_000  # a first run this long is its own timing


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
        self._shares = shapes.shares_of(plan.model)
        self._is_open = bool(shapes.bounds_of(plan.model))
        self._max_size = plan.spec.graph.max_size
        self.size_limit = size_limit(self.weight_bytes, self._max_size)
        self.notes: list[str] = []  # of the latest compile
        self._untuned_works = False

    @property
    def serving(self) -> dict[str, Any]:
        """The part of a manifest that the loader reads."""
        return faults.as_imported(self._folder, json.loads((self._folder / "model.json").read_bytes())["serving"])

    def close(self) -> None:
        self._builders.close()
        self._device.renew()

    def give_back(self) -> None:
        self._device.give_back()

    async def lower(self) -> Lowered:
        with self._blamed():
            return await self._in_builder(Lower(), timeouts.OPEN)

    @property
    def model_folder(self) -> Path:
        return self._folder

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
        if kept.exists() and not _described(kept):
            shutil.rmtree(kept)
        if not kept.exists():
            early = not self._ledger.jobs[self._job].tasks
            made = await self._compile(None)
            if made.build_error:  # perhaps only because someone killed the linker
                made = await self._compile(None)
            if made.build_error:
                await self._require_sample_to_link()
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
            self._untuned_works = True
            return variant
        self._untuned_works = not (await self._checked(variant)).fault
        if self._untuned_works and (variant.warmup_ms or 0) >= SLOW_MS:
            passed.write_text(str(variant.warmup_ms))
        return variant

    async def tuned(self, selection: Selection) -> Variant:
        began = self._worker.account.seconds
        variant = await self.checked(await self._compile(selection))
        variant.cost_seconds = self._worker.account.seconds - began
        return variant

    async def mixed(
        self, exact: Variant, lowered: dict[str, Selection], metric: str, limit: float, seconds: float
    ) -> Mixed:
        """`lowered` has a selection for each lower precision. One that does not build is left out.

        It goes on measuring the layers' harms for `seconds`, and the job keeps them for later builds.
        """
        built = {precision: await self._compile(selection) for precision, selection in lowered.items()}
        paths = {precision: each.folder / self._file for precision, each in built.items() if not each.build_error}
        offered = {
            name: sorted({shapes.function_name(each.name) for each in built[name].kernels if each.precision == name})
            for name in paths
        }
        kept = self._folder / "harms.json"
        harms = {}
        with contextlib.suppress(OSError, msgspec.DecodeError):  # they are only measured again
            harms = msgspec.json.decode(kept.read_bytes(), type=dict[str, float | None])
        try:
            with self._blamed():
                order = Mix(exact.folder / self._file, paths, offered, self._shares, metric, limit, harms, seconds)
                found = await self._on_device(order, exact)
            kept.write_bytes(msgspec.json.encode(found.harms))
            return found
        finally:
            for variant in built.values():
                self.discard(variant)

    async def of_mixture(self, selection: Selection, exact: Variant, metric: str, limit: float) -> Variant:
        """It is held to the limit. `exact` has passed the checks of its graph, which are too strict for it."""
        variant = await self._compile(selection)
        variant.exact, variant.blind_spot = exact, exact.blind_spot
        return variant if variant.build_error else await self._held_to(variant, metric, limit)

    async def _held_to(self, variant: Variant, metric: str, limit: float) -> Variant:
        try:
            with self._blamed():
                order = MeasureAccuracy(variant.folder / self._file, variant.cuda_graph, metric, limit)
                found = await self._on_device(order, variant)
        except Faulty as fault:
            variant.run_error = str(fault)
            return variant
        variant.accuracy = Accuracy(metric=metric, limit=limit, figure=found.figure, samples=found.samples)
        variant.mismatch, variant.mean_error = found.mismatch, found.mean_error
        variant.warmup_ms = 1000 * found.seconds
        return variant

    async def sharing_weights(self, groups: list[Records], job: JobRecord, with_defaults: bool) -> Shared:
        order = ShareWeights(
            groups,
            default_seconds=[
                task.untuned_ms / 1000 if task.untuned_ms and with_defaults else None for task in job.tasks
            ],
            model_seconds=job.tasks_ms / 1000,
            room=spare_bytes(self.weight_bytes, len(job.needed_tasks), self._max_size),
            replaced=sorted(choices.replaced_tasks(job.tasks)),
            won=choices.won(job),
            gains=[choices.gain_ms(each) / 1000 if choices.is_open(each) else None for each in job.contests],
        )
        return await self._in_builder(order, timeouts.STEP)

    async def write_loader(self, library: Path, has_run_here: bool) -> dict[str, Any]:
        return await self._in_builder(WriteLoader(library, has_run_here), timeouts.STEP)

    async def checked_dims(self, variant: Variant) -> dict[str, dict[str, Any]]:
        """Along which of its dimensions it may pad and split requests."""
        dims: dict[str, dict[str, Any]] = self.serving["dims"]
        variant = variant.exact or variant
        if variant.fault or not any(dim["pads"] or dim["splits"] for dim in dims.values()):
            return dims
        try:
            with self._blamed():
                return await self._on_device(
                    CheckSizes(variant.folder / self._file, variant.cuda_graph, self.serving), variant
                )
        except Faulty as fault:
            why = f"The build did not run on a padded request: {first_line(str(fault))}"
            return {name: {"pads": False, "splits": False, "why": why} for name in dims}

    async def described(self, records: Records) -> list[str]:
        return await self._in_builder(DescribeRecords(records), timeouts.STEP)

    async def briefs(self, records: Records) -> list[dict[str, Any]]:
        return await self._in_builder(BriefRecords(records), timeouts.STEP)

    async def profiled_in_turns(self, variants: Sequence[Variant]) -> list[list[dict[str, float]]]:
        """Each one's runs, which are none if this TVM has no profiler."""
        with contextlib.suppress(Faulty), self._blamed():
            order = ProfileInTurns([variant.folder / self._file for variant in variants], self._shares)
            return await self._on_device(order, variants[0])
        return [[] for _ in variants]

    async def as_cuda_graph(self, plain: Variant) -> Variant:
        """A checked twin of it, whose kernels are launched as one graph."""
        twin = Variant(await self.copied(plain), kernels=plain.kernels, largest=plain.largest, cuda_graph=True)
        twin.run = plain.run
        if plain.accuracy:
            twin.exact, twin.blind_spot, twin.mixtures = plain.exact, plain.blind_spot, plain.mixtures
            return await self._held_to(twin, plain.accuracy.metric, plain.accuracy.limit)
        return await self._checked(twin, in_full=True)

    async def copied(self, variant: Variant) -> Path:
        """Its files in a new scratch folder, without our notes on them."""
        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        leave_out = shutil.ignore_patterns("compiled.json", "passed.json")
        await asyncio.to_thread(shutil.copytree, variant.folder, folder, ignore=leave_out, dirs_exist_ok=True)
        return folder

    def discard(self, variant: Variant) -> None:
        """Whichever process has it loaded lets go of it when it loads the next."""
        shutil.rmtree(variant.folder, ignore_errors=True)

    async def time(self, variants: Sequence[Variant], most: int = MOST_SAMPLES) -> None:
        """Time those that run, in turns."""
        for variant in variants:
            if variant.warmup_ms and variant.warmup_ms >= SLOW_MS:
                variant.latency_ms, variant.turns_ms = variant.warmup_ms, [variant.warmup_ms]
        if running := [each for each in variants if each.warmup_ms is not None and each.warmup_ms < SLOW_MS]:
            samplers = list(map(self.sampler, running))
            for variant, sampler, timed in zip(running, samplers, await latencies_ms(samplers, most), strict=True):
                (variant.latency_ms, variant.turns_ms), variant.by_shape_ms = timed, sampler.by_shape_ms

    async def profile(self, variant: Variant) -> None:
        if variant.latency_ms is None:
            return
        try:
            with self._blamed():
                orders = [ProfileBuild(variant.folder / self._file, shape) for shape in range(len(self._shares))]
                answers = [await self._on_device(order, variant) for order in reversed(orders)][::-1]
            if profiles := list(filter(None, answers)):
                profile = diagnosis.weighted([each.kernels for each in profiles], self._shares)
                variant.kernels = diagnosis.profiled(variant.kernels, profile, variant.latency_ms)
                variant.run = [name for each in profiles for name in each.run]
        except Faulty as fault:  # a TVM may be built without its profiler
            self._ledger.log(self._job, "warning", f"The build cannot be profiled: {fault}")

    async def _compile(self, selection: Selection | None) -> Variant:
        variant = Variant(Path(tempfile.mkdtemp(dir=self.scratch)))
        records, won = (selection.records, selection.won) if selection else (None, [])
        order = CompileBuild(variant.folder, records, won, self.size_limit, selection.lowerings if selection else [])
        try:
            with self._blamed():
                compiled = await self._in_builder(order, timeouts.STEP)
        except Faulty as fault:
            variant.build_error = str(fault)
            return variant
        lowered = {each["task"]: precision_of(each["schedule"]) for each in records or () if rounds(each["schedule"])}
        kernels = [{"precision": lowered.get(each.get("task"))} | each for each in compiled.kernels]
        variant.kernels, variant.largest = msgspec.convert(kernels, list[Kernel]), compiled.largest
        self.notes = compiled.notes
        return variant

    async def checked(self, variant: Variant, in_full: bool = False) -> Variant:
        """Unless `in_full`, a slow library is run on only the first of the inputs. Raises `MachineFault`."""
        await self._checked(variant, in_full)
        if (variant.build_error or variant.run_error) and self._untuned_works:
            await self._require_untuned_to_work()
        return variant

    async def _require_untuned_to_work(self) -> None:
        """Build and run the untuned model anew. If that fails now, no record is to blame for another failure."""
        control = await self._checked(await self._compile(None))
        self.discard(control)
        if error := control.build_error or control.run_error:
            step = "build" if control.build_error else "run"
            raise MachineFault(f"the untuned model, which worked before, does not {step}", error)

    async def _require_sample_to_link(self) -> None:
        """If the simplest kernel fails too, the model is not to blame for a failed build."""
        try:
            with self._blamed():
                await self._in_builder(LinkSample(self.scratch), timeouts.TRY)
        except Faulty as fault:
            raise MachineFault("even the simplest kernel does not build", str(fault)) from fault

    async def _checked(self, variant: Variant, in_full: bool = False) -> Variant:
        if variant.build_error:
            return variant
        path, slow_seconds = variant.folder / self._file, None if in_full else SLOW_MS / 1000
        orders = (CheckBuild(path, variant.cuda_graph, slow_seconds, None, shape) for shape in range(len(self._shares)))
        try:
            with self._blamed():
                checks = [await self._on_device(order, variant) for order in orders]
                between = None
                if self._is_open and not any(each.mismatch or each.is_partial for each in checks):
                    sizes = [each["dims"] for each in self.serving["checked_sizes"]]
                    between = await self._on_device(CheckOpenBuild(path, sizes), variant)
        except Faulty as fault:
            variant.run_error = str(fault)
            return variant
        places = (f"at {shapes.title(each['dims'])}, " if checks[1:] else "" for each in self.serving["shapes"])
        variant.mismatch = next((at + e.mismatch for at, e in zip(places, checks, strict=True) if e.mismatch), between)
        variant.blind_spot = shapes.blind_spot([each.blind_spot for each in checks], self._is_open)
        variant.caveat = next(filter(None, (each.caveat for each in checks)), None)
        variant.is_partial = any(each.is_partial for each in checks)
        variant.mean_error = max((each.mean_error for each in checks if each.mean_error is not None), default=None)
        variant.warmup_ms = 1000 * sum(each.seconds * share for each, share in zip(checks, self._shares, strict=True))
        return variant

    def sampler(self, variant: Variant) -> MeanRequest:
        async def sample(shape: int) -> float:
            return await self._on_device(TimeBuild(variant.folder / self._file, variant.cuda_graph, shape), variant)

        return MeanRequest(variant.sampler or sample, self._shares)

    async def _on_device(self, order: Order[R], variant: Variant) -> R:
        tasks, path = self._ledger.jobs[self._job].tasks, variant.folder / self._file
        default_seconds = sum(task.weight * (task.untuned_ms or 0) for task in tasks) / 1000
        timeout, suspect = max(MIN_RUN_TIMEOUT, RUN_TIMEOUT_FACTOR * default_seconds), f"{self.scratch} {path}"
        timeout *= SAMPLED_FACTOR if isinstance(order, Mix | MeasureAccuracy) else 1
        timeout += order.seconds if isinstance(order, Mix) else 0
        # A check is a timing only where it takes many seconds.
        in_quiet = not isinstance(order, CheckBuild | CheckOpenBuild | MeasureAccuracy)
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
async def opened(
    launcher: Launcher, disk: Disk, job: int, worker: Worker, gpu: str | None = None, folder: Path | None = None
) -> AsyncIterator[Variants]:
    """With `gpu`, everything runs on that one. `folder` is the worker's, if that is not the job's own."""
    home, ledger = launcher.home, launcher.ledger
    folder = folder or home.job_folder(job)
    with (
        tempfile.TemporaryDirectory(prefix="build-", dir=home.scratch, ignore_cleanup_errors=True) as scratch,
        launcher.device(ledger.jobs[job], worker, "build_runs", gpu) as device,
        contextlib.closing(Variants(ledger, disk, job, folder, worker, device, Path(scratch))) as made,
    ):
        yield made
