"""Several logs as one that stock TVM loads: without repeats or torn lines, and if asked only each task's best."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import BinaryIO

from protocol import placing
from protocol.errors import TunedeckError
from protocol.state import Exported

from . import workloads
from .formats import Record
from .reading import Log
from .skips import Skips


def merged(logs: Sequence[Log], best: bool) -> Iterator[Record]:
    records = (record for log in logs for batch in log.batches() for record in batch)
    return iter(_fastest(records)) if best else _distinct(records)


def _distinct(records: Iterable[Record]) -> Iterator[Record]:
    seen: set[str] = set()
    for record in records:
        if (identity := record.identity()) not in seen:
            seen.add(identity)
            yield record


def _fastest(records: Iterable[Record]) -> list[Record]:
    found: dict[object, Record] = {}
    for record in records:
        holder = found.get(record.subject.key)
        if record.seconds and (holder is None or record.seconds < (holder.seconds or 0)):
            found[record.subject.key] = record
    if not found:
        raise TunedeckError("Every record has failed, so none is the best. `tunedeck inspect` counts the causes.")
    return list(found.values())


def write(logs: Sequence[Log], dest: Path, best: bool, force: bool) -> Exported:
    records = merged(logs, best)
    engine = (first := next(records)).subject.format
    names = placing.DATABASE if engine == "metaschedule" else (placing.RECORDS,)
    count, tasks, positions = 0, set[object](), dict[str, int]()
    with placing.placed(dest, names, force) as files:
        file = files[names[0]]
        for record in itertools.chain([first], records):
            subject, text = record.subject, record.text.strip()
            if subject.format != engine:
                raise TunedeckError(f"One log cannot hold records of both {engine} and {subject.format}.")
            if engine == "metaschedule":
                text = b"[%d,%b" % (positions.setdefault(subject.workload, len(positions)), text.partition(b",")[2])
            file.write(text + b"\n")
            count += 1
            tasks.add(subject.key)
        if positions:
            _write_workloads(logs, list(positions), files[names[-1]])
    return Exported(path=str(dest), records=count, tasks=len(tasks))


def _write_workloads(logs: Sequence[Log], wanted: list[str], file: BinaryIO) -> None:
    entries = (entry for log in logs for path in log.workload_files for entry in workloads.entries(path, Skips()))
    texts = {entry[0]: entry[2] for entry in entries if entry and entry[0] in wanted}
    if missing := [name for name in wanted if name not in texts]:
        raise workloads.unlisted(missing[0])
    file.write(b"".join(texts[name] + b"\n" for name in wanted))
