"""The bridge's side of uploads and downloads. A file that is still arriving has a name made of its digest."""

import hashlib
import os
import re
import shutil
from pathlib import Path, PurePosixPath

from ..errors import TunedeckError
from ..home import Home
from . import frames


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def inside(folder: Path, name: str) -> Path:
    """A name that came from the other side must not lead out of the folder."""
    parts = PurePosixPath(name)
    if parts.is_absolute() or ".." in parts.parts or "\0" in name:
        raise TunedeckError(f"{name!r} cannot name a file that is sent between machines.")
    return folder / name


class FarFiles:
    def __init__(self, home: Home) -> None:
        self._home = home

    def carry_out(self, order: frames.FileOrder) -> object:
        self._home.require_own()
        match order:
            case frames.Offer(file):
                return self._offer(file)
            case frames.Write(file, offset, data):
                self._write(file, offset, data)
            case frames.Finish(file):
                self._finish(file)
            case frames.Exists(path):
                return os.path.exists(path)
            case frames.Listing(path):
                return _listing(Path(path))
            case frames.Read(path, offset):
                with open(path, "rb") as opened:
                    return os.pread(opened.fileno(), frames.PIECE_BYTES, offset)
            case frames.Discard(folder):
                shutil.rmtree(self._folder(folder), ignore_errors=True)
        return None

    def _folder(self, name: str) -> Path:
        if not re.fullmatch("[0-9a-f]{16,64}", name):
            raise TunedeckError(f"{name!r} is not a folder of uploads.")
        return self._home.uploads / name

    def _places(self, file: frames.Upload) -> tuple[Path, Path]:
        """Where it will be, and where it is until then."""
        folder = self._folder(file.folder)
        return inside(folder, file.name), inside(folder, f".{file.sha256}.part")

    def _offer(self, file: frames.Upload) -> int | None:
        self._home.create()
        place, part = self._places(file)
        place.parent.mkdir(parents=True, exist_ok=True)
        part.parent.touch()  # `clean` goes by its age
        if place.exists() and sha256(place) == file.sha256:
            return None
        part.touch()
        return part.stat().st_size

    def _write(self, file: frames.Upload, offset: int, data: bytes) -> None:
        """By offset, because the bridge of a link that was cut may still be writing the same bytes."""
        with self._places(file)[1].open("r+b") as part:
            part.seek(offset)
            part.write(data)

    def _finish(self, file: frames.Upload) -> None:
        place, part = self._places(file)
        if not part.exists() and place.exists():
            return
        if sha256(part) != file.sha256:
            part.unlink()
            raise TunedeckError(f"{file.name} changed while it was being sent. Send it again once it is complete.")
        part.replace(place)


def _listing(path: Path) -> list[tuple[str, int, str, int]]:
    files = [each for each in sorted(path.rglob("*")) if each.is_file()] if path.is_dir() else [path]
    names = ("" if each == path else str(each.relative_to(path)) for each in files)
    return [(n, each.stat().st_size, sha256(each), each.stat().st_mode) for n, each in zip(names, files, strict=True)]
