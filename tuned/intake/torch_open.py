"""Exporting a torch module once, for all sizes within the job's bounds.

torch notes each answer that the module's Python, or its own, got about a size. The export is sure to be right only at
sizes that give the same answers. It never notes that a size is 2 or more, so 0 and 1 are always checked.
"""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import Any

import sympy
import torch
from torch.fx.experimental.symbolic_shapes import SYMPY_INTERP

from ..compiler.ir import open_sizes
from ..wire import shapes
from ..wire.errors import headline
from ..wire.foreign_messages import Torch
from .open_inputs import Bounds, CannotStayOpen, Dims
from .torch_decompositions import DecomposingEarly
from .torch_exports import exported

MOST_POINTS = 8192  # at which one answer is worked out
FEW_CASES = 4  # of another answer; the export is checked in each

Sizes = Sequence[Sequence[int | str]]  # by input and axis


def program_of(module: Any, tensors: list[Any], sizes: Sizes, bounds: Bounds) -> tuple[Any, list[Dims]]:
    """Also gives the sizes, each of only some dimensions, at which the program has to be checked."""
    if not hasattr(torch.export.Dim, "DYNAMIC"):
        raise CannotStayOpen(f"torch {torch.__version__} is too old for that, which needs 2.6")
    limits = {name: (low, high) for name, (low, high) in bounds.items()}
    parsed = [[open_sizes.parsed(str(size), limits) for size in own] for own in sizes]
    axes = [{axis: _dim(size) for axis, size in enumerate(own) if open_sizes.is_open(size)} for own in parsed]
    try:
        with DecomposingEarly():
            program = exported(module, tensors, dynamic_shapes=(tuple(axes),))
    except Exception as error:
        is_fixed = Torch.SIZE_SPECIALIZED.is_in(error)
        cause = "the model takes a size as a Python number, as in a loop over it" if is_fixed else headline(error)[:300]
        raise CannotStayOpen(f"torch.export cannot export the model for all of them: {cause.rstrip('.')}") from error
    return program, list(_doubtful(program, parsed))


def _dim(size: int) -> Any:
    """A named dimension would refuse every answer that torch cannot prove, such as that a slice is not the whole."""
    dynamic: Any = torch.export.Dim.DYNAMIC
    return dynamic(max=max(3, open_sizes.greatest(size))) if callable(dynamic) else dynamic


def _doubtful(program: Any, sizes: Sequence[Sequence[int]]) -> Iterator[Dims]:
    """Where an answer differs, the module takes another path. A path for a special size mostly gives the same."""
    values = {node.name: node.meta["val"] for node in program.graph.nodes if node.op == "placeholder"}
    symbols: dict[Any, int] = {}
    known: Any = None
    for name, own in zip(program.graph_signature.user_inputs, sizes, strict=True):
        for length, size in zip(values[name].shape, own, strict=True):
            if isinstance(length, torch.SymInt):
                known = length.node.shape_env
                symbols |= {each: size for each in (length.node._expr, length.node.expr) if each.is_Symbol}
    for answer in dict.fromkeys(guard.expr for guard in (known.guards if known else ())):
        if not answer.free_symbols <= symbols.keys():
            answer = known.replace(answer)
        if not answer.free_symbols <= symbols.keys():
            raise CannotStayOpen(f"its export holds only if {answer}")
        others = _other_answers(answer, {str(each): symbols[each] for each in answer.free_symbols})
        if len({case for _, case in others}) > FEW_CASES:
            named = answer.xreplace({each: sympy.Symbol(repr(size)) for each, size in symbols.items()})
            where = f"It does something else at {shapes.title(others[0][0])}"
            raise CannotStayOpen(f"its export holds only if {str(named)[:200]}. {where}")
        yield from {case: dims for dims, case in reversed(others)}.values()
        yield from (dims for dims, _ in others[-1:])


def _other_answers(answer: Any, sizes: dict[str, int]) -> list[tuple[Dims, Any]]:
    """The sizes of 2 or more at which it is false, each with its case: by how much the two sides then differ.

    Of a long range, the ends, the answer's own numbers and a part of the rest are tried.
    """
    from torch.utils._sympy.printers import PythonPrinter

    dimensions = open_sizes.dimensions_of(*sizes.values())
    most = max(4, int(MOST_POINTS ** (1 / max(1, len(dimensions)))) // 3)
    numbers = {abs(int(each)) + step for each in answer.atoms(sympy.Integer) for step in (-1, 0, 1)}
    tried = []
    for each in dimensions:
        whole = range(max(2, each.low), each.high + 1)
        step = math.ceil(len(whole) / most) | 1
        tried.append(sorted({*whole[:most], *whole[-most:], *whole[::step], *(n for n in numbers if n in whole)}))
    case = answer.lhs - answer.rhs if answer.is_Relational else sympy.Tuple(*answer.free_symbols)
    holds, case_of = (compile(PythonPrinter().doprint(each), "<guard>", "eval") for each in (answer, case))
    functions = dict(SYMPY_INTERP)
    found = []
    for point in itertools.product(*tried):
        dims = dict(zip(map(str, dimensions), point, strict=True))
        values = {symbol: open_sizes.value_at(size, dims) for symbol, size in sizes.items()}
        try:
            if not eval(holds, functions, values):
                found.append((dims, eval(case_of, functions, values)))
        except ArithmeticError:
            found.append((dims, None))
    return found
