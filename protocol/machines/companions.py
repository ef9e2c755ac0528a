"""The files that a file needs beside it, found without ONNX or any framework, which a laptop may lack."""

import ast
import mmap
import re
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath

from ..errors import TunedeckError
from ..home import RUN_STATE
from ..hub_names import is_pretrained

MAX_FILES = 10_000
_LEFT_OUT = {"__pycache__", RUN_STATE}
# An entry of a tensor's external_data in protobuf: its key, and the length of its value in one byte or two.
_LOCATION = re.compile(rb"\n\x08location\x12([\x00-\x7f]|[\x80-\xff][\x00-\x7f])")


def files_for(path: Path, also: Sequence[Path] = ()) -> dict[str, Path]:
    """By their names within its folder. `also` are sent with a Python file, which may read anything."""
    path = path.parent if path.name == "saved_model.pb" else path
    found = [path]
    if path.suffix.lower() == ".onnx" and path.is_file():
        found += _external_weights(path)
    elif is_pretrained(str(path)):
        found = [each for each in path.iterdir() if _is_of_pretrained(each)]
    elif path.suffix == ".py":
        found += [*_imported(path), *(each for each in also if each.is_relative_to(path.parent))]
    files = {}
    for file in (file for each in found for file in _within(each)):
        files[str(file.relative_to(path.parent))] = file
        if len(files) > MAX_FILES:
            raise TunedeckError(f"{path} comes with over {MAX_FILES} files, which is more than can be sent.")
    return files


def _is_of_pretrained(path: Path) -> bool:
    """Such a folder often has a trainer's checkpoints too, or git's copy of the weights and its credentials."""
    if path.is_dir():
        return bool(re.fullmatch(r"\d+_\w+", path.name))  # a layer of sentence-transformers
    return not path.name.startswith((".", "optimizer.", "scheduler.", "rng_state"))


def _within(path: Path) -> Iterator[Path]:
    """Without the state that a run keeps beside its build."""
    paths = path.rglob("*") if path.is_dir() else [path]
    return (each for each in paths if each.is_file() and _LEFT_OUT.isdisjoint(each.relative_to(path).parts))


def _external_weights(model: Path) -> list[Path]:
    if not model.stat().st_size:
        return []
    with model.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        names = set()
        for end, length in [(found.end(), found[1]) for found in _LOCATION.finditer(data)]:
            size = length[0] if len(length) == 1 else length[0] - 0x80 + (length[1] << 7)
            names.add(PurePosixPath(data[end : end + size].decode(errors="replace")))
    # As in ONNX itself, a model cannot name a file outside its folder.
    inner = (model.parent / name for name in sorted(names) if not name.is_absolute() and ".." not in name.parts)
    return [path for path in inner if "\0" not in str(path) and path.is_file() and _is_own(path, model)]


def _is_own(file: Path, model: Path) -> bool:
    """A link arrives as a plain file, so the daemon's rule for where one may lead is applied here.

    In Hugging Face's cache each file links to its repository's blobs, and a large one on to those that all share.
    """
    blobs = (model.parent / model.readlink()).parent.resolve() if model.is_symlink() else model
    caches = (blobs, blobs.parent.parent / "blobs") if blobs.name == "blobs" else ()
    return any(map(file.resolve().is_relative_to, (model.parent.resolve(), model.resolve().parent, *caches)))


def _imported(script: Path) -> list[Path]:
    """The modules and packages in its folder that it imports, and those that they do."""
    found, waiting = {script}, [script]
    while waiting:
        for name in _top_level_imports(waiting.pop()):
            own = {script.with_name(f"{name}.py"), *script.with_name(name).rglob("*.py")}
            new = {path for path in own if path.is_file()} - found
            found, waiting = found | new, [*waiting, *new]
    return sorted(found)


def _top_level_imports(path: Path) -> set[str]:
    try:
        nodes = list(ast.walk(ast.parse(path.read_bytes())))
    except (SyntaxError, ValueError):
        return set()  # running it will say where
    names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    names += [node.module for node in nodes if isinstance(node, ast.ImportFrom) and node.module and not node.level]
    return {name.partition(".")[0] for name in names}
