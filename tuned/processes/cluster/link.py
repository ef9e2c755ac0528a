"""The daemon's end of a cluster's bridge, the child that imports Dask."""

import asyncio
import contextlib
import sys
from collections.abc import Callable, Collection

import msgspec

from ...resources.process_group import ProcessGroup
from .messages import MAX_LINE_BYTES, FromBridge, Nodes, ToBridge

SILENT_SECONDS = 60
RESTART_SECONDS = 2
_DECODER: msgspec.json.Decoder[FromBridge] = msgspec.json.Decoder(FromBridge)


class Link:
    def __init__(self, cluster: str, hear: Callable[[FromBridge], None]) -> None:
        self._cluster, self._hear = cluster, hear
        self._input: asyncio.StreamWriter | None = None
        self._group: ProcessGroup | None = None
        self._last_words = ""

    def send(self, message: ToBridge) -> None:
        if self._input and not self._input.is_closing():
            self._input.write(msgspec.json.encode(message) + b"\n")

    def move_to(self, cores: Collection[int]) -> None:
        if self._group:
            self._group.run_on(cores)

    async def run(self) -> None:
        """Until it is cancelled. A bridge that ends or hangs is replaced."""
        while True:
            with contextlib.suppress(OSError, ValueError, msgspec.DecodeError):
                await self._one_life()
            self._hear(Nodes([], f"the process that talks to it has ended. {self._last_words}".strip()))
            await asyncio.sleep(RESTART_SECONDS)

    async def _one_life(self) -> None:
        command = (sys.executable, "-I", "-m", "tuned.on_dask.bridge", self._cluster)
        pipe = asyncio.subprocess.PIPE
        bridge = await asyncio.create_subprocess_exec(
            *command, stdin=pipe, stdout=pipe, stderr=pipe, limit=MAX_LINE_BYTES, process_group=0
        )
        assert bridge.stdout and bridge.stderr
        self._input, self._group, self._last_words = bridge.stdin, ProcessGroup(bridge.pid), ""
        listening = asyncio.create_task(self._keep_last_words(bridge.stderr))
        try:
            while True:
                async with asyncio.timeout(SILENT_SECONDS):
                    line = await bridge.stdout.readline()
                if not line:
                    return
                self._hear(_DECODER.decode(line))
        finally:
            self._input = self._group = None
            listening.cancel()
            with contextlib.suppress(ProcessLookupError):
                bridge.kill()
            await bridge.wait()

    async def _keep_last_words(self, errors: asyncio.StreamReader) -> None:
        async for line in errors:
            self._last_words = line.decode(errors="replace").strip()[:300] or self._last_words
