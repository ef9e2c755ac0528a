"""The rows of the job list: machines, their groups, and their jobs. No I/O."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from protocol.machines.registry import LOCAL
from protocol.state import Job

from .. import text
from .feeds import Frame

JobKey = int | str  # its id on this machine, and NAME:ID on another
HeadingKey = tuple[str | None, str | None]  # a machine, and one of its groups or None
RowKey = JobKey | HeadingKey


@dataclass(frozen=True)
class Heading:
    machine: str | None
    group: str | None
    jobs: list[Job]

    @property
    def name(self) -> str:
        return self.group or self.machine or LOCAL

    @property
    def census(self) -> str:
        counts = Counter(map(text.state, self.jobs)).most_common()
        return ", ".join(f"{count} {state}" for state, count in counts) or "no jobs"


def key_of(job: Job) -> JobKey:
    return key_on(job.machine, job.id)


def key_on(machine: str | None, job: int) -> JobKey:
    return f"{machine}:{job}" if machine else job


def full_name(job: Job) -> str:
    return f"{job.machine}:{job.name}" if job.machine else job.name


def rows(frames: Mapping[str | None, Frame], folded: Collection[HeadingKey]) -> dict[RowKey, Job | Heading]:
    """Ended jobs come last, and a group stands where its first job would. This machine alone needs no heading."""
    found: dict[RowKey, Job | Heading] = {}
    for machine, frame in frames.items():
        if list(frames) != [None]:
            found[machine, None] = Heading(machine, None, list(frame.jobs.values()))
        blocks: dict[int | str, list[Job]] = {}
        for job in sorted(frame.jobs.values(), key=lambda job: job.ended) if (machine, None) not in folded else ():
            blocks.setdefault(job.group or job.id, []).append(job)
        for jobs in blocks.values():
            if group := jobs[0].group:
                found[machine, group] = Heading(machine, group, jobs)
            if not group or (machine, group) not in folded:
                found |= {key_of(job): job for job in jobs}
    return found
