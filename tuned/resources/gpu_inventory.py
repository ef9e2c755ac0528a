"""This machine's GPUs as they stand: what NVML says, who else is on them, and which are drained."""

import asyncio
import os
import time
from collections import defaultdict
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from msgspec.structs import replace

from protocol.errors import TunedeckError
from protocol.state import Gpu

from ..rules import gpu_selection as rules
from ..rules import gpu_users
from ..rules.gpu_users import Reading
from ..store import Store
from . import cuda_order, nvml, slurm
from .gpu_children import GpuChildren

LOAD_LAG_SECONDS = 2.5  # NVML's load is of its latest whole sample, which takes up to a second
FREEING_SECONDS = 2.0  # allowed for the driver to take back an ended process's memory


@dataclass
class _Unlisted:
    """Memory that NVML charged to nobody, and that went when a tenant's child did."""

    mb: int = 0
    seen_once_mb: int = 0


class Gpus:
    """Memory is judged only while we run nothing on the GPU, because NVML's total and its list are read apart."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.variable = os.environ.get("CUDA_VISIBLE_DEVICES")
        self.order_error: TunedeckError | None = None  # why the numbers in that variable name no GPU
        self._cuda_order: list[str] | None = None
        self.children: dict[str, GpuChildren] = defaultdict(GpuChildren)
        self.found: dict[str, Gpu] = {}
        self.hidden: list[Gpu] = []  # from the daemon, by its CUDA_VISIBLE_DEVICES or by Slurm
        self.leased: set[str] = set()
        self._read_at: dict[str, float] = {}
        self._unlisted: dict[str, WeakKeyDictionary[object, _Unlisted]] = defaultdict(WeakKeyDictionary)
        self._take_all(self._read_all(), time.monotonic())

    async def refresh(self) -> None:
        began = time.monotonic()
        self._take_all(await asyncio.to_thread(self._read_all), began)

    def note_drained(self) -> None:
        drained = self._store.drained()
        self.found = {uuid: replace(gpu, drained=uuid in drained) for uuid, gpu in self.found.items()}

    async def look(self, uuid: str) -> Gpu | None:
        """How it is now, once the children that were killed have gone. Call this between our uses of it."""
        await self._read_when_freed(uuid)
        return self.found.get(uuid)

    async def memory_was_ours(self, uuid: str, tenant: object) -> bool:
        """Look after a tenant's call. Memory that may be our children's or someone else's is settled by ending ours.

        Another daemon may be ending its own at that moment, so memory has to go with ours twice to count as ours.
        """
        children, shares = self.children[uuid], self._unlisted[uuid]
        share, began = shares.setdefault(tenant, _Unlisted()), time.monotonic()
        if not (reading := await self._read(uuid)) or self.found[uuid].others:
            return False
        ours = children.pids(began)
        if (before := gpu_users.unlisted_mb(reading, ours)) <= self._slack_mb(uuid):
            if gpu_users.charges_us(reading, ours):
                share.seen_once_mb = 0
            return True
        not_its = sum(shares[owner].mb for owner in children.owners() - {tenant} if owner in shares)
        children.end()
        if not (reading := await self._read_when_freed(uuid)):
            return False
        freed = max(0, before - gpu_users.unlisted_mb(reading, ()) - not_its)
        is_second = share.seen_once_mb > share.mb
        share.mb, share.seen_once_mb = max(share.mb, min(freed, share.seen_once_mb)), freed
        return not ours or (is_second and freed <= share.mb + gpu_users.SLACK_MB)

    async def look_during_loan(self, uuid: str) -> Gpu | None:
        """The borrower's child has to live on, so memory counts only where NVML says how much is that child's."""
        await self._read(uuid, trust_charges=True)
        return self.found.get(uuid)

    async def _read_when_freed(self, uuid: str) -> Reading | None:
        were_ending = self.children[uuid].are_ending()
        await self.children[uuid].wait_for_ends()
        deadline = time.monotonic() + (FREEING_SECONDS if were_ending else 0)
        while (reading := await self._read(uuid)) and self.found[uuid].unexplained_mb and time.monotonic() < deadline:
            await asyncio.sleep(0.05)
        return reading

    async def _read(self, uuid: str, trust_charges: bool = False) -> Reading | None:
        began = time.monotonic()
        reading = await asyncio.to_thread(nvml.reading, self.found[uuid]) if uuid in self.found else None
        if not reading or uuid not in self.found:
            return None
        self.found[uuid] = replace(self._judged(reading, began, trust_charges), drained=self.found[uuid].drained)
        return reading

    def _read_all(self) -> list[Reading]:
        """CUDA's order is kept once it is known, or the loss of a GPU would give its number to someone else's."""
        readings = nvml.readings()
        if not self._cuda_order:
            try:
                self._cuda_order = cuda_order.read([reading.gpu for reading in readings], os.environ)
                self.order_error = None
            except TunedeckError as error:
                self._cuda_order = []
                self.order_error = error
        return readings

    def _take_all(self, readings: list[Reading], began: float) -> None:
        by_uuid = {reading.gpu.uuid: reading for reading in readings}
        gpus = [reading.gpu for reading in readings]
        own = [gpu.uuid for gpu in slurm.allocated(rules.visible(gpus, self.variable, self._cuda_order))]
        self.hidden = [reading.gpu for uuid, reading in by_uuid.items() if uuid not in own]
        newer = {uuid: gpu for uuid, gpu in self.found.items() if self._read_at[uuid] > began}
        self.found = {uuid: newer.get(uuid) or self._judged(by_uuid[uuid], began) for uuid in own}
        self.note_drained()

    def _slack_mb(self, uuid: str) -> int:
        shares = self._unlisted[uuid]
        return gpu_users.SLACK_MB + sum(shares[owner].mb for owner in self.children[uuid].owners() if owner in shares)

    def _judged(self, reading: Reading, began: float, trust_charges: bool = False) -> Gpu:
        """With only what is someone else's. `began` is when the reading did."""
        uuid = reading.gpu.uuid
        children, self._read_at[uuid] = self.children[uuid], began
        children.adopt(user.pid for user in reading.gpu.others)
        ours = children.pids(began)
        gpu = replace(reading.gpu, others=gpu_users.others(reading, ours), unexplained_mb=None, unexplained_load=None)
        if gpu.others or gpu.error:
            return gpu
        # What may be our own doing raises no suspicion, but lets an earlier one stand.
        earlier = self.found.get(uuid, gpu)
        knows_memory = not ours or (trust_charges and gpu_users.charges_us(reading, ours))
        memory = gpu_users.unlisted_mb(reading, ours)
        if (knows_memory or earlier.unexplained_mb) and memory > self._slack_mb(uuid):
            gpu = replace(gpu, unexplained_mb=memory)
        knows_load = uuid not in self.leased and began - children.used_at >= LOAD_LAG_SECONDS
        if knows_load or earlier.unexplained_load:
            gpu = replace(gpu, unexplained_load=gpu_users.unexplained_load(reading))
        return gpu
