"""Timing whole models against each other."""

import math
from collections.abc import Awaitable, Callable, Sequence

SAMPLES = 7
MOST_SAMPLES, MANY_CALLS_SECONDS = 25, 0.005  # a sample of a slower model has few calls, so it gets more samples
ROUGH_SAMPLES = 3  # while someone waits for a first figure, which a later build takes again
SECONDS = 3.0  # a slow model gets fewer samples


ShapeSampler = Callable[[int], Awaitable[float]]  # gives the seconds of a run at the shape of that number


class MeanRequest:
    """Samples each of a model's shapes, and weighs them by their shares of the requests."""

    def __init__(self, sample: ShapeSampler, shares: Sequence[float]) -> None:
        self._sample, self.shares = sample, shares
        self._taken: list[list[float]] = [[] for _ in shares]

    async def __call__(self) -> float:
        for shape, taken in enumerate(self._taken):
            taken.append(await self._sample(shape))
        return sum(share * taken[-1] for share, taken in zip(self.shares, self._taken, strict=True))

    @property
    def by_shape_ms(self) -> list[float]:
        return list(map(_lower_quartile_ms, self._taken))


def _lower_quartile_ms(samples: Sequence[float]) -> float:
    return sorted(samples)[len(samples) // 4] * 1000


async def latencies_ms(samplers: Sequence[MeanRequest], most: int = MOST_SAMPLES) -> list[tuple[float, list[float]]]:
    """Each one's lower quartile, and its samples. They are taken in turns so that drift hits all alike.

    Whatever else the machine does only ever adds time, so the lower quartile repeats better than the median.
    """
    samples: list[list[float]] = [[] for _ in samplers]
    shapes = len(samplers[0].shares)
    for turn in range(most):
        if turn >= SAMPLES and (shapes > 1 or min(taken[0] for taken in samples) < MANY_CALLS_SECONDS):
            break
        for taken, sample in zip(samples, samplers, strict=True):
            if sum(taken) < SECONDS / math.sqrt(shapes):
                taken.append(await sample())
    return [(_lower_quartile_ms(taken), [seconds * 1000 for seconds in taken]) for taken in samples]
