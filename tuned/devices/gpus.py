"""This machine's GPUs as they stand: what NVML says, which processes on them are ours, and which are drained."""

import asyncio
import os
from collections import defaultdict

from msgspec.structs import replace

from protocol.state import Gpu, GpuUser

from ..decide import gpus as rules
from ..store import Store
from . import nvml
from .gpu_children import GpuChildren


class Gpus:
    def __init__(self, store: Store) -> None:
        self._store, self._variable = store, os.environ.get("CUDA_VISIBLE_DEVICES")
        self.children: dict[str, GpuChildren] = defaultdict(GpuChildren)
        self.found: dict[str, Gpu] = {}
        self.hidden: list[Gpu] = []  # from the daemon, by its CUDA_VISIBLE_DEVICES
        self._take(nvml.read())

    async def refresh(self) -> None:
        ours = {uuid: self._pids(uuid) for uuid in self.found}
        self._take(await asyncio.to_thread(nvml.read), ours)

    async def others_now(self, uuid: str) -> list[GpuUser]:
        before = self._pids(uuid)
        others = rules.others(await asyncio.to_thread(nvml.users, uuid), before | self._pids(uuid))
        if uuid in self.found:
            self.found[uuid] = replace(self.found[uuid], others=others)
        return others

    def note_drained(self) -> None:
        drained = self._store.drained()
        self.found = {uuid: replace(gpu, drained=uuid in drained) for uuid, gpu in self.found.items()}

    def _pids(self, uuid: str) -> set[int]:
        return self.children[uuid].pids()

    def _take(self, read: list[Gpu], before: dict[str, set[int]] | None = None) -> None:
        """`before` has our children as the reading began, for those that have ended since."""
        own = rules.visible(read, self._variable)
        self.hidden, self.found = [gpu for gpu in read if gpu not in own], {}
        for gpu in own:
            ours = self._pids(gpu.uuid) | (before or {}).get(gpu.uuid, set())
            self.found[gpu.uuid] = replace(gpu, others=rules.others(gpu.others, ours))
        self.note_drained()
