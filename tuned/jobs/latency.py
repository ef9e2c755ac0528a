"""Timing whole models against each other."""

from collections.abc import Awaitable, Callable, Sequence

SAMPLES = 7
MOST_SAMPLES, MANY_CALLS_SECONDS = 25, 0.005  # a sample of a slower model has few calls, so it gets more samples
SECONDS = 3.0  # a slow model gets fewer samples


async def latencies_ms(samplers: Sequence[Callable[[], Awaitable[float]]]) -> list[tuple[float, float]]:
    """The lower quartile and the range of each one's samples, taken in turns so that drift hits all alike.

    Whatever else the machine does only ever adds time, so the lower quartile repeats better than the median.
    """
    samples: list[list[float]] = [[] for _ in samplers]
    for turn in range(MOST_SAMPLES):
        if turn >= SAMPLES and min(taken[0] for taken in samples) < MANY_CALLS_SECONDS:
            break
        for taken, sample in zip(samples, samplers, strict=True):
            if sum(taken) < SECONDS:
                taken.append(await sample())
    return [(sorted(taken)[len(taken) // 4] * 1000, (max(taken) - min(taken)) * 1000) for taken in samples]
