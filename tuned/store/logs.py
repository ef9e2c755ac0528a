"""The jobs' logs in the store."""

import time
from collections.abc import Callable
from typing import Any

import msgspec

from protocol.errors import TunedeckError
from protocol.messages import SearchLogs
from protocol.state import LogLine, LogPage

from .database import Database

SCANNED_LINES = 20_000  # in one step of a search, so that no search holds up the daemon
MATCHED_LINES, MATCH_SECONDS = 2000, 0.01  # the same for a regular expression
MAX_PROGRAM = 1000  # of RE2's instructions; its time for a line grows with this, and with the line's length
_LEVELS = ("info", "warning", "error")


def _lines(rows: list[Any]) -> list[LogLine]:
    return [LogLine(**dict(zip(LogLine.__struct_fields__, row, strict=True))) for row in sorted(rows)]


def _matcher(pattern: str) -> Callable[[str], object]:
    """RE2 never backtracks, so no pattern can take it exponential time."""
    import re2

    options = re2.Options()
    options.case_sensitive, options.log_errors, options.never_capture, options.max_mem = False, False, True, 1 << 20
    try:
        compiled = re2.compile(pattern, options)
    except re2.error as error:
        why = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else error.args[0]
        raise TunedeckError(f"That is not a regular expression that RE2 takes: {why}.") from error
    if compiled.programsize > MAX_PROGRAM:
        raise TunedeckError("That regular expression is too large. Use smaller counts in {braces}.")
    search: Callable[[str], object] = compiled.search
    return search


class Logs:
    def __init__(self, database: Database) -> None:
        self._run = database.run

    def add(self, job: int, level: str, task: int | None, text: str, keep: int) -> LogLine:
        line = LogLine(job=job, number=self._edge(job, "MAX") + 1, at=time.time(), level=level, task=task, text=text)
        self._run("INSERT INTO logs VALUES (?, ?, ?, ?, ?, ?)", *msgspec.structs.astuple(line))
        self._run("DELETE FROM logs WHERE job = ? AND number <= ?", job, line.number - keep)
        return line

    def page(self, job: int, after: int | None, limit: int) -> list[LogLine]:
        order = "DESC" if after is None else "ASC"
        query = f"SELECT * FROM logs WHERE job = ? AND number > ? ORDER BY number {order} LIMIT ?"
        return _lines(self._run(query, job, after or 0, limit))

    def search(self, job: int, query: SearchLogs) -> LogPage:
        matches = _matcher(query.pattern) if query.pattern else None
        words = [query.text, *query.words]
        scanned = MATCHED_LINES if matches else SCANNED_LINES // max(1, sum(map(bool, words)))
        first, last = max(1, self._edge(job, "MIN")), self._edge(job, "MAX")
        if query.backward:
            high = last if query.start is None else min(last, query.start - 1)
            low = max(first, high - scanned + 1)
        else:
            low = first if query.start is None else max(first, query.start + 1)
            high = min(last, low + scanned - 1)
        below, reached = _LEVELS[: _LEVELS.index(query.level)], low if query.backward else high
        rows = self._run(
            "SELECT * FROM logs WHERE job = ?1 AND number BETWEEN ?2 AND ?3 AND NOT instr(?4, level) "
            "AND (?5 IS NULL OR task = ?5) "
            + "".join(f"AND instr(lower(text), lower(?{7 + place})) " for place in range(len(words)))
            + f"ORDER BY number {'DESC' if query.backward else 'ASC'} LIMIT ?6",
            *(job, low, high, " ".join(below), query.task, scanned if matches else query.limit, *words),
        )
        kept, deadline = [], time.monotonic() + MATCH_SECONDS
        for row in rows:
            if not matches or matches(row[-1]):
                kept.append(row)
            if len(kept) == query.limit or (matches and time.monotonic() > deadline):
                reached = row[1]
                break
        return LogPage(lines=_lines(kept), reached=reached, more=reached > first if query.backward else reached < last)

    def _edge(self, job: int, which: str) -> int:
        return int(self._run(f"SELECT COALESCE({which}(number), 0) FROM logs WHERE job = ?", job)[0][0])
