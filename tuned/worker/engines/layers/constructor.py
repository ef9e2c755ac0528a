"""A layer's designs as candidates, records and compiled kernels.

Under every engine, a design is stored as a trace of MetaSchedule's that only annotates its workload. That engine's
databases then hold it like any other record.
"""

import functools
import itertools
import json
from collections.abc import Collection, Iterator, Sequence
from typing import Any

import tvm

from ....compiler.backends.base import Backend, Design, Packing, Unfit
from ....compiler.backends.kernels import Kernel
from ....compiler.backends.search import Space, space_of
from ....compiler.frontends import functions
from ....compiler.ir import formulas, layers, text
from ....compiler.ir.layers import Problem
from ....compiler.ir.sizes import HALF_TYPES, bytes_of
from ....wire.tuning import DESIGN, PackedWeight, design_in
from ...compile import backends, vendor_libraries
from ...measure.compare import TOLERANCE
from ...setup import Setup
from ...values import Candidate, Compiled, Layout, Outcome, fastest_first
from ..base import digest

STEP_NOISE = (0.001, 0.008)  # a last bit, in float32 and in a narrower type, may move a few values across a step
# tf32 has as many digits as float16. Made-up weights are spread evenly, which is the worst case for 4 bits.
TOLERANCES = TOLERANCE | {"tf32": TOLERANCE["float16"], "int8": 0.1, "rotated-int8": 0.1, "8-bit": 0.1, "4-bit": 0.7}
DEFAULTS_TRIED = 6  # for one that does not spill


def is_design(schedule: str | None) -> bool:
    """Whether it is not one of TVM's own schedules."""
    return DESIGN in (schedule or "")


