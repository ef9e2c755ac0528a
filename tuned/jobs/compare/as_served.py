"""Comparing builds' folders and wheels. Each runs in a child of its own, as a service would run it."""

import contextlib
import sys
from collections.abc import AsyncIterator, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec

from protocol import delivered
from protocol.delivered import Delivered
from protocol.errors import TunedeckError
from protocol.messages import Compare
from protocol.paths import from_client
from protocol.spec import MAX_COMPARED
from protocol.state import Compared, ModelComparison

from ...processes import runtimes
from ...processes.child import CallFailed, Child
from ...processes.interpreter import started
from ...resources.claims import Account, Claim
from ...rules import comparison, lifecycle, timeouts
from ...rules.core_allocation import Want
from ...wire import shapes
from ...wire.errors import Refusal
from ...wire.intake import Pid, Time
from ...wire.served import OpenBuild, Reload
from ..latency import MeanRequest
from .gpu_guest import GpuGuest
from .turns import Turns, in_passes


@dataclass(frozen=True)
class _Entrant:
    shown: Compared
    build: Delivered
    runtime: str | None = None  # its job's


@dataclass
class _Service:
    entrant: _Entrant
    child: Child
    account: Account
    threads: int
    guest: GpuGuest | None = None  # if it is on a GPU

    async def reload(self) -> None:
        if not self.guest:
            async with self.running():
                await self.child.call(Reload(), timeouts.OPEN)

    async def sample(self, shape: int) -> float:
        with self.blamed():
            return await (self.guest.sample(shape) if self.guest else self._on_cpu(shape))

    async def refusal(self, shape: int) -> str | None:
        """Why it does not take requests of that shape. On a GPU it has taken them all on arriving."""
        with self.blamed():
            try:
                await (self.guest.sample(shape) if self.guest else self._on_cpu(shape))
            except Refusal as refusal:
                return f"{self.entrant.shown.name} refuses them: {refusal}"
        return None

    async def _on_cpu(self, shape: int) -> float:
        with self._claimed() as claim:
            async with claim.timing(self.threads):
                return await self.child.call(Time(shape), timeouts.OPEN)

    @contextlib.asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        with self.blamed(), self._claimed():
            yield

    @contextlib.contextmanager
    def _claimed(self) -> Iterator[Claim]:
        with self.account.claim("time", want=Want(self.threads, self.threads)) as claim, self.child.under(claim):
            yield claim

    @contextlib.contextmanager
    def blamed(self) -> Iterator[None]:
        try:
            yield
        except (CallFailed, Refusal) as error:
            raise TunedeckError(f"Cannot time {self.entrant.build.path}: {error}") from error


async def compare(turns: Turns, command: Compare) -> ModelComparison:
    """All get the same requests: those shapes of the first build that every one of them takes."""
    entrants = _entrants(turns, command)
    first = entrants[0].build.manifest
    gpu = _gpu_for(turns, entrants)
    notes: list[str] = []
    with contextlib.ExitStack() as stack:
        account = stack.enter_context(turns.in_flight.account("compare"))
        account.may_sleep = False
        services = [await _opened(stack, turns, account, each, first, gpu, notes) for each in entrants]
        shares = await _common_shapes(services, first, notes)

        async def reload_all() -> None:
            for service in services:
                await service.reload()

        passes = await in_passes([_mean_request(each, shares) for each in services], reload_all)
    if len({each.build.manifest.threads for each in entrants}) > 1 and not gpu:
        counts = (f"{service.entrant.shown.name} had {service.threads}" for service in services)
        notes.append(f"Each build ran on its own number of threads: {', '.join(counts)}.")
    if len({each.build.has_runtime for each in entrants}) > 1:
        notes.append("Only some of the builds carry their runtime, which saves them tens of microseconds a call.")
    timed = {each.shown.id: own for each, own in zip(entrants, passes, strict=True)}
    return ModelComparison(
        model=first.name,
        device=first.device,
        framework="",
        framework_ms=None,
        jobs=[comparison.with_times(each.shown, timed, None) for each in entrants],
        winner=comparison.winner(timed),
        settings=[],
        kernels=[],
        notes=list(dict.fromkeys(notes)),
    )


