"""Triton beside TVM 0.19. A runtime that has no Triton of its own borrows Tunedeck's, which saves it 700 MB."""

import contextlib
import ctypes
import importlib.machinery
import importlib.metadata
import importlib.util
import os
import sys
from pathlib import Path
from typing import Any

VARIABLE = "TUNEDECK_TRITON"  # the folder of packages that has the daemon's own


def own_folder() -> str:
    """Where this interpreter has Triton, or an empty string."""
    found = importlib.util.find_spec("triton")
    return str(Path(found.origin).parents[1]) if found and found.origin else ""


def lent() -> importlib.metadata.Distribution | None:
    folders = filter(None, [os.environ.get(VARIABLE)])
    return next(iter(importlib.metadata.distributions(name="triton", path=list(folders))), None)


def prepare() -> None:
    """Make Triton fit to be imported after TVM 0.19, which must not have been imported yet.

    That TVM makes the symbols of its LLVM global. A library of Triton's that was loaded later would take them for those
    of its own LLVM, and end the process: "Option 'print-pipeline-passes' registered more than once".
    """
    if not own_folder() and (offered := lent()) and _is_for_this_python(offered):
        sys.meta_path.append(_Borrower(offered))
    if folder := own_folder():
        with contextlib.suppress(OSError):  # importing Triton then says why
            ctypes.CDLL(f"{folder}/triton/_C/libtriton.so")


def _is_for_this_python(triton: importlib.metadata.Distribution) -> bool:
    return "Tag: cp{}{}-".format(*sys.version_info) in (triton.read_text("WHEEL") or "")


class _Borrower(importlib.metadata.DistributionFinder):
    """Finds Triton, and nothing else in its folder. Triton finds its own back ends through its distribution."""

    def __init__(self, triton: importlib.metadata.Distribution) -> None:
        self._triton = triton

    def find_spec(self, name: str, *_: Any, **__: Any) -> importlib.machinery.ModuleSpec | None:
        folders = [str(self._triton.locate_file(""))]
        return importlib.machinery.PathFinder.find_spec(name, folders) if name == "triton" else None

    def find_distributions(self, context: Any = None) -> list[importlib.metadata.Distribution]:
        return [self._triton] if getattr(context, "name", None) in (None, "triton") else []
