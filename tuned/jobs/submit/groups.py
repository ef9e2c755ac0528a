"""Taking in several jobs at once. Every model is loaded before any job is made, so they come whole or not at all."""

import contextlib
import dataclasses
import math
from collections import Counter
from collections.abc import AsyncIterator, Iterator
from dataclasses import dataclass

from msgspec.structs import replace

from protocol.errors import TunedeckError
from protocol.messages import Submit, SubmitGroup
from protocol.spec import MAX_COMPARED

from ...processes.launcher import Launcher
from ...resources.disk import Disk
from ...resources.in_flight import InFlight
from ...rules import comparison
from ...rules.job import JobRecord
from ...store.ledger import Ledger
from .. import names
from . import submission


@dataclass(frozen=True)
class PreparedGroup:
    ledger: Ledger
    command: SubmitGroup
    members: list[submission.Prepared]

    def add(self) -> list[JobRecord]:
        """Call this within a transaction."""
        group = self.command.specs[0].group or names.group_name(self.ledger, self.command.group)
        return [each.add(name, group) for each, name in zip(self.members, self.command.names, strict=True)]


@contextlib.asynccontextmanager
async def prepared(
    launcher: Launcher, in_flight: InFlight, disk: Disk, command: SubmitGroup
) -> AsyncIterator[PreparedGroup]:
    if len(command.names) != len(command.specs) or len({spec.group for spec in command.specs}) > 1:
        raise TunedeckError("A group takes one name for each job, and its jobs must not name different groups.")
    is_alone = len(command.specs) == 1  # it joins a group, and a name that it was given is meant exactly
    specs = [replace(s, name=s.name if is_alone else None, group=s.group or "unnamed") for s in command.specs]
    for spec, name in zip(specs, command.names, strict=True):
        with _blaming(name, is_alone):
            submission.check(launcher, disk, spec)
    async with contextlib.AsyncExitStack() as stack:
        members = []
        for spec, name in zip(specs, command.names, strict=True):
            with _blaming(name, is_alone):
                loading = submission.prepared(launcher, in_flight, disk, Submit(spec, command.env))
                members.append(await stack.enter_async_context(loading))
        if not is_alone:
            _check_heats(Counter(each.job.race.heat for each in members if each.job.race))
        yield PreparedGroup(launcher.ledger, command, _with_one_framework_time(members))


@contextlib.contextmanager
def _blaming(name: str, is_alone: bool) -> Iterator[None]:
    try:
        yield
    except TunedeckError as error:
        if is_alone:
            raise
        raise TunedeckError(f"No job was made, because of {name[:100]}: {error}", error.code, error.flags) from error


def _with_one_framework_time(members: list[submission.Prepared]) -> list[submission.Prepared]:
    """Jobs of one model are set against the same figure. That is its lowest, since a disturbance only adds time."""
    keys = [(comparison.heat(m.job.model, m.plan.model, m.job.device), m.job.threads, m.job.framework) for m in members]
    lowest = {
        key: min(each.job.framework_ms or math.inf for each, its in zip(members, keys, strict=True) if its == key)
        for key in keys
    }
    return [
        dataclasses.replace(each, job=replace(each.job, framework_ms=lowest[key]))
        for each, key in zip(members, keys, strict=True)
    ]


def _check_heats(sizes: Counter[str]) -> None:
    if sizes and max(sizes.values()) == 1:
        raise TunedeckError("A race is between jobs of one model on one device. Give several engines or settings.")
    if sizes and max(sizes.values()) > MAX_COMPARED:
        raise TunedeckError(f"A race takes {MAX_COMPARED} jobs of a model at most. Try fewer values.")