def _entrants(turns: Turns, command: Compare) -> list[_Entrant]:
    entrants = []
    for job in {job.id: job for job in map(turns.launcher.ledger.find, command.jobs)}.values():
        lifecycle.require_own(job, "build")
        if not ((build := turns.best_build(job)) and build.path):
            advice = f"`tunedeck build {job.id} --wait` builds now."
            raise TunedeckError(f"{job.name} has no verified build to time yet. {advice}", "wrong_state")
        shown = Compared(id=job.id, name=job.name, build=build.id)
        entrants.append(_Entrant(shown, delivered.read(Path(build.path)), job.runtime))
    paths = list(map(from_client, command.builds))
    for place, path in enumerate(paths, 1):
        is_ambiguous = sum(each.name == path.name for each in paths) > 1
        shown = Compared(id=-place, name=str(path) if is_ambiguous else path.name, path=str(path))
        entrants.append(_Entrant(shown, delivered.read(path)))
    if len(entrants) > MAX_COMPARED:
        raise TunedeckError(f"{MAX_COMPARED} builds can be compared at once, not {len(entrants)}.")
    return entrants


def _gpu_for(turns: Turns, entrants: Sequence[_Entrant]) -> str | None:
    """A free GPU, of the first build's model if there is one. None for builds that run on the CPU."""
    kinds = {each.build.manifest.target.get("kind"): each.shown.name for each in entrants}
    if len(kinds) > 1 or kinds.keys() - {"llvm", "cuda"}:
        listed = ", and ".join(f"{name} is for {kind}" for kind, name in kinds.items())
        raise TunedeckError(f"Builds are compared on this machine's CPU or on one of its GPUs, but {listed}.")
    if "llvm" in kinds:
        return None
    free = [each.gpu for each in turns.launcher.gpu_leases.listed() if each.gpu and not each.problem]
    if not free:
        raise TunedeckError("The builds are for a GPU, and this machine has none that is free.", "busy")
    return min(free, key=lambda gpu: gpu.model != entrants[0].build.manifest.device).uuid


def _runtime_for(entrant: _Entrant) -> runtimes.Runtime:
    """A build that carries its runtime needs only numpy."""
    manifest = entrant.build.manifest
    if entrant.build.has_runtime:
        return runtimes.Runtime(runtimes.DEFAULT, sys.executable)
    return runtimes.find(entrant.runtime or runtimes.usual_for(manifest.engine, manifest.target))


async def _opened(
    stack: contextlib.ExitStack,
    turns: Turns,
    account: Account,
    entrant: _Entrant,
    first: delivered.Manifest,
    gpu: str | None,
    notes: list[str],
) -> _Service:
    launcher, build = turns.launcher, entrant.build
    threads = 1 if gpu else max(1, min(build.manifest.threads, len(launcher.cpu.cores)))
    runtime = _runtime_for(entrant)
    child = stack.enter_context(started(launcher.launch("served", runtime.python, runtime.environment(threads))))
    service = _Service(entrant, child, account, threads)
    order = OpenBuild(build.path, build.package, msgspec.to_builtins(first.inputs), msgspec.to_builtins(first.shapes))
    async with service.running():
        await child.call(order, timeouts.OPEN)
        pid = await child.call(Pid(), timeouts.TRY)
    if gpu:
        tenant = stack.enter_context(launcher.gpu_leases.tenant(account, gpu, keeps_context=True))
        apart = f"{entrant.shown.name} could not stay on the GPU beside the others, so it was timed before them."
        service.guest = GpuGuest(launcher.gpu_leases, tenant, child, pid, lambda _: notes.append(apart))
        with service.blamed():
            await service.guest.arrive([shape.share for shape in first.shapes])
    await service.reload()
    return service


async def _common_shapes(services: Sequence[_Service], first: delivered.Manifest, notes: list[str]) -> dict[int, float]:
    """Their shares of the requests, by number."""
    refused = {}
    for number in range(len(first.shapes)):
        for service in services:
            if reason := await service.refusal(number):
                refused[number] = reason
                break
    name = services[0].entrant.shown.name
    if len(refused) == len(first.shapes):
        raise TunedeckError(f"Cannot compare the builds on the inputs of {name}, because {refused[0]}")
    for number in refused:
        notes.append(f"{shapes.title(first.shapes[number].dims)} is left out, because not all of the builds take it.")
    return {number: shape.share for number, shape in enumerate(first.shapes) if number not in refused}


def _mean_request(service: _Service, shares: dict[int, float]) -> MeanRequest:
    numbers = list(shares)
    total = sum(shares.values())
    return MeanRequest(lambda place: service.sample(numbers[place]), [share / total for share in shares.values()])
