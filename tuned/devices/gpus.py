"""This machine's GPUs as they stand: what NVML says, which processes on them are ours, and which are drained."""

import asyncio
import contextlib
import os
from collections import defaultdict

import psutil
from msgspec.structs import replace

from protocol.state import Gpu, GpuUser

from ..decide import gpus as rules
from ..store import Store
from . import nvml


class Gpus:
    def __init__(self, store: Store) -> None:
        self._store, self._variable = store, os.environ.get("CUDA_VISIBLE_DEVICES")
        self._ours: dict[str, dict[psutil.Process, object]] = defaultdict(dict)  # timing children, and their workers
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

    def note_child(self, uuid: str, pid: int, owner: object) -> None:
        with contextlib.suppress(psutil.Error):
            self._ours[uuid][psutil.Process(pid)] = owner

    def evict(self, uuid: str, owner: object = None) -> None:
        """Kill our children on a GPU, or one worker's, which gives back their memory. A worker starts new ones."""
        for child, whose in self._ours[uuid].items():
            with contextlib.suppress(psutil.Error):
                if owner in (None, whose):
                    child.kill()

    def note_drained(self) -> None:
        drained = self._store.drained()
        self.found = {uuid: replace(gpu, drained=uuid in drained) for uuid, gpu in self.found.items()}

    def _pids(self, uuid: str) -> set[int]:
        self._ours[uuid] = {child: owner for child, owner in self._ours[uuid].items() if child.is_running()}
        return {child.pid for child in self._ours[uuid]}

    def _take(self, read: list[Gpu], before: dict[str, set[int]] | None = None) -> None:
        """`before` has our children as the reading began, for those that have ended since."""
        own = rules.visible(read, self._variable)
        self.hidden, self.found = [gpu for gpu in read if gpu not in own], {}
        for gpu in own:
            ours = self._pids(gpu.uuid) | (before or {}).get(gpu.uuid, set())
            self.found[gpu.uuid] = replace(gpu, others=rules.others(gpu.others, ours))
        self.note_drained()
