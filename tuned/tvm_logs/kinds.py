"""Telling files apart by their first bytes."""

import contextlib
import difflib
import itertools
import os
import pickletools
import re
import warnings
from collections.abc import Iterator
from pathlib import Path

from protocol.errors import TunedeckError

from . import lines
from .salvage import RECORD_START, WORKLOAD_START, is_nothing

RECORDS, WORKLOADS = "records", "workloads"
MAX_FILES = 10_000  # in a folder
NEAREST = 50  # names, among which a database's other file is looked for

_PICKLE = "a pickle, which is never loaded because it can run code. Give the JSON log instead"
_MAGIC = {
    rb"\x80[\x02-\x05]": _PICKLE,
    rb"[^\t\n]*\t[^\t\n]*\tgA[A-Za-z0-9+/=]+\t": f"AutoTVM's log in the form of {_PICKLE}",
    rb"PK\x03\x04|BZh\d|\xfd7zXZ|\x28\xb5\x2f\xfd": "an archive. Unpack it first; only gzip is read as it is",
    rb"\x7fELF": "a compiled library or program, not a tuning log",
    rb"version https://git-lfs": "a Git LFS pointer. `git lfs pull` fetches the log",
}
_CONSOLE = re.compile(rb"GFLOPS|Current/Best|\[ (Search|Measure|Task Scheduler) \]|task_scheduler|Time elapsed")


def head(path: Path) -> bytes:
    with path.open("rb") as file:
        return b"".join(itertools.islice(lines.chunks(file), 1 if lines.is_plain(file) else 8))[: lines.CHUNK_BYTES]


def kind(path: Path) -> str | None:
    try:
        start = head(path) if path.is_file() else b""
    except OSError:
        return None
    if _magic(start):
        return None
    if RECORD_START.search(start):
        return RECORDS
    return WORKLOADS if WORKLOAD_START.search(start) else None


def files_under(folder: Path) -> list[Path]:
    def walk() -> Iterator[Path]:
        for parent, folders, names in os.walk(folder):
            folders[:] = [name for name in folders if not name.startswith(".")]
            yield from (Path(parent, name) for name in names if not name.startswith("."))

    if len(found := list(itertools.islice(walk(), MAX_FILES + 1))) > MAX_FILES:
        raise TunedeckError(f"{folder} holds over {MAX_FILES} files, the limit. Name a folder nearer to the logs.")
    return sorted(found)


def partner(path: Path, wanted: str) -> Path | None:
    """The other file of a MetaSchedule database: the one beside it with the right content and the nearest name."""
    words = ("tuning_record", "workload") if wanted == WORKLOADS else ("workload", "tuning_record")
    names = difflib.get_close_matches(path.name.replace(*words), os.listdir(path.parent), NEAREST, 0)
    return next((found for name in names if (found := path.with_name(name)) != path and kind(found) == wanted), None)


def check(path: Path) -> None:
    """Refuse at once what is known to be something else."""
    if not path.exists():
        raise TunedeckError(f"{path} does not exist. Check the path.", "not_found")
    if not path.is_dir() and (not path.is_file() or _magic(head(path))):
        raise not_a_log(path)


def check_watchable(path: Path) -> None:
    """It may be missing or empty as yet, or have only the start of a record."""
    if path.exists():
        check(path)
    if path.is_file() and not kind(path) and not all(map(is_nothing, head(path).strip(b"\0").split(b"\n")[:-1])):
        raise not_a_log(path)


def not_a_log(path: Path) -> TunedeckError:
    """The error for a path in which no record was found."""
    if path.is_dir():
        what = "a folder without a record of Ansor's, AutoTVM's or MetaSchedule's"
    else:
        what = _describe(head(path)) if path.is_file() else "a pipe or a device. Save the log to a file first"
    return TunedeckError(f"{path} is {what}.", "not_a_log")


def _magic(start: bytes) -> str | None:
    return next((what for pattern, what in _MAGIC.items() if re.match(pattern, start)), None)


def _describe(start: bytes) -> str:
    if all(map(is_nothing, start.strip(b"\0").splitlines())):
        return "empty: it has no records. A script writes its first after its first round of measurements"
    if what := _magic(start) or (_is_pickle(start) and _PICKLE):
        return what
    if _CONSOLE.search(start):
        return (
            "a tuning script's console output, not its log. The log is the file that the script gives to "
            "RecordToFile or log_to_file, or MetaSchedule's work_dir"
        )
    if start.endswith(lines.DAMAGED):
        return "a damaged gzip file"
    if RECORD_START.search(start):
        return "without one whole record. A log has each record on a line of its own"
    if WORKLOAD_START.search(start):
        return "MetaSchedule's list of workloads, and no file beside it has a record yet"
    return f"{'binary data' if 0 in start else 'text'} without a record of Ansor's, AutoTVM's or MetaSchedule's"


def _is_pickle(start: bytes) -> bool:
    """The oldest kind is text, and has no mark. `genops` lists its steps without taking them."""
    with contextlib.suppress(Exception), warnings.catch_warnings(action="ignore"):
        return len(list(itertools.islice(pickletools.genops(start), 40))) > 3
    return False
