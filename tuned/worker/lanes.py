"""How a worker's sessions on remote servers stand, in files that the daemon reads while it waits for a call."""

import contextlib
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

QUEUED, IN_SESSION = "queued", "in session"
_FOREIGN = "foreign-server"


@dataclass(frozen=True)
class Lane:
    """One child's way to a server."""

    scratch: Path
    number: int

    def set(self, state: str | None) -> None:
        with contextlib.suppress(OSError):  # the worker may be gone, and its folder with it
            self._path.write_text(state) if state else self._path.unlink()

    def state(self) -> str:
        return self._path.read_text()

    @property
    def _path(self) -> Path:
        return self.scratch / f"lane-{self.number}"

    def note_foreign(self, foreign: bool) -> None:
        """Whether the latest server spoke another TVM's protocol."""
        path = self.scratch / _FOREIGN
        with contextlib.suppress(OSError):
            path.touch() if foreign else path.unlink()


def waited(scratch: Path) -> float:
    """For how long the worker has wanted a server, if it has none."""
    return 0 if any_runs(scratch) else min((seconds for _, seconds in _states(scratch)), default=0)


def any_runs(scratch: Path) -> bool:
    return any(state != QUEUED for state, _ in _states(scratch))


def _states(scratch: Path) -> Iterator[tuple[str, float]]:
    """Of each lane that is in use, and for how long it has been so."""
    for path in scratch.glob("lane-*"):
        with contextlib.suppress(OSError):
            yield path.read_text(), time.time() - path.stat().st_mtime


def met_foreign(scratch: Path) -> bool:
    return (scratch / _FOREIGN).exists()
