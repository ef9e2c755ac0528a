"""What to call a layer."""

import math

from . import formulas, layers
from .formulas import Apply, Formula, Number, Reduce, Softmax
from .layers import (
    Attention,
    BatchMatmul,
    Columns,
    Concat,
    Depthwise,
    Layer,
    Lookup,
    Matmul,
    Recurrent,
    Resize,
    Rows,
    has_epilogue,
)

MOST_NAMED = 3
GELU_PRODUCTS = 4  # around the tanh in that form of it
_REDUCTIONS = {"add": "sum", "mean": "mean", "maximum": "max", "minimum": "min"}


def _size(shape: tuple[int, ...]) -> str:
    return "x".join(map(str, shape))


def _operator(layer: Layer) -> str:
    if isinstance(layer, Matmul):
        return "conv3d" if layer.planes else "conv2d" if layer.window or len(layer.shape) == 4 else "matmul"
    if isinstance(layer, Depthwise):
        return "depthwise_conv2d" if layer.weight else "max_pool2d" if layer.operator == "maximum" else "avg_pool2d"
    if isinstance(layer, Columns):
        return _REDUCTIONS[layer.operator]
    if isinstance(layer, Concat):
        return "concat"
    if isinstance(layer, Recurrent):
        return layer.cell.lower()
    if isinstance(layer, Resize):
        return "resize"
    if isinstance(layer, Lookup):
        return "lookup"
    if not isinstance(layer, Rows):
        return "attention" if isinstance(layer, Attention) else "batch_matmul"
    parts, words = list(formulas.parts(layer.formula)), _words(layer.formula)
    if any(isinstance(part, Softmax) for part in parts):
        return "softmax"
    if reductions := [part for part in parts if isinstance(part, Reduce)]:
        return "norm" if "sqrt" in words else _REDUCTIONS[reductions[0].operator]
    return "+".join(words[:MOST_NAMED]) or "copy"


def _words(formula: Formula) -> list[str]:
    applied = [part for part in formulas.parts(formula) if isinstance(part, Apply)]
    words = [
        "relu" if (each.operator, each.operands[-1]) == ("maximum", Number(0)) else each.operator for each in applied
    ]
    if "erf" in words or ("tanh" in words and words.count("multiply") >= GELU_PRODUCTS):
        return ["gelu"]
    return ["quantize"] if "round" in words else list(dict.fromkeys(words))


def _epilogue(layer: Layer) -> list[str]:
    return _words(layer.epilogue)[:MOST_NAMED] if has_epilogue(layer) else []


def name(layer: Layer) -> str:
    """For its function."""
    return "_".join([_operator(layer), *_epilogue(layer)]).replace("+", "_") + "_layer"


def label(layer: Layer) -> str:
    """For people, in the form of `graph.naming.label`."""
    sizes, operator = _size(layer.shape), _operator(layer)
    if isinstance(layer, Attention):
        sizes = f"{math.prod(layer.shape[:-2])}x{layer.depth} @{layer.shape[-2]}x{layer.keys}"
    elif isinstance(layer, Recurrent):
        sizes = f"{_size(layer.shape[3:])} @{_size(layer.shape[1:3])}"
    elif isinstance(layer, Matmul | Depthwise) and "conv" in operator:
        size, stride = (layer.window.size, max(layer.window.stride)) if layer.window else ((1, 1), 1)
        planes = layer.planes if isinstance(layer, Matmul) else None
        window = _size((planes.size, *size) if planes else size) + (f"/{stride}" if stride > 1 else "")
        results = (planes.made, *layer.shape[1:3]) if planes else layer.shape[1:3]
        sizes = f"{layer.source_shape[-1]}→{layer.shape[-1]} {window} @{_size(results)}"
    elif isinstance(layer, Matmul | BatchMatmul):
        rows = tuple(size for size in layer.shape[:-1] if size > 1)
        sizes = f"{layer.depth}→{layer.shape[-1]}" + (f" @{_size(rows)}" if rows else "")
    kind = " int8" if isinstance(layer, Matmul | BatchMatmul) and not layers.multiplies_floats(layer) else ""
    kind = f" {layer.blocks.bits}-bit" if isinstance(layer, Matmul) and layer.blocks else kind
    return f"{operator}{kind} {sizes}" + (f" +{'+'.join(epilogue)}" if (epilogue := _epilogue(layer)) else "")
