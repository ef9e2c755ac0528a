"""AutoTVM's four tuners behind one face that resumes, and never proposes a measured config."""

import functools
import itertools
import json
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from tvm import autotvm
from tvm.autotvm.tuner.model_based_tuner import ModelBasedTuner
from tvm.autotvm.tuner.sa_model_optimizer import SimulatedAnnealingOptimizer
from tvm.autotvm.tuner.xgboost_cost_model import XGBoostCostModel

from ...compile import targets
from ...search.cost_model import marked
from ...setup import Setup
from ...values import Candidate, Outcome
from .limits import MOST_LOCAL_BYTES, fits_cpu, fits_gpu
from .steps import Steps

# For the xgb tuner: the trials between fits, and its annealer's steps and chains.
XGB_SETTINGS = {"fast": (16, 60, 64), "stock": (64, 500, 128)}
TREES = 80
ORIGINS = 3  # the best configs, whose neighbours are tried in turn
GA_POPULATION = 32
MAX_REPEATS = 100  # batches of nothing but measured configs before random ones are taken instead


def measurement(task: Any, outcome: Outcome) -> tuple[Any, Any]:
    """An outcome as AutoTVM's (input, result) pair."""
    config = task.config_space.get(int(outcome.candidate.hash))
    config.cost, config.workload = outcome.seconds, task.workload
    result = autotvm.MeasureResult((outcome.seconds or 1e9,), 0 if outcome.seconds else outcome.error, 0, outcome.at)
    return autotvm.MeasureInput(task.target, task, config), result


def candidate_at(space: Any, index: int, score: float | None = None) -> Candidate:
    return Candidate(str(index), json.dumps(space.get(int(index)).to_json_dict()), None, score)


def _failed(index: int) -> Outcome:
    return Outcome(Candidate(str(index), "", None), None)


class _KnobModel(XGBoostCostModel):
    """TVM's model on knob features, without the process pool that it starts for every fit."""

    def _reset_pool(self, *_: object) -> None:
        pass

    def fit(self, indexes: Sequence[int], speeds: Sequence[float], _: int) -> None:
        """TVM 0.19 grows up to 8,000 trees, and scores each in time that is quadratic in the records."""
        features, wanted = self._get_feature(indexes), np.array(speeds) / max(speeds)
        with marked():
            import xgboost

            self.bst = xgboost.train(self.xgb_params, xgboost.DMatrix(features, wanted), TREES)

    def predict(self, *args: Any, **options: Any) -> Any:
        with marked():
            return super().predict(*args, **options)

    def _get_feature(self, indexes: Sequence[int]) -> np.ndarray:
        return np.array([self.space.get(int(index)).get_flatten_feature() for index in indexes], "float32")