class Constructor:
    def __init__(self, setup: Setup) -> None:
        self.backends = backends.of_job(setup)
        self.target = tvm.target.Target(setup.target)
        self.compile_shim = vendor_libraries.shim_compiler(setup.target)

    def backends_for(self, problem: Problem) -> list[Backend[Any]]:
        """The back ends that compete for a layer. The first has its default design."""
        own, *others = self.backends
        libraries = [backend for backend in others if backend.name in problem.policy.libraries]
        return libraries[::-1] if problem.policy.offloads else [own, *libraries]

    def backend_of(self, design: Design) -> Backend[Any]:
        return next(backend for backend in self.backends if isinstance(design, backend.design_type))

    def schedule_of(self, design: Design) -> str:
        backend = self.backend_of(design)
        stored = json.dumps({"backend": backend.name, "version": backend.version, **vars(design)})
        annotation = ["Annotate", ["b0", f'"{stored}"'], [DESIGN], []]
        return json.dumps([[["GetSBlock", [], ["root", "main"], ["b0"]], annotation], []])

    def design_of(self, schedule: str | None) -> Design | None:
        """None for one of TVM's own schedules. Raises ValueError for a back end that the job does not have."""
        if (fields := design_in(schedule or "")) is None:
            return None
        name = fields.pop("backend", "cpu")  # stores of format 4 had no other
        fields.pop("version", None)
        for backend in self.backends:
            if backend.name == name:
                design: Design = text.built(backend.design_type, fields)
                return design
        raise ValueError(f"the design is for {name}, which this job does not use")

    def propose(
        self, problem: Problem, history: Sequence[Outcome], count: int, in_flight: Collection[str], may_round: bool
    ) -> list[Candidate]:
        """The back ends take turns."""

        def is_allowed(design: Design | None) -> bool:
            return design is not None and (may_round or design.precision == "float32")

        fastest = [self.design_of(outcome.candidate.schedule) for outcome in fastest_first(history)]
        known = {*in_flight, *(outcome.candidate.hash for outcome in history)}

        def untried(space: Space[Any]) -> Iterator[Candidate]:
            own = [each for each in fastest if isinstance(each, space.backend.design_type) and is_allowed(each)]
            for candidate in map(self._candidate, filter(is_allowed, space.in_order(own))):
                if candidate.hash not in known:
                    known.add(candidate.hash)
                    yield candidate

        turns = itertools.zip_longest(*(untried(space_of(backend, problem)) for backend in self.backends_for(problem)))
        return list(itertools.islice(filter(None, itertools.chain.from_iterable(turns)), count))

    def adopt(self, problem: Problem | None, design: Design) -> Candidate:
        backend = self.backend_of(design)
        if not (problem and backend in self.backends_for(problem) and space_of(backend, problem).is_valid(design)):
            raise ValueError("the design is not one for this kernel and device")
        return self._candidate(design)

    def like(self, problem: Problem, own: Design | None, lender: Design) -> Iterator[Candidate]:
        if self.backend_of(lender) not in self.backends_for(problem):
            return iter(())
        space = space_of(self.backend_of(lender), problem)
        return map(self._candidate, space.like(own if type(own) is type(lender) else None, lender))

    def default(self, problem: Problem) -> Design:
        """The design of a layer that has no record: the most promising one that fits and spills least."""
        spills: dict[Design, int] = {}
        for design in space_of(self.backends_for(problem)[0], problem).defaults():
            try:
                spills[design] = self.kernel(problem, design).spilled_bytes
            except Unfit:
                continue
            if not spills[design] or len(spills) == DEFAULTS_TRIED:
                break
        if not spills:
            raise Unfit("none of the layer's designs fits the device")
        return min(spills, key=spills.__getitem__)

    def packing(self, problem: Problem, design: Design) -> Packing | None:
        return self.backend_of(design).packing(problem, design)

    def layout(self, problem: Problem, design: Design) -> Layout:
        if not (packing := self.packing(problem, design)):
            return Layout()
        plain = problem.arguments[packing.position]
        growth = bytes_of(packing.argument(plain)) / bytes_of(plain)
        return Layout(packing.layout, growth)

    def kernel(self, problem: Problem, design: Design) -> Kernel:
        return _emitted(self.backend_of(design), problem, design)

    def forget_kernels(self) -> None:
        _emitted.cache_clear()

    def function(self, problem: Problem, design: Design) -> Any:
        return functions.function_of(self.kernel(problem, design), self.backend_of(design).arguments(problem, design))

    def compile(self, problem: Problem, candidate: Design | None) -> Compiled:
        """With no candidate, the default design. Raises `Unfit`, for a candidate also if it spills."""
        design = candidate or self.default(problem)
        backend = self.backend_of(design)
        if candidate and (spilled := self.kernel(problem, design).spilled_bytes):
            raise Unfit(f"each thread spills {spilled} bytes of registers")
        built = functions.built({"main": self.function(problem, design)}, self.target, self.compile_shim)
        weight = None
        if packing := backend.packing(problem, design):
            weight = PackedWeight(packing.position, problem.arguments[packing.position], text.dumps(packing))
        precision = next((dtype for _, dtype in problem.arguments if dtype in HALF_TYPES), design.precision)
        has_steps = any(map(formulas.has_steps, layers.formulas_of(problem.layer).values()))
        return Compiled(
            built,
            "main",
            backend.arguments(problem, design),
            packed=False,
            weights=[weight.position] if weight else [],
            packed_weight=weight,
            tolerance=TOLERANCES[precision],
            noise=STEP_NOISE[precision != "float32"] if has_steps else 0,
            library=backend.name if backend.name in problem.policy.libraries else None,
        )

    def _candidate(self, design: Design) -> Candidate:
        return Candidate(digest(design.identity), self.schedule_of(design), None)


@functools.lru_cache(256)
def _emitted(backend: Backend[Any], problem: Problem, design: Design) -> Kernel:
    """A build and its variants have most of their kernels in common, and one for a GPU takes a second to compile."""
    return backend.emit(problem, design, f"kernel_{digest(repr((problem, design)))[:16]}")
