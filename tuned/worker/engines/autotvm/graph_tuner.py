"""AutoTVM's x86 graph tuner: picks each convolution's record so that few layout changes are needed."""

import logging
import os
from collections.abc import Sequence
from typing import Any

import numpy as np
import tvm
from tvm import autotvm, relay, te, topi
from tvm.autotvm.graph_tuner import DPTuner, PBQPTuner

from ...measure.clock import undisturbed

_SAMPLE_SHAPE = (1, 8, 56, 56, 8)


class _GraphRecords(autotvm.task.ApplyGraphBest):
    """TVM's context answers by the order of queries alone, so a tuned dense layer derails it.

    This one keeps that for the layout pass, which asks for no workload, and looks up the rest.
    """

    def __init__(self, chosen: Sequence[Any], others: Any) -> None:
        super().__init__(chosen)
        self._others = others

    def _query_inside(self, target: Any, workload: Any) -> Any:
        if workload is not None:
            return self._others._query_inside(target, workload)
        return super()._query_inside(target, None)

    def update(self, target: Any, workload: Any, cfg: Any) -> None:
        self._others.update(target, workload, cfg)


def choose(module: Any, records: Sequence[Any], target: Any, others: Any) -> Any:
    """A dispatch context with the graph tuner's choices, which leaves other operators to `others`."""
    function = module["main"]
    shapes = {p.name_hint: [int(size) for size in p.checked_type.shape] for p in function.params}
    layout_change = _time_layout_change(target)

    def run(kind: Any) -> Any:
        try:
            tuner = kind(
                function, shapes, records, [relay.op.get("nn.conv2d")], target,
                verbose=False, log_file=os.devnull, log_level=logging.ERROR,
            )  # fmt: skip
        except KeyError as error:
            raise ValueError("it needs a record for every convolution") from error
        # Timing every layout change would start an RPC server on all interfaces; scale one timing instead.
        tuner.benchmark_layout_transform(layout_records=[layout_change], infer_layout=True)
        tuner.run(max_num_states=2**24)
        return tuner.get_optimal_records()

    try:
        chosen = run(DPTuner)
    except RuntimeError:  # too many branches for the exact method
        chosen = run(PBQPTuner)
    return _GraphRecords(chosen, others)


def _time_layout_change(target: Any) -> tuple[Any, Any]:
    source = te.placeholder(_SAMPLE_SHAPE, name="data")
    layouts = ("NCHW8c", "NCHW16c")
    changed = topi.layout_transform(source, *layouts)
    with target:
        kernel = tvm.build(topi.x86.schedule_injective(changed), [source, changed], target=target)
    tensors = [tvm.nd.array(np.zeros([int(size) for size in t.shape], "float32")) for t in (source, changed)]
    timer = kernel.time_evaluator(kernel.entry_name, tvm.cpu(), number=20, repeat=5)
    seconds = undisturbed(lambda: timer(*tensors).median)
    task = autotvm.task.create("layout_transform", args=[source, *layouts], target=target)
    return autotvm.MeasureInput(target, task, None), autotvm.MeasureResult((seconds,), 0, 0, 0)
