"""Working a formula out for a vector of elements, and storing them."""

from collections.abc import Mapping

from ....ir import formulas
from ....ir.formulas import Apply, Formula, Number, Read
from ....ir.open_sizes import is_open
from ....ir.sizes import Shape
from .arithmetic import OPERATORS
from .llvm import Code, Index, Pointer, Value

KINDS = {
    "float32": "float",
    "bfloat16": "i16",
    "bool": "i8",
    "uint8": "i8",
    "int8": "i8",
    "int32": "i32",
    "int64": "i64",
}


def address(code: Code, read: Read, shape: Shape, outer: Index, *last: Index) -> Pointer:
    """`last` are the positions along the last axes. `outer` counts through all the others together."""
    count = len(shape) - len(last)
    outer = code.value(outer, "i64") if is_open(*shape[:count]) else outer
    offset: Index = formulas.offset_of(outer, shape[:count], read.strides[:count]) + read.offset
    for position, stride in zip(last, read.strides[count:], strict=True):
        offset = offset + position * code.size(stride) if stride else offset
    return code.tensors[read.tensor] + offset


def evaluate(
    code: Code,
    formula: Formula,
    shape: Shape,
    at: tuple[Index, ...],
    lanes: int,
    known: Mapping[Formula, Value] | None = None,
    along: int = -1,
) -> Value:
    """`at` is as for `address`, and the lanes run along an axis from there. `known` has any result and reductions."""
    values = dict(known or {})

    def value_of(part: Formula) -> Value:
        if part not in values:
            values[part] = worked_out(part)
        return values[part]

    def worked_out(part: Formula) -> Value:
        if isinstance(part, Number):
            return code.constant(part.value)
        if isinstance(part, Read):
            stored = address(code, part, shape, *at).load(lanes, part.strides[along] if shape else 0)
            if part.dtype == "float32":
                return stored
            if part.dtype == "bfloat16":
                return (stored.converted("zext", "i32") << 16).as_bits("float")
            return stored.converted("sitofp" if part.dtype.startswith("int") else "uitofp", "float")
        assert isinstance(part, Apply)
        return OPERATORS[part.operator](*map(value_of, part.operands))

    return value_of(formula).splat(lanes)


def store(place: Pointer, value: Value) -> None:
    """A value for a tensor of integers is a whole number already."""
    if place.kind == KINDS["bfloat16"]:
        value = value.converted("fptrunc", "bfloat").as_bits(place.kind)
    elif place.kind != "float":
        value = value.converted("fptosi", "i32")
        value = value if place.kind == "i32" else value.converted("trunc", place.kind)
    place.store(value)


def finish(code: Code, epilogue: Formula, shape: Shape, row: Index, column: Index, result: Value) -> None:
    """Apply a layer's epilogue to a vector of its results, and store that in the kernel's output."""
    value = evaluate(code, epilogue, shape, (row, column), result.lanes, {formulas.Result(): result})
    store(code.tensors[-1] + (row * shape[-1] + column), value)
