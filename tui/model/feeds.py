"""Following each machine's jobs from a thread of its own, so that a slow machine delays no other."""

import contextlib
import dataclasses
import os
import queue
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field

import msgspec

from protocol import Follower, Home, TunedeckError
from protocol.machines import deltas, frames
from protocol.machines.link import Link, LinkDown
from protocol.machines.tunnel import Tunnel
from protocol.placing import placed
from protocol.state import Job
from protocol.version import RELEASE

FRAME_SECONDS = 1.0  # a frame costs CPU time that the jobs' timings would feel
ECHO_SECONDS = 0.1  # how long to wait for the events of a command of our own
SLOW_SECONDS = 3.5  # without a word from a machine, which says one every second
FIRST_RETRY, LAST_RETRY = 1.0, 15.0
REFUSED_RETRY = 120.0  # a server may ban whoever fails to log in too often
_DAEMON_TROUBLES = {
    "stopped": ("no daemon", "Its daemon is not running. `tunedeck daemon start` brings it back."),
    "silent": ("slow", "Its daemon does not answer."),
}


@dataclass(frozen=True)
class Frame:
    """One machine, as it was last heard of."""

    jobs: dict[int, Job] = field(default_factory=dict)
    log_ends: dict[int, int] = field(default_factory=dict)  # the last line heard of, by job
    epoch: int = 0  # changes when events were missed; 0 until the first snapshot
    trouble: str | None = None  # why the jobs are stale, in a word or two
    detail: str = ""

    @property
    def connected(self) -> bool:
        return self.trouble is None


class Feed(threading.Thread):
    """Shows a new frame when the daemon's state has changed."""

    def __init__(self, show: Callable[[Frame], object]) -> None:
        super().__init__(daemon=True)
        self._on_frame, self.frame = show, Frame()
        self._stopped = False
        self._wake = threading.Event()

    def hurry(self) -> None:
        self._wake.set()

    def stop(self) -> None:
        self._stopped = True
        self._wake.set()

    def _show(self, frame: Frame) -> None:
        if frame != self.frame:
            self.frame = frame
            self._on_frame(frame)


class LocalFeed(Feed):
    def __init__(self, home: Home, show: Callable[[Frame], object]) -> None:
        super().__init__(show)
        self._home = home

    def run(self) -> None:
        hurried, log_ends = False, dict[int, int]()
        with Follower(self._home) as follower:
            while not self._stopped:
                self._wake.clear()
                events = follower.poll(ECHO_SECONDS if hurried else 0)
                log_ends |= {event.line.job: event.line.number for event in events if event.line}
                trouble = (None, "") if follower.connected else _DAEMON_TROUBLES["stopped"]
                self._show(Frame(dict(follower.replica.jobs), dict(log_ends), follower.snapshots, *trouble))
                hurried = self._wake.wait(FRAME_SECONDS)


class RemoteFeed(Feed):
    """Until a machine answers, its jobs are shown as they were at the last detach."""

    def __init__(self, home: Home, tunnel: Tunnel, show: Callable[[Frame], object]) -> None:
        super().__init__(show)
        self._tunnel, self._name = tunnel, tunnel.machine.name
        self._link: Link | None = None
        self._last_seen = home.last_seen / self._name
        self.frame = Frame(trouble="connecting")
        with contextlib.suppress(OSError, msgspec.DecodeError):
            jobs = msgspec.msgpack.decode(self._last_seen.read_bytes(), type=list[Job])
            self.frame = Frame({job.id: job for job in jobs}, trouble="connecting")

    def stop(self) -> None:
        super().stop()
        if self.frame.epoch:
            with contextlib.suppress(TunedeckError), placed(self._last_seen, ("jobs",), force=True) as files:
                os.fchmod(files["jobs"].fileno(), 0o600)  # it lies beside the default home, not in it
                files["jobs"].write(msgspec.msgpack.encode(list(self.frame.jobs.values())))

    def run(self) -> None:
        wait = FIRST_RETRY
        while not self._stopped:
            epoch, is_refused = self.frame.epoch, False
            try:
                self._follow(self._tunnel.link())
            except LinkDown as down:
                is_refused = down.code != "unavailable"
                trouble = {"version": "other release", "login": "needs a login"}.get(down.code, "down")
                self._mark(trouble, down.reason + (" Or press L to log in." if down.code == "login" else ""))
            except TunedeckError as error:
                self._mark("no daemon", str(error))
            wait = FIRST_RETRY if self.frame.epoch != epoch else min(LAST_RETRY, 2 * wait)
            self._wake.clear()
            self._wake.wait(REFUSED_RETRY if is_refused else wait)

    def hurry(self) -> None:
        super().hurry()
        if self._link:
            with contextlib.suppress(LinkDown):
                self._link.ask(frames.Follow())

    def _mark(self, trouble: str | None, detail: str) -> None:
        self._show(dataclasses.replace(self.frame, trouble=trouble, detail=detail))

    def _follow(self, link: Link) -> None:
        link.ask(frames.Follow()).result()
        self._link, jobs, daemon, remark = link, dict[int, Job](), "", ""
        while not self._stopped:
            with contextlib.suppress(queue.Empty):
                update = link.updates.get(timeout=FRAME_SECONDS / 2)
                jobs, daemon, old = deltas.applied(jobs, update, self._name), update.daemon, self.frame
                remark = _remark(link, update) if update.release else remark
                shown = jobs if daemon == "serving" else old.jobs
                trouble = _DAEMON_TROUBLES.get(daemon, (None, remark))
                self._show(Frame(shown, old.log_ends | update.log_ends, old.epoch + update.has_missed, *trouble))
            if link.failure:
                raise link.failure
            if time.monotonic() - link.heard_at > SLOW_SECONDS:
                self._mark("slow", "It has not answered for some seconds.")
            elif daemon:
                self._mark(*_DAEMON_TROUBLES.get(daemon, (None, remark)))


def _remark(link: Link, update: frames.Update) -> str:
    other = next((release for release in (link.hello.release, update.release) if release != RELEASE), None)
    return ", ".join(filter(None, [other and f"other release ({other})", "read-only" if update.is_read_only else ""]))
