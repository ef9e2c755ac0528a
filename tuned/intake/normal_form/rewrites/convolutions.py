"""Every convolution becomes an ordinary one with its padding spelt out, which all engines tune and lay out well."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from ....compiler.ir.open_sizes import is_open, larger, least
from ..graph import Graph
from ..open_rules import ceil_div
from ..values import Node, Value, integers
from .table import rewrites


@dataclass(frozen=True)
class Window:
    """Of a convolution or a pooling. Each list has an entry for each spatial axis."""

    kernel: list[int]
    strides: list[int]
    dilations: list[int]

    @classmethod
    def of(cls, node: Node, kernel: list[int]) -> "Window":
        return cls(kernel, node.get("strides", [1] * len(kernel)), node.get("dilations", [1] * len(kernel)))

    @property
    def spans(self) -> np.ndarray:
        return np.asarray((np.array(self.kernel) - 1) * self.dilations + 1)

    def pads(self, node: Node, sizes: list[int]) -> np.ndarray:
        """A row for the starts, and one for the ends."""
        if not node.get("auto_pad", "").startswith("SAME"):
            return np.array(node.get("pads", [0] * 2 * len(sizes))).reshape(2, -1)
        outputs = ceil_div(np.array(sizes), self.strides)
        return halved(node, not_negative((outputs - 1) * self.strides + self.spans - sizes))


def not_negative(sizes: np.ndarray) -> np.ndarray:
    return integers([larger(0, size) for size in sizes.tolist()])


def halved(node: Node, total: np.ndarray) -> np.ndarray:
    halves = np.array([total // 2, total - total // 2])
    return halves if node.get("auto_pad") == "SAME_UPPER" else halves[::-1]


def spatially_padded(graph: Graph, x: Value, pads: np.ndarray, fill: Any = 0) -> Any:
    return graph.Pad(x, pads.ravel(), np.array(fill, x.dtype), list(range(2, x.rank)))


@rewrites("Conv")
def convolution(graph: Graph, node: Node) -> Any:
    x, weight, bias = node.padded(3)
    window, group = Window.of(node, weight.shape[2:]), node.get("group", 1)
    pads = window.pads(node, x.shape[2:])
    if is_open(*pads.flat):
        x = spatially_padded(graph, x, pads)
        pads = np.zeros(pads.shape, "int64")
    if x.rank == 3:  # only convolutions of images have templates, and a channels-last layout
        settings = {"strides": [1, *window.strides], "dilations": [1, *window.dilations], "group": group}
        flat = [graph.Unsqueeze(each, [2]) for each in (x, weight)]
        return graph.Squeeze(graph.Conv(*flat, bias, pads=[0, int(pads[0, 0]), 0, int(pads[1, 0])], **settings), [2])
    settings = {"kernel_shape": window.kernel, "strides": window.strides, "dilations": window.dilations}
    return graph.plain("Conv", x, weight, bias, pads=pads.ravel().tolist(), group=group, **settings)


@rewrites("ConvTranspose")
def transposed_convolution(graph: Graph, node: Node) -> Any:
    x, weight, bias = node.padded(3)
    window, group, sizes = Window.of(node, weight.shape[2:]), node.get("group", 1), np.array(x.shape[2:])
    whole = (sizes - 1) * window.strides + window.spans  # before anything is cut off or added
    extra = np.array(node.get("output_padding", [0] * len(sizes)))
    if wanted := node.get("output_shape"):
        cut = halved(node, not_negative(whole + extra - wanted[-len(sizes) :]))
        cut[1] = whole - cut[0] - wanted[-len(sizes) :]
    elif node.get("auto_pad", "").startswith("SAME"):
        cut = halved(node, not_negative(whole + extra - sizes * window.strides)) - [0 * extra, extra]
    else:
        cut = window.pads(node, x.shape[2:]) - [0 * extra, extra]

    # From [in, out of a group, ...] to [out, in of a group, ...].
    weight = weight.reshape(group, -1, *weight.shape[1:]).transpose(0, 2, 1, *range(3, x.rank + 1))
    weight = weight.reshape(-1, *weight.shape[2:])
    if set(window.dilations) == {1} and not np.any(np.array(window.kernel) % window.strides):
        if group == 1 and min(map(least, cut.flat)) >= 0:  # it is only cut, so the bias may come first
            return spatially_padded(graph, _by_phases(graph, x, weight, bias, window, group), -cut)
        result = spatially_padded(graph, _by_phases(graph, x, weight, None, window, group), -cut)
    else:
        spread = spatially_padded(graph, _spread(graph, x, window.strides), window.spans - 1 - cut)
        result = graph.Conv(spread, _flipped(weight), dilations=window.dilations, group=group)
    return result.plus(bias and bias.along(1, x.rank))


def _flipped(weight: Value) -> Value:
    for axis in range(2, weight.rank):
        weight = weight.take(np.arange(weight.shape[axis])[::-1], axis)
    return weight


def _spread(graph: Graph, x: Value, strides: list[int]) -> Value:
    """With zeros between its elements."""
    for axis, stride in enumerate(strides, 2):
        if stride > 1:
            positions = graph.arange((x.shape[axis] - 1) * stride + 1)
            is_own = graph.Equal(graph.Mod(positions, stride, fmod=1), 0).along(axis, x.rank)
            x = x.take(positions / stride, axis).where(is_own, 0)
    return x


def _by_phases(graph: Graph, x: Value, weight: Value, bias: Value | None, window: Window, group: int) -> Value:
    """One output channel for each position within a stride, which spares the products with the zeros in between.

    Without groups the positions come first. In channels-last memory, the last axis then needs no weaving.
    """
    (outputs, inputs), count = weight.shape[:2], len(window.kernel)
    taps = [size // stride for size, stride in zip(window.kernel, window.strides, strict=True)]
    weight = weight.reshape(
        outputs, inputs, *(each for pair in zip(taps, window.strides, strict=True) for each in pair)
    )
    places = range(3, 2 + 2 * count, 2)
    channels = [*places, 0] if group == 1 else [0, *places]
    apart = [weight.shape[axis] for axis in channels]
    weight = weight.transpose(*channels, 1, *range(2, 2 + 2 * count, 2))
    weight = _flipped(weight.reshape(outputs * math.prod(window.strides), inputs, *taps))
    bias = bias and graph.Tile(bias, [math.prod(window.strides)])
    phases = graph.Conv(x, weight, bias, pads=[each - 1 for each in taps] * 2, group=group)
    sizes = phases.shape[2:]
    order = [each for axis in range(count) for each in (2 + count + axis, 1 + channels.index(places[axis]))]
    woven: Value = phases.reshape(x.shape[0], *apart, *sizes).transpose(0, 1 + channels.index(0), *order)
    return woven.reshape(x.shape[0], outputs, *(np.array(sizes) * window.strides).tolist())


@rewrites("Col2Im")
def fold(graph: Graph, node: Node) -> Any:
    """Summing patches into an image is a transposed convolution whose kernels each have a single one."""
    columns, image, block = node.inputs
    window, sizes = Window.of(node, block.constant.tolist()), image.known
    pads, places = window.pads(node, sizes.tolist()), math.prod(window.kernel)
    room = sizes + pads.sum(0) - window.spans
    patches = columns.reshape(-1, places, *(room // window.strides + 1).tolist())
    kernels = np.eye(places, dtype=columns.dtype).reshape(places, 1, *window.kernel)
    settings = {"strides": window.strides, "dilations": window.dilations, "pads": pads.ravel().tolist()}
    summed = graph.ConvTranspose(patches, kernels, output_padding=(room % window.strides).tolist(), **settings)
    return summed.reshape(columns.shape[0], -1, *sizes.tolist())
