"""How a constructed kernel computes its layer, and the CPU that it is for."""

import dataclasses
import json
import math
from dataclasses import dataclass
from typing import Any

LAUNCH_CYCLES = 4000  # for handing work to TVM's threads and waiting for them


@dataclass(frozen=True)
class Cpu:
    lanes: int  # of float32
    registers: int
    threads: int
    features: frozenset[str] = frozenset()  # of `units.FEATURES`


@dataclass(frozen=True)
class Design:
    """Each writer reads only the fields that its layer has a use for."""

    unit: str = "float32"  # see `units`
    winograd: int = 0  # the side of a tile of results
    block: tuple[int, int] = (1, 1)  # the rows and the vectors of results that stay in registers
    split: tuple[int, int] = (1, 1)  # into how many pieces the rows and the columns are cut
    key_blocks: int = 1
    unroll: int = 2  # steps of the innermost loop
    copies: bool = False  # the source is copied even if it could be read where it is
    rows_first: bool = False  # a block of rows meets all the weights before the next one does
    unrolls_tail: bool = False
    prefetches: bool = True

    def as_text(self) -> str:
        usual = Design()
        return json.dumps({name: value for name, value in vars(self).items() if value != getattr(usual, name)})

    @classmethod
    def from_text(cls, text: str) -> "Design":
        given = json.loads(text).items()
        fields: dict[str, Any] = {name: tuple(value) if isinstance(value, list) else value for name, value in given}
        return cls(**fields)

    def having(self, **changes: Any) -> "Design":
        return dataclasses.replace(self, **changes)


def pieces(total: int, size: int) -> int:
    return -(-total // size)


def rounded_up(total: int, size: int) -> int:
    return pieces(total, size) * size


def cuts(total: int, threads: int, smallest: int = 1) -> list[int]:
    """Numbers of pieces worth trying. Each gives pieces of another size."""
    shares = [each for each in range(1, threads + 1) if threads % each == 0]
    counts = {*shares, *(threads * each for each in (2, 3, 4, 7, 8, 14, 16, 28, 32, 64, 128, 256))}
    return sorted({pieces(total, pieces(total, count)) for count in counts if count == 1 or total >= count * smallest})


def shared_cycles(cycles_each: float, items: int, cpu: Cpu) -> float:
    """For the busiest thread."""
    return cycles_each * math.ceil(items / cpu.threads) + (LAUNCH_CYCLES if min(items, cpu.threads) > 1 else 0)
