"""A constructed kernel as a function that TVM can build, call and export."""

import hashlib
from collections.abc import Sequence
from typing import Any

import tvm
from tvm import s_tir, tirx

from ...wire.tuning import Argument, Packing
from . import packing, space
from .code.elements import KINDS
from .code.llvm import LINE_WORDS, Code
from .definitions import OPAQUE
from .design import Cpu, Design
from .layers import Layer, Product
from .writers import products


def packing_of(layer: Layer, design: Design, cpu: Cpu) -> Packing | None:
    return products.packing(layer, design, cpu) if isinstance(layer, Product) else None


def function_of(layer: Layer, design: Design, cpu: Cpu, plain: Sequence[Argument], name: str) -> Any:
    """`plain` are the arguments of the layer's definition. `name` must be no other kernel's in the same build."""
    arguments = list(plain)
    if how := packing_of(layer, design, cpu):
        arguments[how.position] = packing.argument(how, layer.shape[-1])
    code = Code([KINDS[dtype] for _, dtype in arguments], cpu.threads)
    space.WRITERS[type(layer)].write(code, layer, design, cpu)
    symbol = f"kernel_{hashlib.sha256(name.encode()).hexdigest()[:16]}"

    tensors = [
        tirx.decl_buffer(shape, dtype, f"tensor{at}", layout=None) for at, (shape, dtype) in enumerate(arguments)
    ]
    scratch = tirx.decl_buffer((max(code.scratch_words, LINE_WORDS),), "float32", "scratch", layout=None)
    task, zero = tirx.Var("task", "int32"), tirx.const(0, "int32")
    number = (task if code.tasks > 1 else zero).astype("int64")
    call = tirx.call_extern("int32", symbol, number, *map(tirx.buffer_data, (scratch, *tensors)))
    body = tirx.SeqStmt([tirx.AllocBuffer(scratch), tirx.Evaluate(call)])
    if code.tasks > 1:
        body = tirx.For(task, zero, tirx.const(code.tasks, "int32"), tirx.ForKind.PARALLEL, body)
    body = tirx.AttrStmt(zero, "pragma_import_llvm", tvm.ir.StringImm(code.text(symbol)), body)
    body = s_tir.SBlockRealize([], True, s_tir.SBlock([], [], [], "root", body))  # Relax's passes expect one
    return tirx.PrimFunc(tensors, body).with_attr(
        {"tirx.noalias": True, "tirx.is_scheduled": True, "op_pattern": OPAQUE}
    )
