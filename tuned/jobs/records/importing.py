"""Taking a log's records into the store. They commit in batches, and one that comes again is left out."""

from collections import Counter

from protocol.errors import TunedeckError
from protocol.paths import from_client
from protocol.state import Imported

from ...resources.cpu import Cpu
from ...resources.disk import Disk
from ...store.ledger import Ledger
from ...tvm_logs import workloads
from ...tvm_logs.formats import Record
from ...tvm_logs.reading import Log
from ...tvm_logs.subjects import Subject
from . import pacing


async def take_in(ledger: Ledger, cpu: Cpu, disk: Disk, path: str) -> tuple[Imported, dict[int, Subject]]:
    """What the log held, and its tasks by their ids."""
    log, imports = Log(from_client(path)), ledger.store.imports
    tasks, formats, counts = dict[object, int](), Counter[str](), Counter[str]()
    subjects: dict[int, Subject] = {}

    def take(records: list[Record]) -> None:
        if disk.is_full():
            raise TunedeckError(f"The disk that holds {disk.folder} is full. Free some space and import again.")
        with ledger.transaction():
            for subject in (record.subject for record in records):
                if subject.workload.startswith(workloads.UNLISTED):
                    raise workloads.unlisted(subject.workload)
                if subject.key not in tasks:
                    tasks[subject.key] = imports.add_task(subject)
                    subjects[tasks[subject.key]] = subject
            counts["added"] += imports.add_records([(tasks[r.subject.key], r) for r in records if r.seconds])
        formats.update(record.subject.format for record in records)
        counts["failed"] += sum(bool(record.cause) for record in records)

    await pacing.consume(cpu, "import", log.batches(), take)
    totals = {"records": formats.total(), "tasks": len(tasks), "skipped_lines": log.skips.count}
    return Imported(format=formats.most_common(1)[0][0], **counts, **totals), subjects
