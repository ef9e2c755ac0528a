"""The worker's side of running on this machine's GPUs: each call has a lease from the daemon, and a child there."""

import json
import os
import random
import re
import socket
import threading
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from .children import Failure, Pool, Template
from .places import Placed

START_SECONDS = 30  # allowed beside a call's own time: a new child has to open its context
# CUDA's words, the runtime's and the driver's, for a GPU in exclusive mode that has a context already.
TAKEN = re.compile("busy or unavailable|DEVICES?_?UNAVAILABLE", re.IGNORECASE)
TAKEN_TRIES = 5


class _OnGpu:
    """In a child. CUDA reads its variable at the first use, and a process that has used it cannot fork."""

    def __init__(self, service: Placed) -> None:
        self._service = service

    def attach(self, uuid: str) -> int:
        os.environ["CUDA_VISIBLE_DEVICES"] = uuid
        return os.getpid()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._service, name)


class LocalGpus:
    """Any thread may call. With `keep`, calls stay on one GPU for as long as it may be used."""

    overlaps_compiles = True

    def __init__(self, service: Placed, scratch: Path, keep: bool, socket: str, uuids: Sequence[str]) -> None:
        self._socket, self._scratch, self._keep = socket, scratch, keep
        self._template, self._count = Template(_OnGpu(service), scratch), len(uuids)
        self._children: dict[str, tuple[Pool, threading.Lock]] = {}
        self._adding = threading.Lock()
        self._latest: str | None = None

    def servers(self) -> int:
        """One more than there are GPUs, so that the job is in line whenever one comes free."""
        return self._count + 1

    def call(self, call: tuple[Any, ...], timeout: float, size: int, suspect: str, priority: int = 2) -> Any:
        """The result or a `Failure`, from a time in which nobody else used the GPU."""
        for _ in range(TAKEN_TRIES - 1):
            result = self._leased(call, timeout, priority)
            if not (isinstance(result, Failure) and TAKEN.search(result.text)):
                return result
            time.sleep(random.random())  # someone had the only context, and left before the daemon looked
        return self._leased(call, timeout, priority)

    def _child(self, uuid: str) -> tuple[Pool, threading.Lock]:
        """The daemon may move the job to GPUs that it did not start with."""
        with self._adding:
            if uuid not in self._children:
                self._children[uuid] = Pool(self._template, 1), threading.Lock()
            return self._children[uuid]

    def _leased(self, call: tuple[Any, ...], timeout: float, priority: int) -> Any:
        while True:
            with socket.socket(socket.AF_UNIX) as lease:
                lease.connect(self._socket)
                with lease.makefile("rw") as daemon:

                    def ask(message: object) -> Any:
                        print(json.dumps(message), file=daemon, flush=True)
                        return json.loads(daemon.readline())

                    prefer = self._latest if self._keep else None
                    uuid = self._latest = ask({"worker": str(self._scratch), "priority": priority, "prefer": prefer})
                    child, lock = self._child(uuid)
                    with lock:
                        pid = child.call(("attach", uuid), START_SECONDS)
                        if isinstance(pid, Failure) or not ask(pid):
                            continue
                        result = child.call(call, timeout + START_SECONDS)
                        if isinstance(result, Failure) and result.how == "error":
                            child.renew()  # most CUDA errors spoil the context for good
                    if ask("done"):
                        return result

    def release(self) -> None:
        """No lease outlasts its call."""
