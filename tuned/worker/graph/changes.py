"""What a job's [graph] table does to the imported model, before its recipe."""

import functools
from typing import Any

import tvm

from ...wire.errors import Refusal, headline
from ..setup import Setup
from ..user_code import load_function

_RELAX_WEIGHTS = {"NCHW": "OIHW", "NHWC": "HWIO"}
_PRODUCTS = ("nn.conv2d", "nn.dense", "nn.matmul", "nn.batch_matmul")


def changed(module: Any, setup: Setup, graphs: str) -> Any:
    """The user's passes see the model as it was imported."""
    graph = setup.graph
    own = [(name, load_function(name, "pass")) for name in graph.passes]
    if not (own or graph.float16 or graph.layout):
        return module
    prepare, layout, half = _relay(graph.layout) if graphs == "relay" else _relax(graph.layout)
    steps = (
        own
        + ([("The change of layout", layout)] if graph.layout else [])
        + ([("The change to float16", half)] if graph.float16 else [])
    )
    for name, step in steps:
        try:
            with tvm.target.Target(setup.target), tvm.transform.PassContext(opt_level=3):
                module = step(module if (name, step) in own else prepare(module))
        except Exception as error:
            raise Refusal(f"{name} failed: {headline(error)}. Correct [graph].") from error
        if not isinstance(module, tvm.IRModule):
            raise Refusal(f"{name} returned {type(module).__name__}. It must return the module.")
    return module


@functools.cache
def _sum_in_float32() -> None:
    """Relay would sum products in float16 too."""
    from tvm import relay

    answer = [relay.transform.mixed_precision.MIXED_PRECISION_ALWAYS, "float32", "float16"]
    for name in _PRODUCTS:
        relay.op.register_mixed_precision_conversion(name, lambda *_: answer, level=100)


def _relay(layout: str | None) -> tuple[Any, Any, Any]:
    from tvm import relay

    steps, fold = relay.transform, relay.transform.FoldConstant()

    def half(module: Any) -> Any:
        _sum_in_float32()
        with tvm.transform.PassContext(opt_level=3, config={"relay.ToMixedPrecision.keep_orig_output_dtype": True}):
            return tvm.transform.Sequential([steps.ToMixedPrecision("float16"), fold, steps.InferType()])(module)

    return (
        tvm.transform.Sequential([steps.InferType(), steps.SimplifyInference(), fold, steps.FoldScaleAxis(), fold]),
        tvm.transform.Sequential(
            [steps.ConvertLayout({"nn.conv2d": [layout or "NCHW", "default"]}), fold, steps.InferType()]
        ),
        half,
    )


def _relax(layout: str | None) -> tuple[Any, Any, Any]:
    from tvm import relax

    from ..compat.relax_norms import fold_batch_norms

    steps, layout = relax.transform, layout or "NCHW"
    return (
        lambda module: steps.DecomposeOpsForInference()(fold_batch_norms(steps.CanonicalizeBindings()(module))),
        steps.ConvertLayout({"relax.nn.conv2d": [layout, _RELAX_WEIGHTS[layout]]}),
        steps.ToMixedPrecision(out_dtype="float32"),
    )
