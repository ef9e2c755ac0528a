"""Long reading in the daemon, without holding up its clients or spoiling a job's timings."""

import asyncio
from collections.abc import Callable, Iterator
from typing import TypeVar

from ...resources.cpu import Cpu

T = TypeVar("T")
WEIGHT = 5
FREE_ITEMS = 2  # what a log grows by between two looks is not worth stopping a job for


async def consume(
    cpu: Cpu, purpose: str, items: Iterator[T], take: Callable[[T], None], job: int | None = None
) -> None:
    """Make each item in a thread, and `take` it in the daemon's own."""

    async def step() -> bool:
        if (item := await asyncio.to_thread(next, items, None)) is not None:
            take(item)
        return item is not None

    for _ in range(FREE_ITEMS + 1):
        if not await step():
            return
    with cpu.claim(lambda: WEIGHT, purpose, job) as claim:
        while True:
            async with claim.uninterrupted():
                if not await step():
                    return
            await asyncio.sleep(0)  # for the core to go to whoever is due it
