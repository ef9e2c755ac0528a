"""Adding its checks to a Relax module."""

import itertools
from typing import Any

from tvm import relax

from ..values import PreparedModel
from .checks import Checks, Operand, fixed


def checked(module: Any, model: PreparedModel, source: str) -> Any:
    """Only the calls that the main function makes itself, and outside any branch, are checked."""
    main = module["main"]
    checks = Checks(model, source, relax.op, relax.const, is_relay=False)
    names = (each["name"] for each in model.inputs)
    behind = {variable: frozenset([name]) for variable, name in zip(main.params, names, strict=False)}
    builder = relax.BlockBuilder()
    blocks = []
    for block in main.body.blocks:
        is_dataflow = isinstance(block, relax.DataflowBlock)
        builder._begin_dataflow_block() if is_dataflow else builder._begin_binding_block()
        earlier = len(checks.flags)
        for binding in block.bindings:
            behind[binding.var] = _inputs(binding.value, behind)
            builder.emit_normalized(_guarded(binding, checks, behind, builder))
        checks.flags[earlier:] = map(builder.emit_output if is_dataflow else builder.emit, checks.flags[earlier:])
        blocks.append(builder._end_block())
    if (flags := checks.joined(relax.op.concat)) is None:
        return module
    builder._begin_dataflow_block()
    outputs = builder.emit_output(relax.Tuple([*_fields(main.body.body), builder.emit(flags)]))
    body = builder.normalize(relax.SeqExpr([*blocks, builder._end_block()], outputs))
    module = module.clone()
    module["main"] = relax.Function(main.params, body, outputs.ty, main.is_pure, main.attrs)
    return module


def _inputs(value: Any, behind: dict[Any, frozenset[str]]) -> frozenset[str]:
    return frozenset[str]().union(*(behind.get(each, ()) for each in relax.analysis.free_vars(value)))


def _fields(value: Any) -> list[Any]:
    """Of a tuple, or else the value alone."""
    if isinstance(value, relax.Tuple):
        return list(value.fields)
    if isinstance(value.ty, relax.TupleType):
        return [relax.TupleGetItem(value, at) for at in range(len(value.ty.fields))]
    return [value]


def _guarded(binding: Any, checks: Checks, behind: dict[Any, frozenset[str]], builder: Any) -> Any:
    call = binding.value
    if not (isinstance(binding, relax.VarBinding) and isinstance(call, relax.Call) and behind[binding.var]):
        return binding
    groups = [list(each.fields) if isinstance(each, relax.Tuple) else [each] for each in call.args]
    operands = [_operand(each, _inputs(each, behind)) for each in itertools.chain(*groups)]
    given = checks.guarded(str(getattr(call.op, "name", "")).removeprefix("relax."), operands, call.attrs)
    if all(new is old.expression for new, old in zip(given, operands, strict=True)):
        return binding
    parts = [[given.pop(0) for _ in group] for group in groups]
    pairs = zip(parts, call.args, strict=True)
    arguments = [relax.Tuple(part) if isinstance(old, relax.Tuple) else part[0] for part, old in pairs]
    return relax.VarBinding(binding.var, builder.normalize(relax.Call(call.op, arguments, call.attrs)))


def _operand(value: Any, inputs: frozenset[str]) -> Operand:
    if not isinstance(value.ty, relax.TensorType):
        return Operand(value, None, "", inputs)
    return Operand(value, fixed(getattr(value.ty.shape, "values", None)), str(value.ty.dtype), inputs)
