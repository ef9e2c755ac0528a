"""Putting an export where the user asked for it: whole, and over nothing unless they said so."""

import contextlib
import tempfile
from collections.abc import Iterator
from pathlib import Path

from protocol.errors import TunedeckError

RECORDS = "records.json"
DATABASE = ("database_tuning_record.json", "database_workload.json")


def refuse_to_replace(path: Path, force: bool) -> None:
    if path.is_dir() or (path.exists() and not force):
        advice = "Give another name." if path.is_dir() else "Give another name, or --force to replace it."
        raise TunedeckError(f"{path} exists. {advice}", "exists")


@contextlib.contextmanager
def placed(dest: Path, names: tuple[str, ...], force: bool) -> Iterator[Path]:
    """Yields a folder in which to make `names`. One name becomes the file `dest`, and several go into that folder."""
    alone = len(names) == 1 and not dest.is_dir()
    if not alone and dest.exists() and not dest.is_dir():
        raise TunedeckError(f"{dest} is a file, and MetaSchedule's database is a folder. Give another name.", "exists")
    places = {name: dest if alone else dest / name for name in names}
    for place in places.values():
        refuse_to_replace(place, force)
    try:
        dest.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".tunedeck-", dir=dest if dest.is_dir() else dest.parent) as folder:
            yield Path(folder)
            for name, place in places.items():
                place.parent.mkdir(exist_ok=True)
                Path(folder, name).replace(place)
    except OSError as error:
        raise TunedeckError(f"Cannot write {dest}: {error.strerror}.") from error
