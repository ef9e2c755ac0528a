"""The text files of `run --records`: one in TOML for each setting, with a short block for each task."""

import contextlib
import fcntl
import itertools
import json
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec import Struct

from . import tomlfile
from .errors import TunedeckError
from .placing import placed
from .spec import Count, Positive, Strict

FORMAT = 1
MAX_BYTES = 8 << 20
DEFAULT: Literal["default"] = "default"  # the kernel of a task for which tuning found nothing better
_FORMAT_KEY = "tunedeck_records"
_INTRODUCTION = "# Tuning results that `tunedeck run --records` reads and updates. A deleted task is tuned again."
_CONFLICT = re.compile(r"^(<{7}|>{7}|\|{7})( |$)|^={7}$", re.MULTILINE)
_BLOCK_START = re.compile(r"^(?:[ \t]*#.*\n)*[ \t]*\[\[[ \t]*task[ \t]*\]\]", re.MULTILINE)  # with the comments above


class Setting(Strict, frozen=True, kw_only=True):
    """What a file's times were measured with."""

    engine: str
    tvm: str
    device: str
    target: str
    threads: Count
    precision: str


class Entry(Strict, frozen=True, kw_only=True):
    label: str
    shapes: str  # of its arguments
    workload: str  # a digest of all that it computes, down to the scalars that are folded into it
    ms: Positive | None = None
    kernel: dict[str, Any] | Literal["default"]  # a layer's design, or the numbers of one of the engine's schedules

    @property
    def place(self) -> tuple[list[str | int], ...]:
        """In its file. Numbers are sorted by their values."""
        texts = (re.split("([0-9]{1,18})", each) for each in (self.label, self.shapes))
        return *([int(part) if at % 2 else part for at, part in enumerate(each)] for each in texts), [self.workload]


class _Contents(Setting, frozen=True, kw_only=True):
    tunedeck_records: int
    task: tuple[Entry, ...] = ()


class RecordFile(Struct, frozen=True):
    name: str
    setting: Setting
    entries: list[Entry]


def read_folder(folder: Path) -> list[RecordFile]:
    """It need not exist yet. Its other files, and TOML that is none of ours, are left alone."""
    if not os.path.lexists(folder):
        return []
    try:
        paths = sorted(each for each in folder.iterdir() if each.suffix.lower() == ".toml" and each.name[0] != ".")
    except OSError as error:
        raise TunedeckError(f"Cannot read the records in {folder}: {error.strerror}. Give a folder.") from error
    return [file for path in paths if path.is_file() and (file := _read(path))]


def _read(path: Path) -> RecordFile | None:
    text = tomlfile.read_text(path, MAX_BYTES)
    if marker := _CONFLICT.search(text):
        line = text.count("\n", 0, marker.start()) + 1
        raise TunedeckError(f"{path} has a merge conflict at line {line}. Keep either side's lines, and run again.")
    try:
        values = tomlfile.parsed(text, path)
        if _FORMAT_KEY not in values and "task" not in values:
            return None
        if values.get(_FORMAT_KEY, FORMAT) != FORMAT:
            raise TunedeckError(f"{path} has {_FORMAT_KEY} = {values[_FORMAT_KEY]!r}, and this release reads {FORMAT}.")
        contents = tomlfile.convert(values, _Contents, str(path))
    except TunedeckError as error:
        raise TunedeckError(f"{error} Mend the file, or delete it to have its tasks tuned again.") from error
    return RecordFile(path.name, msgspec.convert(contents, Setting, from_attributes=True), list(contents.task))


def name_for(setting: Setting, folder: Path) -> str:
    """For a new file."""
    device = re.sub(r"\((R|TM)\)", "", setting.device)
    words = [setting.engine, device, setting.target.partition(" ")[2], f"{setting.threads} threads"]
    words += [] if setting.precision == "float32" else [setting.precision]
    stem = "-".join(re.findall("[a-z0-9]+", " ".join(words).lower()))[:150]
    names = itertools.chain([f"{stem}.toml"], (f"{stem}-{copy}.toml" for copy in itertools.count(2)))
    return next(name for name in names if not os.path.lexists(folder / name))


@contextlib.contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Against another run that updates the folder. Some shared file systems have no such locks."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        descriptor = os.open(folder, os.O_RDONLY)
    except OSError as error:
        raise TunedeckError(f"Cannot write {folder}: {error.strerror}.") from error
    try:
        with contextlib.suppress(OSError):
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def write(path: Path, setting: Setting, entries: Sequence[Entry]) -> None:
    """Whole or not at all. What has not changed keeps its text, with its comments and its line endings."""
    head = "\n".join([_INTRODUCTION, f"{_FORMAT_KEY} = {FORMAT}", *_lines(setting)])
    blocks: list[tuple[Entry, str]] = []
    newline = "\n"
    if path.exists() and (earlier := _read(path)):
        text = tomlfile.read_text(path, MAX_BYTES)
        starts = [0, *(found.start() for found in _BLOCK_START.finditer(text)), len(text)]
        parts = [text[start:end].strip() for start, end in itertools.pairwise(starts)]
        if len(parts) == len(earlier.entries) + 1:
            head = parts[0]
            blocks = list(zip(earlier.entries, parts[1:], strict=True))
        newline = "\r\n" if b"\r\n" in path.read_bytes() else "\n"

    def block(entry: Entry) -> str:
        kept = (text for each, text in blocks if each == entry)
        return next(kept, None) or "\n".join(["[[task]]", *_lines(entry)])

    whole = "\n\n".join([head, *map(block, sorted(entries, key=lambda each: each.place))]) + "\n"
    with placed(path.resolve(), (path.name,), force=True) as files:
        (file := files[path.name]).write(whole.replace("\n", newline).encode())
        file.flush()
        os.fsync(file.fileno())


def _lines(fields: Struct) -> list[str]:
    return [f"{key} = {_inline(value)}" for key, value in msgspec.structs.asdict(fields).items() if value is not None]


def _inline(value: object) -> str:
    """tomli-w gives each number of a list a line of its own."""
    if isinstance(value, dict):
        keys = (key if re.fullmatch(r"[\w-]+", key, re.ASCII) else _inline(key) for key in value)
        pairs = ", ".join(f"{key} = {_inline(each)}" for key, each in zip(keys, value.values(), strict=True))
        return f"{{ {pairs} }}"
    if isinstance(value, list):
        return f"[{', '.join(map(_inline, value))}]"
    return json.dumps(value, ensure_ascii=False, default=str)