class Search:
    def __init__(self, task: Any, setup: Setup, history: Sequence[Outcome], invalid: dict[int, Outcome]) -> None:
        self._task, self._space = task, task.config_space
        self._outcomes = invalid | {int(outcome.candidate.hash): outcome for outcome in history}
        self.invalid = invalid  # configs that exceed the limits
        self._on_gpu = setup.on_gpu
        self._drawn: list[int] = []  # from the tuner, which has not heard their outcomes
        self._told = set(self._outcomes)
        self._in_flight: set[int] = set()
        own = setup.search == "fast" and setup.tuner == "xgb" and setup.guided and not setup.on_gpu
        self._steps = Steps(task, targets.vectors(setup.target)) if own else None
        self._within_limits: Callable[[Any, Any], bool] | None = fits_gpu if setup.on_gpu else None
        if setup.on_gpu and setup.search == "fast":
            self._within_limits = functools.partial(fits_gpu, most_local_bytes=MOST_LOCAL_BYTES)
        if own:
            self._within_limits = functools.partial(fits_cpu, cpu=targets.vectors(setup.target))
        self._tuner = getattr(self, f"_{setup.tuner if setup.guided else 'random'}")(setup)

    @property
    def trained(self) -> bool:
        return isinstance(self._tuner, ModelBasedTuner) and self._tuner.cost_model.bst is not None

    @property
    def _needs_order(self) -> bool:
        """The ga tuner matches outcomes to configs by their order alone."""
        return isinstance(self._tuner, autotvm.tuner.GATuner)

    def _xgb(self, setup: Setup) -> Any:
        plan_size, steps, chains = XGB_SETTINGS[setup.search]
        model = _KnobModel(self._task, "knob", "reg", setup.search_threads, log_interval=0)
        annealer = SimulatedAnnealingOptimizer(self._task, n_iter=steps, parallel_size=chains, log_interval=0)
        tuner = ModelBasedTuner(self._task, model, annealer, plan_size)
        self._update(tuner, list(self._outcomes))
        tuner.train_ct = len(self._outcomes) // plan_size
        return tuner

    def _ga(self, _: Setup) -> Any:
        tuner = autotvm.tuner.GATuner(self._task, pop_size=GA_POPULATION)
        fittest = sorted(self._outcomes, key=lambda index: self._outcomes[index].seconds or np.inf)
        for slot, index in enumerate(fittest[: tuner.pop_size]):
            tuner.genes[slot] = self._space.point2knob(index)
        tuner.visited = set(self._outcomes) | {self._space.knob2point(gene) for gene in tuner.genes}
        return tuner

    def _random(self, _: Setup) -> Any:
        tuner = autotvm.tuner.RandomTuner(self._task)
        tuner.visited = list(self._outcomes)
        return tuner

    def _grid(self, _: Setup) -> Any:
        tuner = autotvm.tuner.GridSearchTuner(self._task)
        while tuner.has_next() and tuner.index in self._outcomes:
            tuner.next_batch(1)
        return tuner

    def catch_up(self, history: Sequence[Outcome], in_flight: set[int]) -> bool:
        """Tell the tuner the new outcomes. False if it lacks one that will never come, or that it cannot do without."""
        self._outcomes = self.invalid | {int(outcome.candidate.hash): outcome for outcome in history}
        missing = set(self._drawn) - self._outcomes.keys()
        if missing and self._needs_order:
            return False
        self._report()
        return missing <= in_flight

    def propose(self, count: int, in_flight: set[int]) -> list[Candidate]:
        self._in_flight = in_flight - self._outcomes.keys()
        count = min(count, self._untried())
        own, fresh = self._own(count), list[int]()
        for _ in range(MAX_REPEATS):
            if fresh or count == len(own) or not self._tuner.has_next():
                break
            self._report()
            drawn = [config.index for config in self._tuner.next_batch(self._batch_size(count - len(own)))]
            self._drawn += drawn
            fresh = [index for index in dict.fromkeys(drawn) if self._is_new(index) and self._fits(index)]
        if self._on_gpu and not self._needs_order:
            fresh = self._filled(fresh, count)
        fresh, self._drawn = own + fresh, own + self._drawn
        fresh = fresh or self._any(count)
        scores = self._tuner.cost_model.predict(fresh).tolist() if fresh and self.trained else [None] * len(fresh)
        return [candidate_at(self._space, index, score) for index, score in zip(fresh, scores, strict=True)]

    def _filled(self, fresh: list[int], count: int) -> list[int]:
        """Most of a GPU's configs exceed its limits, and a round of the few that are left would keep no core busy."""
        for _ in range(MAX_REPEATS):
            if len(fresh) >= count or not self._tuner.has_next():
                break
            drawn = [config.index for config in self._tuner.next_batch(count - len(fresh))]
            new = [index for index in dict.fromkeys(drawn) if self._is_new(index) and index not in fresh]
            self._drawn += new
            fresh = fresh + [index for index in new if self._fits(index)]
        return fresh

    def _any(self, count: int) -> list[int]:
        """Random configs, for when the tuner has no new ones."""
        found: list[int] = []
        for _ in range(MAX_REPEATS * count):
            if len(found) in (count, self._untried()):
                break
            if self._fits(index := self._space.get_rand_index(to_exclude={*self._outcomes, *self._in_flight, *found})):
                found.append(index)
        return found

    def _is_new(self, index: int) -> bool:
        return index not in self._outcomes and index not in self._in_flight

    def _untried(self) -> int:
        return len(self._space) - len(self._outcomes) - len(self._in_flight)

    def _fits(self, index: int) -> bool:
        """The tuner hears of a config that exceeds the limits, and it costs no trial."""
        if not self._within_limits or self._within_limits(self._task, self._space.get(int(index))):
            return True
        self._outcomes[index] = self.invalid[index] = _failed(index)
        return False

    def _own(self, count: int) -> list[int]:
        """Configs that suit the CPU, then steps from the best. A trained tuner is left half of the round."""
        if self._steps is None:
            return []
        valid = sorted((o.seconds, index) for index, o in self._outcomes.items() if o.seconds)
        steps = (step for _, origin in valid[:ORIGINS] for step in self._steps.around(origin))
        own: list[int] = []
        for source, limit in (
            (self._steps.first(), count // 2 if valid else count),
            (steps, count // (1 + self.trained)),
        ):
            unseen = (index for index in source if self._is_new(index) and index not in own)
            own.extend(itertools.islice(filter(self._fits, unseen), max(0, limit - len(own))))
        self._tuner.visited.update(own)
        return own

    def _batch_size(self, count: int) -> int:
        if self._needs_order:  # past a generation's end it would start over
            return max(1, min(count, len(self._tuner.genes) - self._tuner.trial_pt))
        return count

    def _report(self) -> None:
        """Outcomes come in any order, and some are of configs that another searcher proposed."""
        if self._needs_order:
            news, self._drawn = self._drawn, []
        else:
            news = [index for index in self._outcomes if index not in self._told]
            self._drawn = [index for index in self._drawn if index not in self._outcomes]
        self._told.update(news)
        self._update(self._tuner, news)

    def _update(self, tuner: Any, indexes: Sequence[int]) -> None:
        if indexes:
            pairs = [measurement(self._task, self._outcomes.get(index) or _failed(index)) for index in indexes]
            tuner.update([given for given, _ in pairs], [result for _, result in pairs])
