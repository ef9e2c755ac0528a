"""Numbered events for whoever listens. A listener that falls behind loses events and delays no one."""

import asyncio
from typing import Any

import msgspec
import zmq

from protocol.messages import Event
from protocol.version import PROTOCOL

HEARTBEAT_SECONDS = 1.0


class Publisher:
    def __init__(self, socket: zmq.Socket[bytes], boot: str) -> None:
        self._socket, self._boot = socket, boot
        self.seq = 0

    def publish(self, kind: str, **fields: Any) -> None:
        self.seq += 1
        self._send(kind, **fields)

    def leave_gap(self) -> None:
        """Every listener takes this for a loss, and asks for a snapshot."""
        self.seq += 1

    async def beat(self) -> None:
        """Repeat the last number, so that a listener learns of a loss even when nothing follows it."""
        while True:
            self._send("heartbeat")
            await asyncio.sleep(HEARTBEAT_SECONDS)

    def _send(self, kind: str, **fields: Any) -> None:
        self._socket.send(msgspec.json.encode(Event(v=PROTOCOL, boot=self._boot, seq=self.seq, type=kind, **fields)))
