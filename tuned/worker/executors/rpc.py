"""Carrying out orders on a remote device: each within a session on one of the key's servers."""

import contextlib
import math
import os
import signal
import time
from collections.abc import Callable, Iterator
from typing import Any

from ...wire import tracker
from ...wire.channel import die_with_parent, notify
from ...wire.errors import RunFailed, describe
from ...wire.foreign_messages import Tvm
from ...wire.orders import Notice, Terms
from ...wire.runtime import Server
from .local import Executor
from .runtime_device import LocalDevice, OnDevice, SessionDevice

QUEUE_SECONDS = 300  # then a new child asks again, in case the tracker has gone without a word
GREETING_SECONDS = 20
GRACE_SECONDS = 5  # for the server to say that the session's time is up
RETRY_SECONDS = 2.0
KEPT_SECONDS = 3600  # added to a session that serves several calls
# TVM's protocol has kept its version number through changes, so another one mostly shows as a packet cut short.


class RpcExecutor(Executor):
    """An alarm ends the process if a server goes silent. The daemon knows from its notice whether the run had begun."""

    def __init__(self, service: OnDevice, server: Server) -> None:
        self._service, self._address = service, server
        self._session: SessionDevice | None = None

    def run(self, act: Callable[[], Any], terms: Terms | None) -> Any:
        assert terms
        with _seen_through(GREETING_SECONDS):
            kept = self._session if self._session and self._session.answers() else None
        session = kept or self._connect(terms)
        with _seen_through(terms.seconds + GRACE_SECONDS):
            notify(Notice.IN_SESSION)
            try:
                result = act()
            except Exception as error:
                if Tvm.SESSION_TIMED_OUT.is_in(error):
                    failure = RunFailed("timeout", f"no result within {terms.seconds:.0f} s")
                else:
                    failure = RunFailed("error" if session.answers() else "crash", describe(error))
                self._release()
                raise failure from None
            if not terms.keep:
                self._release()
        return result

    def _release(self) -> None:
        self._service.move_to(LocalDevice(self._service.place.kind))
        if session := self._session:
            self._session = None
            with contextlib.suppress(Exception):  # it may be gone
                session.close()

    def _connect(self, terms: Terms) -> SessionDevice:
        from tvm import rpc

        self._release()
        address, seconds = self._address, math.ceil(terms.seconds + KEPT_SECONDS * terms.keep)
        while True:
            try:
                signal.alarm(QUEUE_SECONDS)
                granted = tracker.request(address.host, address.port, address.key, terms.priority)
                with _seen_through(GREETING_SECONDS):
                    session = SessionDevice(rpc.connect(*granted, seconds), self._service.place.kind)
                    session.use_threads(address.threads)
            except Exception as error:  # the daemon finds out why, and says so
                if Tvm.OTHER_RPC_PROTOCOL.is_in(error):
                    notify(Notice.FOREIGN_SERVER)
                time.sleep(RETRY_SECONDS)
                continue
            self._session = session
            self._service.move_to(session)
            return session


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
