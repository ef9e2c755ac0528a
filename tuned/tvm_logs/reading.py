"""A log's records, from a file or a folder of them."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from protocol.errors import TunedeckError

from . import kinds, lines, salvage
from .formats import UNREADABLE, Formats, Record
from .skips import Skips
from .workloads import Workloads


class Parser:
    """Of one file's lines."""

    def __init__(self, path: Path, skips: Skips, workloads: Workloads) -> None:
        self._path, self._skips, self._read = path, skips, Formats(workloads).read

    def parse(self, block: lines.Block) -> list[Record]:
        records, read = [], self._read
        for number, text in enumerate(block.lines, block.first):
            if len(text) > salvage.MAX_DEPTH and text[0] in b"[{":
                salvage.check_depth(text, self._path, number)
            try:
                records.append(read(text, number))
            except UNREADABLE:
                records += self._salvage(text, number)
        return records

    def _salvage(self, text: bytes, number: int) -> list[Record]:
        pieces, more = salvage.pieces(text)
        records = []
        for piece in pieces:
            salvage.check_depth(piece, self._path, number)
            with contextlib.suppress(*UNREADABLE):
                records.append(self._read(piece, number))
        if more or len(records) < len(pieces):
            self._skips.add(self._path, number, text)
        return records


class Log:
    """What a user names as a log. Reading it to its end raises if it has no record."""

    def __init__(self, path: Path) -> None:
        self.path, self.skips = path, Skips()
        self.workload_files: list[Path] = []

    def batches(self) -> Iterator[list[Record]]:
        try:
            kinds.check(self.path)
            found = False
            for path in self.files():
                workloads = Workloads(path, self.skips)
                parser = Parser(path, self.skips, workloads)
                with path.open("rb") as file:
                    for records in filter(None, map(parser.parse, lines.blocks(lines.chunks(file), path))):
                        found = True
                        yield records
                self.workload_files += filter(None, [workloads.path])
            if not found:
                raise kinds.not_a_log(self.path)
        except OSError as error:
            raise TunedeckError(f"Cannot read {error.filename or self.path}: {error.strerror}.") from error

    def files(self) -> list[Path]:
        if self.path.is_dir():
            return [path for path in kinds.files_under(self.path) if kinds.kind(path) == kinds.RECORDS]
        if kinds.kind(self.path) == kinds.WORKLOADS:
            return list(filter(None, [kinds.partner(self.path, kinds.RECORDS)]))
        return [self.path]
