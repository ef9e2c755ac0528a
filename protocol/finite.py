"""Refusing numbers that cannot be sent. JSON has null for inf and nan, which would read as a key's default."""

import math

from .errors import TunedeckError

TOO_LONG = "a number with too many digits"


def require_finite(values: object) -> None:
    """`values` are made of builtins, to any depth."""
    waiting = [("", values)]
    while waiting:
        key, value = waiting.pop()
        if isinstance(value, dict):
            waiting += [(f"{key}.{name}" if key else str(name), each) for name, each in value.items()]
        elif isinstance(value, list | tuple):
            waiting += [(key, each) for each in value]
        elif isinstance(value, float) and not math.isfinite(value):
            raise TunedeckError(f"{key.removeprefix('settings.')} cannot be {value}. Give a finite number.")
        elif isinstance(value, int) and value.bit_length() > 64:
            raise TunedeckError(f"{key.removeprefix('settings.')} is {TOO_LONG}. Give a smaller one.")
