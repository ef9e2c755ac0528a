"""Which records of a folder may serve a task, what to say of those that do not, and which of them a job improves on."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from protocol.record_files import DEFAULT, Entry, RecordFile, Setting
from protocol.state import JobState, Task, TaskState

from .faster import CLEARLY, is_faster
from .job import JobRecord, RpcDevice

MOST_NAMED = 3  # tasks, in a note


def setting_of(job: JobRecord, tvm: str, device: str) -> Setting:
    """A remote device goes by its key, without its tracker's address."""
    model = next(filter(None, map(job.target.get, ("arch", "mcpu", "mtriple"))), "")
    return Setting(
        engine=job.engine,
        tvm=tvm,
        device=job.device.key if isinstance(job.device, RpcDevice) else device,
        target=f"{job.target['kind']} {model}".strip(),
        threads=job.threads,
        precision=job.precision,
    )


def entry_of(task: Task, workload: str, kernel: Any = DEFAULT, ms: float | None = None) -> Entry:
    return Entry(
        label=task.title,
        shapes=", ".join("x".join(map(str, shape)) or "1" for shape in task.shapes),
        workload=hashlib.sha256(workload.encode()).hexdigest()[:12],
        ms=float(f"{ms:.3g}") if ms else None,
        kernel=kernel,
    )


def is_optional(task: Task) -> bool:
    """Whether a build calls it only if it beats another task. It then has a record."""
    return task.contender or task.alternative_to is not None


@dataclass(frozen=True)
class Folder:
    """As one job sees it."""

    files: Sequence[RecordFile]
    setting: Setting
    workloads: Sequence[str]  # by task

    @property
    def own_files(self) -> list[RecordFile]:
        return [each for each in self.files if each.setting == self.setting]

    def own(self, task: Task) -> list[Entry]:
        """The task's results in the job's own setting."""
        return self._of_task(task, [entry for file in self.own_files for entry in file.entries])

    def starts(self, task: Task) -> list[Entry]:
        """Its results in other settings, and those of its operator with something else fused into it."""
        usable = [each for each in self.files if not self._why_unusable(each.setting)]
        nearest_first = sorted(usable, key=lambda each: len(self._differences(each.setting)))
        found = [entry for file in nearest_first for entry in self._of_task(task, file.entries)]
        operator = task.title.partition(" +")[0]
        found += [each for file in nearest_first for each in file.entries if each.label.partition(" +")[0] == operator]
        own = self.own(task)
        return [each for at, each in enumerate(found) if each not in (*own, *found[:at])]

    def _of_task(self, task: Task, entries: Sequence[Entry]) -> list[Entry]:
        """Retraining changes a workload that has a scalar folded into it, but not its label or its shapes."""
        wanted = entry_of(task, self.workloads[task.index])
        exact = [each for each in entries if each.workload == wanted.workload]
        return exact or [each for each in entries if (each.label, each.shapes) == (wanted.label, wanted.shapes)]

    def _why_unusable(self, other: Setting) -> str | None:
        if other.engine != self.setting.engine:
            return f"{other.engine}, not {self.setting.engine}"
        if other.target.partition(" ")[0] != self.setting.target.partition(" ")[0]:
            return f"{other.target}, not {self.setting.target}"
        return None

    def _differences(self, other: Setting) -> list[str]:
        pairs = {name: (getattr(other, name), getattr(self.setting, name)) for name in Setting.__struct_fields__}
        return [f"{name} {theirs}, not {ours}" for name, (theirs, ours) in pairs.items() if theirs != ours]

    def unfit(self, job: JobRecord) -> list[str]:
        """A sentence for each thing that did not fit. Other settings' files matter only while a task lacks a result."""
        tasks_by_reason = defaultdict(list)
        for task in job.current_tasks:
            if task.misfit:
                tasks_by_reason[task.misfit].append(task.title)
        notes = []
        for file in self.files if tasks_by_reason else ():
            if why := self._why_unusable(file.setting):
                notes.append(f"{file.name} is not used, because it is for {why}")
            elif differences := self._differences(file.setting):
                notes.append(f"{file.name} is only a start for tuning, because it has {'; '.join(differences)}")
        if any(not self._why_unusable(each.setting) for each in self.files):
            notes += [f"{_listed(titles)}: {why}" for why, titles in tasks_by_reason.items()]
        used = [entry for task in job.current_tasks for entry in self.own(task)]
        for file in self.own_files:
            if spare := [each.label for each in file.entries if each not in used]:
                notes.append(f"{file.name} has results for what this model does not compute: {_listed(spare)}")
        return notes

    def updated(self, job: JobRecord, applied: Mapping[int, Entry], entries: Sequence[Entry]) -> list[Entry]:
        """`entries`, with what the job adds to them or improves on. `applied` are the records that a build takes."""
        kept = list(entries)
        has_searched = job.stage == JobState.DONE and job.trials > 0
        for task in job.current_tasks:
            default = entry_of(task, self.workloads[task.index], DEFAULT, task.untuned_ms)
            if task.index not in applied and (is_optional(task) or task.ended == TaskState.SKIPPED or not has_searched):
                continue
            new = applied.get(task.index, default)
            if (old := self.own(task)) and not _improves(task, new, old):
                continue
            kept = [*(each for each in kept if each.workload != new.workload), new]
        return kept


def _improves(task: Task, new: Entry, old: Sequence[Entry]) -> bool:
    """By times of this job where it has them, because one machine's differ from day to day."""
    if any(each.kernel == new.kernel for each in old):
        return False
    if task.misfit:
        return True
    old_ms = task.recorded_ms or min((each.ms for each in old if each.ms), default=None)
    return bool(task.trials and new.kernel != DEFAULT and is_faster([new.ms or 0], [old_ms or 0], CLEARLY))


def idle_options(job: JobRecord) -> list[Task]:
    """The open tasks that compete only with recorded ones. The folder would have them if they had won."""
    recorded = {task.index for task in job.tasks if task.ended == TaskState.RECORDED}
    layers = [contest for contest in job.contests if contest.layer is not None]

    def is_idle(task: Task) -> bool:
        usual = task.index if task.alternative_to is None else task.alternative_to
        if job.tasks[usual].contender:
            return all(contest.layer in recorded for contest in layers if usual in contest.leaves)
        return usual in recorded

    return [task for task in job.tasks if is_optional(task) and not task.ended and is_idle(task)]


def _listed(titles: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(titles))
    more = f" and {len(distinct) - MOST_NAMED} more" if distinct[MOST_NAMED:] else ""
    return ", ".join(distinct[:MOST_NAMED]) + more
