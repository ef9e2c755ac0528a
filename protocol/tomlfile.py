"""Reading TOML as people save it into a typed struct, with errors that name the key and the fix."""

import codecs
import difflib
import re
import tomllib
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import inspect

from .bounds import TOO_DEEP, TOO_LONG, has_deep_key, require_bounded
from .errors import TunedeckError

T = TypeVar("T")
MAX_BYTES = 256 * 1024
_TYPE_WORDS = {
    "int": "a whole number",
    "float": "a number",
    "str": "text",
    "bool": "true or false",
    "array": "a list",
    "object": "a table",
}


def read_toml(path: Path) -> dict[str, Any]:
    return parsed(read_text(path), path)


def read_text(path: Path, max_bytes: int = MAX_BYTES) -> str:
    """With plain line endings."""
    try:
        with path.open("rb") as file:
            data = file.read(max_bytes + 1)
    except OSError as error:
        raise TunedeckError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    if len(data) > max_bytes:
        raise TunedeckError(f"{path} is over {max_bytes // 1024} KiB, the limit for a TOML file.")
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        return re.sub(r"\r\n?", "\n", data.decode("utf-16" if wide else "utf-8-sig"))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise TunedeckError(f"{path} is not UTF-8 at line {line}. Save it as UTF-8.") from error


def parsed(text: str, path: Path) -> dict[str, Any]:
    if has_deep_key(text):
        raise TunedeckError(f"{path} has a key that is {TOO_DEEP}.")
    try:
        values = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        hint = "It has no-break spaces: use plain ones." if "\xa0" in text else 'Text needs "straight quotes".'
        raise TunedeckError(f"{path} is not valid TOML: {error}. {hint}") from error
    except ValueError as error:
        raise TunedeckError(f"{path} has {TOO_LONG}. Give a smaller one.") from error
    except RecursionError as error:
        raise TunedeckError(f"{path} is {TOO_DEEP}.") from error
    _require_bounded(values, str(path))
    return values


def _require_bounded(values: dict[str, Any], source: str) -> None:
    try:
        require_bounded(values)
    except TunedeckError as error:
        raise TunedeckError(f"{source}: {error}") from error


def convert(values: dict[str, Any], kind: type[T], source: str) -> T:
    _require_bounded(values, source)
    try:
        return msgspec.convert(values, kind)
    except msgspec.ValidationError as error:
        raise TunedeckError(f"{source}: {_explain(str(error), kind)}") from error


def _explain(error: str, kind: type) -> str:
    problem, _, place = error.partition(" - at `$")
    place = place.strip(".`")
    keys = _keys(inspect.type_info(kind), "")
    prefix = f"{place}." if place else ""
    if found := re.fullmatch(r"Object contains unknown field `(.*)`", problem, re.DOTALL):
        here = [key.removeprefix(prefix) for key in keys if key.rpartition(".")[0] == place]
        elsewhere = [key for key in keys if key.rpartition(".")[2] == found[1]]
        close = [prefix + key for key in difflib.get_close_matches(found[1].lower(), here, 1)]
        anywhere = {key.rpartition(".")[2]: key for key in keys}
        near = [anywhere[key] for key in difflib.get_close_matches(found[1].lower(), anywhere, 1, 0.8)]
        close = near if near and not difflib.get_close_matches(found[1].lower(), here, 1, 0.8) else close
        if elsewhere:
            table = elsewhere[0].rpartition(".")[0]
            hint = f"It belongs under [{table}]." if table else "It belongs at the top, before the first [table]."
        else:
            hint = f"Did you mean {close[0]!r}?" if close else f"The keys here are {', '.join(here)}."
        return f"unknown key {prefix + found[1][:100]!r}. {hint}"
    if found := re.fullmatch(r"Object missing required field `(.*)`", problem):
        return f"the key {prefix + found[1]!r} is missing. Add it."
    if isinstance(choices := keys.get(place), inspect.LiteralType):
        return f"{place} must be one of {', '.join(map(str, choices.values))}."
    problem = re.sub(r"`(.*?)`", lambda types: _words(types[1]), problem)
    return f"{place}: {problem[0].lower()}{problem[1:]}."


def _words(types: str) -> str:
    return " or ".join(_TYPE_WORDS.get(name, name) for name in types.split(" | ") if name != "null")


def _keys(kind: inspect.Type, path: str) -> dict[str, inspect.Type]:
    """Every dotted key at or under `path`, with its type."""
    if isinstance(kind, inspect.UnionType):
        return {key: found for option in kind.types[::-1] for key, found in _keys(option, path).items()}
    keys = {path: kind} if path else {}
    if isinstance(kind, inspect.DictType):
        keys |= _keys(kind.value_type, f"{path}[...]")
    if isinstance(kind, inspect.StructType):
        for field in kind.fields:
            keys |= _keys(field.type, f"{path}.{field.name}".lstrip("."))
    return keys
