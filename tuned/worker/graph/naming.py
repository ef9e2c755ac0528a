"""Names for tasks that say what they compute: `conv2d 64→128 3x3/2 @28x28`, not `fused_nn_conv2d_add_7`."""

import math
import re
from collections.abc import Sequence

Shapes = Sequence[Sequence[int]]

_NOISE = {
    "fused", "nn", "vm", "mod", "tir", "contrib", "x86", "arm", "cpu", "pack", "nopack", "nchwc", "to", "strided",
    "cuda", "gpu", "nchw",
}  # fmt: skip
_MOVES = {"reshape", "transpose", "squeeze", "expand", "dims", "cast", "copy"}
_ANCHORS = (
    "adaptive_avg_pool", "global_avg_pool", "max_pool", "avg_pool", "conv2d_transpose", "depthwise_conv", "conv",
    "batch_matmul", "matmul", "dense", "softmax", "layer_norm", "batch_norm",
)  # fmt: skip


def label(name: str, shapes: Shapes, computation: str, channels_last: bool) -> str:
    """`shapes` are the main operator's inputs', any others, and the output's. `computation` shows a stride."""
    anchor = next((found for word in _ANCHORS if (found := re.search(rf"{word}(?:\dd)?", name))), None)
    if not shapes:
        return name
    if anchor is None:
        words = _words(name)
        return f"{'+'.join(([word for word in words if word not in _MOVES] or words)[:4])} {_size(shapes[-1])}"
    operator, sizes = anchor[0], None
    if operator in ("conv2d", "depthwise_conv2d"):
        sizes = _convolution(shapes, computation, channels_last)
    elif operator in ("dense", "matmul", "batch_matmul"):
        sizes = _product(shapes)
    fused = [word for word in _words(name[anchor.end() :]) if word not in _MOVES]
    if fused[:2] == ["subtract", "divide"]:
        fused = ["norm", *(word for word in fused[2:] if word not in ("multiply", "add"))]
    elif "erf" in fused:
        fused = ["gelu"]
    return f"{operator} {sizes or _size(shapes[0])}" + (f" +{'+'.join(fused[:3])}" if fused else "")


def _words(name: str) -> list[str]:
    words = (word if word in _NOISE else word.rstrip("0123456789") for word in re.split(r"[_.]", name.lower()))
    return list(dict.fromkeys(word for word in words if word and word not in _NOISE))


def _size(shape: Sequence[int]) -> str:
    return "x".join(map(str, shape)) or "scalar"


def _convolution(shapes: Shapes, computation: str, channels_last: bool) -> str | None:
    if len(shapes) < 3:
        return None
    data, weight, result = shapes[0], shapes[1], shapes[-1]
    if (len(data), len(weight), len(result)) == (5, 6, 5):  # NCHWc, which has the channels in blocks
        data, result = ([each[0], each[1] * each[4], *each[2:4]] for each in (data, result))
        weight = weight[:4]
    if {len(data), len(weight), len(result)} != {4}:
        return None
    channel, window, plane = (3, weight[:2], result[1:3]) if channels_last else (1, weight[2:], result[2:])
    stride = re.search(r"(?:yy|oh|\bi|v_i) ?\* ?(\d+)", computation)
    step = f"/{stride[1]}" if stride and stride[1] != "1" else ""
    return f"{data[channel]}→{result[channel]} {_size(window)}{step} @{_size(plane)}"


def _product(shapes: Shapes) -> str | None:
    if len(shapes) < 3 or not shapes[0] or not shapes[-1]:
        return None
    rows = [size for size in shapes[-1][:-1] if size != 1]
    inner = math.prod(shapes[0]) // math.prod(rows)
    return f"{inner}→{shapes[-1][-1]}" + (f" @{_size(rows)}" if rows else "") if inner else None
