"""A child's side of running on a remote device: each call is made within a session on one of the key's servers."""

import contextlib
import math
import os
import re
import signal
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from . import tracker
from .channel import die_with_parent
from .children import Failure
from .errors import describe
from .lanes import IN_SESSION, Lane
from .places import Place, Placed, Server

QUEUE_SECONDS = 300  # then a new child asks again, in case the tracker has gone without a word
GREETING_SECONDS = 20
GRACE_SECONDS = 5  # for the server to say that the session's time is up
RETRY_SECONDS = 2.0
KEPT_SECONDS = 3600  # added to a session that serves several calls
# TVM's protocol has kept its version number through changes, so another one mostly shows as a packet cut short.
_OTHER_PROTOCOL = re.compile("pending_request_bytes_|protocol version mismatch")


@dataclass(frozen=True)
class Address:
    host: str
    port: int
    key: str
    threads: int


@dataclass(frozen=True)
class Order:
    lane: Lane
    seconds: float
    priority: int
    keep: bool  # the session, for the next call


class Sessions:
    """An alarm ends the child if a server goes silent. Its lane then tells whether the call had begun."""

    def __init__(self, service: Placed, address: Address) -> None:
        self._service, self._address = service, address
        self._server: Server | None = None

    def run(self, order: Order, call: tuple[Any, ...]) -> Any:
        # A pause stops the worker's process group, and must not leave a server held meanwhile.
        os.setpgid(0, 0)
        with _seen_through(GREETING_SECONDS):
            kept = self._server if self._server and self._server.answers() else None
        server = kept or self._connect(order)
        order.lane.set(IN_SESSION)
        with _seen_through(order.seconds + GRACE_SECONDS):
            try:
                result = getattr(self._service, call[0])(*call[1:])
            except Exception as error:
                expired = "RPCSessionTimeoutError" in str(error)
                if expired:
                    result = Failure("timeout", f"no result within {order.seconds:.0f} s")
                else:
                    result = Failure("error" if server.answers() else "crash", describe(error))
            if not order.keep or isinstance(result, Failure):
                self.release()
        return result

    def release(self) -> None:
        self._service.move_to(Place(self._service.place.kind))
        if server := self._server:
            self._server = None
            with contextlib.suppress(Exception):  # it may be gone
                server.close()

    def _connect(self, order: Order) -> Server:
        from tvm import rpc

        self.release()
        address, seconds = self._address, math.ceil(order.seconds + KEPT_SECONDS * order.keep)
        while True:
            try:
                signal.alarm(QUEUE_SECONDS)
                granted = tracker.request(address.host, address.port, address.key, order.priority)
                with _seen_through(GREETING_SECONDS):
                    server = Server(rpc.connect(*granted, seconds), self._service.place.kind)
                    server.use_threads(address.threads)
            except Exception as error:  # the daemon finds out why, and says so
                if _OTHER_PROTOCOL.search(str(error)):
                    order.lane.note_foreign(True)
                time.sleep(RETRY_SECONDS)
                continue
            order.lane.note_foreign(False)
            self._server = server
            self._service.move_to(server)
            return server


@contextlib.contextmanager
def _seen_through(seconds: float) -> Iterator[None]:
    """Outlive the worker for this long if need be: TVM's Python server may stop if a client leaves in mid-call."""
    parent = os.getppid()
    signal.alarm(math.ceil(seconds))
    die_with_parent(False)
    try:
        yield
    finally:
        die_with_parent()
        signal.alarm(0)
    if os.getppid() != parent:
        os._exit(0)
