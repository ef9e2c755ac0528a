"""Files by their content, so that a node needs no shared folder and is sent each of them once."""

import dataclasses
import functools
import hashlib
import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import msgspec

from ..processes.cluster.messages import Work
from ..wire import tuning
from ..wire.orders import decoded

MOST_BYTES = 2 << 30  # that a node keeps
BLOCK_BYTES = 16 << 10  # counted for each file, so that their number has a limit too


def with_paths(value: Any, moved: Callable[[Path], Path]) -> Any:
    """An order or a result, with each path in it replaced."""
    if isinstance(value, Path):
        return moved(value)
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return dataclasses.replace(value, **with_paths(vars(value), moved))
    if isinstance(value, dict):
        return {key: with_paths(each, moved) for key, each in value.items()}
    return type(value)(with_paths(each, moved) for each in value) if isinstance(value, list | tuple) else value


def order_of(work: Work, moved: Callable[[Path], Path]) -> Any:
    return with_paths(decoded(msgspec.json.decode(work.order), getattr(tuning, work.kind)), moved)


def name_of(path: Path) -> str:
    """TVM tells a library's format by its suffix, so that stays."""
    found = path.stat()
    return _digest(path, found.st_ino, found.st_size, found.st_ctime_ns) + path.suffix


@functools.lru_cache(maxsize=4096)
def _digest(path: Path, *version: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class Kept:
    """A node's. Those that were not used for longest go first."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir()
        self._folder, self._sizes, self._total = folder, dict[str, int](), 0

    def add(self, content: bytes, suffix: str) -> str:
        if self.lacks([name := hashlib.sha256(content).hexdigest() + suffix]):
            (self._folder / name).write_bytes(content)
            self._total += len(content) + BLOCK_BYTES - self._sizes.pop(name, 0)
            self._sizes[name] = len(content) + BLOCK_BYTES
        while self._total > MOST_BYTES and (oldest := next(iter(self._sizes))) != name:
            self._total -= self._sizes.pop(oldest)
            (self._folder / oldest).unlink(missing_ok=True)
        return name

    def lacks(self, names: Iterable[str]) -> list[str]:
        return [name for name in names if name not in self._sizes or not (self._folder / name).exists()]

    def link(self, name: str, place: Path) -> None:
        """It stays there even if it is dropped here."""
        self._sizes[name] = self._sizes.pop(name)
        place.parent.mkdir(parents=True, exist_ok=True)
        os.link(self._folder / name, place)
