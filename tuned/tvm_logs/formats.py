"""One line of any engine's log as a record."""

import hashlib
from collections.abc import Callable
from typing import Any

from msgspec import Raw, Struct, json
from msgspec.structs import replace

from protocol.causes import BY_TVM_NUMBER

from . import subjects
from .salvage import DESIGN_MARK
from .subjects import Subject

FAILED_SECONDS = 1e9
LAST_MOMENT = 1e11  # in Unix seconds; anything later is no time
MAX_SPELLINGS = 100_000
UNREADABLE = (ValueError, TypeError, LookupError, AttributeError, RecursionError)  # what `Formats.read` may raise

_NONE = Raw(b"null")
Workload = Callable[[int], tuple[str, str | None]]  # from a line's position to its workload and TVM version


class Record(Struct, gc=False):
    subject: Subject
    schedule: Raw  # JSON, in the engine's own terms
    seconds: float | None  # None if it failed, or was never run
    cause: str | None
    at: float | None
    text: bytes  # all of it, as it was written
    line: int

    def identity(self) -> str:
        """The same for a copy that TVM has read and written again, as it does when it picks the best."""
        facts = repr((self.subject.key, self.seconds, self.cause, self.at)).encode()
        return hashlib.blake2b(facts + bytes(self.schedule).replace(b" ", b""), digest_size=12).hexdigest()


class _Result(Struct, array_like=True, gc=False):
    costs: list[float]
    error: int
    total_seconds: float | None = None
    at: float | None = None


class _Measured(Struct, gc=False):
    """The keys of Ansor and of AutoTVM 0.1, then those of AutoTVM 0.2. A design has `layer` in place of `input`."""

    i: list[Raw] | None = None
    r: _Result | None = None
    v: str | float | None = None
    input: Raw = _NONE
    layer: Raw = _NONE
    config: Raw = _NONE
    result: _Result | None = None
    tvm_version: str | None = None


_MEASURED = json.Decoder(_Measured).decode
_TRACED = json.Decoder(tuple[int, tuple[Raw, list[float] | None, Raw, Raw]]).decode


def _outcome(costs: list[float] | None, error: int) -> tuple[float | None, str | None]:
    if error or (costs and max(costs) >= FAILED_SECONDS):
        return None, BY_TVM_NUMBER.get(error, "unknown_error")
    return (sum(costs) / len(costs) if costs and min(costs) >= 0 else None) or None, None


class Formats:
    """Only a task's first line is read in full, which is what makes this quick."""

    def __init__(self, workload: Workload) -> None:
        self._workload = workload
        self._subjects: dict[object, Subject] = {}

    def read(self, text: bytes, line: int) -> Record:
        if text[0] == ord("["):
            return self._traced(text, line)
        found = _MEASURED(text)
        if found.layer is not _NONE:
            spelling, schedule, result = bytes(found.layer), found.config, found.result
            text = DESIGN_MARK + text
        elif found.i is None:
            spelling, schedule, result = bytes(found.input), found.config, found.result
        elif len(found.i) == 2:
            spelling, schedule, result = bytes(found.i[0]), found.i[1], found.r
        else:
            spelling, schedule, result = b"[%b]" % b",".join(found.i[:3]), found.i[5], found.r
        if result is None:
            raise ValueError("it has no result")
        if not (subject := self._subjects.get(spelling)):
            # TVM notes how long each measurement took in all, and our exports leave that at 0.
            subject = replace(_subject(found, json.decode(spelling)), by_tunedeck=result.total_seconds == 0)
            self._keep(spelling, subject)
        seconds, cause = _outcome(result.costs, result.error)
        at = result.at if result.at and 0 < result.at < LAST_MOMENT else None
        return Record(subject, schedule, seconds, cause, at, text, line)

    def _traced(self, text: bytes, line: int) -> Record:
        position, (trace, costs, target, arguments) = _TRACED(text)
        spelling = (self._workload(position), bytes(target))
        if not (subject := self._subjects.get(spelling)):
            parts = map(json.decode, (trace, target, arguments))
            subject = self._keep(spelling, subjects.of_metaschedule(*spelling[0], *parts))
        return Record(subject, trace, *_outcome(costs, 0), None, text, line)

    def _keep(self, spelling: object, subject: Subject) -> Subject:
        if len(self._subjects) == MAX_SPELLINGS:
            self._subjects.clear()
        self._subjects[spelling] = subject
        return subject


def _subject(found: _Measured, task: Any) -> Subject:
    if found.layer is not _NONE:
        return subjects.of_layer(task, found.tvm_version)
    if found.i is None:
        return subjects.of_autotvm(task, found.tvm_version)
    return subjects.of_ansor(task, found.v) if len(found.i) == 2 else subjects.of_autotvm(task, "0.6 or older")
