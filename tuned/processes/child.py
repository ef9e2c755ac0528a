"""The daemon's end of a child process: calls over a private socket, under a claim on the CPU."""

import asyncio
import contextlib
import os
import shutil
import signal
import socket
import subprocess
import tempfile
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
import psutil

from ..clock import TICK_SECONDS
from ..devices.cpu import Claim
from ..worker.errors import Refusal, describe_exit

MAX_ANSWER_BYTES = 64 << 20
KEPT_OUTPUT_BYTES = 2000


class CallFailed(Exception):
    """The call raised, overran, or its process died. Unlike a `Refusal`, it may work another time."""


class ChildDied(CallFailed):
    def __init__(self, text: str, code: int) -> None:
        super().__init__(text)
        self.killed = code == -signal.SIGKILL  # from outside, so what it was doing is not to blame


@dataclass(frozen=True)
class Launch:
    """How to start a child. `code` is a folder that holds this package."""

    code: Path
    kind: str  # worker or intake
    python: str
    env: Mapping[str, str]
    cores: Sequence[int]
    scratch: Path
    code_is_whole: Callable[[], bool] = lambda: True


class Child:
    def __init__(self, launch: Launch, claim: Claim, scratch: Path) -> None:
        self.scratch, self._claim, self._output = scratch, claim, b""
        self._code_is_whole = launch.code_is_whole
        self._link, theirs = socket.socketpair()
        with theirs:
            try:
                self._process = subprocess.Popen(
                    [launch.python, str(launch.code / "boot.py"), launch.kind, str(theirs.fileno())],
                    env={**launch.env, "TMPDIR": str(scratch)},
                    cwd=scratch,
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.STDOUT,
                    pass_fds=[theirs.fileno()],
                    process_group=0,
                )
            except OSError as error:
                self._link.close()
                raise CallFailed(f"cannot run {launch.python}: {error.strerror}") from error
        self.pid = self._process.pid
        with contextlib.suppress(OSError):
            os.sched_setaffinity(self.pid, launch.cores)  # Ansor's search heeds nothing else
        claim.add_group(self.pid)
        assert self._process.stdout
        self._pipe = self._process.stdout
        os.set_blocking(self._pipe.fileno(), False)
        self._link.setblocking(False)
        asyncio.get_running_loop().add_reader(self._pipe, self._read_output)

    async def call(self, method: str, *, timeout: float | None = None, **args: Any) -> Any:
        """`timeout` counts only the time in which the claim holds the CPU."""
        exchange = asyncio.ensure_future(self._exchange(msgspec.json.encode({"method": method, "args": args})))
        self._claim.wake()
        start, ended = self._claim.seconds, False
        try:
            while not exchange.done() and not ended:
                if timeout is not None and self._claim.seconds - start >= timeout:
                    self._kill()
                    raise CallFailed(f"the step `{method}` gave no result within {timeout:g} s")
                ended = self._has_ended()  # its socket stays open for as long as a process that it forked lives
                await asyncio.wait([exchange], timeout=TICK_SECONDS)
            answer = exchange.result() if exchange.done() else None
        finally:
            exchange.cancel()
        if not (self.scratch.is_dir() and self._code_is_whole()):  # so a failure would not be the job's
            self._kill()
            raise ChildDied("its files in the home's tmp folder were deleted", -signal.SIGKILL)
        if answer is None:
            code = self._kill()
            self._read_output()
            output = self._output.decode(errors="replace").strip()
            raise ChildDied(
                f"the process {describe_exit(code)}" + (f". Its last output:\n{output}" if output else ""), code
            )
        if "error" in answer:
            raise (Refusal if answer["refused"] else CallFailed)(answer["error"])
        return answer["result"]

    async def time(self, method: str, **args: Any) -> Any:
        """A call that measures something, and so keeps the CPU until it is over."""
        self._claim.wake()
        await self._claim.held.wait()
        with self._claim.undisturbed():
            return await self.call(method, **args)

    async def run(self, method: str, **args: Any) -> Any:
        """A call that uses the job's device without measuring."""
        return await self.call(method, **args)

    def at_device(self) -> contextlib.AbstractContextManager[None]:
        """Around a series of calls that use the job's device."""
        return contextlib.nullcontext()

    def memory_mb(self) -> float:
        """What the child and its own children use, with shared pages counted once."""
        total = 0
        with contextlib.suppress(psutil.Error):
            leader = psutil.Process(self.pid)
            for process in (leader, *leader.children(recursive=True)):
                total += process.memory_full_info().pss
        return total / 2**20

    def close(self) -> None:
        self._kill()
        loop = asyncio.get_running_loop()
        loop.remove_reader(self._pipe)
        loop.remove_reader(self._link)
        loop.remove_writer(self._link)
        self._pipe.close()
        self._link.close()

    async def _exchange(self, call: bytes) -> Any:
        loop, answer = asyncio.get_running_loop(), bytearray()
        try:
            await loop.sock_sendall(self._link, call + b"\n")
            while not answer.endswith(b"\n"):
                if not (part := await loop.sock_recv(self._link, 1 << 16)) or len(answer) > MAX_ANSWER_BYTES:
                    return None
                answer += part
        except OSError:
            return None
        return msgspec.json.decode(answer)

    def _has_ended(self) -> bool:
        """It is left unreaped, so that `_kill` can still name its group."""
        flags = os.WEXITED | os.WNOHANG | os.WNOWAIT
        return self._process.returncode is not None or os.waitid(os.P_PID, self.pid, flags) is not None

    def _kill(self) -> int:
        if self._process.returncode is None:  # not reaped yet, so the id is still this group's
            self._claim.remove_group(self.pid)
            os.killpg(self.pid, signal.SIGKILL)
        return self._process.wait()

    def _read_output(self) -> None:
        try:
            part = os.read(self._pipe.fileno(), 1 << 16)
        except BlockingIOError:
            return
        self._output = (self._output + part)[-KEPT_OUTPUT_BYTES:]
        if not part:
            asyncio.get_running_loop().remove_reader(self._pipe)


class OffCpuChild(Child):
    """Its job's device is not this machine's CPU, which others have while it is used."""

    def at_device(self) -> contextlib.AbstractContextManager[None]:
        return self._claim.elsewhere()

    async def time(self, method: str, **args: Any) -> Any:
        return await self.run(method, **args)

    async def run(self, method: str, **args: Any) -> Any:
        with self.at_device():
            return await self.call(method, **args)


@contextlib.asynccontextmanager
async def started(
    launch: Launch, claim: Claim, kind: Callable[[Launch, Claim, Path], Child] = Child
) -> AsyncIterator[Child]:
    """A child with a scratch folder. Both are gone afterwards, with everything that the child started."""
    scratch = Path(tempfile.mkdtemp(prefix=f"{launch.kind}-", dir=launch.scratch))
    try:
        with contextlib.closing(kind(launch, claim, scratch)) as child:
            yield child
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
