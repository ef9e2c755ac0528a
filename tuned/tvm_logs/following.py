"""Reading what has been added to logs that someone else is writing. A record may come twice; none is left out."""

import hashlib
import os
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from io import BufferedReader
from pathlib import Path

from msgspec import Struct

from . import kinds, lines
from .formats import Record
from .reading import Parser
from .skips import Skip, Skips
from .workloads import UNLISTED, Workloads

MARK_BYTES = 1024
HELD_SECONDS = 24 * 3600  # a file that has changed within this time is kept open,
MAX_HELD = 32  # up to this many of one watch
WORKLOADS_SECONDS = 10  # how long MetaSchedule's records wait for their workloads, which a copy may bring later


class Cursor(Struct, frozen=True):
    """The start of a file's first line that has not been read whole."""

    offset: int = 0
    line: int = 1
    skipped: int = 0
    mark: str = ""  # of the bytes at both ends of what has been read


@dataclass(frozen=True)
class Step:
    path: Path
    records: list[Record]
    skipped: list[Skip]
    cursor: Cursor


def _mark(file: BufferedReader, offset: int) -> str:
    size = min(offset, MARK_BYTES)
    return hashlib.sha256(b"".join(os.pread(file.fileno(), size, at) for at in (0, offset - size))).hexdigest()[:16]


def _stamp(found: os.stat_result) -> tuple[int, ...]:
    return found.st_ino, found.st_size, found.st_mtime_ns


class Follower:
    """A file stays open between scans, because AutoTVM's scripts delete theirs right after its last records."""

    def __init__(self, path: Path, cursors: Mapping[Path, Cursor]) -> None:
        self._path, self.cursors = path, dict(cursors)
        self.problem: str | None = None  # with a file, in the latest scan
        self._held: dict[Path, BufferedReader] = {}
        self._stamps: dict[Path, tuple[int, ...]] = {}
        self._others: dict[Path, tuple[int, ...]] = {}  # files that were no logs when they last changed

    def close(self) -> None:
        while self._held:
            self._held.popitem()[1].close()

    def scan(self) -> Iterator[Step]:
        self.problem, files = None, self._files()
        for path in files:
            try:
                if self._is_new(path):
                    yield from self._open(path)
            except FileNotFoundError:
                continue
            except OSError as error:
                self.problem = f"Cannot read {path.name!r}: {error.strerror}."
        for path, file in list(self._held.items()):
            if gone := not path.exists():
                yield from self._read(path, file)
            if gone or path not in files:
                self._held.pop(path).close()

    def _files(self) -> list[Path]:
        if self._path.is_dir():
            return kinds.files_under(self._path)
        if kinds.kind(self._path) == kinds.WORKLOADS:
            return list(filter(None, [kinds.partner(self._path, kinds.RECORDS)]))
        return [Path(f"{self._path}.tmp"), self._path]

    def _is_new(self, path: Path) -> bool:
        stamp = _stamp(path.stat())
        if not path.is_file() or stamp in (self._stamps.get(path), self._others.get(path)):
            return False
        if self._path.is_dir() and path not in self.cursors and kinds.kind(path) != kinds.RECORDS:
            self._others[path] = stamp
            return False
        return True

    def _open(self, path: Path) -> Iterator[Step]:
        if old := self._held.get(path):
            yield from self._read(path, old)  # it may have been replaced
            self._held.pop(path).close()
        file = self._held[path] = path.open("rb")
        yield from self._read(path, file)
        if len(self._held) > MAX_HELD or time.time() - os.fstat(file.fileno()).st_mtime > HELD_SECONDS:
            self._held.pop(path).close()

    def _read(self, path: Path, file: BufferedReader) -> Iterator[Step]:
        stamp, cursor = _stamp(about := os.fstat(file.fileno())), self.cursors.get(path, Cursor())
        if stamp == self._stamps.get(path):
            return
        file.seek(0, os.SEEK_END)  # drops what is buffered, which may have been overwritten
        if not lines.is_plain(file) or cursor.mark != _mark(file, cursor.offset):
            cursor = Cursor()
        start, skips = cursor, Skips()
        parser = Parser(path, skips, Workloads(path, Skips()))
        for block in lines.blocks(lines.chunks(file, start.offset), path, start.line):
            located, records = len(skips.first), parser.parse(block)
            unlisted = any(record.subject.workload.startswith(UNLISTED) for record in records)
            if unlisted and time.time() - about.st_ctime < WORKLOADS_SECONDS:
                return
            if block.end is not None:
                offset = start.offset + block.end
                cursor = Cursor(
                    offset, block.first + len(block.lines), start.skipped + skips.count, _mark(file, offset)
                )
            self.cursors[path] = cursor
            yield Step(path, records, [] if block.end is None else skips.first[located:], cursor)
        self._stamps[path] = stamp
