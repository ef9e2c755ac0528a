"""MetaSchedule's file of workloads, which its records refer to by position."""

import base64
import binascii
import re
from collections.abc import Iterator
from pathlib import Path

from protocol.errors import TunedeckError

from . import kinds, lines
from .salvage import WORKLOAD_START, is_nothing
from .skips import Skips

UNLISTED = "#"  # starts the name of a workload that the file does not have
_MODULE = re.compile(rb'([A-Za-z0-9+/=\\]*+)"\s*\]')
_VERSION = re.compile(rb'"tvm_version":\s*"([\w.+]{1,40})"')
_POSITION = re.compile(rb"\W*?\[\s*(\d{1,9})\s*,\s*\[")


def unlisted(name: str) -> TunedeckError:
    return TunedeckError(f"Workload {name} is not in a database_workload.json beside it. Put the two files together.")


def _version(module: bytes) -> str | None:
    """A module in JSON ends with the version that wrote it."""
    try:
        found = _VERSION.search(base64.b64decode(module[-400:].replace(b"\\", b"")[-200:]))
    except binascii.Error:
        return None
    return found[1].decode() if found else None


def _lines(path: Path) -> Iterator[tuple[int, bytes]]:
    with path.open("rb") as file:
        for block in lines.blocks(lines.chunks(file), path):
            yield from enumerate(block.lines, block.first)


def entries(path: Path, skips: Skips) -> Iterator[tuple[str, str | None, bytes] | None]:
    """Each workload's name, TVM version and text; None for one that is torn."""
    for number, line in _lines(path):
        if is_nothing(line):
            continue
        rest = len(line.strip().lstrip(b"\xef\xbb\xbf"))
        for start in WORKLOAD_START.finditer(line):
            if module := _MODULE.match(line, start.end()):
                rest -= module.end() - start.start()
                yield f"{int(start[1][:30]) % 2**64:016x}", _version(module[1]), line[start.start() : module.end()]
            else:
                yield None
        if rest:
            skips.add(path, number, line)


class Workloads:
    """Those of one file of records. They are read when a record first needs them."""

    def __init__(self, records: Path, skips: Skips) -> None:
        self._records, self._skips = records, skips
        self._known: list[tuple[str, str | None] | None] | None = None
        self.path: Path | None = None

    def __call__(self, position: int) -> tuple[str, str | None]:
        if self._known is None:
            self._known = self._read()
        found = self._known[position] if 0 <= position < len(self._known) else None
        return found or (f"{UNLISTED}{position} of {self._records}", None)

    def _read(self) -> list[tuple[str, str | None] | None]:
        self.path = kinds.partner(self._records, kinds.WORKLOADS)
        found = [entry and entry[:2] for entry in entries(self.path, self._skips)] if self.path else []
        whole = [entry for entry in found if entry]
        if len(whole) == len(found):
            return found
        # A torn line was either written again, or has taken a workload's place. The records tell which.
        used = (int(start[1]) for _, line in _lines(self._records) if (start := _POSITION.match(line)))
        return found if max(used, default=0) >= len(whole) else list(whole)
