"""Keeping TVM's own kernels inside their tensors, and their integer divisions from trapping, whatever the data.

It is done to a scheduled kernel, so a task and its records are the same without it. A kernel cannot raise on a GPU, so
it is the graph that reports such an index or divisor.
"""

from typing import Any

from ..compat.float_simplifier import opaque
from ..compat.tvm_import import is_relay_tvm, nodes_in, tir, type_of, with_nodes

_QUOTIENTS = ("Div", "FloorDiv")
_REMAINDERS = ("Mod", "FloorMod")
_NEVER_ALLOCATED = 2**60  # bytes


def made_safe(body: Any) -> Any:
    """Each index that comes from a tensor's values is clamped to its axis, and each such divisor made harmless."""
    load = "BufferLoad" if is_relay_tvm() else "TensorLoad"
    variables = set[Any]()

    def is_from_data(value: Any) -> bool:
        if isinstance(value, tir().IntImm | tir().Var):
            return isinstance(value, tir().Var) and value in variables
        return any(type(each).__name__ == load or each in variables for each in nodes_in(value, (load, "Var")))

    definitions = _definitions(body)
    while found := {name for name, value in definitions if name not in variables and is_from_data(value)}:
        variables.update(found)

    def access(node: Any) -> Any:
        if not any(map(is_from_data, node.indices)):
            return node
        buffer = node.source if type(node).__name__ == "TensorLoad" else node.buffer
        pairs = zip(node.indices, buffer.shape, strict=True)
        indices = [_clamped(index, size) if is_from_data(index) else index for index, size in pairs]
        if isinstance(node, tir().BufferStore):
            return tir().BufferStore(buffer, node.value, indices)
        return tir().BufferLoad(buffer, indices)

    def division(node: Any) -> Any:
        return _without_trap(node) if "int" in type_of(node) and is_from_data(node.b) else node

    return with_nodes(
        body, dict.fromkeys((load, "BufferStore"), access) | dict.fromkeys(_QUOTIENTS + _REMAINDERS, division)
    )


def with_sizes_that_saturate(body: Any) -> Any:
    """For the function in which Relax works out sizes that the data sets. One that wrapped would get too few bytes."""

    def product(node: Any) -> Any:
        if type_of(node) != "int64":
            return node
        size = tir().abs(node.a.astype("float64") * node.b.astype("float64"))
        return tir().Select(size < float(_NEVER_ALLOCATED), node, tir().const(_NEVER_ALLOCATED, "int64"))

    return with_nodes(body, {"Mul": product})


def _definitions(body: Any) -> list[tuple[Any, Any]]:
    """Each variable of a kernel, with each expression that its value depends on."""
    found = []
    for node in nodes_in(body, ("For", "Let", *(("LetStmt",) if is_relay_tvm() else ("Bind", "SBlockRealize")))):
        if isinstance(node, tir().For):
            found += [(node.loop_var, node.min), (node.loop_var, node.extent)]
        elif hasattr(node, "iter_values"):
            found += zip((each.var for each in node.block.iter_vars), node.iter_values, strict=True)
        else:
            found.append((node.var, node.value))
    return found


def _clamped(index: Any, size: Any) -> Any:
    """Without its sign, so that one comparison does. TVM would drop one that it can prove by ignoring overflows."""
    own = type_of(index)
    if "x" in own:  # a vector that the kernel's author wrote, which would no longer be one load
        return index
    unsigned = "uint64" if own.endswith("64") else "uint32"
    last = tir().max(size - 1, 0).astype(unsigned)
    return opaque(tir().Min(opaque(index.astype(unsigned)), last).astype(own))


def _without_trap(node: Any) -> Any:
    """A processor traps on a divisor of 0, and on -1 under the lowest number. Both divide as 1, and -1 then negates."""
    dtype = type_of(node)
    divisor = opaque(node.b)
    one = tir().const(1, dtype)
    is_trap = tir().EQ(divisor, tir().const(0, dtype))
    if dtype.startswith("u"):
        return type(node)(node.a, opaque(tir().Select(is_trap, one, divisor)))
    negates = tir().EQ(divisor, tir().const(-1, dtype))
    result = type(node)(node.a, opaque(tir().Select(tir().Or(is_trap, negates), one, divisor)))
    return result * tir().Select(negates, -one, one) if type(node).__name__ in _QUOTIENTS else result
