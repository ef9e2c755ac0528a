"""Warm child processes, in which a crash or a hang costs one call.

Children are forked from a template process, itself forked before the worker starts any thread, so
that a new one costs milliseconds and never inherits a lock of OpenMP's or TVM's.
"""

import os
import signal
import socket
import struct
import threading
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any

from .channel import die_with_parent
from .clock import LeasedClock
from .errors import describe, describe_exit

_NUMBER = struct.Struct("i")


@dataclass(frozen=True)
class Failure:
    """A call that gave no result. `how` is error, crash or timeout."""

    how: str
    text: str


def _fork(body: Callable[[], None]) -> int:
    pid = os.fork()
    if pid == 0:
        try:
            die_with_parent()
            body()
        finally:
            os._exit(1)
    return pid


class Template:
    """Forks children that answer `(method name, *args)` by calling that method of `service`."""

    def __init__(self, service: object, scratch: Path) -> None:
        self._service, self._scratch = service, scratch
        self._lock = threading.Lock()
        self._link, theirs = socket.socketpair()
        _fork(lambda: self._serve(theirs))
        theirs.close()

    def spawn(self) -> tuple[int, Connection]:
        ours, theirs = socket.socketpair()
        with self._lock, theirs:
            socket.send_fds(self._link, [_NUMBER.pack(0)], [theirs.fileno()])
            return self._answer(), Connection(ours.detach())

    def end(self, pid: int) -> tuple[int, str]:
        """Kill a child. Gives its exit code and what it printed during its last call."""
        with self._lock:
            self._link.sendall(_NUMBER.pack(pid))
            code, output = self._answer(), self._scratch / f"{pid}.out"
        text = output.read_bytes()[-2000:].decode(errors="replace") if output.exists() else ""
        output.unlink(missing_ok=True)
        return code, text.strip()

    def _answer(self) -> int:
        return int(_NUMBER.unpack(self._link.recv(_NUMBER.size))[0])

    def _serve(self, link: socket.socket) -> None:
        self._link.close()
        while True:
            message, descriptors, _, _ = socket.recv_fds(link, _NUMBER.size, 1)
            if descriptors:
                answer = self._fork_child(descriptors[0])
            else:
                (pid,) = _NUMBER.unpack(message)
                _kill_tree(pid)
                answer = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
            link.sendall(_NUMBER.pack(answer))

    def _fork_child(self, descriptor: int) -> int:
        os.set_inheritable(descriptor, False)
        pid = _fork(lambda: self._answer_calls(Connection(descriptor)))
        os.close(descriptor)
        return pid

    def _answer_calls(self, link: Connection) -> None:
        output = os.open(self._scratch / f"{os.getpid()}.out", os.O_WRONLY | os.O_CREAT | os.O_APPEND)
        os.dup2(output, 1)
        os.dup2(output, 2)
        while True:
            method, *args = link.recv()
            os.ftruncate(output, 0)
            try:
                link.send(getattr(self._service, method)(*args))
            except Exception as error:
                link.send(Failure("error", describe(error)))


def _kill_tree(pid: int) -> None:
    """Kill a process and what it started, such as a linker that hangs."""
    try:
        started = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    except OSError:
        started = []
    try:
        os.kill(pid, signal.SIGKILL)
    except ProcessLookupError:
        return
    for child in started:
        _kill_tree(int(child))


class Pool:
    """A fixed number of children. One that dies or overruns is replaced at once."""

    def __init__(self, template: Template, size: int) -> None:
        self._template = template
        self._idle = [template.spawn() for _ in range(size)]

    def call(self, call: tuple[Any, ...], timeout: float) -> Any:
        return self.map([call], timeout)[0]

    def renew(self) -> None:
        idle, self._idle = self._idle, []
        for pid, link in idle:
            self._replace(pid, link)

    def map(
        self, calls: Sequence[tuple[Any, ...]], timeout: float, each: Callable[[int, Any], None] | None = None
    ) -> list[Any]:
        """Each call's result or `Failure`, which `each` also gets as it comes.

        `timeout` is per call, and leaves out time spent stopped.
        """
        results: list[Any] = [None] * len(calls)
        waiting, clock = deque(enumerate(calls)), LeasedClock()
        busy: dict[Connection, tuple[int, int, float]] = {}
        while waiting or busy:
            while waiting and self._idle:
                pid, link = self._idle.pop()
                try:
                    link.send(waiting[0][1])
                except OSError:  # killed while idle, which is no candidate's fault
                    self._replace(pid, link)
                    continue
                busy[link] = (pid, waiting.popleft()[0], clock.now() + timeout)
            ready = wait(list(busy), LeasedClock.TICK)
            for link, (pid, index, deadline) in list(busy.items()):
                if link in ready:
                    results[index] = self._collect(pid, link)
                elif clock.now() > deadline:
                    self._replace(pid, link)
                    results[index] = Failure("timeout", f"no result within {round(timeout, 1):g} s")
                else:
                    continue
                del busy[link]
                if each:
                    each(index, results[index])
        return results

    def _collect(self, pid: int, link: Connection) -> Any:
        try:
            result = link.recv()
        except (EOFError, OSError):
            code, output = self._replace(pid, link)
            return Failure("crash", f"the process {describe_exit(code)}\n{output}".strip())
        self._idle.append((pid, link))
        return result

    def _replace(self, pid: int, link: Connection) -> tuple[int, str]:
        ending = self._template.end(pid)
        link.close()
        self._idle.append(self._template.spawn())
        return ending
