"""A build that has left its job, as a folder or a wheel. Only its manifest is read here."""

import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from .errors import TunedeckError
from .placing import MANIFEST


class Tensor(msgspec.Struct):
    name: str
    dtype: str


class Shape(msgspec.Struct):
    dims: dict[str, int]
    share: float
    inputs: list[list[int]]
    ranges: dict[str, Any]
    element_ranges: dict[str, Any] = {}


class Manifest(msgspec.Struct):
    """What it takes to run and time the build. Release 0.1.0 listed no shapes."""

    name: str
    engine: str
    tvm: str
    target: dict[str, Any]
    threads: int
    device: str
    inputs: list[Tensor]
    shapes: list[Shape] = []


@dataclass(frozen=True)
class Delivered:
    path: Path
    package: str | None  # in a wheel, the folder that has the build
    manifest: Manifest

    @property
    def has_runtime(self) -> bool:
        return self.package is not None or (self.path / "runtime" / "libraries.txt").exists()


def read(path: Path) -> Delivered:
    """A folder that has nothing of a build but one wheel stands for that wheel, as `--wheel` leaves it."""
    if not path.exists():
        raise TunedeckError(f"There is no build at {path}. Give a build's folder, or its wheel.", "not_found")
    if path.is_dir() and not (path / MANIFEST).exists():
        if len(wheels := list(path.glob("*.whl"))) != 1:
            raise TunedeckError(f"{path} has no {MANIFEST} and {len(wheels)} wheels. Give one build's folder or wheel.")
        path = wheels[0]
    try:
        package, text = (None, (path / MANIFEST).read_bytes()) if path.is_dir() else _of_wheel(path)
        manifest = msgspec.json.decode(text, type=Manifest)
    except OSError as error:
        raise TunedeckError(f"Cannot read {path}: {error.strerror}.") from error
    except (zipfile.BadZipFile, zlib.error, msgspec.DecodeError, UnicodeError) as error:
        raise TunedeckError(f"{path} is not a build of Tunedeck's, or is damaged: {error}.") from error
    if not manifest.shapes:
        raise TunedeckError(f"{path} is of a release whose run.py has no `load`. Build its job again.")
    return Delivered(path, package, manifest)


def _of_wheel(path: Path) -> tuple[str, bytes]:
    if not path.is_file():
        raise zipfile.BadZipFile("it is neither a folder nor a file")
    with zipfile.ZipFile(path) as wheel:
        for package, _, name in (each.partition("/") for each in wheel.namelist()):
            if name == MANIFEST and package.isidentifier():
                return package, wheel.read(f"{package}/{name}")
    raise zipfile.BadZipFile(f"it has no {MANIFEST}")
