"""A table that draws only its visible rows, and whose cursor stays with its row."""

import time
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from rich.cells import cell_len, set_cell_size
from rich.text import Text
from textual import events

from ...model.view_state import ViewState
from ...widgets.theme import FAINT
from .base import Pane, empty, with_cursor

R = TypeVar("R")

STILL_SECONDS = 10  # a sorted table keeps its order for this long after a key


@dataclass(frozen=True)
class Column(Generic[R]):
    heading: str
    width: int
    cell: Callable[[R], str | tuple[str, str]]  # its text, or its text and style
    order: Callable[[R], Any] | None = None  # what it sorts by, where None is unknown
    left: bool = False
    grows_to: int = 0  # it takes spare width, up to this
    needs: int = 0  # it is left out of a narrower table


def fitted(value: str, width: int, left: bool = True, keep_end: bool = False) -> str:
    """`keep_end` cuts from the middle, for names that differ only in how they end."""
    if (spare := width - cell_len(value)) >= 0:
        return value + " " * spare if left else " " * spare + value
    end = set_cell_size(value[::-1], width * 2 // 5)[::-1] if keep_end else ""
    return set_cell_size(value, width - 1 - cell_len(end)) + "…" + end


class Table(Pane, Generic[R]):
    filter_text: str | None = ""
    keeps_ends = False

    def __init__(self, view_state: ViewState) -> None:
        super().__init__(view_state)
        self._cursor: Hashable = None
        self._keys: list[Hashable] = []
        self._index = self._top = self._total = 0
        self._sort: tuple[str, bool] | None = None  # a heading, and whether it descends
        self._ordered_for: object = None
        self._touched = 0.0
        self._headings_at = 1  # the row in the pane
        self._laid_out: list[tuple[Column[R], int]] = []
        self._drawn: dict[Hashable, tuple[object, Text]] = {}  # each line on the screen, with what it was made of

    def subject(self) -> str:
        raise NotImplementedError

    def rows(self) -> Mapping[Any, R]:
        raise NotImplementedError

    def columns(self, width: int) -> Sequence[Column[R]]:
        raise NotImplementedError

    def words(self, row: R) -> str:
        """What a filter looks in."""
        raise NotImplementedError

    def usual_order(self, row: R) -> Any:
        """What the rows descend by while the user has not sorted them."""
        return 0

    def above(self, width: int) -> list[Text]:
        """Lines that stand over the headings."""
        return []

    def owner(self) -> object:
        """Whose rows they are, if another's may have the same keys."""
        return None

    def without_rows(self) -> str:
        return "None."

    def is_marked(self, key: Hashable) -> bool:
        return False

    def is_faint(self, row: R) -> bool:
        return False

    def state_of(self, row: Any) -> object:
        """All that the row's line follows from, so that it is made again only when this changes. None if unknown."""
        return None

    def banner(self, row: object) -> Text | None:
        """The line of a row that has no columns."""
        return None

    @property
    def cursor(self) -> Any:
        return self._cursor

    @cursor.setter
    def cursor(self, key: Any) -> None:
        self._cursor = key

    @property
    def selected(self) -> R | None:
        """Never a row that a filter hides."""
        return self.rows().get(self.cursor) if self.cursor in self._keys else None

    def title(self) -> str:
        filtered = f" matching /{self.filter_text}/ of {self._total}" if self.filter_text else ""
        return (
            self.subject()
            + self._place()
            + filtered
            + (f", by {self._sort[0]} {'▲▼'[self._sort[1]]}" if self._sort else "")
        )

    def _place(self) -> str:
        return f" {self._index + 1}/{len(self._keys)}" if self._keys else ""

    def move(self, lines: int) -> None:
        self.settle()
        self._touched = time.monotonic()
        if self._keys:
            self._index = max(0, min(len(self._keys) - 1, self._index + lines))
            self.cursor = self._keys[self._index]

    def sort_by_next(self) -> None:
        headings = [column.heading for column, _ in self._laid_out if column.order]
        after = headings.index(self._sort[0]) + 1 if self._sort and self._sort[0] in headings else 1
        self._sort_by(headings[after] if after < len(headings) else None)

    def reverse(self) -> None:
        heading, descends = self._sort or (self.columns(self.size.width)[0].heading, False)
        self._sort = (heading, not descends)

    def _sort_by(self, heading: str | None) -> None:
        """Words start from A, and figures from the largest."""
        self._sort = next(((c.heading, not c.left) for c, _ in self._laid_out if c.heading == heading), None)

    def settle(self) -> Mapping[Any, R]:
        """Filter and sort the rows. The cursor keeps its row, and that row its place on the screen."""
        rows, wanted = self.rows(), (self.filter_text or "").casefold().split()
        keys = list(rows)
        if wanted:
            keys = [key for key in keys if all(word in self.words(rows[key]).casefold() for word in wanted)]
        asked = (self._sort, keys, self.owner())
        if asked != self._ordered_for or time.monotonic() - self._touched > STILL_SECONDS:
            self._ordered_for, self._keys = asked, self._sorted(keys, rows)
        before, self._total = self._index, len(rows)
        if self.cursor in self._keys:
            self._index = self._keys.index(self.cursor)
        elif self._keys:
            self._index = min(before, len(self._keys) - 1)
            self.cursor = self._keys[self._index]
        self._top += self._index - before
        return rows

    def _sorted(self, keys: list[Any], rows: Mapping[Any, R]) -> list[Any]:
        if not self._sort:
            return sorted(keys, key=lambda key: self.usual_order(rows[key]), reverse=True)
        heading, descends = self._sort
        order = next((c.order for c in self.columns(self.size.width) if c.heading == heading), None)
        values: dict[Any, Any] = {key: order(rows[key]) if order else None for key in keys}
        known = sorted((key for key in keys if values[key] is not None), key=lambda key: values[key], reverse=descends)
        return known + [key for key in keys if values[key] is None]

    def draw(self, width: int, height: int) -> list[Text]:
        rows, lines = self.settle(), self.above(width)
        room = max(1, height - 1 - len(lines))
        self._headings_at = 1 + len(lines)
        self._lay_out(width)
        if not self._keys:
            return lines + empty("Nothing matches. Esc clears the filter." if rows else self.without_rows())
        self._top = max(0, self._index - room + 1, min(self._top, self._index, len(self._keys) - room))
        headings = (fitted(column.heading, size, column.left) for column, size in self._laid_out)
        lines.append(Text("  " + " ".join(headings), "bold"))
        layout, drawn, self._drawn = [width, *(size for _, size in self._laid_out)], self._drawn, {}
        for key in self._keys[self._top : self._top + room]:
            state = self.state_of(rows[key])
            version = None if state is None else (state, layout, self.is_marked(key))
            was, line = drawn.get(key, (None, Text()))
            if version is None or version != was:
                line = Text(" *" if self.is_marked(key) else "  ").append(
                    self.banner(rows[key]) or self._cells(rows[key])
                )
                line.truncate(width, overflow="ellipsis")
            self._drawn[key] = version, line
            lines.append(with_cursor(line, width, self.is_active) if key == self.cursor else line)
        return lines

    def _cells(self, row: R) -> Text:
        line, is_faint = Text(), self.is_faint(row)
        for number, (column, size) in enumerate(self._laid_out):
            value, style = (cell, "") if isinstance(cell := column.cell(row), str) else cell
            shown = fitted(value, size, column.left, keep_end=self.keeps_ends and number == 1)
            line.append(f" {shown}" if number else shown, FAINT if is_faint else style)
        return line

    def _lay_out(self, width: int) -> None:
        columns = [column for column in self.columns(width) if width >= column.needs]
        spare, self._laid_out = width - 1 - sum(column.width + 1 for column in columns), []
        for column in columns:
            extra = max(0, min(spare, column.grows_to - column.width))
            self._laid_out.append((column, column.width + extra))
            spare -= extra

    def on_click(self, event: events.Click) -> None:
        if event.y == self._headings_at:
            edge = 2
            for column, size in self._laid_out:
                if edge <= event.x < (edge := edge + size + 1) and column.order:
                    self.reverse() if self._sort and self._sort[0] == column.heading else self._sort_by(column.heading)
        elif 0 <= (row := event.y - self._headings_at - 1) < len(self._keys) - self._top:
            self.move(self._top + row - self._index)
            if event.chain == 2:
                self.app.post_message(events.Key("enter", None))
        self.view_state.changed()
