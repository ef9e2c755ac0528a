"""How a comparison is put into words, in the TUI, the CLI and a report alike."""

import json
from typing import Any

from protocol.state import Compared, ModelComparison

from . import text


def ranked(found: ModelComparison) -> list[Compared]:
    return sorted(found.jobs, key=lambda job: job.latency_ms or float("inf"))


def verdict(found: ModelComparison) -> str:
    timed = [job for job in ranked(found) if job.latency_ms]
    if len(timed) < 2:
        return f"{timed[0].name} takes {text.latency(timed[0].latency_ms)}." if timed else "Nothing was timed."
    if found.winner is None:
        tied = [job.name for job in timed if not job.behind]
        tied = tied if tied[1:] else [job.name for job in timed[:2]]
        return f"No winner: {', '.join(tied[:-1])} and {tied[-1]} are within the noise of each other."
    first = next(job for job in timed if job.id == found.winner)
    second = next(job for job in timed if job is not first)
    return f"{first.name} wins: it is {text.versus(first.latency_ms, second.latency_ms)} than {second.name}."


def summary(found: ModelComparison) -> str:
    times = [f"{job.name} {text.latency(job.latency_ms)}" for job in ranked(found) if job.latency_ms]
    times += [f"{found.framework} {text.latency(found.framework_ms)}"] if found.framework_ms else []
    return " ".join([verdict(found), *([f"In turns: {', '.join(times)}."] if times[1:] else []), *found.notes])


def against_framework(found: ModelComparison, job: Compared) -> str:
    return "the same" if job.versus_framework == "same" else text.versus(job.latency_ms, found.framework_ms)


def spread(job: Compared) -> str:
    return f"{text.latency(job.low_ms)} to {text.latency(job.high_ms)}" if job.latency_ms else text.UNKNOWN


def setting(value: Any) -> str:
    return "default" if value is None else value if isinstance(value, str) else json.dumps(value)
