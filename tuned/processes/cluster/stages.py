"""A job's compilers and its device, when they are a cluster's."""

import json
import platform
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import msgspec

from ...resources import machine
from ...resources.claims import Rank
from ...rules.job import JobRecord
from ...rules.node_fitness import Need
from ...rules.placement import is_native
from ...store.plan import Plan
from ...wire import shapes
from ...wire.orders import Order
from ..compilers import Compilers
from ..devices.pool import DevicePool, Ran, Use
from .dispatch import Dispatch, Sender
from .messages import BRIEF, Brief

R = TypeVar("R")


def need_of(job: JobRecord, plan: Plan, code: str) -> Need:
    return Need(
        code=code,
        processor=platform.machine(),
        instruction_sets=machine.instruction_sets() if is_native(job, plan.spec) else [],
        cpu=plan.device if job.is_on_cpu else None,
        gpu=str(job.device) if job.gpus else None,
        threads=job.threads if job.is_on_cpu else 1,
    )


def files_of(job: JobRecord, plan: Plan, folder: Path, scratch: Path) -> dict[str, str]:
    """What a worker reads to compile and time kernels. The model and its weights stay here."""
    described = json.loads((folder / "model.json").read_bytes())
    paths = [shapes.folder_of(folder, at) / "model.json" for at in range(len(shapes.shares_of(described)))]
    paths += [path for path in (folder / "tasks.pickle", folder / "pieces.pickle") if path.exists()]
    functions = (described.get("template"), plan.link.get("function"), *(each["name"] for each in plan.libraries))
    scripts = {plan.spec.setup or "", *(each.rpartition(":")[0] for each in functions if each)} - {""}
    names = {path: f"scripts/{number}/{Path(path).name}" for number, path in enumerate(sorted(scripts))}
    settings = {name: getattr(job, name) for name in ("engine", "runtime", "target", "threads", "device")}
    (scratch / BRIEF).write_bytes(msgspec.json.encode(Brief(JobRecord(id=0, name="", **settings), plan, names)))
    own = {str(path.relative_to(folder)): str(path) for path in paths}
    return own | {name: path for path, name in names.items()} | {BRIEF: str(scratch / BRIEF)}


class ClusterCompilers(Compilers):
    def __init__(self, dispatch: Dispatch, sender: Sender) -> None:
        self._dispatch, self._sender = dispatch, sender

    def cores_due(self) -> float:
        return max(1, self._dispatch.leases.slots_due(self._sender.tenant))

    async def run(self, order: Order[R], use: Use, rank: Rank, begins: Callable[[], None]) -> Ran[R]:
        has_begun = False

        def beginning() -> Order[R]:
            nonlocal has_begun
            if not has_begun:
                has_begun = True
                begins()
            return order

        return await self._dispatch.run(self._sender, beginning, use, rank, False)

    def avoid(self, node: str, why: str) -> bool:
        leases = self._dispatch.leases
        tenant = self._sender.tenant
        for each in leases.nodes:
            if each.name == node:
                leases.refuse(tenant, each, why)
        return any(tenant.seats.values()) if tenant.need.cpu or tenant.need.gpu else bool(tenant.compiles_on)

    def avoids(self, node: str | None) -> bool:
        named = (each for each in self._dispatch.leases.nodes if each.name == node)
        return any(each not in self._sender.tenant.compiles_on for each in named)


class ClusterPool(DevicePool):
    """A node gives an order its device as this machine would, so a candidate and its rival are timed there together."""

    def __init__(self, dispatch: Dispatch, sender: Sender) -> None:
        super().__init__()
        self._dispatch, self._sender = dispatch, sender
        self.shares_our_cpu = bool(sender.tenant.need.cpu)

    @property
    def width(self) -> int:
        return max(1, sum(self._sender.tenant.seats.values()))

    async def _run(self, order: Callable[[], Order[R]], use: Use) -> Ran[R]:
        return await self._dispatch.run(self._sender, order, use, use.rank, True)

    def renew(self) -> None:
        """A node ends its idle measurers by itself."""
