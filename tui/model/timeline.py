"""One run of a build as its kernels in order, and what differs between two builds. No I/O."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from protocol.state import Build, Job, Kernel

from .. import text

CHANGE, NOTICEABLE = 0.1, 0.01  # of a kernel's time and of its build's, from which it counts as changed
_OURS = ("cpu", "triton")


@dataclass(frozen=True)
class Part:
    """The kernels of one title and one kind, with all of their calls."""

    title: str
    maker: str  # ours, TVM's tuned or default one, or a library
    detail: str  # its precision or its library
    task: int | None
    calls: int
    ms: float
    of_limit: float | None  # how much of the speed that the machine allows it has in the model

    @property
    def key(self) -> tuple[str, str, str]:
        return self.title, self.maker, self.detail

    @property
    def made_by(self) -> str:
        return self.detail if self.maker == "a library" else ", ".join(filter(None, (self.maker, self.detail)))


@dataclass(frozen=True)
class Span:
    """One call, or several of one part that follow each other."""

    part: Part
    start_ms: float
    ms: float


@dataclass(frozen=True)
class Timeline:
    job: Job
    build: Build
    spans: list[Span]

    @classmethod
    def of(cls, job: Job, build: Build) -> "Timeline | None":
        """None for a build without a profile. One of an earlier release does not know the order of its calls."""
        singles = [_part(job, kernel) for kernel in build.kernels]
        parts: dict[tuple[str, str, str], Part] = {}
        for single in singles:
            parts[single.key] = _joined(parts[single.key], single) if single.key in parts else single
        calls = (singles[at] for at in build.run or [at for at, each in enumerate(singles) for _ in range(each.calls)])
        spans, start = [], 0.0
        for key, own in itertools.groupby(calls, lambda each: each.key):
            spans.append(Span(parts[key], start, sum(each.ms / each.calls for each in own)))
            start += spans[-1].ms
        return cls(job, build, spans) if start else None

    @property
    def ms(self) -> float:
        return self.spans[-1].start_ms + self.spans[-1].ms

    @property
    def parts(self) -> list[Part]:
        """In the order of their first calls."""
        return list({span.part.key: span.part for span in self.spans}.values())

    def cells(self, cell_ms: float) -> Iterator[dict[Part, float]]:
        """For each stretch of that length, the time that each part has in it."""
        cells: list[dict[Part, float]] = [{} for _ in range(max(1, round(self.ms / cell_ms)))]
        for span in self.spans:
            end = span.start_ms + span.ms
            for at in range(int(span.start_ms / cell_ms), min(len(cells), int(end / cell_ms) + 1)):
                if (inside := min(end, (at + 1) * cell_ms) - max(span.start_ms, at * cell_ms)) > 0:
                    cells[at][span.part] = cells[at].get(span.part, 0) + inside
        return filter(None, cells)


def _part(job: Job, kernel: Kernel) -> Part:
    library = kernel.library or (None if kernel.backend in (None, "tvm", *_OURS) else kernel.backend)
    of_tvm = "TVM, tuned" if kernel.source == "tuned" else "TVM's default"
    maker = "a library" if library else "ours" if kernel.backend in _OURS else of_tvm
    task = job.tasks[kernel.task] if kernel.task is not None and kernel.task < len(job.tasks) else None
    calls, ms = kernel.calls or 0, kernel.ms or 0
    of_limit = min(1, task.limit_ms * task.frequency * calls / ms) if task and task.limit_ms and ms else None
    title = text.one_line(text.kernel_name(kernel, job.tasks), 200)
    return Part(title, maker, library or kernel.precision or "", task.index if task else None, calls, ms, of_limit)


def _joined(one: Part, other: Part) -> Part:
    ms = one.ms + other.ms
    of_limit = (one.of_limit * one.ms + other.of_limit * other.ms) / ms if one.of_limit and other.of_limit else None
    return Part(one.title, one.maker, one.detail, one.task, one.calls + other.calls, ms, of_limit)


@dataclass(frozen=True)
class Change:
    """The parts of one title in two builds. Either may have none."""

    title: str
    own: Sequence[Part]
    other: Sequence[Part]

    @property
    def own_ms(self) -> float:
        return sum(each.ms for each in self.own)

    @property
    def other_ms(self) -> float:
        return sum(each.ms for each in self.other)

    @property
    def makers(self) -> str:
        now, before = map(_makers, (self.own, self.other))
        return now if now == before else f"{now}; there {before}"

    @property
    def difference(self) -> str:
        return f"{'+' if self.own_ms > self.other_ms else '-'}{text.latency(abs(self.own_ms - self.other_ms))}"


def _makers(parts: Sequence[Part]) -> str:
    if not parts[1:]:
        return parts[0].made_by if parts else "none"
    return ", ".join(f"{each.calls} {each.detail or each.maker}" for each in sorted(parts, key=lambda each: each.key))


def changes(own: Timeline, other: Timeline) -> list[Change]:
    """The kernels that are made otherwise or take another time, those that differ most first."""
    sides = own.parts, other.parts
    changed = []
    for title in dict.fromkeys(part.title for side in sides for part in side):
        change = Change(title, *([part for part in side if part.title == title] for side in sides))
        gap, most = abs(change.own_ms - change.other_ms), max(change.own_ms, change.other_ms)
        is_remade = {(e.key, e.calls) for e in change.own} != {(e.key, e.calls) for e in change.other}
        if is_remade or gap > max(CHANGE * most, NOTICEABLE * own.ms):
            changed.append(change)
    return sorted(changed, key=lambda each: -abs(each.own_ms - each.other_ms))
