"""Relay's 3x3 convolutions by Winograd's method, which trades multiplications for larger weights."""

import math
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
from tvm import relay

from ..values import content_key
from .relay_model import calls, mutated

SIDE = 4  # of a tile of results
POINTS = (SIDE + 2) ** 2  # at which it is multiplied, in place of the 9 weights
GROWTH = POINTS / 9
FEWEST_CHANNELS = 16  # with fewer, the transforms cost more than they save

Place = tuple[str, tuple[int, ...]]  # a weight's `content_key`, and the result's shape, which tells shapes apart


@dataclass(frozen=True)
class Site:
    """A convolution that may use it."""

    gain: float  # the multiplications that it saves, for each byte
    more_bytes: int


def _weight_of(call: Any) -> np.ndarray | None:
    if getattr(call.op, "name", "") != "nn.conv2d" or not isinstance(call.args[1], relay.Constant):
        return None
    attrs, weight = call.attrs, call.args[1].data.numpy()
    is_plain = (*attrs.strides, *attrs.dilation, attrs.groups) == (1,) * 5 and attrs.kernel_layout == "HWIO"
    is_wide = weight.shape[:2] == (3, 3) and min(weight.shape[2:]) >= FEWEST_CHANNELS
    return weight if is_plain and is_wide and attrs.data_layout == "NHWC" and weight.dtype == "float32" else None


def _shape_of(call: Any) -> tuple[int, ...]:
    return tuple(map(int, call.checked_type.shape))


def sites(module: Any) -> dict[Place, Site]:
    """Convolutions that share theirs are left out."""
    found, uses = {}, Counter[str]()
    for call in calls(relay.transform.InferType()(module)["main"]):
        if (weight := _weight_of(call)) is not None:
            batch, height, width, _ = shape = _shape_of(call)
            saved = batch * (9 * height * width - POINTS * math.ceil(height / SIDE) * math.ceil(width / SIDE))
            uses[key := content_key(weight)] += 1
            # TVM 0.19 pads both axes by an amount that it takes from the width, and so reads beyond a tall image.
            if height <= width:
                found[key, shape] = Site(saved / (4 * (POINTS - 9)), weight.nbytes * (POINTS - 9) // 9)
    return {place: site for place, site in found.items() if uses[place[0]] == 1 and site.gain > 0}


class _Rewriter(relay.ExprMutator):
    def __init__(self, chosen: Collection[Place]) -> None:
        super().__init__()
        self._chosen = chosen

    def visit_call(self, call: Any) -> Any:
        if (weight := _weight_of(call)) is None or (content_key(weight), _shape_of(call)) not in self._chosen:
            return super().visit_call(call)
        plain = relay.const(weight.transpose(3, 2, 0, 1))
        settings = {name: call.attrs[name] for name in ("padding", "data_layout", "kernel_layout", "out_dtype")}
        return relay.nn.contrib_conv2d_winograd_without_weight_transform(
            self.visit(call.args[0]),
            relay.nn.contrib_conv2d_winograd_weight_transform(plain, SIDE),
            SIDE,
            channels=weight.shape[3],
            kernel_size=(3, 3),
            **settings,
        )


def rewritten(module: Any, chosen: Collection[Place]) -> Any:
    if not chosen:
        return module
    typed = relay.transform.InferType()
    return relay.transform.FoldConstant()(typed(mutated(typed(module), _Rewriter(chosen))))
