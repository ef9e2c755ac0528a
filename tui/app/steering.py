"""The actions that change jobs: whom they are for, what to ask first, and what to say afterwards."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from protocol import Client, TunedeckError
from protocol.spec import parse_duration
from protocol.state import Job, Task

from .. import text

FOR_TASKS = ("pause", "resume", "raise_priority", "lower_priority")


@dataclass(frozen=True)
class Order:
    """A change for each of some jobs. `act` returns words for what it did."""

    jobs: Sequence[Job]
    act: Callable[[Client, Job], str]

    def carry_out(self, client: Client) -> str:
        """One job's refusal does not stop the others'."""
        done, refusals = [], []
        for job in self.jobs:
            try:
                done.append(self.act(client, job))
            except TunedeckError as error:
                if error.code == "unavailable":
                    raise
                refusals.append(str(error))
        if refusals:
            raise TunedeckError(
                " ".join([*refusals, *[f"Done for the other {text.counted(len(done), 'job')}."] * bool(done)])
            )
        return ". ".join(done) + "."


def names(jobs: Sequence[Job]) -> str:
    return ", ".join(text.one_line(job.name, 80) for job in jobs[:8]) + f" and {len(jobs) - 8} more" * (len(jobs) > 8)


def simple(verb: str, jobs: Sequence[Job], task: Task | None) -> Order:
    index = task.index if task else None

    def act(client: Client, job: Job) -> str:
        subject = f"task {task.title}" if task else job.name
        match verb:
            case "pause":
                client.pause(job.id, index)
                return f"Paused {subject}"
            case "resume":
                client.resume(job.id, index)
                return f"Resumed {subject}"
            case "cancel":
                client.cancel(job.id)
                return f"Cancelled {job.name}"
            case "remove":
                client.remove(job.id)
                return f"Removed {job.name}"
            case "build" | "build_tuned":
                return f"Started build {client.build(job.id, tuned=verb == 'build_tuned').id} of {job.name}"
        now = client.job(job.id)  # the screen may be a key press behind
        old = now.priority if index is None else now.tasks[index].priority
        client.set_priority(job.id, new := max(1, min(10, old + (1 if verb == "raise_priority" else -1))), index)
        return f"Priority {new} for {subject}"

    return Order(jobs, act)


def question(verb: str, jobs: Sequence[Job]) -> str | None:
    """What to ask before an action that cannot be undone."""
    if verb == "cancel":
        return f"Cancel {names(jobs)}? Tuning and any build stop. The trials so far are kept."
    if verb == "remove":
        trials = text.counted(sum(job.trials for job in jobs), "trial")
        return f"Remove {names(jobs)}? This deletes {trials}, the log and all builds."
    return None


def extension(jobs: Sequence[Job], answer: str) -> Order:
    """`answer` is a number of trials, a length of time, or the first and then the second."""
    found = re.fullmatch(r"(?:([0-9]{1,9})(?:$|[ ,]+(?=[0-9.]+ ?[a-z])))?(.*)", answer.strip().lower())
    trials, time = (int(found[1]) if found[1] else None, found[2]) if found else (None, "")
    if trials == 0 or not (trials or re.search("[a-z]", time)):
        raise TunedeckError("Say by how much: 500 for trials, 2h for time, or both as 500 2h.")
    seconds = parse_duration(time) if time else None
    amounts = " and ".join(filter(None, [text.counted(trials, "trial") if trials else "", time]))

    def act(client: Client, job: Job) -> str:
        client.extend(job.id, trials, seconds)
        return f"Extended {job.name} by {amounts}"

    return Order(jobs, act)
