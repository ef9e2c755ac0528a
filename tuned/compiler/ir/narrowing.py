"""Keeping a plan's weights and activations in 16 bits. Sums and all other arithmetic stay in float32.

A model's inputs and outputs keep their types, and so does whatever TVM's own kernels read.
"""

from dataclasses import replace

import ml_dtypes
import numpy as np

from . import formulas, layers
from .formulas import Formula, Number, Read, Softmax
from .layers import Attention, BatchMatmul, Depthwise, Matmul
from .open_sizes import greatest
from .plan import Plan, Step, Tensor

_NUMPY_TYPES = {"float16": np.float16, "bfloat16": ml_dtypes.bfloat16}
_LARGEST = {"float16": 65504.0, "bfloat16": 3.38e38}


def narrow_activations(plan: Plan, dtype: str, cache_bytes: int | None = None) -> None:
    """With `cache_bytes`, a tensor that would gain little stays as it is, unless its readers round it anyway."""
    largest = _LARGEST[dtype]
    readers = plan.readers()
    narrowed = {
        step.output
        for step in plan.layer_steps
        if plan.tensors[step.output].dtype == "float32"
        and not plan.tensors[step.output].keeps_float32
        and _is_activation(step, readers[step.output])
        and not _may_overflow(plan, step, largest)
        and not any(_needs_all_digits(reader, step.output) for reader in readers[step.output])
        and (
            cache_bytes is None
            or _is_worth_it(plan.tensors[step.output], step.output, readers[step.output], cache_bytes)
        )
    }
    for number in narrowed:
        plan.tensors[number].dtype = dtype

    def retyped(read: Read) -> Read:
        return replace(read, dtype=dtype) if read.tensor in narrowed else read

    for step in plan.layer_steps:
        step.layer = layers.with_formulas(step.layer, lambda formula: formulas.with_reads(formula, retyped))


def narrow_weights(plan: Plan, dtype: str) -> None:
    for step in plan.layer_steps:
        if isinstance(step.layer, Matmul) and step.policy.precision == dtype:
            weight = plan.tensors[step.layer.weight.tensor]
            if is_constant_within(weight, dtype):
                step.layer = replace(step.layer, weight=narrowed_constant(plan, weight, dtype))


def is_constant_within(tensor: Tensor, dtype: str) -> bool:
    """Whether it is a constant whose range that type has."""
    return tensor.array is not None and _largest(tensor) <= _LARGEST[dtype]


def narrowed_constant(plan: Plan, tensor: Tensor, dtype: str) -> Read:
    return plan.weight(np.asarray(tensor.array).astype(_NUMPY_TYPES[dtype]), (dtype, tensor))


def _factors(step: Step) -> list[Formula]:
    """The formulas that it multiplies or slides a window over."""
    layer = step.layer
    if isinstance(layer, Attention):
        return [layer.query, *(piece for name in ("key", "value") for piece, _ in layer.pieces(name))]
    if isinstance(layer, BatchMatmul):
        return [layer.left, layer.right]
    return [layer.source] if isinstance(layer, Matmul | Depthwise) else []


def _reads(formula: Formula, tensor: int) -> bool:
    return any(read.tensor == tensor for read in formulas.reads(formula))


def _is_activation(step: Step, readers: list[object]) -> bool:
    """Whether a product makes it or reads it. That leaves out masks, statistics and other values of any range."""
    factors = [factor for reader in readers if isinstance(reader, Step) for factor in _factors(reader)]
    return bool(_factors(step)) or any(_reads(factor, step.output) for factor in factors)


def _is_worth_it(tensor: Tensor, number: int, readers: list[Step], cache_bytes: int) -> bool:
    """A large tensor is, unless a norm reads it. The errors of a transformer's residual sums add up over its blocks."""
    others = [
        formula
        for reader in readers
        for formula in layers.formulas_of(reader.layer).values()
        if _reads(formula, number) and not (layers.multiplies_floats(reader.layer) and formula in _factors(reader))
    ]
    has_reduction = any(map(formulas.has_reduction, others))
    return not others or (greatest(tensor.bytes) > cache_bytes and not has_reduction)


def _may_overflow(plan: Plan, step: Step, largest: float) -> bool:
    """Whether it takes in a finite constant that the type cannot hold, such as a mask's fill."""
    own = [formula for name, formula in layers.formulas_of(step.layer).items() if name not in ("score", "weight")]
    parts = [part for formula in own for part in formulas.parts(formula)]
    if any(isinstance(part, Softmax) for part in parts):
        return False
    sizes = [abs(part.value) for part in parts if isinstance(part, Number)]
    sizes += [_largest(plan.tensors[part.tensor]) for part in parts if isinstance(part, Read)]
    return any(largest < size < np.inf for size in sizes)


def _largest(tensor: Tensor) -> float:
    """The largest finite size in a constant, or zero for any other tensor."""
    if tensor.array is None:
        return 0.0
    return float(np.abs(tensor.array).max(initial=0, where=np.isfinite(tensor.array)))


def _needs_all_digits(reader: object, tensor: int) -> bool:
    """Whether it is one of TVM's kernels, or rounds the tensor to whole numbers, or takes it for a softmax's scores."""
    if not isinstance(reader, Step):
        return True
    own = layers.formulas_of(reader.layer)
    scores = [part for formula in own.values() for part in formulas.parts(formula) if isinstance(part, Softmax)]
    is_score = any(_reads(each, tensor) for each in (*scores, *([own["score"]] if "score" in own else [])))
    return is_score or any(map(formulas.has_rounding, own.values()))
