"""Getting files onto the disk before the store names them, so that a power cut leaves none of them empty."""

import os
from pathlib import Path


def sync(path: Path) -> None:
    """A file's contents, or a folder's names."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def sync_tree(folder: Path) -> None:
    for path in (*folder.rglob("*"), folder):
        sync(path)


def rename(source: Path, destination: Path) -> None:
    """For a file or a folder that has been synced."""
    source.replace(destination)
    sync(destination.parent)
