"""A library's copy in memory, so that its file may be replaced under a service. c/private_library.h does the same."""

import contextlib
import ctypes
import mmap
import os
import shutil
import time
from pathlib import Path
from typing import BinaryIO

import numpy as np

_CLOSE_ON_EXEC = 1


def checksum(file: BinaryIO) -> str:
    """The sum of a file's size and its 64-bit words. It tells one build from another, as fast as memory can be read."""
    total = file.seek(0, os.SEEK_END)
    file.seek(0)
    while block := file.read(1 << 18):
        total += int(np.frombuffer(block + bytes(-len(block) % 8), "<u8").sum())
    return f"{total % 2**64:016x}"


class PrivateCopy:
    """`path` names it for as long as it lives. `expected` is its checksum, or None for a build that states none."""

    def __init__(self, source: Path, expected: str | None) -> None:
        libc = ctypes.CDLL(None, use_errno=True)  # many builds of Python have no os.memfd_create
        if (number := libc.memfd_create(b"tunedeck", _CLOSE_ON_EXEC)) < 0:
            raise OSError(ctypes.get_errno(), f"Cannot copy {source}: {os.strerror(ctypes.get_errno())}")
        self._file = os.fdopen(number, "r+b")
        with contextlib.ExitStack() as on_failure:
            on_failure.push(self._file)
            with source.open("rb") as original:
                shutil.copyfileobj(original, self._file, 1 << 18)
            found = checksum(self._file)
            if expected and found != expected:
                reason = "It is damaged, or the build is being replaced."
                raise OSError(f"{source} does not belong to the rest of its folder. {reason}")
            on_failure.pop_all()
        # The dynamic linker takes a path that it has seen for the library that it then was. A descriptor's number comes
        # again, so the path also spells out the time.
        now = f"{time.monotonic_ns():b}".replace("1", "./").replace("0", "/")
        self.path = f"/proc/{os.readlink('/proc/self')}/fd/{now}{number}"

    def discard(self, start: int, end: int) -> None:
        """Free the memory of bytes that will not be read again."""
        first, last = -(-start // mmap.PAGESIZE), end // mmap.PAGESIZE
        if first < last:
            with mmap.mmap(self._file.fileno(), 0) as content:
                content.madvise(mmap.MADV_REMOVE, first * mmap.PAGESIZE, (last - first) * mmap.PAGESIZE)

    def close(self) -> None:
        self._file.close()
