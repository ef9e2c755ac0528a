"""Naming several jobs on a command line: one by one, by group, or by tag."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import wraps
from typing import Any

import click

from protocol import Client, TunedeckError
from protocol.state import Job

from .output import note


@dataclass(frozen=True)
class Selection:
    names: tuple[str, ...] = ()
    group: str | None = None
    tags: tuple[str, ...] = ()

    @property
    def is_one(self) -> bool:
        return len(self.names) == 1 and not self.is_filter

    @property
    def is_filter(self) -> bool:
        return self.group is not None or bool(self.tags)

    def __bool__(self) -> bool:
        return bool(self.names) or self.is_filter

    def admits(self, job: Job) -> bool:
        return self.group in (None, job.group) and set(self.tags) <= set(job.tags)

    def jobs(self, client: Client, suits: Callable[[Job], object] = lambda _: True) -> list[Job]:
        """Every name is looked up before anything is done. Of a group, only the jobs that the command `suits`."""
        if bool(self.names) == self.is_filter:
            raise click.UsageError("Name one or more jobs, or give --group or --tag.")
        if self.names:
            return list({job.id: job for job in map(client.job, self.names)}.values())
        if not (found := list(filter(self.admits, client.jobs()))):
            asked = [f"in the group {self.group!r}"] if self.group is not None else []
            asked += [f"tagged {tag!r}" for tag in self.tags]
            raise TunedeckError(f"No job is {' and '.join(asked)}. `tunedeck status` lists the jobs.", "not_found")
        return list(filter(suits, found))


def selecting(command: Callable[..., Any]) -> Callable[..., Any]:
    """Gives the command a `selection`."""

    @click.argument("job", nargs=-1, metavar="[JOB]...")
    @click.option("--group", help="The jobs of this group.")
    @click.option("--tag", "tags", multiple=True, help="The jobs with this tag. If repeated, with all of them.")
    @wraps(command)
    def with_selection(job: tuple[str, ...], group: str | None, tags: tuple[str, ...], **others: Any) -> Any:
        return command(selection=Selection(job, group, tags), **others)

    return with_selection


def each(jobs: Sequence[Job], act: Callable[[Job], object]) -> tuple[list[Job], int]:
    """The jobs that it was done to, and the exit status. One job's refusal does not stop the others."""
    done, refusals = [], []
    for job in jobs:
        try:
            act(job)
            done.append(job)
        except TunedeckError as error:
            if error.code in ("unavailable", "read_only", "login"):
                raise
            refusals.append(error)
    if refusals and not done:
        raise TunedeckError(" ".join(dict.fromkeys(map(str, refusals))), refusals[0].code)
    for refusal in refusals:
        note(f"Error: {refusal}")
    return done, int(bool(refusals))
