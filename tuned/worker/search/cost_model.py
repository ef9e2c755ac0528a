"""The xgboost cost model that Ansor and MetaSchedule share.

It is their own formulation: a schedule is one row of features for each buffer store, and its score,
the sum of its rows' scores, is fitted to its speed relative to the task's best. TVM's classes extract
features themselves, which is most of the cost of resuming a job; this one is given stored features.
"""

import contextlib
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from ...wire.channel import notify
from ...wire.orders import Notice
from ..values import Candidate, Outcome

MIN_RECORDS = 8
GROWTH = 1.1  # retrain when the records have grown by this factor, so its share of the time stays small
TREES = 80


@contextlib.contextmanager
def marked() -> Iterator[None]:
    """If the process ends or raises in between, the daemon knows that xgboost is to blame."""
    notify(Notice.COST_MODEL_BEGINS)
    yield
    notify(Notice.COST_MODEL_ENDS)


def try_out() -> None:
    """Train and ask a small model, as a job would."""
    model, rows = CostModel(2), np.arange(2 * MIN_RECORDS, dtype="float32").reshape(-1, 1, 1)
    model.fit([[Outcome(Candidate("", "", each), 1 + each.item()) for each in rows]])
    fastest, slowest = model.predict([rows[0], rows[-1]])
    if not fastest > slowest:
        raise ValueError("a trained model does not tell fast from slow")


def _stack(features: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """All rows in one matrix, and the schedule that each row belongs to."""
    return np.concatenate(features), np.repeat(np.arange(len(features)), [len(f) for f in features])


class CostModel:
    def __init__(self, threads: int) -> None:
        self._threads = threads
        self._booster: Any = None
        self._trained_on = 0

    @property
    def trained(self) -> bool:
        return self._booster is not None

    def fit(self, histories: Iterable[Sequence[Outcome]]) -> None:
        """Train on every task's outcomes, if enough are new."""
        features, speeds = [], []
        for history in histories:
            best = min((outcome.seconds for outcome in history if outcome.seconds), default=0.0)
            for outcome in history:
                if outcome.candidate.features is not None and len(outcome.candidate.features):
                    features.append(outcome.candidate.features)
                    speeds.append(best / outcome.seconds if outcome.seconds else 0.0)
        if len(features) < max(MIN_RECORDS, GROWTH * self._trained_on):
            return
        rows, owner = _stack(features)
        wanted = np.array(speeds)
        weight = (wanted + 0.05)[owner]  # telling fast schedules apart matters most
        rows_per_schedule = np.bincount(owner)[owner]

        def objective(scores: np.ndarray, _: object) -> tuple[np.ndarray, np.ndarray]:
            error = np.bincount(owner, weights=scores) - wanted
            return error[owner] * weight, weight * rows_per_schedule

        settings = {
            "max_depth": 8,
            "eta": 0.3,
            "gamma": 0.0001,
            "lambda": 0.5,
            "min_child_weight": 0,
            "base_score": 0,
            "max_bin": 64,
            "nthread": self._threads,
            "verbosity": 0,
        }
        with marked():
            import xgboost

            self._booster = xgboost.train(settings, xgboost.DMatrix(rows), TREES, obj=objective)
        self._trained_on = len(features)

    def predict(self, features: Sequence[np.ndarray]) -> np.ndarray:
        """A score for each schedule; higher is faster. Random until the model is trained."""
        if not self.trained or not any(len(rows) for rows in features):
            return np.random.uniform(0, 1, len(features))
        rows, owner = _stack(features)
        with marked():
            return np.bincount(owner, weights=self._booster.inplace_predict(rows), minlength=len(features))
