"""The daemon's end of a child process: orders over a private socket, under a claim on the CPU."""

import asyncio
import contextlib
import os
import signal
import socket
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

import msgspec

from ..resources.claims import Claim, Mode
from ..resources.process_group import ProcessGroup
from ..wire.errors import Refusal, describe_exit
from ..wire.orders import Notice, Order, Terms, request

R = TypeVar("R")
MAX_ANSWER_BYTES = 64 << 20
KEPT_OUTPUT_BYTES = 2000
LOOK_SECONDS = 0.5


class CallFailed(Exception):
    """The call raised, overran, or its process died. Unlike a `Refusal`, it may work another time."""

    def __init__(self, text: str, how: str = "error", reason: str | None = None, node: str | None = None) -> None:
        super().__init__(text)
        self.node = node  # of a cluster
        self.how = how  # error, timeout or crash
        self.reason = reason or text  # for a trial, which says by itself what step it was in
        self.killed = False  # from outside, so what it was doing is not to blame
        self.exit_code: int | None = None  # if its process has died

    @property
    def terminated(self) -> bool:
        """As a batch system does to every process of a node."""
        return self.exit_code == -signal.SIGTERM


class ChildDied(CallFailed):
    def __init__(self, code: int, output: str) -> None:
        ending = f"the process {describe_exit(code)}"
        text = f"{ending}. Its last output:\n{output}" if output else ending
        super().__init__(text, "crash", f"{ending}\n{output}".strip())
        self.exit_code = code
        self.killed = code == -signal.SIGKILL


class WorkerLost(CallFailed):
    """All of the job's processes must start again, and no candidate is to blame."""

    def __init__(self, text: str) -> None:
        super().__init__(text, "crash")
        self.killed = True


class Child(ABC):
    """It takes one order at a time."""

    def __init__(self, pid: int, link: socket.socket, output: int, has_its_files: Callable[[], bool]) -> None:
        self.pid, self.group = pid, ProcessGroup(pid)
        self.claim: Claim | None = None
        self.has_its_files = has_its_files
        self.is_gone = self._is_closed = False
        self._link, self._pipe, self._output, self._received = link, output, b"", bytearray()
        self._answer: asyncio.Future[dict[str, Any] | None] | None = None
        self._on_notice: Callable[[Notice], None] = lambda _: None
        link.setblocking(False)
        os.set_blocking(output, False)
        asyncio.get_running_loop().add_reader(link, self._read_link)
        asyncio.get_running_loop().add_reader(output, self._read_output)

    @contextlib.contextmanager
    def under(self, claim: Claim) -> Iterator[None]:
        """Meanwhile it runs whenever the claim holds cores. Then it is stopped, because TVM's idle threads spin."""
        self.claim = claim
        claim.add_group(self.group)
        try:
            yield
        finally:
            self.claim = None
            claim.remove_group(self.group)
            if claim.mode is not Mode.AWAY:
                self.group.stop()

    async def call(
        self,
        order: Order[R],
        timeout: float | None,
        terms: Terms | None = None,
        on_notice: Callable[[Notice], None] = lambda _: None,
        descriptors: Sequence[int] = (),
    ) -> R:
        """`timeout` counts only the time in which its claim holds cores."""
        self._answer, self._on_notice, self._output = asyncio.get_running_loop().create_future(), on_notice, b""
        exchange = asyncio.ensure_future(self._exchange(request(order, terms), descriptors, self._answer))
        try:
            answer = await self._await_answer(exchange, order, timeout)
        finally:
            exchange.cancel()
        if answer and "result" in answer:
            result: R = msgspec.convert(answer["result"], order.result_type, dec_hook=lambda kind, text: kind(text))
            return result
        if not self.has_its_files():
            raise WorkerLost("its files in the home's tmp folder were deleted")
        if answer is None:
            code = await self.end()
            self._read_output()
            raise ChildDied(code, self._output.decode(errors="replace").strip())
        if answer["how"] == "refused":
            raise Refusal(answer["error"], answer["flags"])
        raise CallFailed(answer["error"], answer["how"])

    @abstractmethod
    async def end(self) -> int:
        """Kill it with all that it has started. Gives its exit code."""

    def close(self) -> None:
        if not self._is_closed:
            self.is_gone = self._is_closed = True
            loop = asyncio.get_running_loop()
            loop.remove_reader(self._pipe)
            loop.remove_reader(self._link)
            loop.remove_writer(self._link)
            os.close(self._pipe)
            self._link.close()
            self._deliver(None)

    def _has_ended(self) -> bool:
        """Its socket stays open for as long as a process that it forked lives."""
        return False

    async def _await_answer(self, exchange: "asyncio.Future[Any]", order: Order[Any], timeout: float | None) -> Any:
        if claim := self.claim:
            claim.wake()
        deadline = claim.seconds + timeout if claim and timeout is not None else None
        while not exchange.done():
            left = deadline - claim.seconds if claim and deadline is not None else LOOK_SECONDS
            if left <= 0:
                await self.end()
                reason = f"no result within {round(timeout or 0, 1):g} s"
                raise CallFailed(f"the step `{order.method}` gave {reason}", "timeout", reason)
            has_ended = self._has_ended()
            is_stopped = claim is not None and not claim.held.is_set()
            await asyncio.wait([exchange], timeout=LOOK_SECONDS if is_stopped else min(left, LOOK_SECONDS))
            if has_ended and not exchange.done():
                return None
        return exchange.result()

    async def _exchange(self, line: bytes, descriptors: Sequence[int], answer: "asyncio.Future[Any]") -> Any:
        if self.is_gone:
            return None
        try:
            sent = socket.send_fds(self._link, [line], descriptors) if descriptors else 0
            await asyncio.get_running_loop().sock_sendall(self._link, line[sent:])
        except OSError:
            return None
        return await answer

    def _read_link(self) -> None:
        try:
            part = self._link.recv(1 << 18)
        except BlockingIOError:
            return
        except OSError:
            part = b""
        if not part or len(self._received) > MAX_ANSWER_BYTES:
            self._hung_up()
            return
        self._received += part
        if b"\n" in part:
            *lines, self._received = self._received.split(b"\n")
            for line in lines:
                self._take(line)

    def _take(self, line: bytearray) -> None:
        try:
            message = msgspec.json.decode(line)
        except msgspec.DecodeError as error:
            message = {"error": f"its answer cannot be read: {error}", "how": "error"}
        if "notice" in message:
            self._on_notice(Notice(message["notice"]))
        else:
            self._deliver(message)

    def _hung_up(self) -> None:
        self.is_gone = True
        self.group.kill()
        asyncio.get_running_loop().remove_reader(self._link)
        self._deliver(None)

    def _deliver(self, answer: dict[str, Any] | None) -> None:
        if self._answer and not self._answer.done():
            self._answer.set_result(answer)

    def _read_output(self) -> None:
        if self._is_closed:
            return
        try:
            part = os.read(self._pipe, 1 << 16)
        except BlockingIOError:
            return
        self._output = (self._output + part)[-KEPT_OUTPUT_BYTES:]
        if not part:
            asyncio.get_running_loop().remove_reader(self._pipe)
