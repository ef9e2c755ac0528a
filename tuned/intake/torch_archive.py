"""Opening a torch.export file on the CPU, whatever device it was saved on. `torch.export.load` has no such option."""

import contextlib
import json
import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch

_CPU = {"type": "cpu", "index": None}
_BEFORE_TORCHS_OWN = 1  # the priority of a way to restore storages; torch's start at 10


def load_on_cpu(path: Path) -> Any:
    with zipfile.ZipFile(path) as archive, tempfile.TemporaryDirectory() as scratch, _storages_on_cpu():
        if changed := _descriptions_for_cpu(archive):
            path = Path(scratch, "model.pt2")
            _copy(archive, changed, path)
        return torch.export.load(path)


def _descriptions_for_cpu(archive: zipfile.ZipFile) -> dict[str, str]:
    """The new text of each member that puts a weight, a value or an operator on another device."""
    changed = {}

    def on_cpu(table: dict[str, Any]) -> dict[str, Any]:
        is_elsewhere = table.keys() == _CPU.keys() and table["type"] != "cpu"
        return _CPU if is_elsewhere else table

    for name in archive.namelist():
        if name.endswith(".json") and not {"extra", "extra_files"} & set(name.split("/")[-2:-1]):
            text = archive.read(name)
            if (new := json.dumps(json.loads(text, object_hook=on_cpu))) != json.dumps(json.loads(text)):
                changed[name] = new
    return changed


def _copy(archive: zipfile.ZipFile, changed: dict[str, str], path: Path) -> None:
    with zipfile.ZipFile(path, "w") as copy:
        for name in archive.namelist():
            if name in changed:
                copy.writestr(name, changed[name])
            else:
                with archive.open(name) as old, copy.open(name, "w", force_zip64=True) as new:
                    shutil.copyfileobj(old, new)


@contextlib.contextmanager
def _storages_on_cpu() -> Iterator[None]:
    """For the pickles inside, such as the example inputs. A storage is read into the CPU's memory, and stays there."""
    torch.serialization.register_package(_BEFORE_TORCHS_OWN, lambda storage: None, lambda storage, location: storage)
    try:
        yield
    finally:
        registry = torch.serialization._package_registry
        registry[:] = [entry for entry in registry if entry[0] != _BEFORE_TORCHS_OWN]
