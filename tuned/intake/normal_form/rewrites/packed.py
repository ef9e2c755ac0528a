"""Weights of a few bits, which stay packed in bytes and are widened on each run, a block at a time."""

import math
from typing import Any

import numpy as np

from ..graph import Graph
from ..values import Node, NoNormalForm, Value
from .indexing import from_the_start
from .table import MICROSOFT, rewrites

_FP4 = (0, 1 / 192, 2 / 3, 1, 1 / 3, 1 / 2, 1 / 6, 1 / 4)
_NF4 = (
    -1.0, -0.6961928009986877, -0.5250730514526367, -0.39491748809814453, -0.28444138169288635, -0.18477343022823334,
    -0.09105003625154495, 0.0, 0.07958029955625534, 0.16093020141124725, 0.24611230194568634, 0.33791524171829224,
    0.44070982933044434, 0.5626170039176941, 0.7229568362236023, 1.0,
)  # fmt: skip


def _with_sizes(x: Value, axis: int, *sizes: int, replacing: int = 1) -> Value:
    """Reshaped, with these sizes in the place of an axis."""
    return x.reshape(*x.shape[:axis], *sizes, *x.shape[axis + replacing :])


def unpacked(x: Value, bits: int, axis: int, length: int) -> Value:
    """As float32, the first `length` numbers that bytes hold along an axis, with the lowest bits first."""
    wide = x.astype("float32")
    if bits < 8:
        steps = x.graph.constant(np.exp2(-np.arange(0, 8, bits), dtype="float32")).along(axis + 1, x.rank + 1)
        shifted = x.graph.Floor(_with_sizes(wide, axis, x.shape[axis], 1) * steps)
        digits = shifted - x.graph.Floor(shifted * 2.0**-bits) * 2**bits
        wide = _with_sizes(digits, axis, x.shape[axis] * 8 // bits, replacing=2)
    return wide.part(axis, 0, length)


def _packed(x: Value, axis: int) -> tuple[Value, int]:
    """A constant of a narrow type as bytes, and what was added to its numbers so that none is negative."""
    bits, array = x.bits or 8, np.moveaxis(x.constant, axis, 0)
    offset = 2 ** (bits - 1) if x.dtype.kind == "i" else 0
    packed = np.zeros((-(-len(array) * bits // 8), *array.shape[1:]), "uint8")
    for place in range(8 // bits):
        digits = (array[place :: 8 // bits] + offset).astype("uint8")
        packed[: len(digits)] |= digits << (place * bits)
    return x.graph.constant(np.ascontiguousarray(np.moveaxis(packed, 0, axis))), offset


def as_floats(x: Value) -> Value:
    """Whole numbers as float32. A constant of under 8 bits is stored packed."""
    if not (x.bits and x.rank):
        return x.astype("float32")
    packed, offset = _packed(x, 0)
    numbers = unpacked(packed, x.bits, 0, x.shape[0])
    return numbers - offset if offset else numbers


def by_blocks(numbers: Value, scales: Value, zeros: Value | int, axis: int, block: int) -> Value:
    """(numbers - zeros) * scales, with one zero and one scale for each block along an axis. The last may be short."""
    length, count = numbers.shape[axis], scales.shape[axis]
    block = min(block, length)
    whole = numbers.graph.Pad(numbers, [0, count * block - length], None, [axis])
    blocks = _with_sizes(whole, axis, count, block)
    if zeros:
        blocks = blocks - (_with_sizes(zeros, axis, count, 1) if isinstance(zeros, Value) else zeros)
    scaled = blocks * _with_sizes(scales.astype("float32"), axis, count, 1)
    return _with_sizes(scaled, axis, count * block, replacing=2).part(axis, 0, length)


@rewrites(f"{MICROSOFT}MatMulNBits")
def product_with_few_bits(graph: Graph, node: Node) -> Any:
    """The columns go last before anything is unpacked, so that a vector of them is widened at once.

    `accuracy_level` allows the input to be rounded, and does not require it.
    """
    a, packed, scales, zeros, groups, bias = node.padded(6)
    bits = node.get("bits", 4)
    block = node.get("block_size")
    depth = node.get("K")
    columns = node.get("N")
    blocks = -(-depth // block)
    if not packed.size:  # it stands for a projection that is left out
        return graph.Expand(np.zeros((), a.dtype), [*a.shape[:-1], columns]).plus(bias)

    def turned(x: Value) -> Value:
        return x.reshape(columns, -1).transpose(1, 0)

    numbers = unpacked(turned(packed), bits, 0, blocks * block)
    scales = turned(scales)
    if zeros is None:
        zeros = 2 ** (bits - 1)
    else:
        zeros = unpacked(turned(zeros), bits, 0, blocks) if zeros.dtype == "uint8" else turned(zeros).astype("float32")
    if groups is None:
        weight = by_blocks(numbers, scales, zeros, 0, block).part(0, 0, depth)
    else:
        groups = groups.part(0, 0, depth)
        zeros = zeros.take(groups, 0) if isinstance(zeros, Value) else zeros
        weight = (numbers.part(0, 0, depth) - zeros) * scales.take(groups, 0).astype("float32")
    return (a @ weight.astype(a.dtype)).plus(bias)


@rewrites(f"{MICROSOFT}MatMulBnb4")
def product_with_coded_weights(graph: Graph, node: Node) -> Any:
    """Each half of a byte, the upper one first, is a place in a table of 16 numbers."""
    a, packed, scales = node.inputs
    shape = node.get("N"), node.get("K")
    table = np.array(_NF4 if node.get("quant_type") else [*_FP4, *np.negative(_FP4)], "float32")
    pairs = np.stack(np.meshgrid(table, table, indexing="ij"), -1).reshape(256, 2)
    numbers = graph.Gather(pairs, packed.astype("int32")).reshape(-1).part(0, 0, math.prod(shape))
    weight = by_blocks(numbers, scales, 0, 0, node.get("block_size")).reshape(*shape).astype(a.dtype)
    return a @ (weight.transpose(1, 0) if node.get("transB", 1) else weight)


@rewrites(f"{MICROSOFT}GatherBlockQuantized")
def gather_with_few_bits(graph: Graph, node: Node) -> Any:
    """Only what is gathered is widened. An index outside the table gives zeros."""
    table, indices, scales, zeros = node.padded(4)
    if table.dtype.kind not in "iu":
        raise NoNormalForm(f"its table is of {table.dtype}")
    axis = node.get("gather_axis", 0) % table.rank
    along = node.get("quantize_axis", 1) % table.rank
    block = node.get("block_size", 128)
    bits = table.bits or node.get("bits", 4)
    last = table.rank - 1
    count = table.shape[axis]
    is_inside = (indices.reshape(-1) > -count - 1) & (indices.reshape(-1) < count)
    chosen = indices.reshape(-1).where(is_inside, 0)

    def gathered(x: Value, places: Value, length: int) -> Value:
        """`length` is that of the last axis, unpacked."""
        if axis == last:
            return x.take(places, axis).astype("float32")
        packed, offset = _packed(x, last) if x.bits else (x, 0)
        return unpacked(packed.take(places, axis), bits, last, length) - offset

    numbers = gathered(table, chosen, table.shape[last] * (1 if table.bits else 8 // bits))
    if axis == along:
        chosen = from_the_start(chosen, count) / block
        block = 1
    middle = 0 if table.bits else 2 ** (bits - 1)
    zeros = middle if zeros is None else gathered(zeros, chosen, scales.shape[last])
    rows = by_blocks(numbers, scales.take(chosen, axis), zeros, along, block)
    rows = rows.where(is_inside.along(axis, rows.rank), 0)
    return _with_sizes(rows, axis, *indices.shape).astype(scales.dtype)
