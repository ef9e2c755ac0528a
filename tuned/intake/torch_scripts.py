"""What the code of a TorchScript module writes to, in all of its branches."""

from collections.abc import Iterator
from typing import Any

import torch

_SAME_TENSOR = ("aten::dropout", "aten::feature_dropout", "aten::type_as", "prim::ListUnpack")  # no schema says so
_SUBSCRIPTS = ("aten::slice", "aten::select")
_ASSIGNMENTS = ("aten::copy_", "aten::index_put_")


def attributes(module: Any) -> dict[str, Any]:
    """Those that its methods use, apart from parameters, buffers and modules."""
    graphs = [module._c._get_method(name).graph for name in module._c._method_names()]
    names = {node.s("name") for graph in graphs for node in _nodes(graph) if node.kind().endswith("etAttr")}
    own = [name for name in sorted(names) if module._c.hasattr(name)]
    listed = (module._parameters, module._buffers, module._modules)
    return {name: module._c.getattr(name) for name in own if not any(name in each for each in listed)}


def attributes_written(module: Any) -> list[str]:
    """By the scripts that are in a module."""
    names = []
    for script in module.modules():
        if isinstance(script, torch.jit.ScriptModule) and hasattr(script, "forward"):
            graph = script.inlined_graph  # a copy, whose nodes are valid only while it is held
            for node in _nodes(graph):
                changed = _owner(node.inputsAt(0)).node() if _writes(node) else node
                if changed.kind() == ("prim::GetAttr" if _writes(node) else "prim::SetAttr"):
                    names.append(changed.s("name"))
    return list(dict.fromkeys(names))


def writes_through_view(graph: Any) -> bool:
    """Whether a tensor is read after its memory was changed under another name, which the tracing exporter misses.

    It does know an assignment to a subscript, such as `x[:, 0] = y`.
    """
    values = list(graph.inputs())
    stale: set[int] = set()
    for node in _nodes(graph):
        if any(each.unique() in stale for each in node.inputs()) and node.kind() != "aten::size":
            return True
        stale -= {each.unique() for each in node.outputs()}  # in a loop's next turn
        if _writes(node):
            target = node.inputsAt(0)
            while node.kind() in _ASSIGNMENTS and target.node().kind() in _SUBSCRIPTS:
                target = target.node().inputsAt(0)
            aliases = (each for each in values if _owner(each).unique() == _owner(target).unique())
            stale |= {each.unique() for each in aliases if _unwritten(each).unique() != _unwritten(target).unique()}
        values += node.outputs()
    return False


def _nodes(block: Any) -> Iterator[Any]:
    """In the order in which they run, with two turns of each loop."""
    for node in block.nodes():
        yield node
        for inner in [*node.blocks()] * (2 if node.kind() == "prim::Loop" else 1):
            yield from _nodes(inner)
    yield block.return_node() if isinstance(block, torch.Graph) else block.returnNode()


def _schema(node: Any) -> Any:
    return torch._C.parse_schema(node.schema()) if node.kind().startswith("aten::") and "::" in node.schema() else None


def _writes(node: Any) -> bool:
    """To its first operand."""
    schema = _schema(node)
    alias = schema.arguments[0].alias_info if schema and schema.arguments else None
    return bool(alias and alias.is_write)


def _owner(value: Any) -> Any:
    """The value whose memory this one may share."""
    node = value.node()
    schema = _schema(node)
    is_alias = node.kind() in _SAME_TENSOR or (schema and any(each.alias_info for each in schema.returns))
    return _owner(node.inputsAt(0)) if is_alias else value


def _unwritten(value: Any) -> Any:
    """An operator that works in place returns its operand."""
    return _unwritten(value.node().inputsAt(0)) if _writes(value.node()) else value
