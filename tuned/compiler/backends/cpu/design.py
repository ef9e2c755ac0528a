"""How a constructed kernel computes its layer, and the CPU that it is for."""

import json
import math
from collections.abc import Hashable
from dataclasses import dataclass

from ...ir import text
from ...ir.sizes import ceil_div
from .. import base

LAUNCH_CYCLES = 4000  # for handing work to TVM's threads and waiting for them


@dataclass(frozen=True)
class Cpu:
    lanes: int  # of float32
    registers: int
    threads: int
    features: frozenset[str] = frozenset()  # of `units.FEATURES`


@dataclass(frozen=True)
class Design(base.Design):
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
    by_query: bool = False  # attention takes one query at a time
    unpacks_panels: bool = False  # weights in blocks are widened into scratch memory for the unit, not in registers
    quantizes: str = ""  # a layer of floats, to int8 or rotated-int8, or only its weight, to 8-bit or 4-bit

    @property
    def method(self) -> Hashable:
        return self.unit, self.winograd, self.by_query, self.quantizes, self.unpacks_panels

    @property
    def layout(self) -> Hashable:
        unit = "float32" if self.unpacks_panels else self.unit
        return unit, self.winograd, self.by_query, self.quantizes, self.block[1]

    @property
    def precision(self) -> str:
        return self.quantizes or ("bfloat16" if self.unit.endswith("bfloat16") else "float32")

    @property
    def has_nibbles(self) -> bool:
        """Whether it multiplies a weight of 4 bits in integers."""
        return self.quantizes == "4-bit" and not self.unit.endswith(("float32", "bfloat16"))

    @property
    def identity(self) -> str:
        """Records are kept under a hash of this, so its form is fixed."""
        return json.dumps(text.changed_fields(self))

    def distance(self, own: "Design | None", lender: "Design") -> tuple[bool, ...]:
        return bool(own and self.split != own.split), self.block != lender.block


def cuts(total: int, threads: int, smallest: int = 1) -> list[int]:
    """Numbers of pieces worth trying. Each gives pieces of another size."""
    shares = [each for each in range(1, threads + 1) if threads % each == 0]
    counts = {*shares, *(threads * each for each in (2, 3, 4, 7, 8, 14, 16, 28, 32, 64, 128, 256))}
    return sorted(
        {ceil_div(total, ceil_div(total, count)) for count in counts if count == 1 or total >= count * smallest}
    )


def sharing_threads(design: Design, cpu: Cpu) -> int:
    """How many share the chunks of one part. At other sizes, the chunks are a multiple of that."""
    return min(design.split[0], ceil_div(cpu.threads, design.split[1]))


def shared_cycles(cycles_each: float, items: int, cpu: Cpu) -> float:
    """For the busiest thread."""
    return cycles_each * math.ceil(items / cpu.threads) + (LAUNCH_CYCLES if min(items, cpu.threads) > 1 else 0)
