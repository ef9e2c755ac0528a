"""Showing a run's job until it has its build, and asking for one in time for a deadline."""

import sys
import time

from protocol import Client, TunedeckError
from protocol.client import POLL_SECONDS
from protocol.state import Job, JobState
from tuned.rules import deadlines

from .... import text
from ...output import note
from ...progress import stamped, ticking

LINE_SECONDS = 30  # between two lines of progress in a log


def until_built(client: Client, job: Job, deadline: float | None) -> Job:
    """The job once it has ended, or once it is paused for the deadline and has built what it has."""
    log, last_build = _Log(client, job), None
    with ticking(True) as show:
        began = time.time()
        while not job.ended:
            left = deadline and deadline - time.time()
            if last_build and job.last_build and job.last_build.id == last_build:
                break
            if left is not None and left < deadlines.DELIVERY_SECONDS:
                if job.best_build is None:
                    raise TunedeckError("The deadline came before any build. The same command goes on.", "timeout")
                break
            if left is not None and not last_build and job.stage == JobState.TUNING and left < deadlines.for_build(job):
                note("Tuning stops, to leave time for the build.")
                client.pause(job.id)
                last_build = client.build(job.id).id
            line = "Building" if last_build else _progress(job)
            show(line, began)
            log.tell(job, line)
            time.sleep(POLL_SECONDS)
            job = client.job(job.id)
    log.tell(job, None)
    return job


def _progress(job: Job) -> str:
    if job.state != JobState.TUNING or job.waiting_for:
        return f"Preparing: {job.preparing.step}" if job.preparing and not job.waiting_for else text.activity(job)
    left = f", {text.time_left(job)} {text.rough(job.eta_seconds)} left" if job.eta_seconds else ""
    return f"Tuning: {text.trials(job)} trials{left}; {text.result(job)}"


class _Log:
    """The job's warnings and errors, and where there is no terminal its progress."""

    def __init__(self, client: Client, job: Job) -> None:
        self._client, self._shown, self._shown_at = client, "", 0.0
        self._has_offered = False
        self._after = max((line.number for line in client.logs(job.id, limit=1)), default=0) if job.tasks else 0

    def tell(self, job: Job, progress: str | None) -> None:
        for line in self._client.logs(job.id, self._after):
            self._after = line.number
            if line.level != "info" and not (job.error and job.error in line.text):
                note(text.log_line(line))
        if not self._has_offered and not job.ended and job.first_build:
            result = text.build_result(job.first_build, job.framework)
            note(f"Build {job.first_build.id}: {result}. It is ready to use in {job.best_path} while tuning goes on.")
            self._has_offered = True
        if not progress or sys.stderr.isatty():
            return
        step = "Tuning" if progress.startswith("Tuning") else progress
        if step != self._shown or time.monotonic() - self._shown_at >= LINE_SECONDS:
            self._shown, self._shown_at = step, time.monotonic()
            note(stamped(progress))
