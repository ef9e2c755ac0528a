"""The copy of our code that children run, so that an upgrade under a running daemon cannot mix two releases."""

import contextlib
import functools
import hashlib
import os
from collections.abc import Callable
from pathlib import Path


class CodeCopy:
    """It is kept in memory too: when a cleaner of old files deletes it, the installed code may be another release."""

    def __init__(self, source: Path, folder: Path) -> None:
        self.folder = folder
        self._files: dict[Path, tuple[bytes, int]] = {}
        for path in source.rglob("*"):
            with contextlib.suppress(FileNotFoundError, IsADirectoryError):
                self._files[folder / path.relative_to(source)] = path.read_bytes(), path.stat().st_mtime_ns
        self._needed = [str(path) for path in self._files if path.parent.name != "__pycache__"]
        self._writes = 0

    @functools.cached_property
    def digest(self) -> str:
        """The same wherever this release is installed."""
        sources = (content for path, (content, _) in sorted(self._files.items()) if path.suffix == ".py")
        return hashlib.sha256(b"".join(sources)).hexdigest()

    def mend(self) -> None:
        """Write whatever is missing."""
        if self._is_whole():
            return
        self._writes += 1
        self.folder.parent.mkdir(exist_ok=True)  # but never the home itself
        draft = self.folder.with_suffix(".new")
        for path, (content, changed_ns) in self._files.items():
            if not path.exists():
                path.parent.mkdir(parents=True, exist_ok=True)
                draft.write_bytes(content)
                os.utime(draft, ns=(changed_ns, changed_ns))  # or Python would not trust the bytecode
                draft.replace(path)

    def lend(self) -> Callable[[], bool]:
        """Make it whole for a new child. Gives a function that says whether it has stayed whole since."""
        self.mend()
        writes = self._writes
        return lambda: self._writes == writes and self._is_whole()

    def _is_whole(self) -> bool:
        return all(os.access(path, os.F_OK) for path in self._needed)
