"""The limits that a container, systemd or Slurm has put on this process, under either version of cgroups."""

import contextlib
from collections.abc import Iterator
from pathlib import Path


def cpu_limit(root: Path = Path("/")) -> int | None:
    """In whole cores: a timing on more would be throttled."""
    quotas = []
    for folder in _folders(root, "cpu"):
        words = _words(folder / "cpu.max") or _words(folder / "cpu.cfs_quota_us") + _words(folder / "cpu.cfs_period_us")
        if words and words[0].isdecimal():
            quotas.append(max(1, int(words[0]) // int(words[1])))
    return min(quotas, default=None)


def memory_limit(root: Path = Path("/")) -> int | None:
    """In bytes."""
    files = ("memory.max", "memory.high", "memory.limit_in_bytes")
    words = (word for folder in _folders(root, "memory") for name in files for word in _words(folder / name))
    return min((int(word) for word in words if word.isdecimal()), default=None)


def _folders(root: Path, controller: str) -> Iterator[Path]:
    """Our group's and those above it. In a container only the top one may exist."""
    with contextlib.suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controllers, group = line.split(":", 2)
            if not controllers or controller in controllers.split(","):
                path = Path(group.lstrip("/"))
                yield from (root / "sys/fs/cgroup" / controllers / each for each in (path, *path.parents))


def _words(path: Path) -> list[str]:
    with contextlib.suppress(OSError):
        return path.read_text().split()
    return []
