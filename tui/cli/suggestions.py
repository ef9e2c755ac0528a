"""Turning the flags that a refusal suggests into the user's own command, ready to paste."""

import shlex
from collections.abc import Sequence

_REPLACED = ("--start", "--output")


def with_command(message: str, flags: Sequence[str], arguments: Sequence[str]) -> str:
    """`arguments` are those of the command that was refused."""
    if not flags or {"submit", "run"}.isdisjoint(arguments) or "--" in arguments:
        return message
    kept = []
    words = iter(arguments)
    for word in words:
        if word in _REPLACED:
            next(words, None)
        elif word.partition("=")[0] not in _REPLACED:
            kept.append(word)
    return f"{message}\nThe whole command is:\n  {shlex.join(['tunedeck', *kept, *flags])}"
