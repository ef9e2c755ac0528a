"""The worker's side of running on this machine's GPUs: each call has a lease from the daemon, and a child there."""

import json
import os
import socket
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from .children import Failure, Pool, Template
from .places import Placed

START_SECONDS = 30  # allowed beside a call's own time: a new child has to open its context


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
        template = Template(_OnGpu(service), scratch)
        self._children = {uuid: (Pool(template, 1), threading.Lock()) for uuid in uuids}
        self._latest: str | None = None

    def servers(self) -> int:
        """One more than there are GPUs, so that the job is in line whenever one comes free."""
        return len(self._children) + 1

    def call(self, call: tuple[Any, ...], timeout: float, size: int, suspect: str, priority: int = 2) -> Any:
        """The result or a `Failure`, from a time in which nobody else used the GPU."""
        while True:
            with socket.socket(socket.AF_UNIX) as lease:
                lease.connect(self._socket)
                with lease.makefile("rw") as daemon:

                    def ask(message: object) -> Any:
                        print(json.dumps(message), file=daemon, flush=True)
                        return json.loads(daemon.readline())

                    prefer = self._latest if self._keep else None
                    uuid = self._latest = ask({"worker": str(self._scratch), "priority": priority, "prefer": prefer})
                    child, lock = self._children[uuid]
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
