"""Refusing settings that are too deep or too large to handle, and numbers that cannot be sent.

JSON has null for inf and nan, which would read as a key's default.
"""

import math
import re

from msgspec import Struct, structs

from .errors import TunedeckError

MAX_DEPTH = 32
MAX_KEYS = 1000  # of one table
MAX_ITEMS = 10_000  # of one list
MAX_VALUES = 200_000  # in all
TOO_LONG = "a number with too many digits"
TOO_DEEP = f"nested too deeply: the limit is {MAX_DEPTH} levels"
_KEY_PART = r"""[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+"""
_DEEP_KEY = re.compile(rf"(?:^|[\[{{,])(?:{_KEY_PART}\.){{{MAX_DEPTH}}}", re.MULTILINE)


def has_deep_key(toml: str) -> bool:
    """Ask this before parsing: tomllib's time and memory grow with the square of a dotted key's parts."""
    return bool(_DEEP_KEY.search(toml))


def require_bounded(values: object) -> None:
    """`values` are made of builtins and structs, and may even contain themselves."""
    waiting = [("", 0, values)]
    for _ in range(MAX_VALUES):
        if not waiting:
            return
        key, depth, value = waiting.pop()
        if key == "env" and isinstance(value, dict) and all(isinstance(each, str) for each in value.values()):
            continue  # a client's variables, of which a pod may have thousands
        if isinstance(value, Struct):
            value = structs.asdict(value)
        if fault := _fault(value, depth):
            raise TunedeckError(f"{key.removeprefix('settings.')[:100] or 'The top level'} {fault}")
        if isinstance(value, dict):
            waiting += [(f"{key}.{name}"[:200] if key else str(name), depth + 1, each) for name, each in value.items()]
        elif isinstance(value, list | tuple):
            waiting += [(key, depth + 1, each) for each in value]
    raise TunedeckError(f"The settings have over {MAX_VALUES:,} values, which is the limit.")


def _fault(value: object, depth: int) -> str | None:
    if depth > MAX_DEPTH:
        return f"is {TOO_DEEP}."
    if isinstance(value, dict) and len(value) > MAX_KEYS:
        return f"has {len(value):,} keys, and the limit is {MAX_KEYS:,}."
    if isinstance(value, list | tuple) and len(value) > MAX_ITEMS:
        return f"has {len(value):,} items, and the limit is {MAX_ITEMS:,}."
    if isinstance(value, float) and not math.isfinite(value):
        return f"cannot be {value}. Give a finite number."
    if isinstance(value, int) and value.bit_length() > 64:
        return f"is {TOO_LONG}. Give a smaller one."
    return None
