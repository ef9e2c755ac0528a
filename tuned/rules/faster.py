"""The one test of whether a kernel or a build is faster than another."""

import math
import statistics
from collections.abc import Sequence

TIE = 0.005  # of the other's time; anything closer is equally fast
CLEARLY = 0.03  # before people are told so, as where a process's memory happens to lie can be worth a few percent
CHANCE = 0.02  # at most, that one of two equals wins as many turns


def is_faster(one: Sequence[float], other: Sequence[float], by: float = TIE) -> bool:
    """Whether `one` saves more than the share `by` of the other's time. Each has a time for every turn that it took.

    It must save that in the median, and half of it in more turns than chance explains. Of a few, that takes them all.
    """
    savings = [1 - own / theirs for own, theirs in zip(one, other, strict=False) if own and theirs]
    turns = len(savings)
    lost = sum(saving <= by / 2 for saving in savings)
    chance = sum(math.comb(turns, count) for count in range(lost + 1)) / 2**turns
    return bool(savings) and (not lost or chance <= CHANCE) and statistics.median(savings) > by
