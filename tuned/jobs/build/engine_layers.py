"""Trying the engine's kernels inside the whole model, for the layers where they are faster than ours alone."""

from dataclasses import dataclass, field, replace

from protocol import units
from protocol.state import Build, Contest

from ...rules import choices
from ...rules.delivery import Variant
from ...rules.faster import TIE, is_faster
from ...store.ledger import Ledger
from . import bisect
from .bisect import Tuned
from .selection import Selection
from .variants import Variants


async def judged_in_model(ledger: Ledger, build: Build, made: Variants, tuned: Tuned, untuned: Variant) -> Tuned:
    """With the engine's kernels for those of its layers with which the model is right and faster."""
    incumbent = tuned.variant or untuned
    if incumbent.fault or not (leading := choices.won_by_engine(tuned.offered)):
        return tuned
    judged = await _Judging(ledger, build, made, tuned, incumbent).best_of(leading)
    if judged.variant is not tuned.variant and tuned.variant:
        made.discard(tuned.variant)
    now = ledger.jobs[build.job]
    ledger.put(choices.passing_over(now, (each for each in leading if each.index not in judged.selection.won)))
    return judged


@dataclass
class _Judging:
    ledger: Ledger
    build: Build
    made: Variants
    tuned: Tuned  # with our kernel for every layer
    incumbent: Variant
    suspects: set[int] = field(default_factory=set)  # contests

    async def best_of(self, layers: list[Contest]) -> Tuned:
        """If the model is no faster with all of them, it gets the half that gains most, and so on."""
        while sum(map(choices.gain_ms, layers)) > TIE * self.tuned.job.tasks_ms:
            selection = await self._selection(layers)
            if not (layers := [each for each in layers if each.index in selection.won]):
                break  # the build has no room for the engine's copies of their weights
            variant = await self.made.tuned(selection)
            if not variant.fault and await self._is_better(variant, layers):
                return replace(self.tuned, selection=selection, variant=variant)
            self.made.discard(variant)
            layers = await self._without_culprit(layers, variant.fault) if variant.fault else layers[: len(layers) // 2]
        return self.tuned

    async def _selection(self, layers: list[Contest]) -> Selection:
        offered = self.tuned.offered
        others = (each for each in choices.won_by_engine(offered) if each.index not in {own.index for own in layers})
        return await bisect.select(
            self.ledger, self.made, choices.passing_over(offered, others), self.build.force_tuned
        )

    async def _is_better(self, variant: Variant, layers: list[Contest]) -> bool:
        about = f"Build {self.build.id}: with {layers[0].library}'s kernels for {', '.join(e.name for e in layers)}"
        if variant.largest and not self.incumbent.largest:
            self.ledger.log(self.build.job, "info", f"{about}, the library is over its size limit")
            return False
        await self.made.time([self.incumbent, variant])
        is_better = is_faster(variant.turns_ms, self.incumbent.turns_ms)
        times = f"{units.latency(variant.latency_ms)} against {units.latency(self.incumbent.latency_ms)}"
        verdict = "" if is_better else ", which is not clearly faster"
        self.ledger.log(self.build.job, "info", f"{about}, the model takes {times}{verdict}")
        return is_better

    async def _without_culprit(self, layers: list[Contest], fault: str) -> list[Contest]:
        """The layers to try next. The engine loses the one at fault for good."""

        async def with_first(count: int) -> Variant:
            return await self.made.tuned(await self._selection(layers[:count]))

        count, fault = await bisect.fewest_that_fail(self.made, with_first, 0, len(layers), fault)
        culprit = layers[count - 1]
        # A fault that was seen only once may have been the machine's, and would fall on the last layer.
        if count == len(layers) and culprit.index not in self.suspects:
            self.suspects.add(culprit.index)
            return layers
        error = f"with its kernels the model {fault}"
        self.ledger.log(
            self.build.job, "warning", f"{culprit.name}: {culprit.library} loses the layer, because {error}"
        )
        self.ledger.update_contest(self.build.job, culprit.index, error=error)
        offered = choices.with_error(self.tuned.offered, culprit, error)
        selection = replace(self.tuned.selection, job=choices.with_error(self.tuned.job, culprit, error))
        self.tuned = replace(self.tuned, offered=offered, selection=selection)
        return [each for each in layers if each is not culprit]
