"""One task's trials, boiled down to what the screen shows. No I/O."""

import math
import re
import statistics
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from protocol.state import Trial

RANKED, FEWEST_RANKED = 200, 8  # of the latest trials that the cost model scored
TEXTS_FOR_A_CAUSE = 20
MAX_DOTS = 1500


@dataclass(frozen=True)
class TrialHistory:
    last_id: int = 0
    latencies: list[float] = field(default_factory=list)  # in order; infinite for a failed trial
    best: list[tuple[float, float]] = field(default_factory=list)  # (trial, latency) at each verified gain
    scored: list[tuple[float, float]] = field(default_factory=list)  # (score, latency)
    errors: dict[str, dict[str, tuple[str, int]]] = field(default_factory=dict)  # by cause and kind: a text, a count
    dots: list[tuple[float, float]] = field(default_factory=list)  # an even sample of (trial, latency)

    def extended(self, trials: Iterable[Trial], unchecked: bool = False) -> "TrialHistory":
        last_id, latencies, best, scored = self.last_id, list(self.latencies), list(self.best), list(self.scored)
        errors = {cause: dict(kinds) for cause, kinds in self.errors.items()}
        for trial in trials:
            last_id, ms = trial.id, trial.latency_ms or math.inf
            latencies.append(ms)
            if (trial.verified or (unchecked and trial.latency_ms)) and (not best or ms < best[-1][1]):
                best.append((len(latencies), ms))
            if trial.score is not None and trial.latency_ms:
                scored.append((trial.score, ms))
            if trial.cause:
                kinds, kind = errors.setdefault(trial.cause, {}), re.sub(r"\S*\d\S*", "", (trial.error or "")[:300])
                if kind in kinds or len(kinds) < TEXTS_FOR_A_CAUSE:
                    kinds[kind] = (trial.error or "", kinds.get(kind, ("", 0))[1] + 1)
        dots = [(float(n + 1), latencies[n]) for n in range(0, len(latencies), 1 + len(latencies) // MAX_DOTS)]
        return TrialHistory(last_id, latencies, best, scored[-RANKED:], errors, dots)

    def ranking(self) -> float | None:
        """Spearman's correlation of the cost model's scores with the speeds that were then measured."""
        if len(self.scored) < FEWEST_RANKED:
            return None
        try:
            return statistics.correlation(_ranks([s for s, _ in self.scored]), _ranks([-ms for _, ms in self.scored]))
        except statistics.StatisticsError:  # it scored them all alike
            return 0.0


def _ranks(values: Sequence[float]) -> list[float]:
    places: dict[float, list[int]] = {}
    for place, value in enumerate(sorted(values)):
        places.setdefault(value, []).append(place)
    return [statistics.fmean(places[value]) for value in values]
