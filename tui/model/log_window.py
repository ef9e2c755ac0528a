"""A few pages of a log that may have millions of lines, and a cursor in them. No I/O."""

import bisect
import re
from dataclasses import dataclass, field
from typing import Any

from protocol import TunedeckError
from protocol.state import LogLine, LogPage

MAX_TYPED = 200
PAGE = 200
KEPT_LINES = 5 * PAGE
MARGIN = 80  # another page is fetched when the cursor comes this near an end


def log_query(typed: str) -> dict[str, Any]:
    """The fields of a search for what was typed: words and "phrases" that a line must all have, or re:PATTERN."""
    if len(typed) > MAX_TYPED:
        raise TunedeckError(f"A search takes {MAX_TYPED} characters at most.")
    if typed.startswith("re:"):
        return {"pattern": typed.removeprefix("re:")}
    return {"words": [phrase or word for phrase, word in re.findall(r'"([^"]+)"|(\S+)', typed)]}


@dataclass
class LogWindow:
    """It has every matching line with a number from `low` to `high`."""

    low: int | None = None  # none: it starts from the log's end
    high: int = 0
    cursor: int | None = None  # a line's number; none: it follows the end
    lines: list[LogLine] = field(default_factory=list)
    has_older: bool = True
    has_newer: bool = False
    asking: bool = False
    problem: str | None = None  # with the search

    @classmethod
    def around(cls, number: int) -> "LogWindow":
        return cls(low=number, high=number - 1, cursor=number, has_older=number > 1, has_newer=True)

    @property
    def index(self) -> int:
        if self.cursor is None:
            return len(self.lines) - 1
        return min(len(self.lines) - 1, bisect.bisect_left(self.lines, self.cursor, key=lambda line: line.number))

    def move(self, lines: int) -> None:
        """Moving past the last line follows the log again."""
        if self.lines:
            index = self.index + lines
            past_end = index >= len(self.lines) and not self.has_newer
            self.cursor = None if past_end else self.lines[max(0, min(len(self.lines) - 1, index))].number

    def wanted(self) -> dict[str, Any] | None:
        """The step of a search that would bring what the cursor is close to, if any."""
        if self.low is not None and self.has_newer and len(self.lines) - self.index < MARGIN:
            return {"start": self.high, "backward": False, "limit": PAGE}
        if self.has_older and self.index < MARGIN:
            return {"start": self.low, "backward": True, "limit": PAGE}
        return None

    def take(self, page: LogPage, backward: bool) -> None:
        if backward:
            if self.low is None:  # lines that do not match are looked at once more, which does no harm
                self.high = page.lines[-1].number if page.lines else max(0, page.reached - 1)
            self.lines, self.low, self.has_older = page.lines + self.lines, page.reached, page.more
        else:
            self.lines, self.high, self.has_newer = self.lines + page.lines, page.reached, page.more
        if len(self.lines) > KEPT_LINES and self.index > KEPT_LINES // 2:
            self.lines, self.has_older = self.lines[-KEPT_LINES:], True
            self.low = self.lines[0].number
        elif len(self.lines) > KEPT_LINES:
            self.lines, self.has_newer = self.lines[:KEPT_LINES], True
            self.high = self.lines[-1].number
