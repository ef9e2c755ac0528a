"""The kernels that serve a layer at all of its sizes, from the designs for the sizes that it is tuned at."""

from collections.abc import Sequence
from typing import Any

from ....compiler.backends.base import Design
from ....compiler.backends.kernels import LlvmKernel
from ....compiler.frontends.relax import open_kernels
from ....compiler.ir.layers import Problem
from .constructor import Constructor

FAR = 8  # times the load; an end of the bounds that is so far from every tuned size gets a design of its own


def function_of(constructor: Constructor, tuned: Sequence[tuple[Problem, Design]]) -> Any:
    """All of them pack the weight as the first does."""
    first, first_design = tuned[0]
    assert first.general
    packing = constructor.packing(first, first_design)
    by_load = {problem.load: (problem, design) for problem, design in reversed(tuned)}
    kept = [each for each in by_load.values() if constructor.packing(*each) == packing]
    for end in ("low", "high"):
        problem = first.general.at({each.name: getattr(each, end) for each in first.general.dimensions})
        lender, design = min(kept, key=lambda each: _ratio(each[0], problem))
        if _ratio(lender, problem) >= FAR:
            kept.append(
                (problem, _design_for(constructor, problem, design) if packing else constructor.default(problem))
            )
    kernels = [(each[0], kernel) for each in kept if isinstance(kernel := constructor.kernel(*each), LlvmKernel)]
    return open_kernels.function_of(
        kernels, constructor.backend_of(first_design).arguments(first.general, first_design)
    )


def _ratio(one: Problem, other: Problem) -> float:
    return max(one.load, other.load) / max(1, min(one.load, other.load))


def _design_for(constructor: Constructor, problem: Problem, lender: Design) -> Design:
    """The lender's, with only the work cut anew, unless its method does not suit. That takes no more code."""
    candidate = next(constructor.like(problem, None, lender), None)
    fitted: Any = candidate and constructor.design_of(candidate.schedule)
    if not fitted:
        return lender
    return lender.having(split=fitted.split) if fitted.method == lender.method else fitted
