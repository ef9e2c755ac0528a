"""From a file as it was saved to blocks of lines."""

import codecs
import gzip
import itertools
import re
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from io import BufferedReader
from pathlib import Path

from protocol.errors import TunedeckError

CHUNK_BYTES = 256 << 10
MAX_LINE_BYTES = 16 << 20
MAX_WORKLOAD_BYTES = 256 << 20  # such a line of MetaSchedule's holds a whole module, constants included
DAMAGED = b"\0gzip"  # stands for the rest of a stream that cannot be unpacked

_GZIP, _WIDE = b"\x1f\x8b", (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_NULS = re.compile(rb"\0+")
_WORKLOAD = re.compile(rb'\W{0,8}\["-?\d+"')


@dataclass(frozen=True)
class Block:
    first: int  # its first line's number
    lines: list[bytes]
    end: int | None  # how many bytes lie behind it; None for a last line that has no newline yet


def is_plain(file: BufferedReader) -> bool:
    """Whether a position in its text is a position in the file."""
    file.seek(0)
    return not file.read(2).startswith((_GZIP, *_WIDE))


def chunks(file: BufferedReader, start: int = 0) -> Iterator[bytes]:
    """Its text in UTF-8. Only a plain file can be read from a `start`."""
    plain = is_plain(file)
    file.seek(start)
    parts = (
        _unpacked(file) if not plain and file.peek(2).startswith(_GZIP) else iter(lambda: file.read(CHUNK_BYTES), b"")
    )
    first = next(parts, b"")
    parts = itertools.chain([first], parts)
    if plain or not first.startswith(_WIDE):
        return parts
    return (text.encode() for text in codecs.iterdecode(parts, "utf-16", "replace"))


def _unpacked(file: BufferedReader) -> Iterator[bytes]:
    try:
        with gzip.GzipFile(fileobj=file) as packed:
            yield from iter(lambda: packed.read1(CHUNK_BYTES), b"")
    except (EOFError, gzip.BadGzipFile, zlib.error):
        yield DAMAGED


def blocks(parts: Iterable[bytes], path: Path, first: int = 1) -> Iterator[Block]:
    """A run of NULs, which a crash leaves in a file, shrinks to one."""
    pending: list[bytes] = []
    size = read = 0
    for part in parts:
        read += len(part)
        head, *lines = (_NULS.sub(b"\0", part) if b"\0" in part else part).split(b"\n")
        pending.append(head)
        if (size := size + len(head)) > MAX_LINE_BYTES:
            limit = MAX_WORKLOAD_BYTES if _WORKLOAD.match(b"".join(pending[:2])) else MAX_LINE_BYTES
            if size > limit:
                raise TunedeckError(
                    f"Line {first} of {path} is over the limit of {limit >> 20} MiB. Delete that line.",
                    "too_large",
                )
        if lines:
            whole, pending = [b"".join(pending), *lines[:-1]], lines[-1:]
            yield Block(first, whole, read - len(part) + part.rfind(b"\n") + 1)
            first, size = first + len(whole), len(pending[0])
    if size:
        yield Block(first, [b"".join(pending)], None)
