"""What a tuned library is made from."""

from dataclasses import dataclass, field, replace

from ...rules.job import JobRecord
from ...wire.building import Lowering, Records


@dataclass(frozen=True)
class Selection:
    job: JobRecord  # as it stood when this was selected
    groups: list[Records]  # each record to apply, with any that go with it
    won: list[int]  # the contests that go to their libraries, or to the engine
    runners_up: Records  # those that could take the place of their task's, the fastest first
    lowerings: list[Lowering] = field(default_factory=list)  # under the precision auto

    @property
    def records(self) -> Records:
        return [record for group in self.groups for record in group]

    @property
    def tasks(self) -> set[int]:
        """The tasks whose records are applied."""
        lowered = (record for each in self.lowerings for record in each.records)
        return {record["task"] for record in (*self.records, *lowered)}

    def with_records(self, records: Records) -> "Selection":
        """With each of these in the place of its task's."""
        own = {record["task"]: record for record in records}
        return replace(self, groups=[[own[record["task"]] for record in group] for group in self.groups])
