"""Advisory locks by which the daemons of one machine keep off each other's timings, whoever owns them.

They are read locks on bytes of a file that anyone can open and nobody writes. So there is no file to create or to own,
a lock gives access to nothing, and the kernel drops it when its daemon dies. A daemon locks a byte to say what it is
doing, and then asks whether anyone else has locked it too.
"""

import fcntl
import logging
import os
import struct
import zlib
from collections.abc import Iterator
from dataclasses import dataclass

logger = logging.getLogger(__name__)
VARIABLE, USUAL_FILE = "TUNEDECK_LOCKS", "/sys/devices/system/cpu"

# Where each kind of lock begins. Other releases read these, so they never change.
_PRESENT, _WAITING, _TIMING, _BUSY, _GPUS = 0, 2, 1 << 16, 2 << 16, 1 << 32
_MOST_CORES = (1 << 16) - 1
_LOCK = struct.Struct("hhqqi4x")


@dataclass(frozen=True)
class Doings:
    timing: frozenset[int] = frozenset()  # cores
    busy: frozenset[int] = frozenset()
    waiting: bool = False  # for cores on which another daemon times


class MachineLocks:
    def __init__(self) -> None:
        path, self._held = os.environ.get(VARIABLE) or USUAL_FILE, set[int]()
        self._file: int | None = None
        try:
            self._file = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
            self._set(_PRESENT, fcntl.F_RDLCK)
        except OSError as error:
            logger.warning("Cannot lock %s, so other daemons here are not heeded: %s", path, error)
            self.close()

    def close(self) -> None:
        if self._file is not None:
            os.close(self._file)
        self._file = None

    def others(self) -> Doings | None:
        """None if ours is the only daemon."""
        if not any(self._locked(_PRESENT, 1)):
            return None
        timing, busy = (
            frozenset(at - start for span in self._locked(start, _MOST_CORES) for at in span)
            for start in (_TIMING, _BUSY)
        )
        return Doings(timing, busy, any(self._locked(_WAITING, 1)))

    def announce(self, ours: Doings) -> None:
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
        return any(self._locked(_gpu_byte(uuid), 1))

    def _set(self, byte: int, kind: int) -> None:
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


def _gpu_byte(uuid: str) -> int:
    return _GPUS + zlib.crc32(uuid.encode())
