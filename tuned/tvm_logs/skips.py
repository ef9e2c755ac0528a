"""The lines that were not records, or not only records."""

from pathlib import Path

from msgspec import Struct

from .lines import DAMAGED
from .salvage import DESIGN_MARK, RECORD_START, WORKLOAD_START

LOCATED = 100


class Skip(Struct, frozen=True):
    file: str
    line: int
    why: str


class Skips:
    def __init__(self) -> None:
        self.count = 0
        self.first: list[Skip] = []

    def add(self, path: Path, line: int, text: bytes) -> None:
        self.count += 1
        if len(self.first) < LOCATED:
            self.first.append(Skip(str(path), line, _why(text)))


def _why(text: bytes) -> str:
    if text.endswith(DAMAGED):
        return "the gzip stream breaks off here"
    if b"\0" in text:
        return "NUL bytes"
    torn = text.startswith((b'{"', b'["', DESIGN_MARK)) or RECORD_START.match(text) or WORKLOAD_START.match(text)
    return "a torn or malformed record" if torn else "other output"
