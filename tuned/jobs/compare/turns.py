"""Timing the builds of several jobs in turns, on one device."""

import contextlib
import functools
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from protocol.errors import TunedeckError
from protocol.spec import MAX_COMPARED
from protocol.state import Build

from ...processes.child import CallFailed
from ...processes.launcher import Launcher
from ...resources.disk import Disk
from ...resources.in_flight import InFlight
from ...rules import delivery
from ...rules.comparison import PASSES
from ...rules.delivery import Variant
from ...rules.job import JobRecord
from ...wire.errors import Refusal
from ..build import kept, variants

Sampler = Callable[[], Awaitable[float]]
SLOW_SECONDS = 0.5  # a model that takes this long gets one sample in a pass, and any other two


@dataclass(frozen=True)
class Turns:
    launcher: Launcher
    in_flight: InFlight
    disk: Disk

    def best_build(self, job: JobRecord) -> Build | None:
        ledger = self.launcher.ledger
        kept.look_for(ledger, self.launcher.home, ledger.store.builds_of(job.id))
        return delivery.best(job, ledger.store.builds_of(job.id))

    def common_gpu(self, jobs: Sequence[JobRecord]) -> str | None:
        """None for jobs on another kind of device."""
        if not any(job.gpus for job in jobs):
            return None
        common = set.intersection(*(set(job.gpus) for job in jobs))
        listed = [each for each in self.launcher.gpu_leases.listed() if each.gpu and each.gpu.uuid in common]
        if not listed:
            raise TunedeckError("There is no GPU that all of these jobs may use. Compare fewer of them at once.")
        specs = (self.launcher.ledger.store.plan(job.id).spec for job in jobs)
        is_shared = all(spec.device and spec.device.shared for spec in specs)
        for each in sorted(listed, key=lambda each: len(each.leases)):
            if each.gpu and (not each.problem or (is_shared and not each.gpu.drained)):
                return each.gpu.uuid
        raise TunedeckError(f"None of these jobs' GPUs is free: {listed[0].problem}. Try again later.", "busy")

    async def timed(
        self, builds: Sequence[Build], gpu: str | None, framework: Sampler | None = None
    ) -> list[list[float]]:
        """Each build's milliseconds in each pass, and last the framework's."""
        if len(builds) > MAX_COMPARED:
            raise TunedeckError(f"{MAX_COMPARED} builds of a model can be compared at once, not {len(builds)}.")
        async with contextlib.AsyncExitStack() as stack:
            try:
                opened = [await self._open(stack, build.job, gpu) for build in builds]
                samplers = [functools.partial(_sample, *pair) for pair in zip(opened, builds, strict=True)]

                async def renew() -> None:
                    for made in opened:
                        made.close()

                return await in_passes([*samplers, *filter(None, [framework])], renew)
            except (CallFailed, Refusal) as error:
                raise TunedeckError(f"Cannot time the builds: {error}") from error
            except (KeyError, FileNotFoundError) as error:
                raise TunedeckError("One of the builds was deleted meanwhile. Try again.") from error

    async def _open(self, stack: contextlib.AsyncExitStack, job: int, gpu: str | None) -> variants.Variants:
        account = stack.enter_context(self.in_flight.account("compare", job))
        account.may_sleep = False
        worker = await stack.enter_async_context(self.launcher.worker(job, account))
        return await stack.enter_async_context(variants.opened(self.launcher, self.disk, job, worker, gpu))


async def _sample(made: variants.Variants, build: Build) -> float:
    try:
        return await made.sampler(Variant(Path(build.path or ""), cuda_graph=build.cuda_graph))()
    finally:
        made.give_back()  # a remote device may have one server, which the next build needs


async def in_passes(samplers: Sequence[Sampler], renew: Callable[[], Awaitable[None]]) -> list[list[float]]:
    """A pass counts its best sample, because whatever else the machine does only adds time.

    Between two passes, `renew` has the builds loaded anew.
    """
    found: list[list[float]] = [[] for _ in samplers]
    for number in range(PASSES):
        if number:
            await renew()
        order = [(number + step) % len(samplers) for step in range(len(samplers))]
        best = {place: await samplers[place]() for place in order}
        for place in order:
            if best[place] < SLOW_SECONDS:
                best[place] = min(best[place], await samplers[place]())
            found[place].append(best[place] * 1000)
    return found
