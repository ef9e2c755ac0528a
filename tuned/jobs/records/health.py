"""Watching a job's trials for what the user should know."""

import time
from collections import deque

from msgspec.structs import replace

from ...rules import findings, lifecycle, relevance
from ...store import Measured
from ...store.ledger import Ledger

NOISE_WINDOW = 1.5  # core-seconds of timing
NOISY, QUIET = 0.2, 0.1
FAILURE_WINDOW, FEWEST_FAILURES = 40, 6
FAILING, MENDED = 0.3, 0.15
SHARE_WINDOW, SHORTEST_SHARE_WINDOW = 120.0, 3.0  # seconds


class Health:
    def __init__(self, ledger: Ledger, job: int) -> None:
        self._ledger, self._id = ledger, job
        self._load = (0.0, 0.0)
        self._spent: deque[tuple[float, float]] = deque()  # the clock, and the job's tuning time

    def after_trial(self, trial: Measured) -> None:
        self._watch_load(trial)
        if trial.cause or self._has(findings.FAILING_TRIALS):
            self.watch_failures()
        self.note_coverage()

    def note_coverage(self) -> None:
        job = self._ledger.jobs[self._id]
        needed = (task for task in lifecycle.open_tasks(job) if task.weight and not task.stands_by)
        covered = (task.trials or task.record_ms for task in needed)
        if job.covered_seconds is None and all(covered):
            schedule = replace(job.schedule, last_ms=job.tasks_ms)
            self._ledger.update(job.id, covered_seconds=job.tuning_seconds, schedule=schedule)
        if self._has(findings.RECORDS_UNMATCHED) and not relevance.has_unmatched_tasks(job):
            self._ledger.set_finding(job.id, findings.RECORDS_UNMATCHED, None)

    def real_share(self) -> float | None:
        """The part of the last two minutes in which the job had the device."""
        job, now = self._ledger.jobs[self._id], time.monotonic()
        self._spent.append((now, job.tuning_seconds))
        while now - self._spent[0][0] > SHARE_WINDOW and len(self._spent) > 2:
            self._spent.popleft()
        then, spent = self._spent[0]
        return (
            round(min(1, (job.tuning_seconds - spent) / (now - then)), 2)
            if now - then > SHORTEST_SHARE_WINDOW
            else None
        )

    def stopped(self) -> None:
        self._spent.clear()

    def _has(self, code: str) -> bool:
        return findings.has(self._ledger.jobs[self._id].findings, code)

    def watch_failures(self) -> None:
        causes = self._ledger.store.records.latest_causes(self._id, FAILURE_WINDOW)
        failed = sum(map(bool, causes))
        failing = failed >= FEWEST_FAILURES and failed / len(causes) >= FAILING
        if failing or (self._has(findings.FAILING_TRIALS) and failed / len(causes) >= MENDED):
            self._ledger.set_finding(self._id, findings.FAILING_TRIALS, findings.failing_trials(self._id, causes))
        else:
            self._ledger.set_finding(self._id, findings.FAILING_TRIALS, None)

    def _watch_load(self, trial: Measured) -> None:
        total, foreign = self._load = (self._load[0] + trial.core_seconds, self._load[1] + trial.foreign_seconds)
        if total < NOISE_WINDOW:
            return
        self._load, share = (0.0, 0.0), foreign / total
        if share < QUIET:
            self._ledger.set_finding(self._id, findings.NOISY_TIMINGS, None)
        elif share > NOISY and not self._has(findings.NOISY_TIMINGS):
            self._ledger.set_finding(self._id, findings.NOISY_TIMINGS, findings.noisy_timings(share))
