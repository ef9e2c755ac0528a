"""Operators that torch's ONNX exporter gives another meaning, as others that it gets right."""

import functools
import math
from typing import Any

import torch
from torch.nn import functional
from torch.overrides import TorchFunctionMode

aten = torch.ops.aten
# ONNX's attributes are float32, and its exporter has float32 constants in these.
_ROUNDED = (
    aten.native_layer_norm, aten.native_group_norm, aten.native_batch_norm, aten._native_batch_norm_legit,
    aten._native_batch_norm_legit_no_training, aten._native_batch_norm_legit_functional, aten.leaky_relu, aten.elu,
    aten.celu, aten.hardsigmoid, aten.hardtanh, aten.hardswish, aten.softplus, aten.addmm, aten.baddbmm, aten.logit,
    aten.linspace, aten.upsample_linear1d, aten.upsample_bilinear2d, aten.upsample_bicubic2d, aten.upsample_trilinear3d,
)  # fmt: skip
_ATTENTION = aten.scaled_dot_product_attention.default


class DecomposingEarly(TorchFunctionMode):
    """Spells the two usual operators out during an export, which spares `decomposed` tracing the whole model again."""

    def __torch_function__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        own: Any = {functional.scaled_dot_product_attention: attention, functional.gelu: _gelu}.get(function)
        return (own if own and args else function)(*args, **(kwargs or {}))


def decomposed(program: Any) -> Any:
    table = {_ATTENTION: attention, aten.gelu.default: _gelu}
    table[aten.index_put.default] = _index_put
    table[aten._convolution.default] = lambda *args: aten.convolution(*args[:9])  # traces have it
    graphs = [each.graph for each in program.graph_module.modules() if isinstance(each, torch.fx.GraphModule)]
    nodes = [node for graph in graphs for node in graph.nodes]
    _drop_needless_masks(program.graph_module)
    if any(getattr(node.meta.get("val"), "dtype", None) == torch.float64 for node in nodes if node.op == "placeholder"):
        table = dict(torch.export.default_decompositions()) | torch._decomp.get_decompositions(_ROUNDED) | table
        table[aten.log2.default] = lambda x: x.log() / math.log(2)
        table[aten.log10.default] = lambda x: x.log() / math.log(10)
    is_needed = any(node.target in table or node.target == aten.index_put_.default for node in nodes)
    return program.run_decompositions(table) if is_needed else program


def _drop_needless_masks(module: Any) -> None:
    """While they are exported, Hugging Face's models spell out a mask that hides nothing, or only the future."""
    fixed: set[Any] = set()  # the nodes that read no input and no weight
    for node in module.graph.nodes:
        if getattr(getattr(node.target, "_schema", None), "is_mutable", False) and node.args[0] in list(fixed):
            return
        if node.op == "call_function" and fixed.issuperset(node.all_input_nodes):
            fixed.add(node)

    @functools.cache
    def value(node: Any) -> Any:
        return node.target(*torch.fx.map_arg(node.args, value), **torch.fx.map_arg(node.kwargs, value))

    for node in module.graph.nodes:
        if node.target == _ATTENTION and node.args[3:] and node.args[3] in fixed:
            query, key, values, mask = node.args[:4]
            if (seen := value(mask)).dtype != torch.bool:
                continue
            past = torch.ones(query.meta["val"].shape[-2], key.meta["val"].shape[-2], dtype=torch.bool).tril()
            if seen.all() or (seen == past).all():
                node.args = (query, key, values, None, *(node.args[4:5] or [0.0]), not seen.all())
    module.recompile()


def _index_put(x: Any, indices: list[Any], value: Any, accumulate: bool = False) -> Any:
    """For `x[mask] = number`, which the exporter gives a shape that depends on the data."""
    given = [(axis, each) for axis, each in enumerate(indices) if each is not None]
    if len(given) != 1 or given[0][1].dtype != torch.bool or value.numel() != 1:
        return NotImplemented
    ((axis, mask),) = given
    mask = mask.reshape(*mask.shape, *[1] * (x.ndim - axis - mask.ndim))
    value = value.reshape(()).to(x.dtype)
    return torch.where(mask, x + value if accumulate else value, x)


def _gelu(x: Any, approximate: str = "none") -> Any:
    """Spelt as in most ONNX files, so that their kernels are the same and share records."""
    if approximate == "tanh":
        return 0.5 * (x * (1 + torch.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * (x * (x * x))))))
    return x * (torch.erf(x / math.sqrt(2)) + 1) * 0.5


def attention(
    query: Any,
    key: Any,
    value: Any,
    attn_mask: Any = None,
    dropout_p: float = 0.0,
    is_causal: bool = False,
    *,
    scale: float | None = None,
    enable_gqa: bool = False,
) -> Any:
    """As in torch, a query that may see no key gives zeros, and a score that is NaN gives NaN."""
    if enable_gqa:
        key, value = (_for_each_head(each, query.shape[-3]) for each in (key, value))
    scale = 1 / math.sqrt(query.shape[-1]) if scale is None else scale
    root = math.sqrt(abs(scale))  # on both factors, or a product of float16 might overflow
    scores = (query * math.copysign(root, scale)) @ (key.transpose(-2, -1) * root)
    if is_causal:
        scores = scores + _additive(query.new_ones(scores.shape[-2:]).tril() != 0, query)
    if attn_mask is not None:
        scores = scores + (_additive(attn_mask, query) if attn_mask.dtype == torch.bool else attn_mask.to(query.dtype))
    shares = scores.softmax(-1) if attn_mask is None else torch.where(scores == -math.inf, 0, scores.softmax(-1))
    return (torch.dropout(shares, dropout_p, True) if dropout_p else shares) @ value


def _additive(is_seen: Any, like: Any) -> Any:
    return torch.where(is_seen, like.new_zeros(()), like.new_full((), -math.inf))


def _for_each_head(shared: Any, heads: int) -> Any:
    *batch, groups, tokens, features = shared.shape
    return shared.unsqueeze(-3).expand(*batch, groups, heads // groups, tokens, features).flatten(-4, -3)
