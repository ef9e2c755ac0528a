"""Turning the flags that a refusal suggests into the user's own command, ready to paste."""

import re
import shlex
from collections.abc import Sequence

_CUT = re.compile(r"(?<= of its arithmetic), (?:add|change the cut to) (--.*)\Z", re.DOTALL)
_REPLACED = ("--start", "--output")


def with_command(message: str, arguments: Sequence[str]) -> str:
    """`arguments` are those of the command that was refused."""
    if not (cut := _CUT.search(message)) or {"submit", "run"}.isdisjoint(arguments) or "--" in arguments:
        return message
    kept = []
    words = iter(arguments)
    for word in words:
        if word in _REPLACED:
            next(words, None)
        elif word.partition("=")[0] not in _REPLACED:
            kept.append(word)
    return f"{message[: cut.start()]}:\n  {shlex.join(['tunedeck', *kept])} {cut[1]}"
