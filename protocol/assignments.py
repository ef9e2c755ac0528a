"""Settings as they are typed: KEY=VALUE."""

import tomllib
from collections.abc import Callable
from typing import Any

from .bounds import TOO_DEEP, TOO_LONG, has_deep_key
from .errors import TunedeckError
from .jobfile import dotted

_ALWAYS_TEXT = ("note", "group")


def pairs(values: tuple[str, ...], example: str, key_of: Callable[[str], str] = str) -> dict[str, str]:
    """NAME=VALUE. `key_of` gives the one spelling of a name that has several."""
    if bad := [value for value in values if "=" not in value.strip("=")]:
        raise TunedeckError(f"{bad[0]!r} needs a name and a value, as in {example}.")
    found: dict[str, str] = {}
    for name, value in (each.split("=", 1) for each in values):
        if (first := found.setdefault(key := key_of(name), value)) != value:
            raise TunedeckError(f"{key} is given twice, as {first!r} and as {value!r}. Keep one.")
    return found


def assignments(values: tuple[str, ...]) -> dict[str, Any]:
    """KEY=VALUE, with the value as in a job file, but for the quotes that text may do without."""
    return {key: _read(key, text) for key, text in pairs(values, "trials=5000", _key).items()}


def variations(values: tuple[str, ...]) -> dict[str, list[Any]]:
    """KEY=A,B. Values that have commas of their own are written as a job file's list: KEY=[[1, 2], [3]]."""
    found = {}
    for key, text in pairs(values, "threads=1,2", _key).items():
        whole = _read(key, text if text.lstrip().startswith("[") else f"[{text}]")
        found[key] = whole if isinstance(whole, list) else [_read(key, each.strip()) for each in text.split(",")]
    return found


def _key(name: str) -> str:
    return dotted(name.strip().replace("-", "_"))


def _read(key: str, text: str) -> Any:
    if text.lower() == "none":
        return None
    if has_deep_key(text) and "=" in text:
        raise TunedeckError(f"{key} is {TOO_DEEP}.")
    try:
        value = tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        return text
    except ValueError as error:
        raise TunedeckError(f"{key} is {TOO_LONG}. Give a smaller one.") from error
    except RecursionError as error:
        raise TunedeckError(f"{key} is {TOO_DEEP}.") from error
    return text if key in _ALWAYS_TEXT and not isinstance(value, str) else value
