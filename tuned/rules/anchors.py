"""Keeping a task's record true through many small wins.

Each best is timed on the scale of the one before, so their errors would multiply. On a busy machine, kernels that are
equally fast win in turn, and the record would fall without end. So a small gain counts only as far as it also shows
beside one earlier best, the anchor. This decides a winner's time, and never who wins.
"""

from dataclasses import dataclass

from ..wire.tuning import Best

CLEAR = 0.8  # a kernel that takes less than this of another's time is faster beyond doubt
BARELY = 0.9999  # of the last record, for a winner whose gain does not show beside the anchor


@dataclass(frozen=True)
class Chain:
    """The bests since an anchor. The anchor's time is relative, so that it follows a record that is revised."""

    anchor: str
    latest: str
    anchor_over_latest: float


def anchor_of(chain: Chain | None, best: Best) -> Best:
    """A best that did not come by a win, as after a restart or a rejection, is its own anchor."""
    if chain and chain.latest == best.schedule:
        return Best(chain.anchor, best.seconds * chain.anchor_over_latest)
    return best


def is_needed(anchor: Best, best: Best, winner_seconds: float) -> bool:
    return anchor.schedule != best.schedule and winner_seconds >= CLEAR * best.seconds


def least_seconds(shown: float, best: Best) -> float:
    """That a winner may be booked at, if it has shown no better time than this."""
    return min(shown, BARELY * best.seconds)


def continued(anchor: Best, winner: Best) -> Chain | None:
    """None if the winner is clearly faster than the anchor, and so becomes the next."""
    if winner.seconds < CLEAR * anchor.seconds:
        return None
    return Chain(anchor.schedule, winner.schedule, anchor.seconds / winner.seconds)
