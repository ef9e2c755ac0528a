"""Choosing a precision for each layer, for the least time within a limit on the error.

The harm of each option is known alone, and harms roughly add up. That puts the options in order. The limit itself is
only ever judged on a whole mixture.
"""

import bisect
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

FURTHER_TRIES = 8  # of options that come after the first one that was too harmful
LEAST_HARM = 1e-12


@dataclass(frozen=True)
class Option:
    layer: int
    precision: str
    gain: float  # seconds of a run, over float32
    harm: float = 0  # with only this layer lowered


Mixture = frozenset[Option]  # at most one for each layer


def gain_of(mixture: Mixture) -> float:
    return sum(each.gain for each in mixture)


def with_option(mixture: Mixture, option: Option) -> Mixture:
    return frozenset({each for each in mixture if each.layer != option.layer} | {option})


def with_harms(kinds: Mapping[Mixture, float], harm_of: Callable[[Option], float | None]) -> Iterator[Option]:
    """A kind is one precision for the layers that are alike, and comes with their harm together.

    `harm_of` is asked for each option's own, in the most harmful kinds first. Those for which it has no time share
    what is left of their kind's. An option whose harm is infinite is left out.
    """
    for kind in sorted(kinds, key=kinds.__getitem__, reverse=True):
        options = sorted(kind, key=lambda each: each.layer)
        harms = [harm_of(each) for each in options] if options[1:] else [kinds[kind]]
        known = [each for each in harms if each is not None]
        share = (kinds[kind] - sum(filter(math.isfinite, known))) / max(1, len(harms) - len(known))
        share = max(share, min(known, default=0))  # the known ones may add up to more than the whole
        for option, harm in zip(options, harms, strict=True):
            if math.isfinite(own := share if harm is None else harm):
                yield replace(option, harm=own)


def _steps(mixture: Mixture, options: Sequence[Option]) -> Iterator[tuple[float, Option]]:
    """The options that would make it faster, each after the time that it saves for its harm."""
    now = {each.layer: (each.gain, each.harm) for each in mixture}
    for option in options:
        gain, harm = now.get(option.layer, (0, 0))
        if option.gain > gain:
            yield (option.gain - gain) / max(option.harm - harm, LEAST_HARM), option


def _best_step(mixture: Mixture, options: Sequence[Option]) -> Option | None:
    return max(_steps(mixture, options), key=lambda step: step[0], default=(0, None))[1]


def path(options: Sequence[Option]) -> list[Mixture]:
    """From float32 to the fastest mixture, each time with the option that saves most for its harm."""
    mixtures = [Mixture()]
    while option := _best_step(mixtures[-1], options):
        mixtures.append(with_option(mixtures[-1], option))
    return mixtures


def fastest(way: Sequence[Mixture], options: Sequence[Option], is_accurate: Callable[[Mixture], bool]) -> Mixture:
    """`way` is the options' path. The result is empty if not even the first of them is accurate enough."""
    if not way[1:] or is_accurate(way[-1]):
        return way[-1]
    first_wrong = bisect.bisect_left(way, True, 1, len(way) - 1, key=lambda each: not is_accurate(each))
    mixture = way[first_wrong - 1]
    (culprit,) = way[first_wrong] - mixture
    left = [each for each in options if each.harm < culprit.harm]
    for _ in range(FURTHER_TRIES):
        if not (option := _best_step(mixture, left)):
            break
        if is_accurate(larger := with_option(mixture, option)):
            mixture = larger
        else:
            left = [each for each in left if each.harm < option.harm]
    return mixture
