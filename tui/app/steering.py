"""The actions that change jobs: whom they are for, what to ask first, and what to say afterwards."""

import re
import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from protocol import Client, TunedeckError
from protocol.assignments import assignments
from protocol.spec import parse_duration
from protocol.state import Job, JobState, Task

from .. import text
from ..model.job_tree import full_name

FOR_TASKS = ("pause", "resume", "raise_priority", "lower_priority")


@dataclass(frozen=True)
class Order:
    """A change for each of some jobs. `act` returns words for what it did."""

    jobs: Sequence[Job]
    act: Callable[[Client, Job], str]
    is_slow: bool = False

    def by_machine(self) -> dict[str | None, "Order"]:
        machines = dict.fromkeys(job.machine for job in self.jobs)
        return {name: replace(self, jobs=[job for job in self.jobs if job.machine == name]) for name in machines}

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
                " ".join([*refusals, *([f"Done for the other {text.counted(len(done), 'job')}."] if done else [])])
            )
        return ". ".join(done) + "."


def names(jobs: Sequence[Job]) -> str:
    return ", ".join(text.one_line(full_name(job), 80) for job in jobs[:8]) + (
        f" and {len(jobs) - 8} more" if len(jobs) > 8 else ""
    )


def suits(verb: str, job: Job) -> bool:
    """Whether a key on a group or a machine is meant for this job of it."""
    if verb in (*FOR_TASKS, "cancel"):
        return not job.ended and (verb == "cancel" or not job.watch)
    return job.ended if verb == "remove" else job.state == JobState.FAILED if verb == "retry" else not job.watch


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
            case "retry":
                client.retry(job.id)
                return f"Retrying {job.name}"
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


def shell_words(typed: str) -> tuple[str, ...]:
    try:
        return tuple(shlex.split(typed))
    except ValueError as error:
        raise TunedeckError(f"{error}. Quote as a shell would.") from error


def setting(jobs: Sequence[Job], answer: str) -> Order:
    if not (settings := assignments(shell_words(answer))):
        raise TunedeckError("Say what to set, as in trials=5000.")

    def act(client: Client, job: Job) -> str:
        client.set(job.id, **settings)
        return f"Changed {job.name}"

    return Order(jobs, act)


def cloning(jobs: Sequence[Job], answer: str) -> Order:
    settings = assignments(shell_words(answer))

    def act(client: Client, job: Job) -> str:
        made = client.clone(job.id, **settings)
        return f"Cloned {job.name} as job {made.id}, {made.name}"

    return Order(jobs, act, is_slow=True)


PROMPTS = {
    "extend": ("Extend {} by how much? Trials (500), time (2h), or both (500 2h).", extension),
    "set": ('Set what for {}? Give keys of a job file, as in trials=5000 tags=nightly note="for the demo".', setting),
    "clone": ("Clone {} with what changes, if any? Give keys of a job file, as in engine=ansor.", cloning),
}


def nonempty(answer: str) -> str:
    if not answer.strip():
        raise TunedeckError("Type an answer, or press Esc.")
    return answer.strip()


def drain_or_give_back(gpu: str, client: Client) -> str:
    drained = [each.gpu for each in client.devices() if each.gpu and each.gpu.drained]
    if any(gpu == str(each.index) or (not gpu.isdigit() and each.uuid.startswith(gpu)) for each in drained):
        return f"Gave back {client.drain(gpu, False)}."
    return f"Drained {client.drain(gpu)}."
