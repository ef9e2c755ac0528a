"""The floats from which a torch model makes choices. A label hides that they have changed, on most inputs."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch.utils import _pytree as pytree
from torch.utils._python_dispatch import TorchDispatchMode

_STEPPED = ("ceil", "floor", "floor_divide", "heaviside", "round", "sgn", "sign", "threshold", "trunc")
_READ_NO_VALUES = ("empty_like", "full_like", "ones_like", "zeros_like", "new_")


class _Recorder(TorchDispatchMode):
    def __init__(self) -> None:
        super().__init__()
        self.floats: list[np.ndarray] = []

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        name = func.overloadpacket.__name__
        read = [each for each in pytree.tree_leaves(args) if torch.is_tensor(each) and each.is_floating_point()]
        is_stepped = name.rstrip("_") in _STEPPED or bool((kwargs or {}).get("rounding_mode"))
        read = [each.clone() for each in read] if is_stepped else read  # it may work in place
        result = func(*args, **(kwargs or {}))
        gives_whole = any(torch.is_tensor(each) and not each.is_floating_point() for each in pytree.tree_leaves(result))
        if is_stepped or (gives_whole and not name.startswith(_READ_NO_VALUES)):
            self.floats += [_as_array(each) for each in read if not isinstance(each, torch.nn.Parameter)]
            self.floats += [np.array(each, "float32") for each in args if read and isinstance(each, int | float)]
        return result


def _as_array(tensor: Any) -> np.ndarray:
    return np.array((tensor.float() if tensor.dtype == torch.bfloat16 else tensor).detach().numpy())


def during(compute: Callable[[list[np.ndarray]], object], values: list[np.ndarray]) -> list[np.ndarray]:
    """They are what the operators read that give whole numbers."""
    with _Recorder() as recorder:
        compute(values)
    return list(recorder.floats)
