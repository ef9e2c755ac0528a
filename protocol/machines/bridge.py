"""`tunedeck bridge`: the far end of a link. It keeps nothing but files, so another can take its place at any time."""

import contextlib
import os
import sys
import threading
import time
import traceback
from collections.abc import Callable

import msgspec
from msgspec.structs import replace

from ..connection import Connection
from ..errors import TunedeckError
from ..follower import Follower
from ..home import Home
from ..launch import start_daemon
from ..state import Job
from ..version import RELEASE
from . import deltas, frames
from .far_files import FarFiles

UPDATE_SECONDS, UPDATE_BYTES_PER_SECOND = 1.0, 3000  # many busy jobs make updates rarer, not the traffic heavier
POLL_SECONDS = 0.05


def serve(home: Home) -> None:
    """Until the client goes."""
    output = sys.stdout.buffer
    output.write(
        b"\n%b%b\n"
        % (
            frames.GREETING,
            msgspec.json.encode(frames.Hello(frames.VERSION, RELEASE, str(home.path), bool(home.daemon_pid()))),
        )
    )
    output.flush()
    bridge, reader = _Bridge(home, frames.Writer(output)), frames.Reader(msgspec.msgpack.Decoder(frames.Asked))
    _in_thread(bridge.beat)
    with contextlib.suppress(OSError, ValueError):
        while data := os.read(0, 1 << 20):
            for asked in reader.feed(data):
                bridge.take(asked)
    os._exit(0)  # its threads may be waiting for a daemon that is frozen


def _in_thread(work: Callable[[], None]) -> None:
    def run() -> None:
        try:
            work()
        except BrokenPipeError:
            os._exit(0)
        except Exception:  # the client would wait for ever, and shows the last line of this instead
            traceback.print_exc()
            os._exit(1)

    threading.Thread(target=run, daemon=True).start()


class _Bridge:
    def __init__(self, home: Home, writer: frames.Writer) -> None:
        self._home, self._writer, self._files = home, writer, FarFiles(home)
        self._is_following, self._hurry = False, threading.Event()

    def beat(self) -> None:
        while True:
            self._writer.send(frames.Beat())
            time.sleep(frames.BEAT_SECONDS)

    def take(self, asked: frames.Asked) -> None:
        match order := asked.order:
            case frames.Call():
                _in_thread(lambda: self._answer(asked, lambda: self._call(order)))
            case frames.Follow():
                self._answer(asked, self._begin_following)
            case _:
                self._answer(asked, lambda: self._files.carry_out(order))

    def _answer(self, asked: frames.Asked, work: Callable[[], object]) -> None:
        try:
            answer = frames.Answer(asked.number, work())
        except TunedeckError as error:
            answer = frames.Answer(asked.number, error=(str(error), error.code))
        except OSError as error:
            answer = frames.Answer(
                asked.number, error=(f"{error.filename or 'Its disk'}: {error.strerror}.", "storage")
            )
        self._writer.send(answer, compress=not isinstance(asked.order, frames.Read))

    def _call(self, call: frames.Call) -> bytes:
        connection = Connection(self._home, True, call.timeout)
        with contextlib.closing(connection), connection.one_operation(call.under_way):
            return msgspec.json.encode(connection.exchange(call.frame, call.id, call.start))

    def _begin_following(self) -> None:
        """As attaching does, it starts the daemon, after a reboot for instance. One that was stopped stays so."""
        self._hurry.set()
        if not self._is_following:
            if not self._home.daemon_pid() and not self._home.is_watched and not self._home.was_stopped():
                start_daemon(self._home)
            self._is_following = True
            _in_thread(self._follow)

    def _follow(self) -> None:
        sent: dict[int, Job] = {}
        last, snapshots, log_ends, due = frames.Update(daemon=""), 0, dict[int, int](), 0.0
        with Follower(self._home) as follower:
            while True:
                events = follower.poll(POLL_SECONDS)
                log_ends |= {event.line.job: event.line.number for event in events if event.line}
                if time.monotonic() < due and not self._hurry.wait(min(UPDATE_SECONDS, due - time.monotonic())):
                    continue
                if self._hurry.is_set():  # for the events of a command that has just been answered
                    self._hurry.clear()
                    due = 0.0
                    continue
                update = deltas.difference(sent, now := dict(follower.replica.jobs))
                state = "serving" if follower.connected else "silent" if self._home.daemon_pid() else "stopped"
                update = replace(update, daemon=state, log_ends=log_ends, has_missed=follower.snapshots != snapshots)
                if update.has_missed:
                    with contextlib.suppress(TunedeckError):
                        info = follower.client.ping()
                        update = replace(update, release=info.release, is_read_only=info.read_only)
                size = self._writer.send(update) if update != frames.Update(daemon=last.daemon) else 0
                due = time.monotonic() + max(UPDATE_SECONDS, size / UPDATE_BYTES_PER_SECOND if sent else 0)
                last, sent, snapshots, log_ends = update, now, follower.snapshots, {}
