"""Constructed kernels as MetaSchedule's tasks and records.

A design is stored as a trace that only annotates its workload, so TVM's databases hold it like any other.
"""

import dataclasses
import json
import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import tvm
from tvm import relax
from tvm.s_tir.meta_schedule.arg_info import ArgInfo

from ....wire.tuning import Argument, Packing
from ...compile import targets
from ...kernels import formulas, functions, layers, packing, space
from ...kernels.definitions import layer_of
from ...kernels.design import Design
from ...kernels.layers import BatchProduct, Depthwise, Layer, Product
from ...measure.compare import TOLERANCE
from ...values import Candidate, Compiled, Layout, Outcome, fastest_first
from ..base import digest

KEY = "tunedeck.design"
STEP_NOISE = (0.002, 0.015)  # a last bit, in float32 and in bfloat16, may move a few values across a step


def schedule_of(design: Design) -> str:
    annotation = ["Annotate", ["b0", f'"{design.as_text()}"'], [KEY], []]
    return json.dumps([[["GetSBlock", [], ["root", "main"], ["b0"]], annotation], []])


def design_of(schedule: str) -> Design | None:
    """None for one of TVM's own."""
    found = (
        [given for _, given, attributes, _ in json.loads(schedule)[0] if attributes == [KEY]] if KEY in schedule else []
    )
    return Design.from_text(found[0][1][1:-1]) if found else None


def arguments_of(function: Any) -> list[Argument]:
    return [(tuple(int(size) for size in info.shape), str(info.dtype)) for info in ArgInfo.from_prim_func(function)]


def suits_tvm(layer: Layer) -> bool:
    """Whether TVM's own search has tiles to offer for its definition."""
    return isinstance(layer, Product | Depthwise | BatchProduct)


class Constructor:
    def __init__(self, target: dict[str, Any]) -> None:
        self.cpu, self._target = targets.cpu(target), tvm.target.Target(target)

    def propose(
        self, layer: Layer, history: Sequence[Outcome], count: int, in_flight: Collection[str], may_round: bool
    ) -> list[Candidate]:
        known, chosen = {*in_flight, *(each.candidate.hash for each in history)}, list[Candidate]()
        fastest = [design for each in fastest_first(history) if (design := design_of(each.candidate.schedule))]
        fastest = [design for design in fastest if may_round or not space.rounds(design)]
        for design in space.in_order(layer, self.cpu, fastest):
            if (candidate := _candidate(design)).hash not in known and (may_round or not space.rounds(design)):
                known.add(candidate.hash)
                chosen.append(candidate)
            if len(chosen) == count:
                break
        return chosen

    def adopt(self, layer: Layer | None, design: Design) -> Candidate:
        if not (layer and space.is_valid(layer, design, self.cpu)):
            raise ValueError("the design is not one for this kernel and CPU")
        return _candidate(design)

    def default_schedule(self, layer: Layer) -> str:
        return schedule_of(space.default(layer, self.cpu))

    def layout(self, layer: Layer, design: Design | None) -> Layout:
        if not (how := functions.packing_of(layer, design or space.default(layer, self.cpu), self.cpu)):
            return Layout()
        assert isinstance(layer, Product)
        plain = layer.depth * layer.shape[-1] * np.dtype(layer.weight.dtype).itemsize
        size = 4 * math.prod(packing.argument(how, layer.shape[-1])[0])
        return Layout(repr(dataclasses.replace(how, position=0)), size / plain)

    def like(self, layer: Layer, own: Design | None, lender: Design) -> Iterator[Candidate]:
        return map(_candidate, space.like(layer, self.cpu, own, lender))

    def function(self, definition: Any, design: Design | None, name: str) -> tuple[Any, Packing | None]:
        """With no design, the default one."""
        layer = layer_of(definition)
        assert layer
        design = design or space.default(layer, self.cpu)
        made = functions.function_of(layer, design, self.cpu, arguments_of(definition), name)
        return made, functions.packing_of(layer, design, self.cpu)

    def compile(self, definition: Any, design: Design | None) -> Compiled:
        layer = layer_of(definition)
        assert layer
        function, how = self.function(definition, design, "main")
        built = tvm.tirx.build(function.with_attr("global_symbol", "main"), target=self._target)
        has_steps = any(map(formulas.has_steps, layers.formulas_of(layer).values()))
        in_bfloat16 = bool(design and space.rounds(design))
        return Compiled(
            built,
            "main",
            arguments_of(function),
            packed=False,
            weights=[how.position] if how else [],
            packing=(how, arguments_of(definition)[how.position]) if how else None,
            tolerance=TOLERANCE["bfloat16" if in_bfloat16 else "float32"],
            noise=STEP_NOISE[in_bfloat16] if has_steps else 0,
        )

    def applied(self, module: Any, designs: Mapping[str, Design | None]) -> Any:
        """With these kernels, by name, in place of their definitions, and their weights packed."""
        if not designs:
            return module
        others = module.clone()
        for name in designs:
            del others[name]
        replacer = _Replacer(others, {name: self.function(module[name], each, name) for name, each in designs.items()})
        for entry, function in module.functions_items():
            if isinstance(function, relax.Function):
                replacer.builder_.update_func(entry, replacer.visit_expr(function))
        return relax.transform.DeadCodeElimination()(replacer.builder_.get())


def _candidate(design: Design) -> Candidate:
    return Candidate(digest(design.as_text()), schedule_of(design), None)


@relax.expr_functor.mutator
class _Replacer(relax.PyExprMutator):
    def __init__(self, module: Any, kernels: Mapping[str, tuple[Any, Packing | None]]) -> None:
        super().__init__(module)
        self._kernels = {name: (self.builder_.add_func(made, name), how) for name, (made, how) in kernels.items()}
        self._packed: dict[object, Any] = {}

    def visit_call_(self, call: Any) -> Any:
        if getattr(call.op, "name", "") != "relax.call_tir" or call.args[0].name_hint not in self._kernels:
            return self.visit_expr_post_order(call)
        kernel, how = self._kernels[call.args[0].name_hint]
        given = [self.visit_expr(each) for each in call.args[1].fields]
        if how:
            given[how.position] = self._packed_weight(given[how.position], how)
        return relax.Call(call.op, [kernel, relax.Tuple(given)], call.attrs, call.ty_args)

    def _packed_weight(self, weight: Any, how: Packing) -> Any:
        if not isinstance(weight, tvm.ir.GenericConst):  # it is held back from folding
            weight = self.lookup_binding(weight).args[1]
        if (key := (weight, how)) not in self._packed:
            self._packed[key] = relax.const(tvm.runtime.tensor(packing.packed(how, np.from_dlpack(weight.value))))
        return self._packed[key]
