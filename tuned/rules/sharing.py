"""Sharing time in proportion to weights."""

from collections.abc import Hashable, Mapping
from typing import Generic, TypeVar

K = TypeVar("K", bound=Hashable)


class FairShare(Generic[K]):
    """The next turn goes to whoever has had the least time for their weight."""

    def __init__(self) -> None:
        self._weights: dict[K, float] = {}
        self._used: dict[K, float] = {}

    def set_weights(self, weights: Mapping[K, float]) -> None:
        """Say who wants time now. A newcomer gets no credit for the past, and a changed weight holds at once."""
        stayers = [key for key in weights if key in self._weights]
        if any(weights[key] != self._weights[key] for key in stayers):
            stayers = []
        floor = min((self._used[key] for key in stayers), default=0.0)
        self._used = {key: self._used[key] - floor for key in stayers}
        self._used |= {key: 0.0 for key in weights if key not in self._used}
        self._weights = dict(weights)

    def charge(self, key: K, seconds: float) -> None:
        if key in self._used:
            self._used[key] += seconds / self._weights[key]

    def used(self, key: K) -> float:
        return self._used.get(key, 0.0)

    def next(self) -> K | None:
        return min(self._used, key=lambda key: (self._used[key], -self._weights[key]), default=None)
