"""One run of `ssh` with a bridge at its far end. Any thread may use it."""

import contextlib
import itertools
import os
import queue
import select
import shutil
import signal
import subprocess
import tempfile
import threading
import time
from concurrent.futures import Future
from typing import Any

import msgspec

from ..errors import TunedeckError
from . import frames
from .registry import CONNECT_SECONDS, Machine

GREETING_SECONDS, PROMPT_SECONDS = 2 * CONNECT_SECONDS, 300
SILENCE_SECONDS = 15.0  # after which a link counts as cut
_HEARS_NO_CTRL_C = ("/bin/sh", "-c", 'trap "" INT; exec "$@"', "ssh")  # so that it can still carry the cancellation
# What is written to stderr by ssh, and by click in a release without `bridge`. Neither has an exit status of its own.
NEEDS_A_PERSON = ("Permission denied", "Host key verification failed", "Too many authentication failures")
NO_BRIDGE = "No such command 'bridge'"


class LinkDown(TunedeckError):
    """Its code is `unavailable` if trying again may help, and otherwise `login`, `version` or `not_found`."""

    def __init__(self, machine: Machine, reason: str, code: str = "unavailable") -> None:
        super().__init__(f"Cannot reach {machine.name}: {reason}", code)
        self.reason = reason
        self.names_machine = True


def require_ssh(machine: Machine) -> None:
    if not shutil.which("ssh"):
        raise LinkDown(machine, "there is no ssh on the PATH. Install OpenSSH's client.", "not_found")


class Link:
    def __init__(self, machine: Machine, may_prompt: bool) -> None:
        """Without `may_prompt`, ssh has no terminal. Nor has a jump host's ssh, which gets none of our options."""
        require_ssh(machine)
        self._machine, self._numbers = machine, itertools.count()
        self._waiting: dict[int, Future[Any]] = {}
        self._lock, self._errors = threading.Lock(), tempfile.TemporaryFile()  # noqa: SIM115
        self.updates: queue.SimpleQueue[frames.Update] = queue.SimpleQueue()
        self.failure: LinkDown | None = None
        self._has_own_session = not may_prompt
        self._process = subprocess.Popen(
            [*_HEARS_NO_CTRL_C, *machine.command(["bridge"], may_prompt)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._errors,
            env=os.environ | ({} if may_prompt else {"SSH_ASKPASS_REQUIRE": "never"}),
            start_new_session=self._has_own_session,
        )
        assert self._process.stdin and self._process.stdout
        self._writer, self._output = frames.Writer(self._process.stdin), self._process.stdout.fileno()
        self.hello: frames.Hello
        self.heard_at = time.monotonic()

    def connect(self, seconds: float) -> None:
        try:
            rest = self._greeting(time.monotonic() + seconds)
        except BaseException:
            self._end("it was closed.")
            raise
        self.heard_at = time.monotonic()
        threading.Thread(target=self._listen, args=(rest,), daemon=True).start()

    def ask(self, order: frames.Order) -> Future[Any]:
        """The future fails with `LinkDown` if the link does."""
        future: Future[Any] = Future()
        with self._lock:
            if self.failure:
                raise self.failure
            self._waiting[number := next(self._numbers)] = future
        with contextlib.suppress(OSError, ValueError):  # the listener sees it too, and says why
            self._writer.send(frames.Asked(number, order), compress=not isinstance(order, frames.Write))
        return future

    def close(self) -> None:
        """With SIGTERM, at which ssh gives the terminal its echo back if it is asking for a password."""
        with contextlib.suppress(ProcessLookupError, PermissionError):
            if self._process.poll() is None and self._has_own_session:
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.terminate()
            self._process.send_signal(signal.SIGCONT)

    def _read(self, deadline: float) -> bytes | None:
        """None if nothing comes in time."""
        is_ready = select.select([self._output], [], [], max(0, deadline - time.monotonic()))[0]
        return os.read(self._output, 1 << 20) if is_ready else None

    def _greeting(self, deadline: float) -> bytes:
        """Returns what came after it."""
        heard = b""
        while b"\n" not in (line := heard.partition(frames.GREETING)[2]):
            if not (data := self._read(deadline)):
                raise self._end("it does not answer." if data is None else None)
            heard = heard[-4096:] + data
        said, _, rest = line.partition(b"\n")
        with contextlib.suppress(msgspec.DecodeError):
            self.hello = msgspec.json.decode(said, type=frames.Hello)
            if self.hello.version == frames.VERSION:
                return rest
        raise self._end("its Tunedeck is of another release. Install the same on both sides.", "version")

    def _listen(self, data: bytes | None) -> None:
        reader: frames.Reader[frames.News] = frames.Reader(msgspec.msgpack.Decoder(frames.News))
        while True:
            try:
                for news in reader.feed(data or b""):
                    self._take(news)
            except ValueError as error:
                self._end(f"its answers cannot be read ({error}). Install the same release on both sides.", "version")
                return
            if not (data := self._read(self.heard_at + SILENCE_SECONDS)):
                self._end("it has stopped answering." if data is None else None)
                return
            self.heard_at = time.monotonic()

    def _take(self, news: frames.News) -> None:
        if isinstance(news, frames.Update):
            self.updates.put(news)
        elif isinstance(news, frames.Answer) and (future := self._waiting.pop(news.number, None)):
            future.set_exception(TunedeckError(*news.error)) if news.error else future.set_result(news.value)

    def _end(self, reason: str | None, code: str = "unavailable") -> LinkDown:
        """Without a reason, ssh has ended by itself, and has given one."""
        if reason is None:
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._process.wait(1)
        self.close()
        status = self._process.wait()
        with self._lock:
            if not self.failure:
                self.failure = LinkDown(self._machine, *((reason, code) if reason else self._explained(status)))
            waiting, self._waiting = self._waiting, {}
        for future in waiting.values():
            future.set_exception(self.failure)
        for stream in filter(None, (self._errors, self._process.stdin, self._process.stdout)):
            with contextlib.suppress(OSError):
                stream.close()
        return self.failure

    def _explained(self, status: int) -> tuple[str, str]:
        self._errors.seek(max(0, self._errors.seek(0, os.SEEK_END) - 4096))
        lines = self._errors.read().decode(errors="replace").strip().splitlines() or ["the connection was cut"]
        last = lines[-1].strip().removesuffix(".")[:300]
        if NO_BRIDGE in last:
            return (
                "its Tunedeck is of an earlier release, which cannot be reached over SSH. Upgrade it there.",
                "version",
            )
        if status in (126, 127):
            program = self._machine.program or "tunedeck"
            return f"{program} cannot be run there. Add the machine again with --program PATH.", "not_found"
        if refusal := next((line for line in lines if any(each in line for each in NEEDS_A_PERSON)), None):
            return f"{refusal.strip().removesuffix('.')[:300]}. Try `ssh {self._machine.destination}`.", "login"
        return f"{last}.", "unavailable"
