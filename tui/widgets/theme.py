"""Colours and characters that work on any terminal: its own 16 colours and background, and ASCII if need be."""

import functools
import locale
import os
import sys
import unicodedata

from rich.cells import cell_len
from rich.segment import Segment
from textual.color import Color
from textual.filter import LineFilter

# Yellow is left out: it cannot be read on white.
GOOD, BAD, WARNING, ESTIMATE, MEASURED, FAINT = "green", "bold red", "magenta", "cyan", "green", "dim"
STANDINGS = {"faster": f"bold {GOOD}", "slower": BAD}  # against the framework
SERIES = ("cyan", "magenta", "green", "blue", "red", "")

STATES = {"failed": BAD, "paused": WARNING, "waiting": "", "done": GOOD, "up next": ESTIMATE}
STATES |= dict.fromkeys(("exhausted", "converged", "outdone", "capped", "recorded", "skipped", "retired"), FAINT)
STATES |= dict.fromkeys(("cancelled", "stopped", "standby", "lost race"), FAINT)
STATES |= dict.fromkeys(("watching", "preparing", "tuning", "building"), "bold cyan")
STATES |= dict.fromkeys(("starting", "searching", "compiling", "timing", "learning"), "bold cyan")
MAKERS = {"ours": "green", "TVM, tuned": "cyan", "TVM's default": "magenta", "a library": "blue"}  # of kernels

THEME = "ansi-dark"  # despite its name, it leaves the foreground and the background to the terminal

_ASCII = dict(zip("→…▁▂▃▄▅▆▇█━─│┤╌◆▲▼·•▸▾▒", ">~_.-=*###=-|+-#^v.o+-:", strict=True))


def terminal_has_utf8() -> bool:
    """Under the C locale Python switches to UTF-8 by itself, which says nothing of the terminal."""
    switched = sys.flags.utf8_mode and "PYTHONUTF8" not in os.environ
    return locale.getencoding().lower() in ("utf-8", "utf8") and not switched


@functools.lru_cache(maxsize=4096)
def _in_ascii(character: str) -> str:
    if character.isascii():
        return character
    if "\u2800" <= character <= "\u28ff":  # a plot's dots
        return "*"
    if "\u2500" <= character <= "\u259f" and character not in _ASCII:  # other lines and blocks
        return "+"
    bare = unicodedata.normalize("NFD", character)[0]
    return _ASCII.get(character, bare if bare.isascii() else "?") * cell_len(character)


class Ascii(LineFilter):
    """Replaces each character beyond ASCII with as many cells of it, whichever widget drew it."""

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [
            segment if segment.text.isascii() else Segment("".join(map(_in_ascii, segment.text)), segment.style)
            for segment in segments
        ]
