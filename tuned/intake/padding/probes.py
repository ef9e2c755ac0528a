"""Comparing the framework at a request's own size with the framework on that request padded, or split."""

import itertools
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...wire import shapes
from ...wire.errors import headline
from ...worker.serving.requests import MASK_RULES, Requests
from ..inputs import Input, Loaded
from ..stored_shape import Shape, gaps

Values = list[np.ndarray]
Compare = Callable[[Values, Values], str | None]
SPARE_SECONDS = 1.5  # of CPU time for each dimension, for more lengths than the telling ones
LARGE = 300  # times the usual floats, as pixels are. Scores made of those can outweigh a mask of -10,000.

_PATTERNS: dict[str, Callable[[np.ndarray], np.ndarray]] = {  # where a mask is on, by position
    "": lambda at: at >= 0,
    "off throughout": lambda at: at < 0,
    "off but for its last position": lambda at: at == at[-1],
    "off but for its first position": lambda at: at == 0,
    "full of holes": lambda at: at % 3 != 1,
    "off in its first half": lambda at: at >= at.size // 2,
    "off in its second half": lambda at: at <= at.size // 2,
}
_TELLING_PATTERNS = list(_PATTERNS)[1:5]


@dataclass(frozen=True)
class Probe:
    base: Shape  # it has the other dimensions' sizes, and is the one that the request is padded to
    size: int
    pattern: str = ""
    scale: float = 1
    seed: int = 0  # with 0, the values are the first of the check inputs


def _apparent_masks(loaded: Loaded, dim: str) -> Iterator[str]:
    """Tracing finds only the masks that keep padding out of something."""
    for each, value in zip(loaded.inputs, loaded.values, strict=True):
        is_binary = each.name not in loaded.index_ranges and np.isin(value, (0, 1)).all()
        if dim in each.axes and (is_binary or "mask" in each.name.lower()):
            yield each.name


