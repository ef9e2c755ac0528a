"""Whether a candidate is its task's new best. Nothing else picks one."""

from ..wire.tuning import Timing
from .faster import is_faster

REVISED = 0.9  # a best that now takes less than this of its record was timed while the machine was slow
STALLED = 1.5  # a best that now takes more than this of its record gives no scale to book a gain on


def scaled(timing: Timing, record_seconds: float | None) -> float:
    """A time that was taken beside a rival, on the scale of that rival's record. That takes the machine's drift out."""
    if not (record_seconds and timing.rival_seconds):
        return timing.seconds
    return timing.seconds * record_seconds / timing.rival_seconds


def is_stalled(timing: Timing, record_seconds: float | None) -> bool:
    """Whatever slowed the rival so much may have spared the candidate."""
    return bool(record_seconds and timing.rival_seconds and timing.rival_seconds > STALLED * record_seconds)


def revised_record(timing: Timing, record_seconds: float) -> float | None:
    """The rival's new record, if it proved clearly faster than its old one."""
    return timing.rival_seconds if timing.rival_seconds and timing.rival_seconds < REVISED * record_seconds else None


def may_win(seconds: float, best_seconds: float | None) -> bool:
    """Whether it is worth a second timing and a check."""
    return best_seconds is None or is_faster([seconds], [best_seconds])


def standing(first: float, second: float) -> float:
    """A challenger stands at the slower of its two timings, so that one lucky timing never wins."""
    return max(first, second)


def wins(first: float, second: float, best_seconds: float | None) -> bool:
    """If its output is right."""
    return best_seconds is None or is_faster([first, second], [best_seconds] * 2, by=0)
