"""A torch module's outputs as they are with float64 arithmetic."""

from typing import Any

import numpy as np
import torch
from torch.utils import _pytree as pytree
from torch.utils._python_dispatch import TorchDispatchMode

from ..worker.measure.compare import is_float
from .inputs import Compute


def in_float64(compute: Compute) -> Compute:
    def widened(values: list[np.ndarray]) -> list[np.ndarray]:
        # Above autograd, a convolution would compare its arguments' types before they are widened.
        with torch._C._AutoDispatchBelowADInplaceOrView(), _Widening():
            return compute([each.astype("float64") if is_float(each) else each for each in values])

    return widened


class _Widening(TorchDispatchMode):
    """Widens the arguments of every operator that runs under it.

    Unlike `module.double()` it leaves the module alone, holds one weight at a time, and also reaches a traced graph's
    constants and a `.float()` inside forward.
    """

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func is torch.ops.aten._assert_tensor_metadata.default:
            return None
        if func is torch.ops.aten.view.dtype:
            raise TypeError("the bits of a float64 are not those of the model's type")
        args, kwargs = pytree.tree_map(_widened, (args, kwargs or {}))
        return pytree.tree_map(_widened, func(*args, **kwargs))


def _widened(value: Any) -> Any:
    if isinstance(value, torch.dtype) and value.is_floating_point:
        return torch.float64
    return value.double() if torch.is_tensor(value) and value.is_floating_point() else value
