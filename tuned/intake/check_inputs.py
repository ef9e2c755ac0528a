"""Storing all that a job's builds are checked on: the ordinary references, and then the hostile ones."""

import time
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

from ..wire import ways
from ..wire.intake import MeasureRounding
from ..wire.orders import Order
from ..worker.measure import references
from ..worker.measure.compare import TOLERANCE, Allowance, is_float
from ..worker.measure.references import Reference
from . import allowances, hostile
from .inputs import Loaded
from .references import choose
from .request import Request

FLOAT64_SECONDS = 10  # a model whose framework takes longer for one run is not run in float64
NOTED_MEAN = 0.01
SLIGHT = 0.25  # of the tolerance


class CheckInputs:
    """`call` sends an order to an intake in Tunedeck's own Python. `model_folder` has the stored model."""

    def __init__(self, request: Request, loaded: Loaded, call: Callable[[Order[Any]], Any], model_folder: Path) -> None:
        self._request = request
        self._loaded = loaded
        self._call = call
        self._model_folder = model_folder
        self._has_graph = (model_folder / ways.AS_EXPORTED).exists()
        began = time.process_time()  # so that a busy machine stores the same inputs
        loaded.run()
        self.seconds = (time.process_time() - began) / request.threads

    def store_ordinary(self, given: Collection[str]) -> list[Reference]:
        """`given` names the inputs that the user's data has values for. The user's tolerance is all that is allowed."""
        folder = self._request.folder
        chosen = choose(self._loaded, given)
        if self._request.tolerance:
            references.save(folder, chosen)
            return chosen
        chosen = self._with_float64(chosen)
        if not self._has_graph:
            chosen = [allowances.by_nudged_inputs(self._loaded, each) for each in chosen]
        references.save(folder, chosen)
        if self._has_graph:
            self._measure_rounding(of_hostile=False)
        chosen = allowances.pooled(references.load(folder))
        references.save_allowances(folder, chosen)
        return chosen

    def store_beside(self, first: list[Reference], given: Collection[str]) -> list[Reference]:
        """For a further size of an open model. Allowances are relative, so the first's serve if they are slight."""
        allowed = references.widest_allowances(first)
        pairs = zip(allowed, first[0].outputs, strict=True)
        is_slight = all(is_float(o) and o.size and a.worst < SLIGHT * TOLERANCE.get(o.dtype.name, 0) for a, o in pairs)
        if not is_slight or self._loaded.traits.get("is_quantized"):
            return self.store_ordinary(given)
        chosen = [allowances.widened(each, allowed) for each in choose(self._loaded, given)]
        references.save(self._request.folder, chosen)
        return chosen

    def store_hostile(self, ordinary: list[Reference], positions: Collection[str] | None) -> list[str]:
        """Gives what each has. TVM's own objects get none, as plain TVM defines no answer to them."""
        if self._request.in_runtime:
            return []
        found = self._with_float64(hostile.references(self._loaded, ordinary, positions, self.seconds))
        if not self._has_graph:  # to show what is determined
            found = [allowances.widened(each, [Allowance(only_nan=True)] * len(each.outputs)) for each in found]
        references.save(self._request.folder / references.HOSTILE, found)
        if self._has_graph and found:
            self._measure_rounding(of_hostile=True)
        return [each.hostility for each in found]

    def _with_float64(self, known: list[Reference]) -> list[Reference]:
        return allowances.with_float64(self._loaded, known) if known and self.seconds < FLOAT64_SECONDS else known

    def _measure_rounding(self, of_hostile: bool) -> None:
        names = [each.name for each in self._loaded.inputs]
        folder, threads = self._request.folder, self._request.threads
        self._call(MeasureRounding(str(folder), names, threads, of_hostile, str(self._model_folder)))


def notes(ordinary: list[Reference]) -> list[str]:
    """For the job's log, if rounding alone moves a float output much."""
    pairs = zip(references.widest_allowances(ordinary), ordinary[0].outputs, strict=True)
    mean = max((allowance.mean for allowance, output in pairs if is_float(output)), default=0)
    text = f"Rounding alone moves this model's outputs, so a build's may be {mean:.0%} beyond the tolerance on average"
    return [text] if mean > NOTED_MEAN else []
