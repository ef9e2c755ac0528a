"""Putting a file where the user asked for it: whole, and over nothing unless they said so.

It is written without a name, and gets one when it is complete, so that not even `kill -9` leaves a part of it behind.
"""

import contextlib
import os
import shutil
import subprocess
import uuid
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import BinaryIO

from .errors import TunedeckError

MANIFEST = "manifest.json"
RECORDS = "records.json"
DATABASE = ("database_tuning_record.json", "database_workload.json")
_JANITOR = 'read -r nothing; rm -rf -- "$DRAFT"'  # its input ends when this process does


def refuse_to_replace(path: Path, force: bool) -> None:
    is_special = path.exists() and not path.is_file()  # a folder, a device or a pipe
    if is_special or (os.path.lexists(path) and not force):
        advice = "Give another name." if is_special else "Give another name, or --force to replace it."
        raise TunedeckError(f"{path} exists. {advice}", "exists")


@contextlib.contextmanager
def placed(dest: Path, names: tuple[str, ...], force: bool) -> Iterator[dict[str, BinaryIO]]:
    """Yields an open file for each of `names`. One name becomes the file `dest`, and several go into that folder."""
    alone = len(names) == 1 and not dest.is_dir()
    if not alone and dest.exists() and not dest.is_dir():
        raise TunedeckError(f"{dest} is a file, and MetaSchedule's database is a folder. Give another name.", "exists")
    places = {name: dest if alone else dest / name for name in names}
    for place in places.values():
        refuse_to_replace(place, force)
    try:
        with contextlib.ExitStack() as stack:
            drafts = {name: stack.enter_context(_draft(place)) for name, place in places.items()}
            yield {name: file for name, (file, _) in drafts.items()}
            for name, (file, _) in drafts.items():
                file.flush()
                refuse_to_replace(places[name], force)  # it may have appeared meanwhile
            for name, (_, give_name) in drafts.items():
                places[name].parent.mkdir(parents=True, exist_ok=True)
                give_name()
    except OSError as error:
        raise TunedeckError(f"Cannot write {dest}: {error.strerror}.") from error


def require_room_for_folder(dest: Path, draft: Path | None = None) -> None:
    if os.path.lexists(dest) and (dest.is_symlink() or not dest.is_dir() or set(dest.iterdir()) - {draft}):
        raise TunedeckError(f"{dest} exists. Give a folder that is new or empty.", "exists")


@contextlib.contextmanager
def arriving(dest: Path) -> Iterator[Path]:
    """A folder to fill, which then becomes `dest`. An empty `dest` stays, and gets its files with the manifest last."""
    try:
        require_room_for_folder(dest)
        with _passing_name(dest if dest.exists() else dest.parent) as draft:
            draft.mkdir(parents=True)
            yield draft
            require_room_for_folder(dest, draft)  # it may have been filled meanwhile
            if dest.exists():
                for path in sorted(draft.iterdir(), key=lambda each: each.name == MANIFEST):
                    path.rename(dest / path.name)
            else:
                draft.rename(dest)
    except OSError as error:
        raise TunedeckError(f"Cannot write {dest}: {error.strerror or error}.") from error


@contextlib.contextmanager
def _draft(place: Path) -> Iterator[tuple[BinaryIO, Callable[[], object]]]:
    """A file on the place's disk, and the function that puts it in the place."""
    folder = next(each for each in place.parents if each.exists())
    try:
        descriptor = os.open(folder, getattr(os, "O_TMPFILE", 0) | os.O_WRONLY, 0o666)
    except OSError:  # NFS and macOS have no files without names; any other cause comes up again
        descriptor = None
    if descriptor is None:
        with _passing_name(folder) as path, path.open("xb") as named:
            yield named, lambda: path.replace(place)
    else:
        with open(descriptor, "wb") as file:
            yield file, lambda: _link(descriptor, place)


def _link(descriptor: int, place: Path) -> None:
    def link(path: Path) -> None:
        # Python follows the link in /proc only if it is given a descriptor, which an absolute path then overrides.
        os.link(f"/proc/self/fd/{descriptor}", path, src_dir_fd=descriptor)

    if not os.path.lexists(place):
        link(place)
        return
    with _passing_name(place.parent) as path:  # only a rename replaces a file in one step
        link(path)
        path.replace(place)


@contextlib.contextmanager
def _passing_name(folder: Path) -> Iterator[Path]:
    """A name that is gone afterwards. If this process is killed, a shell that outlives it sees to that."""
    path = folder / f".tunedeck-{uuid.uuid4().hex}"
    with subprocess.Popen(
        ["/bin/sh", "-c", _JANITOR],
        env={"DRAFT": str(path), "PATH": f"{os.defpath}:{os.environ.get('PATH', '')}"},
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    ) as janitor:
        try:
            yield path
        finally:
            shutil.rmtree(path, ignore_errors=True)
            path.unlink(missing_ok=True)
            janitor.kill()