class Prober:
    """For one dimension. `verdict` is what tracing found for it."""

    def __init__(
        self, own: Sequence[Shape], serving: Mapping[str, Any], dim: str, verdict: Mapping[str, Any], compare: Compare
    ) -> None:
        self._own = own
        self._serving = serving
        self._dim = dim
        self._verdict = verdict
        self._compare = compare
        self._masks = {*verdict["masks"], *_apparent_masks(own[0].loaded, dim)}
        self.mask_rule: str | None = None  # what a request's soft masks must meet for it to be padded

    def padding_problem(self) -> str | None:
        """A pattern of a soft mask that goes wrong is no problem: `mask_rule` comes to exclude it."""
        for probe in self._padding_probes():
            is_on = _PATTERNS[probe.pattern](np.arange(probe.size))
            if self.mask_rule and not MASK_RULES[self.mask_rule][0](is_on, 0):
                continue
            if problem := self._problem(probe, [probe.base], {"pads": True, "splits": False}):
                if is_on.all() or not self._verdict["soft_masks"]:
                    return problem
                is_alone = len(self._verdict["soft_masks"]) == 1  # or each might be on where another is off
                usable = (name for name in MASK_RULES if is_alone or name != "some")
                self.mask_rule = next(name for name in usable if not MASK_RULES[name][0](is_on, 0))
        return None

    def splitting_problem(self, may_pad: bool) -> str | None:
        base = min(self._own, key=lambda each: each.elements)
        line = base.line_in(self._own, self._dim)
        sizes = [each.dims[self._dim] for each in line]
        draws = ((1, 1, 0), (2, LARGE, 1), (3, -1, 2))
        probes = (Probe(base, count * max(sizes) + min(sizes), "", scale, seed) for count, scale, seed in draws)
        problems = (self._problem(probe, line, {"pads": may_pad, "splits": True}) for probe in probes)
        return next(filter(None, problems), None)

    def _padding_probes(self) -> Iterator[Probe]:
        """Both ends of each gap, and the patterns in a short and a long request. Then all lengths, while time lasts."""
        found = gaps(self._own, self._dim)
        for base, lengths in found:
            yield from (Probe(base, size) for size in sorted({lengths[0], lengths[-1]}))
        (low, short), (high, long) = found[0], found[-1]
        for base, size in ((low, min(max(3, short[0]), short[-1])), (high, long[len(long) // 2])):
            yield from (Probe(base, size, pattern) for pattern in _TELLING_PATTERNS if self._masks)
        if any(map(self._is_scaled, low.loaded.inputs)):
            yield from (Probe(low, short[0], "", scale, seed) for seed in (1, 2) for scale in (LARGE, -LARGE))
        deadline = time.process_time() + SPARE_SECONDS
        places = [(base, size) for base, lengths in found for size in lengths]
        patterns = list(_PATTERNS) if self._masks else [""]
        for pattern, at in itertools.product(patterns, np.random.default_rng(0).permutation(len(places))):
            if time.process_time() > deadline:
                return
            base, size = places[at]
            yield Probe(base, size, pattern, seed=at if pattern else 0)

    def _is_scaled(self, each: Input) -> bool:
        is_free = not each.range and each.name not in self._own[0].loaded.index_ranges
        return self._dim in each.axes and "float" in each.dtype and is_free and not self._is_switch(each)

    def _is_switch(self, each: Input) -> bool:
        """Whether the input is a mask whose generated values, being noise, would not be a mask's."""
        return each.name in self._verdict["soft_masks"] and "float" in each.dtype

    def values(self, probe: Probe) -> Values:
        values = probe.base.values_at(self._dim, probe.size, probe.seed)
        for position, each in enumerate(probe.base.loaded.inputs):
            value = values[position]
            if self._dim not in each.axes:
                continue
            last = max(axis for axis, name in enumerate(each.axes) if name == self._dim)
            at = np.arange(probe.size)
            shape = [-1, *[1] * (value.ndim - 1 - last)]
            if self._is_scaled(each):  # every other position, so that rows which mix differ in size
                value = value * np.where(at % 2, 1, probe.scale).reshape(shape)
            if each.name in self._masks:
                on = int(each.pad == 0)
                value = np.where((value == each.pad) | self._is_switch(each), on, value)
                value = np.where(_PATTERNS[probe.pattern](at).reshape(shape), value, each.pad)
            values[position] = np.ascontiguousarray(value, values[position].dtype)
        return values

    def _problem(self, probe: Probe, among: Sequence[Shape], ways: Mapping[str, bool]) -> str | None:
        problem = self._difference(probe, among, ways)
        if problem and self._verdict["is_discrete"] and problem.startswith("output"):
            # The floats agree, so this may be a tie that rounding has broken. That would not happen twice.
            problem = self._difference(Probe(probe.base, probe.size, probe.pattern, probe.scale * 1.1, 99), among, ways)
        how = f" with a mask that is {probe.pattern}" if probe.pattern else ""
        how += " with large values" if abs(probe.scale) >= LARGE else ""
        return problem and f"at {shapes.title(probe.base.dims | {self._dim: probe.size})}{how}, {problem}"

    def _difference(self, probe: Probe, among: Sequence[Shape], ways: Mapping[str, bool]) -> str | None:
        first = self._own[0].loaded
        values = self.values(probe)
        try:
            expected = first.outputs_at_any_size(values)
        except Exception as error:
            is_usual = not probe.pattern and probe.scale == 1 and not probe.seed
            return f"{first.framework} cannot run the model: {headline(error)[:150]}" if is_usual else None
        fitted: list[Values] = []

        def run(number: int, arrays: Values) -> Values:
            fitted.append(arrays)
            return among[number].loaded.compute(arrays)

        described = {
            **self._serving,
            "shapes": [each for each in self._serving["shapes"] if any(each["dims"] == one.dims for one in among)],
            "dims": {name: {"pads": False, "splits": False, "why": None} for name in self._serving["dims"]},
        }
        described["dims"][self._dim] |= ways
        try:
            found = Requests(described, run).answer({e.name: v for e, v in zip(first.inputs, values, strict=True)})
            if self._verdict["is_discrete"] and (moved := self._moved_floats(fitted[0], values)):
                return moved
        except Exception as error:
            return None if fitted and self._may_fault_in_padding(among) else headline(error).partition(". ")[0][:150]
        return self._compare(list(found.values()), expected)

    def _may_fault_in_padding(self, among: Sequence[Shape]) -> bool:
        """A framework refuses a divisor that is padded with 0, where a build does not.

        That leaves the trace and the check of the build, which will do for a model with no soft mask and no choice.
        """
        has_checks = all(each.indexes and each.indexes["checks"] for each in among)
        return has_checks and not (self._verdict["soft_masks"] or self._verdict["is_discrete"])

    def _moved_floats(self, fitted: Values, values: Values) -> str | None:
        """A framework may take more steps for a padded request, so each float may match any of that one's."""
        floats = self._own[0].loaded.floats_before_choices
        if floats is None:
            return "the floats from which the model chooses cannot be seen"
        ours = floats(fitted)
        for position, theirs in enumerate(floats(values)):
            if not any(self._starts_alike(each, theirs) for each in (*ours[position:], *ours[:position])):
                return "the floats from which the model makes a choice differ"
        return None

    def _starts_alike(self, ours: np.ndarray, theirs: np.ndarray) -> bool:
        if ours.ndim != theirs.ndim:
            return False
        common: Any = (*map(slice, np.minimum(ours.shape, theirs.shape).astype(int)), ...)
        return not self._compare([ours[common]], [theirs[common]])
