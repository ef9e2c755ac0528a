"""Sparing torch's ONNX exporter its second trace of a program, which takes most of its time if sizes are open.

That trace only removes writes and the operators that the exporter has no function for. Most programs have no writes,
and only a few such operators, which are replaced here.
"""

import contextlib
import functools
import importlib
import operator
from collections.abc import Callable
from typing import Any
from unittest import mock

import torch

aten = torch.ops.aten
_CASTS = (aten.to.dtype, aten.to.device, aten.to.dtype_layout, aten.to.other, aten.type_as.default)
_COPIES = (aten.contiguous.default, aten.detach.default, aten.alias.default)
_RENAMED = {aten.__and__.Tensor: aten.bitwise_and.Tensor, aten.__or__.Tensor: aten.bitwise_or.Tensor}
_RESHAPES = (aten.reshape.default, aten.flatten.using_ints, aten.unflatten.int)
_PASSED_OVER = (aten._assert_tensor_metadata.default, operator.getitem)


def without_second_trace() -> contextlib.AbstractContextManager[Any]:
    """It does nothing in a torch whose exporter is built otherwise."""
    with contextlib.suppress(ImportError, AttributeError):
        passes = importlib.import_module("torch.onnx._internal.exporter._fx_passes")
        shorter = functools.partial(_replaced, passes.decompose_with_registry)
        return mock.patch.object(passes, "decompose_with_registry", shorter)
    return contextlib.nullcontext()


def _replaced(traced_again: Callable[[Any, Any], Any], program: Any, registry: Any) -> Any:
    calls = [node for node in program.graph.nodes if node.op == "call_function"]
    if not all(_is_copy(node) or _is_known(node.target, registry) for node in calls):
        return traced_again(program, registry)
    for node in calls:
        if _is_copy(node):
            node.target, node.args, node.kwargs = aten.clone.default, node.args[:1], {}
        elif node.target in _CASTS:
            node.target, node.args, node.kwargs = (
                aten._to_copy.default,
                node.args[:1],
                {"dtype": node.meta["val"].dtype},
            )
        else:
            node.target = _RENAMED.get(node.target, node.target)
    program.graph.eliminate_dead_code()
    program.graph_module.recompile()
    return program


def _is_copy(node: Any) -> bool:
    if node.target in _CASTS:
        return bool(node.meta["val"].dtype == node.args[0].meta["val"].dtype)
    return node.target in _COPIES or (node.target == aten.dropout.default and node.args[2:] == (False,))


def _is_known(target: Any, registry: Any) -> bool:
    """Whether the trace would leave it as it is, or it is one that needs no trace."""
    if target in (*_CASTS, *_RENAMED, *_PASSED_OVER):
        return True
    if not (registry.is_registered(target) and isinstance(target, torch._ops.OpOverload)):
        return bool(registry.is_registered(target))  # arithmetic on sizes
    is_composite = target.has_kernel_for_dispatch_key(torch._C.DispatchKey.CompositeImplicitAutograd)
    may_alias = torch.Tag.maybe_aliasing_or_mutating in target.tags or any(
        a.alias_info for a in target._schema.arguments
    )
    return not (target._schema.is_mutable or (is_composite and may_alias and target not in _RESHAPES))
