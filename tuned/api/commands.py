"""One small handler for each command that changes a job: check, act, reply. Each runs in a transaction."""

import json
import os
from collections.abc import Callable
from typing import Any

from msgspec.structs import replace

from protocol import messages as m
from protocol import units
from protocol.errors import TunedeckError
from protocol.jobfile import dotted
from protocol.state import Build, Group, Job, JobState, Task, TaskState

from ..jobs.build import first
from ..jobs.records import watching
from ..jobs.submit import job_settings
from ..resources.gpu_inventory import Gpus
from ..rules import first_build, gpu_selection, lifecycle, progress, task_filter
from ..rules.job import JobRecord
from ..rules.lifecycle import Event
from ..store.ledger import Ledger

MAX_PENDING_BUILDS = 4  # for each job


class Commands:
    """The commands of one request. `who` goes into the history of every job that it touches."""

    def __init__(self, ledger: Ledger, gpus: Gpus, stall_seconds: float, who: str) -> None:
        self._ledger, self._gpus, self._stall_seconds, self._who = ledger, gpus, stall_seconds, who

    def apply(self, command: m.Change) -> object:
        handler: Callable[[Any], object] = getattr(self, f"_{command.__struct_config__.tag}")
        return handler(command)

    def note(self, job: JobRecord, what: str) -> list[int]:
        self._ledger.store.add_history(job.id, self._who, what)
        self._ledger.log(job.id, "info", f"{what[0].upper()}{what[1:]} ({self._who})")
        return [job.id]

    def submitted(self, job: JobRecord) -> Job:
        self.note(job, "submitted")
        return self._ledger.view(job.id)

    def submitted_group(self, jobs: list[JobRecord]) -> Group:
        return Group(group=jobs[0].group or "", jobs=[self.submitted(job) for job in jobs])

    def _pause(self, command: m.Pause) -> list[int]:
        jobs = self._jobs(command)
        for job in jobs:
            self._steer(job, Event.PAUSE, command.task, "paused", paused=True)
            if command.task is None:
                self._ledger.update(job.id, imports_while_paused=False)
        return [job.id for job in jobs]

    def _resume(self, command: m.Resume) -> list[int]:
        jobs = self._jobs(command)
        for job in jobs:
            self._steer(job, Event.RESUME, command.task, "resumed", paused=False)
            if command.task is not None:
                self._reopen(job, _find_task(self._ledger.jobs[job.id], command.task), TaskState.SKIPPED)
        return [job.id for job in jobs]

    def _priority(self, command: m.SetPriority) -> list[int]:
        job = self._ledger.find(command.job)
        self._steer(
            job, Event.REPRIORITIZE, command.task, f"priority set to {command.priority}", priority=command.priority
        )
        return [job.id]

    def _extend(self, command: m.Extend) -> list[int]:
        job = self._ledger.find(command.job)
        lifecycle.require_own(job, "extend")
        budget = progress.extended(job, command.trials, command.seconds)
        if job.end_reason == "nothing_to_tune":
            raise TunedeckError(f"{job.name} has no schedule left to try, so more budget would not be spent.")
        self._ledger.cancel_builds(job.id, final_only=True)
        self._leave_lost_race(job)
        self._ledger.move(job.id, Event.EXTEND, budget=budget, end_reason=None, error=None, last_gain_trial=job.trials)
        if job.ended or job.stage == JobState.BUILDING or all(task.ended for task in job.tasks):
            for task in job.tasks:
                self._reopen(job, task)
        progress.require_more_tuning(self._ledger.jobs[job.id])  # a refusal undoes the transaction
        amounts = [
            f"{command.trials} trials" if command.trials else "",
            units.duration(command.seconds) if command.seconds else "",
        ]
        return self.note(job, f"extended by {' and '.join(filter(None, amounts))}")

    def _retry(self, command: m.Retry) -> list[int]:
        job = self._ledger.find(command.job)
        lifecycle.require_own(job, "retry")
        if job.stage not in (JobState.FAILED, JobState.CANCELLED):
            hint = f"`tunedeck extend {job.id} --trials N` goes on with it" if job.ended else "it has not failed"
            raise TunedeckError(f"Cannot retry {job.name}: it is {job.stage}, so {hint}.", "wrong_state")
        budget = job.budget
        if job.end_reason == "failures":
            budget = progress.refunded(budget, job.trials, job.tuning_seconds)
        self._leave_lost_race(job)
        self._ledger.move(job.id, Event.RETRY, budget=budget, end_reason=None, error=None, last_gain_trial=job.trials)
        for task in job.tasks:
            self._reopen(job, task)
            self._ledger.update_task(job.id, task.index, last_gain_trial=task.trials)
        return self.note(job, "retried")

    def _set(self, command: m.Set) -> list[int]:
        job = self._ledger.find(command.job)
        lifecycle.require_own(job, "set")
        settings = {dotted(key): value for key, value in command.settings.items()}
        job_settings.change(self._ledger, job, settings)
        if job.stage == JobState.BUILDING and not progress.ending(self._ledger.jobs[job.id]):
            self._ledger.cancel_builds(job.id, final_only=True)
            self._ledger.move(job.id, Event.EXTEND, end_reason=None)
        # Watchers read the log, and a notify command often holds a token.
        told = (key if key == "notify" else f"{key} = {json.dumps(value)}" for key, value in settings.items())
        return self.note(job, f"set {', '.join(told)}")

    def _build(self, command: m.StartBuild) -> Build:
        job = self._ledger.find(command.job)
        lifecycle.require_own(job, "build")
        if sum(build.job == job.id for build in self._ledger.pending_builds.values()) >= MAX_PENDING_BUILDS:
            raise TunedeckError(f"{job.name} has {MAX_PENDING_BUILDS} builds waiting already. Let them finish.")
        current = None if command.tuned else first_build.still_current(job)
        if current and (made := self._ledger.store.build(current.id)) and os.path.exists(made.library or ""):
            return made
        if not command.tuned and first_build.is_awaited(job) and (under_way := first.pending(self._ledger, job.id)):
            self._ledger.put_build(build := replace(under_way, scheduled=False))  # a pause no longer holds it
        else:
            build = self._ledger.queue_build(job.id, force_tuned=command.tuned)
        self.note(job, f"build {build.id} requested")
        return build

    def _watch(self, command: m.Watch) -> Job:
        known = set(self._ledger.jobs)
        if (job := watching.add(self._ledger, command, self._stall_seconds)).id not in known:
            self.note(job, "watch begun")
        return self._ledger.view(job.id)

    def _cancel(self, command: m.Cancel) -> list[int]:
        job = self._ledger.find(command.job)
        self._ledger.move(job.id, Event.CANCEL, end_reason="cancelled")
        self._ledger.cancel_builds(job.id)
        return self.note(job, "cancelled")

    def _remove(self, command: m.Remove) -> list[int]:
        job = self._ledger.find(command.job)
        if not job.ended:
            raise TunedeckError(
                f"{job.name} is {lifecycle.job_state(job)}, and removing it deletes its trials and builds. "
                f"If you mean that, run `tunedeck cancel {job.id}` first.",
                "wrong_state",
            )
        self._ledger.cancel_builds(job.id)
        del self._ledger.jobs[job.id]  # its files and trials are left to the tidier
        return [job.id]

    def _drain(self, command: m.Drain) -> str:
        if command.device == "cpu":
            raise TunedeckError("Only a GPU can be drained. `tunedeck pause --all` frees the CPU.")
        known = self._gpus
        gpu = gpu_selection.one(list(known.found.values()), command.device)
        self._ledger.store.set_drained(gpu.uuid, command.drained)
        self._ledger.after_commit(known.note_drained)
        for job in [job for job in self._ledger.jobs.values() if gpu.uuid in job.gpus and not job.ended]:
            self.note(job, f"GPU {gpu.index} {'drained' if command.drained else 'given back'}")
        return gpu.uuid

    def _jobs(self, command: m.Pause | m.Resume) -> list[JobRecord]:
        if command.job is not None:
            return [self._ledger.find(command.job)]
        if command.task is not None:
            raise TunedeckError("A task belongs to one job. Name the job.")
        return [job for job in self._ledger.jobs.values() if not job.ended and not job.watch]

    def _steer(self, job: JobRecord, event: Event, task: m.Ref | None, what: str, **fields: Any) -> None:
        lifecycle.next_stage(job, event)
        if task is None:
            changed = self._ledger.update(job.id, **fields)
        else:
            found = _find_task(job, task)
            changed, what = self._ledger.update_task(job.id, found.index, **fields), f"task {found.title} {what}"
        if changed != job:
            self.note(job, what)

    def _leave_lost_race(self, job: JobRecord) -> None:
        if job.race and job.race.lost:
            self._ledger.update(job.id, race=None)

    def _reopen(self, job: JobRecord, task: Task, *also: TaskState) -> None:
        if task.ended in (TaskState.FAILED, TaskState.CONVERGED, TaskState.OUTDONE, TaskState.RECORDED, *also):
            reopened = replace(task, ended=None, error=None, last_gain_trial=task.trials)
            self._ledger.put_task(job.id, *task_filter.capped([reopened], job.budget.task_trials))


def _find_task(job: JobRecord, ref: m.Ref) -> Task:
    named = [task for task in job.current_tasks if str(ref) in (str(task.index), task.name, task.label)]
    if len(named) == 1:
        return named[0]
    if named:
        raise TunedeckError(
            f"Several tasks are called {ref!r}. Give a number: {', '.join(str(t.index) for t in named)}."
        )
    hint = f"`tunedeck status {job.id}` lists them" if job.tasks else "it has none until its model has been imported"
    raise TunedeckError(f"{job.name} has no task {ref!r}; {hint}.", "not_found")
