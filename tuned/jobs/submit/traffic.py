"""Reading a job's sample traffic: a CSV file with the sizes of one request on each line."""

import csv
import itertools
import re
from collections import defaultdict
from pathlib import Path

from protocol.errors import TunedeckError
from protocol.spec import ModelSpec, ShapeSpec

MAX_LINES = 1_000_000
_COUNTS = ("count", "frequency")
_EXPONENT = r"[0-9](\.[0-9]+)?[eE]\+?0?[0-8]"  # as numpy.savetxt writes
_SIZE = re.compile(rf"[0-9]{{1,9}}(\.(?!000$)0*)?|{_EXPONENT}")  # 1.000 may be a thousand
_COUNT = re.compile(rf"[0-9]{{1,12}}(\.[0-9]+)?|{_EXPONENT}")


def read(model: ModelSpec) -> list[ShapeSpec]:
    """The header names the dimensions, and other columns are ignored. A file for one range needs no header."""
    if (path := model.traffic) is None:
        return []
    rows = _rows(path)
    names = {name.casefold(): name for name in model.dims}
    ranges = [name for name, each in model.dims.items() if isinstance(each, str)]
    start = next((at for at, (_, row) in enumerate(rows) if names.keys() & set(map(str.casefold, row))), None)
    if start is not None:
        header = [cell.casefold() for cell in rows[start][1]]
        rows = rows[start + 1 :]
    elif len(ranges) == 1 and all(len(row) == 1 for _, row in rows):
        header = [ranges[0].casefold()]
    else:
        raise TunedeckError(f"{path} has no column for a dimension. Begin it with the line {','.join(model.dims)}.")
    columns = {names[cell]: at for at, cell in enumerate(header) if cell in names}
    counted = next((at for at, cell in enumerate(header) if cell in _COUNTS and cell not in names), None)
    counts = defaultdict[tuple[int, ...], float](float)
    for line, row in rows:
        if len(row) > len(header):
            raise TunedeckError(f"{path}, line {line} has more columns than the header. Write numbers as in 1024.")
        cells = dict(enumerate(row))
        sizes = []
        for name, at in columns.items():
            if not (_SIZE.fullmatch(cell := cells.get(at, "")) and float(cell).is_integer()):
                raise TunedeckError(f"{path}, line {line}: {cell!r:.50} is not a size of {name}. Give a whole number.")
            sizes.append(int(float(cell)))
        if not _COUNT.fullmatch(count := "1" if counted is None else cells.get(counted, "")):
            raise TunedeckError(f"{path}, line {line}: {count!r:.50} is not a count. Give a number, as in 25.")
        counts[tuple(sizes)] += float(count)
    if not any(counts.values()):
        raise TunedeckError(f"{path} has no requests. Give the sizes of one on each line.")
    return [ShapeSpec(dims=dict(zip(columns, key, strict=True)), frequency=n) for key, n in counts.items() if n]


def _rows(path: str) -> list[tuple[int, list[str]]]:
    """Those that are not empty, each with its line's number, and without empty cells at its end."""
    try:
        with Path(path).open(encoding="utf-8-sig", errors="replace", newline="") as file:
            lines = list(itertools.islice(file, MAX_LINES + 1))
        if len(lines) > MAX_LINES:
            raise TunedeckError(f"{path} has over {MAX_LINES:,} lines. Give a sample of them, or a column `count`.")
        if "\0" in (start := "".join(lines[:20])):
            raise TunedeckError(f"{path} is not text in UTF-8. Save it as CSV in UTF-8.")
        reader = csv.reader(lines, delimiter=max(",;\t", key=start.count))
        rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
    except OSError as error:
        raise TunedeckError(f"Cannot read the traffic {path}: {error.strerror}. Check the path.") from error
    except csv.Error as error:
        raise TunedeckError(f"{path} is not a CSV file: {error}.") from error
    for _, row in rows:
        while row and not row[-1]:
            row.pop()
    return [each for each in rows if each[1]]
