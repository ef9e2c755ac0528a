"""How many copies of each weight a build stores, and in which layouts.

The parts of a model that read the same weights, in one shape or in several, are a family. Each layout that one of them
takes is a copy of its weights.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from ...compiler.size_budget import Upgrade, spend
from ..values import Layout

EARNS = 0.1  # a second copy must save this share of the latency for each time that it adds the model's weights


@dataclass(eq=False)
class Reader:
    weights: Mapping[str, int]  # bytes, by key
    seconds: Mapping[Layout, float]  # of a mean request, in each layout that it can take
    layout: Layout  # that it has now


_Moves = Mapping[Reader, Layout]


def families(weights: Mapping[int, Mapping[str, int]]) -> list[list[int]]:
    """Given each reader's weights, the families that have more than one reader."""
    found: list[tuple[set[str], list[int]]] = []
    for index, own in weights.items():
        met = [each for each in found if not each[0].isdisjoint(own)]
        whole = set(own).union(*(keys for keys, _ in met)), [*(at for _, members in met for at in members), index]
        found = [each for each in found if each not in met] + [whole]
    return [sorted(indexes) for _, indexes in found if indexes[1:]]


class Budget:
    """The bytes that a build has beyond one plain copy of each weight."""

    def __init__(self, room: float, model_seconds: float, weight_bytes: int) -> None:
        self._room = room
        self._least_gain_per_byte = EARNS * model_seconds / max(1, weight_bytes)

    def charge(self, family: Sequence[Reader]) -> None:
        """Pay for the layouts that the readers have, whether or not there is room."""
        plain = _copies(family, dict.fromkeys(family, Layout()))
        self._room -= math.fsum(_copies(family, {}).values()) - math.fsum(plain.values())

    def improve(self, all_families: Sequence[Sequence[Reader]]) -> None:
        """Move readers to faster layouts while there is room, and pay for those that they end with."""
        before = self._room
        for family in all_families:
            self.charge(family)
        for moves in spend(max(0, self._room), lambda: (each for own in all_families for each in self._upgrades(own))):
            for reader, layout in moves.items():
                reader.layout = layout
        self._room = before
        for family in all_families:
            self.charge(family)

    def _upgrades(self, family: Sequence[Reader]) -> Iterator[Upgrade[_Moves]]:
        """For each layout, moving the readers that gain from it, and moving all that can take it."""
        now = _copies(family, {})
        for layout in dict.fromkeys(each for reader in family for each in reader.seconds):
            able = [reader for reader in family if layout in reader.seconds]
            gains = {reader: reader.seconds[reader.layout] - reader.seconds[layout] for reader in able}
            for movers in ([reader for reader in able if gains[reader] > 0], able):
                moves = dict.fromkeys(movers, layout)
                then = _copies(family, moves)
                extra_bytes = math.fsum(then.values()) - math.fsum(now.values())
                gain_per_byte = math.fsum(gains[reader] for reader in movers) / max(1, extra_bytes)
                if len(then) <= len(now) or gain_per_byte >= self._least_gain_per_byte:
                    yield Upgrade(gain_per_byte, extra_bytes, moves)


def _copies(family: Sequence[Reader], moves: _Moves) -> dict[tuple[str, Layout], float]:
    """The bytes of each copy that is stored after these moves."""
    layouts = ((reader, moves.get(reader, reader.layout)) for reader in family)
    return {(key, layout): size * layout.growth for reader, layout in layouts for key, size in reader.weights.items()}
