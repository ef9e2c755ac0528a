"""What changed since the last detach. The home keeps a note of how the jobs stood then."""

import contextlib
import os
import time
from collections.abc import Mapping

import msgspec

from protocol import Home
from protocol.state import Job

from .. import text

NAMED = 2


class _Seen(msgspec.Struct):
    state: str
    trials: int
    tasks_ms: float | None
    findings: list[str]


class _Note(msgspec.Struct):
    at: float
    jobs: dict[int, _Seen]


def remember(home: Home, jobs: Mapping[int, Job]) -> None:
    seen = {
        job.id: _Seen(job.state, job.trials, job.estimate_ms and job.tasks_ms, [f.code for f in job.findings])
        for job in jobs.values()
    }
    with contextlib.suppress(OSError):
        fresh = home.path / f".detach-{os.getpid()}"
        fresh.write_bytes(msgspec.json.encode(_Note(time.time(), seen)))
        fresh.replace(home.path / "detach.json")


def news(home: Home, jobs: Mapping[int, Job]) -> str | None:
    """The worst news first. None on a first attach."""
    try:
        note = msgspec.json.decode((home.path / "detach.json").read_bytes(), type=_Note)
    except (OSError, msgspec.DecodeError):
        return None
    pairs = [(job, note.jobs.get(job.id, _Seen("", 0, None, []))) for job in jobs.values()]
    parts = []
    for state in ("failed", "done", "cancelled", "paused"):
        if names := [text.one_line(job.name, 30) for job, was in pairs if job.state == state != was.state]:
            parts.append(f"{' and '.join(names) if len(names) <= NAMED else text.counted(len(names), 'job')} {state}")
    if raised := sum(found.code not in was.findings for job, was in pairs for found in job.findings):
        parts.append(text.counted(raised, "new finding"))
    gains = [(1 - job.tasks_ms / was.tasks_ms, job.name) for job, was in pairs if job.estimate_ms and was.tasks_ms]
    for gain, name in sorted(gains, reverse=True)[:NAMED]:
        parts += [f"{text.one_line(name, 30)} takes {gain:.0%} less"] * (gain >= 0.005)
    counts = {
        "trial": sum(max(0, job.trials - was.trials) for job, was in pairs),
        "new job": len(jobs.keys() - note.jobs.keys()),
        "removed job": len(note.jobs.keys() - jobs.keys()),
    }
    parts += [text.counted(count, thing) for thing, count in counts.items() if count]
    away = text.duration(max(0, time.time() - note.at))
    return f"Since you left {away} ago: {', '.join(parts) or 'nothing has changed'}."
