"""Paths as a user gives them. Only a relative one needs the working folder, which may have been deleted."""

import contextlib
import os
from pathlib import Path

from .errors import TunedeckError


def located(path: str | Path, folder: Path | None = None) -> Path:
    """The path from `folder`, or from the working folder. It keeps its "..", in case the folder is a link."""
    expanded = Path(os.path.expanduser(path))
    try:
        return folder / expanded if folder else expanded.absolute()
    except FileNotFoundError as error:
        raise TunedeckError(
            f"Cannot find {path}: the working folder has been deleted. Give an absolute path, or `cd` to a folder."
        ) from error


def from_client(text: str) -> Path:
    """For the daemon, which does not know a client's working folder."""
    if not Path(text).is_absolute() or "\0" in text:
        raise TunedeckError(f"The path {text!r} must be absolute.")
    return Path(text)


def bytes_in(*paths: Path) -> int:
    """Of these files and folders."""
    total = 0
    for path in paths:
        for file in [os.path.join(at, name) for at, _, names in os.walk(path) for name in names] or [str(path)]:
            with contextlib.suppress(OSError):  # a job may be writing and deleting meanwhile
                total += os.lstat(file).st_size
    return total
