"""Sending one command and getting its answer, across a daemon that is slow, dead or restarted."""

import contextlib
import functools
import getpass
import os
import time
import uuid
from collections.abc import Callable, Iterator
from typing import TypeVar

import msgspec
import zmq

from .bounds import require_bounded
from .errors import DaemonUnavailable, TunedeckError
from .home import Home
from .launch import start_daemon
from .messages import MAX_REQUEST_BYTES, Command, Reply, Request
from .version import PROTOCOL, RELEASE

T = TypeVar("T")
RESEND_MS = 1000
MAX_STARTS = 3
RESTART_SECONDS = 5  # after a stop, for whoever stopped the daemon to start it again


def open_socket(kind: int, address: str, **options: int | bytes) -> zmq.Socket[bytes]:
    socket: zmq.Socket[bytes] = zmq.Context.instance().socket(kind)
    for name, value in {"linger": 0, **options}.items():
        setattr(socket, name, value)
    socket.connect(address)
    return socket


def user_name() -> str:
    try:
        return os.environ.get("SUDO_USER") or getpass.getuser()
    except (KeyError, OSError):
        return f"uid {os.getuid()}"


class Connection:
    def __init__(self, home: Home, start: bool, timeout: float) -> None:
        self.home, self._start, self._timeout = home, start, timeout
        self._socket: zmq.Socket[bytes] | None = None
        self.daemon_release: str | None = None
        self.on_waiting: Callable[[str], None] = lambda what: None  # hears once of each thing that holds a call up
        self.on_step: Callable[[str], None] = lambda step: None  # hears of each step that a slow call takes
        self._under_way: bool | None = None  # whether a daemon has answered in `one_operation`; None outside one

    def apart(self, timeout: float) -> "Connection":
        """Another one to the same daemon, which does not start it."""
        return Connection(self.home, False, timeout)

    def close(self) -> None:
        if self._socket:
            self._socket.close()
            self._socket = None

    @contextlib.contextmanager
    def one_operation(self, under_way: bool = False) -> Iterator[None]:
        """Around calls that belong together. Once one is answered, a daemon that is stopped on purpose stays so."""
        outer = self._under_way
        self._under_way = outer or under_way
        try:
            yield
        finally:
            if outer is None:
                self._under_way = None

    def call(self, command: Command, result: type[T], request_id: str | None = None, start: bool = True) -> T:
        """Without `start`, no daemon is started for this command, whatever the connection does for others."""
        require_bounded(command)
        try:
            request = Request(
                PROTOCOL, request_id or uuid.uuid4().hex, msgspec.Raw(msgspec.json.encode(command)), self.who()
            )
            frame = msgspec.json.encode(request)
        except UnicodeEncodeError as error:
            raise TunedeckError(f"{error.object!r} is not valid UTF-8. Rename it.") from error
        if len(frame) > MAX_REQUEST_BYTES:
            raise TunedeckError(f"The request is over the limit of {MAX_REQUEST_BYTES} bytes.", "too_large")
        try:
            with self.one_operation():
                reply = self.exchange(frame, request.id, start and self._start)
        except BaseException:
            self.close()  # or a queued copy might reach a later daemon
            raise
        self.daemon_release = reply.release
        if reply.error:
            misunderstood = reply.error.code in ("malformed", "version") and reply.release != RELEASE
            message = self.upgrade_advice() if misunderstood else reply.error.message
            raise TunedeckError(message, reply.error.code, reply.error.flags)
        return msgspec.json.decode(reply.result, type=result)

    def who(self) -> str:
        """Several people often share one account, so this says where the login came from as well."""
        origin = os.environ.get("SSH_CONNECTION", "").partition(" ")[0]
        return (f"{user_name()} from {origin}" if origin else user_name())[:200]

    def upgrade_advice(self) -> str:
        return (
            f"The daemon is release {self.daemon_release} and this client is {RELEASE}. "
            "Run `tunedeck daemon restart`; jobs go on where they were."
        )

    def _heed_stop(self) -> None:
        """Return after a crash or a restart, and raise after a stop."""
        deadline = time.monotonic() + RESTART_SECONDS
        while self.home.was_stopped() and not self.home.daemon_pid():
            if time.monotonic() > deadline:
                raise DaemonUnavailable("The daemon was stopped. Its jobs go on after `tunedeck daemon start`.")
            time.sleep(0.05)

    def exchange(self, frame: bytes, request_id: str, start: bool) -> Reply:
        """Send until answered. The daemon acts on an id only once, and says `pending` while it works."""
        silent_ms, starts = 0, 0
        tell_once = functools.cache(self.on_waiting)
        step = None
        while silent_ms < self._timeout * 1000:
            if (self._socket is None or silent_ms) and not self.home.daemon_pid():
                if not start or starts == MAX_STARTS:
                    raise DaemonUnavailable("The daemon is not running. Start it with `tunedeck daemon start`.")
                if self._under_way and not self.home.is_watched:
                    self._heed_stop()
                start_daemon(self.home)
                starts += 1
            if self._socket is None:
                self.home.create()  # refuses a sockets' folder that someone else made
                self._socket = open_socket(zmq.DEALER, self.home.commands, immediate=1)
            silent_ms += RESEND_MS
            if not self._socket.poll(RESEND_MS, zmq.POLLOUT):
                continue
            try:
                self._socket.send(frame, zmq.DONTWAIT)
            except zmq.Again:
                continue
            deadline = time.monotonic() + RESEND_MS / 1000
            while self._socket.poll(max(0, round((deadline - time.monotonic()) * 1000))):
                reply = msgspec.json.decode(self._socket.recv(), type=Reply)
                if reply.id == request_id:
                    self._under_way = True
                    if reply.status != "pending":
                        return reply
                    silent_ms = 0
                    if reply.waiting_for:
                        tell_once(reply.waiting_for)
                    if reply.step and reply.step != step:
                        self.on_step(step := reply.step)
        raise DaemonUnavailable(
            f"The daemon (process {self.home.daemon_pid()}) has not answered for {self._timeout:.0f} s. "
            "If it stays that way, run `tunedeck daemon restart`."
        )
