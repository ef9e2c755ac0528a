"""Choosing a precision for each task, for the least time within a limit on the error.

The harm of each option is known alone, and harms roughly add up. That puts the options in order. The limit itself is
only ever judged on a whole mixture.
"""

import bisect
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

FURTHER_TRIES = 8  # of options that come after the first one that was too harmful
LEAST_HARM = 1e-12


@dataclass(frozen=True)
class Option:
    task: int
    precision: str
    gain: float  # seconds of a run, over float32
    harm: float  # the squared relative error of the outputs, with only this task lowered


Mixture = frozenset[Option]  # at most one for each task


def gain_of(mixture: Mixture) -> float:
    return sum(each.gain for each in mixture)


def with_option(mixture: Mixture, option: Option) -> Mixture:
    return frozenset({each for each in mixture if each.task != option.task} | {option})


def _steps(mixture: Mixture, options: Sequence[Option]) -> Mapping[Option, float]:
    """The options that would make it faster, each with the time that it saves for its harm."""
    now = {each.task: (each.gain, each.harm) for each in mixture}
    more = {
        each: (each.gain - now.get(each.task, (0, 0))[0], each.harm - now.get(each.task, (0, 0))[1]) for each in options
    }
    return {each: gain / max(harm, LEAST_HARM) for each, (gain, harm) in more.items() if gain > 0}


def path(options: Sequence[Option]) -> Iterator[Mixture]:
    """From float32 to the fastest mixture, each time with the option that saves most for its harm."""
    mixture = Mixture()
    yield mixture
    while steps := _steps(mixture, options):
        yield (mixture := with_option(mixture, max(steps, key=steps.__getitem__)))


def fastest(options: Sequence[Option], is_accurate: Callable[[Mixture], bool]) -> Mixture:
    """It is empty if not even the first option is accurate enough."""
    mixtures = list(path(options))
    if not mixtures[1:] or is_accurate(mixtures[-1]):
        return mixtures[-1]
    first_wrong = bisect.bisect_left(mixtures, True, 1, len(mixtures) - 1, key=lambda each: not is_accurate(each))
    mixture = mixtures[first_wrong - 1]
    (culprit,) = mixtures[first_wrong] - mixture
    left = [each for each in options if each.harm < culprit.harm]
    for _ in range(FURTHER_TRIES):
        if not (steps := _steps(mixture, left)):
            break
        option = max(steps, key=steps.__getitem__)
        if is_accurate(larger := with_option(mixture, option)):
            mixture = larger
        else:
            left = [each for each in left if each.harm < option.harm]
    return mixture
