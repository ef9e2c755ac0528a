"""Advisory locks by which the daemons of one machine keep off each other's timings, whoever owns them.

They are read locks on bytes of a file that anyone can open and nobody writes. So there is no file to create or to own,
a lock gives access to nothing, and the kernel drops it when its daemon dies. A daemon locks a byte to say what it is
doing, and then asks whether anyone else has locked it too.

The kernel does not say whose such a lock is. So each daemon repeats its locks in a region of its own, where the
places of three more give its process, its user and when it last ran. One that has stopped running is not heeded.
"""

import contextlib
import fcntl
import logging
import os
import pwd
import secrets
import struct
import time
import zlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

logger = logging.getLogger(__name__)
VARIABLE, USUAL_FILE = "TUNEDECK_LOCKS", "/sys/devices/system/cpu"

# Where each kind of lock begins. Other releases read these, so they never change.
_PRESENT, _WAITING, _TIMING, _BUSY, _GPUS = 0, 2, 1 << 16, 2 << 16, 1 << 32
_PID = 2 << 32
_UID = 3 << 32
_BEAT = 4 << 32
_REGION = 1 << 35  # bytes; the first region is everyone's
_REGIONS = 1 << 27
_MOST_CORES = 1 << 13
FROZEN_SECONDS = 10  # without a beat
EARLIER_FROZEN_SECONDS = 60  # without a change, for a release that has no beat
_LOCK = struct.Struct("hhqqi4x")


@dataclass(frozen=True)
class Doings:
    timing: frozenset[int] = frozenset()  # cores
    busy: frozenset[int] = frozenset()
    waiting: bool = False  # for cores on which another daemon times


@dataclass(frozen=True)
class OtherDaemon:
    held: frozenset[int]  # its bytes, as they are in everyone's region
    is_frozen: bool
    pid: int | None = None
    uid: int | None = None

    @property
    def doings(self) -> Doings:
        return _doings(self.held)

    def holds_gpu(self, uuid: str) -> bool:
        return _gpu_byte(uuid) in self.held

    def __str__(self) -> str:
        if self.uid is None:
            return "a daemon of an earlier release"
        user = str(self.uid)
        with contextlib.suppress(KeyError):
            user = pwd.getpwuid(self.uid).pw_name
        return f"the daemon of user {user} (process {self.pid})"


class MachineLocks:
    def __init__(self) -> None:
        path, self._held = os.environ.get(VARIABLE) or USUAL_FILE, set[int]()
        self._file: int | None = None
        self._region = _REGION * (1 + secrets.randbelow(_REGIONS - 1))
        self._beat_at = 0
        self._unowned: frozenset[int] = frozenset()
        self._unowned_since = 0.0
        try:
            self._file = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
            self.beat()
            self._lock(self._region + _PID + os.getpid(), fcntl.F_RDLCK)
            self._lock(self._region + _UID + os.getuid(), fcntl.F_RDLCK)
            self._set(_PRESENT, fcntl.F_RDLCK)
        except OSError as error:
            logger.warning("Cannot lock %s, so other daemons here are not heeded: %s", path, error)
            self.close()

    def close(self) -> None:
        if self._file is not None:
            os.close(self._file)
        self._file = None

    def beat(self) -> None:
        """Show that this daemon still runs. Call it every second or so."""
        if (now := int(time.time())) != self._beat_at:
            self._lock(self._region + _BEAT + now, fcntl.F_RDLCK)
            self._lock(self._region + _BEAT + self._beat_at, fcntl.F_UNLCK)
            self._beat_at = now

    def other_daemons(self) -> list[OtherDaemon]:
        """Those of releases without a region of their own count as one."""
        regions: defaultdict[int, set[int]] = defaultdict(set)
        for span in self._locked(0, _REGION * _REGIONS):
            regions[span.start // _REGION].update(byte % _REGION for byte in span[:_MOST_CORES])
        shared = regions.pop(0, set())
        daemons = [_described(held) for held in regions.values()]
        unowned = frozenset(shared.difference(*(daemon.held for daemon in daemons)))
        if unowned != self._unowned:
            self._unowned = unowned
            self._unowned_since = time.monotonic()
        if unowned:
            daemons.append(OtherDaemon(unowned, time.monotonic() - self._unowned_since > EARLIER_FROZEN_SECONDS))
        return daemons

    def others(self) -> Doings | None:
        """What the other daemons do, apart from frozen ones. None if ours is the only daemon."""
        if not (daemons := self.other_daemons()):
            return None
        return _doings(frozenset().union(*(daemon.held for daemon in daemons if not daemon.is_frozen)))

    def announce(self, ours: Doings) -> None:
        self.beat()
        wanted = {_TIMING + core for core in ours.timing} | {_BUSY + core for core in ours.busy}
        if ours.waiting:
            wanted.add(_WAITING)
        for byte in wanted ^ self._held:
            self._set(byte, fcntl.F_RDLCK if byte in wanted else fcntl.F_UNLCK)
        self._held = wanted

    def take_gpu(self, uuid: str) -> bool:
        self._set(_gpu_byte(uuid), fcntl.F_RDLCK)
        if is_taken := self.has_other_user(uuid):
            self.release_gpu(uuid)
        return not is_taken

    def release_gpu(self, uuid: str) -> None:
        self._set(_gpu_byte(uuid), fcntl.F_UNLCK)

    def has_other_user(self, uuid: str) -> bool:
        return any(daemon.holds_gpu(uuid) and not daemon.is_frozen for daemon in self.other_daemons())

    def _set(self, byte: int, kind: int) -> None:
        self._lock(self._region + byte, kind)
        self._lock(byte, kind)

    def _lock(self, byte: int, kind: int) -> None:
        if self._file is not None:
            fcntl.fcntl(self._file, fcntl.F_OFD_SETLK, _LOCK.pack(kind, os.SEEK_SET, byte, 1, 0))

    def _locked(self, start: int, length: int) -> Iterator[range]:
        """By others. The kernel names any one lock that is in the way, so what lies on each side is asked again."""
        left = [range(start, start + length)]
        while left and self._file is not None:
            if asked := left.pop():
                question = _LOCK.pack(fcntl.F_WRLCK, os.SEEK_SET, asked.start, len(asked), 0)
                kind, _, begins, size, _ = _LOCK.unpack(fcntl.fcntl(self._file, fcntl.F_OFD_GETLK, question))
                if kind != fcntl.F_UNLCK:
                    found = range(max(begins, asked.start), min(begins + size, asked.stop) if size else asked.stop)
                    yield found
                    left += [range(asked.start, found.start), range(found.stop, asked.stop)]


def _described(region: set[int]) -> OtherDaemon:
    def number(start: int, end: int) -> int | None:
        return max((byte - start for byte in region if start <= byte < end), default=None)

    beat_at = number(_BEAT, _REGION)  # none if it moved while the locks were read
    is_frozen = beat_at is not None and time.time() - beat_at > FROZEN_SECONDS
    held = frozenset(byte for byte in region if byte < _PID)
    return OtherDaemon(held, is_frozen, number(_PID, _UID), number(_UID, _BEAT))


def _doings(held: frozenset[int]) -> Doings:
    timing, busy = (
        frozenset(byte - start for byte in held if start <= byte < start + _MOST_CORES) for start in (_TIMING, _BUSY)
    )
    return Doings(timing, busy, _WAITING in held)


def _gpu_byte(uuid: str) -> int:
    return _GPUS + zlib.crc32(uuid.encode())
