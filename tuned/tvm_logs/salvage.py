"""Finding the whole records in a line that is torn, or shares its place with other output."""

import codecs
import itertools
import json
import re
from pathlib import Path

from protocol.errors import TunedeckError

MAX_DEPTH = 500
DESIGN_MARK = b"# tunedeck.design "  # before a layer's record, which stock Ansor and AutoTVM thus take for a comment
RECORD_START = re.compile(
    rb'\{\s*"(?:(?:i|r|input|result)"\s*:\s*\[|(?:v|config|version|tvm_version)"\s*:)'  # keys come in any order
    rb"|\[\s*\d+\s*,\s*\[\s*\[\s*\["
)
WORKLOAD_START = re.compile(rb'\[\s*"(-?\d+)"\s*,\s*"')

_NOT_FINITE = re.compile(rb"(?<=[\[, ])-?(?:NaN|Infinity|nan|inf)(?=[,\]])")
_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"?')
_STEPS = {ord("["): 1, ord("{"): 1, ord("]"): -1, ord("}"): -1}
_OTHERS = bytes(set(range(256)) - set(_STEPS))
_DECODER = json.JSONDecoder()


def check_depth(text: bytes, path: Path, line: int) -> None:
    if text.count(b"[") + text.count(b"{") > MAX_DEPTH:
        depths = itertools.accumulate(map(_STEPS.__getitem__, _STRING.sub(b"", text).translate(None, _OTHERS)))
        if any(map(MAX_DEPTH.__lt__, depths)):
            raise TunedeckError(
                f"Line {line} of {path} is nested over the limit of {MAX_DEPTH} levels. Delete that line.",
                "too_large",
            )


def is_nothing(text: bytes) -> bool:
    """Blank, or a comment."""
    return text.replace(codecs.BOM_UTF8, b"").strip()[:1] in (b"", b"#")


def pieces(text: bytes) -> tuple[list[bytes], bool]:
    """What may be records, and whether the line has anything else."""
    starts = [found.start() for found in RECORD_START.finditer(text)] + [len(text)]
    head = text[: starts[0]].replace(codecs.BOM_UTF8, b"").lstrip(b"\0 \t")
    if head.startswith(b"#") and head != DESIGN_MARK:
        return [], False
    found, more = [], not is_nothing(text[: starts[0]])
    for start, end in itertools.pairwise(starts):
        piece = _NOT_FINITE.sub(b"1e10", text[start:end])
        try:
            length = _DECODER.raw_decode(piece.decode("latin-1"))[1]
        except (ValueError, RecursionError):
            more = True
        else:
            found.append(piece[:length])
            more = more or not is_nothing(piece[length:])
    return found, more
