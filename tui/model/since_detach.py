"""What changed since the last detach. The home keeps a note of how the jobs stood then."""

import contextlib
import os
import time
from collections.abc import Callable, Mapping

import msgspec

from protocol import Home
from protocol.state import Job

from .. import text
from .feeds import Frame
from .job_tree import full_name, key_of

NAMED = 2
Frames = Mapping[str | None, Frame]


class _Seen(msgspec.Struct):
    state: str
    trials: int
    tasks_ms: float | None
    findings: list[str]


class _Note(msgspec.Struct):
    at: float
    jobs: dict[str, _Seen]  # by their keys


def _read(home: Home) -> _Note | None:
    try:
        return msgspec.json.decode((home.path / "detach.json").read_bytes(), type=_Note)
    except (OSError, msgspec.DecodeError):
        return None


def _heard_from(frames: Frames) -> tuple[dict[str, Job], Callable[[str], bool]]:
    """The jobs of the machines that have answered, and whether a key is of one of those machines."""
    live = {name or "": frame for name, frame in frames.items() if frame.epoch}
    jobs = {str(key_of(job)): job for frame in live.values() for job in frame.jobs.values()}
    return jobs, lambda key: key.rpartition(":")[0] in live


def remember(home: Home, frames: Frames) -> None:
    (jobs, is_heard), note = _heard_from(frames), _read(home)
    if not any(frame.epoch for frame in frames.values()):
        return
    seen = {key: was for key, was in note.jobs.items() if not is_heard(key)} if note else {}
    for key, job in jobs.items():
        seen[key] = _Seen(job.state, job.trials, job.estimate_ms and job.tasks_ms, [f.code for f in job.findings])
    with contextlib.suppress(OSError):
        fresh = home.path / f".detach-{os.getpid()}"
        fresh.write_bytes(msgspec.json.encode(_Note(time.time(), seen)))
        fresh.replace(home.path / "detach.json")


def news(home: Home, frames: Frames) -> str | None:
    """The worst news first. None on a first attach."""
    (jobs, is_heard), note = _heard_from(frames), _read(home)
    if not note:
        return None
    pairs = [(job, note.jobs.get(key, _Seen("", 0, None, []))) for key, job in jobs.items()]
    parts = []
    for state in ("failed", "done", "cancelled", "paused"):
        if names := [text.one_line(full_name(job), 30) for job, was in pairs if job.state == state != was.state]:
            parts.append(f"{' and '.join(names) if len(names) <= NAMED else text.counted(len(names), 'job')} {state}")
    if raised := sum(found.code not in was.findings for job, was in pairs for found in job.to_do):
        parts.append(text.counted(raised, "new finding"))
    gains = [
        (1 - job.tasks_ms / was.tasks_ms, full_name(job)) for job, was in pairs if job.estimate_ms and was.tasks_ms
    ]
    for gain, name in sorted(gains, reverse=True)[:NAMED]:
        parts += [f"{text.one_line(name, 30)} takes {gain:.0%} less"] if gain >= 0.005 else []
    counts = {
        "trial": sum(max(0, job.trials - was.trials) for job, was in pairs),
        "new job": len(jobs.keys() - note.jobs.keys()),
        "removed job": sum(map(is_heard, note.jobs.keys() - jobs.keys())),
    }
    parts += [text.counted(count, thing) for thing, count in counts.items() if count]
    away = text.duration(max(0, time.time() - note.at))
    silent = ", ".join(name for name, frame in frames.items() if name and not frame.epoch)
    told = f"Since you left {away} ago: {', '.join(parts) or 'nothing has changed'}."
    return f"{told} No word yet from {silent}." if silent else told
