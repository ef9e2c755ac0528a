"""Whether a disk has room for jobs: bytes, and inodes for their files."""

import os
from dataclasses import dataclass
from pathlib import Path

MIN_FREE_INODES = 2000  # a round makes a few files for each candidate; a tenth of them on a very small disk


def lack(folder: Path, min_free_mb: int, after_bytes: int = 0) -> str | None:
    """Words for what its disk is short of, or would be with `after_bytes` more on it."""
    disk = os.statvfs(folder)
    if disk.f_bavail * disk.f_frsize - after_bytes < min_free_mb << 20:
        return f"less than {min_free_mb} MB free"
    return lack_of_inodes(folder)


def lack_of_inodes(folder: Path) -> str | None:
    disk = os.statvfs(folder)
    needed = min(MIN_FREE_INODES, disk.f_files // 10)  # a file system with no limit says that it has none at all
    return f"fewer than {needed} inodes free for new files" if disk.f_favail < needed else None


@dataclass(frozen=True)
class Disk:
    """The one that holds the home."""

    folder: Path
    min_free_mb: int

    def is_full(self, after_bytes: int = 0) -> bool:
        return lack(self.folder, self.min_free_mb, after_bytes) is not None

    def require_room(self) -> None:
        """What fails on a full disk is nobody's fault, and costs no budget."""
        if self.is_full():
            raise OSError("the disk is full")
