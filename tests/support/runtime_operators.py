"""ONNX Runtime's own operators, and weights of a few bits, each as a model of one node with requests to run it on."""

import itertools
from dataclasses import dataclass

import ml_dtypes
import numpy as np
import onnx
from onnx import helper, numpy_helper

RANDOM = np.random.default_rng(0)
CASES = {}


class Fed:
    """An input of the model, with its value in each request. The first request is the usual one."""

    def __init__(self, *values, dtype=None):
        self.values = [np.asarray(each, dtype) for each in values]


@dataclass
class Case:
    operator: str
    inputs: list  # each is `Fed`, a constant, or None
    outputs: int
    attributes: dict
    domain: str = "com.microsoft"

    @property
    def requests(self):
        fed = {f"in{at}": each.values for at, each in enumerate(self.inputs) if isinstance(each, Fed)}
        count = max(map(len, fed.values()))
        return [{name: values[at % len(values)] for name, values in fed.items()} for at in range(count)]

    def saved(self, path):
        names = ["" if each is None else f"in{at}" for at, each in enumerate(self.inputs)]
        outputs = [f"out{at}" for at in range(self.outputs)]
        graph = helper.make_graph([], "case", [], list(map(helper.make_empty_tensor_value_info, outputs)))
        graph.node.append(helper.make_node(self.operator, names, outputs, domain=self.domain, **self.attributes))
        for name, array in self.requests[0].items():
            kind = helper.np_dtype_to_tensor_dtype(array.dtype)
            graph.input.append(helper.make_tensor_value_info(name, kind, array.shape))
        for name, each in zip(names, self.inputs, strict=True):
            if name and not isinstance(each, Fed):
                graph.initializer.append(numpy_helper.from_array(np.asarray(each), name))
        opsets = [helper.make_opsetid("", 21), helper.make_opsetid("com.microsoft", 1)]
        onnx.save(helper.make_model(graph, opset_imports=opsets, ir_version=10), path)
        return path


def case(name, operator, *inputs, outputs=1, domain="com.microsoft", **attributes):
    CASES[f"{operator}: {name}"] = Case(operator, list(inputs), outputs, attributes, domain)


def floats(*shape, dtype="float32"):
    return RANDOM.standard_normal(shape).astype(dtype)


def fed(*shape, dtype="float32"):
    return Fed(floats(*shape, dtype=dtype), floats(*shape, dtype=dtype))


def whole(*shape, dtype="uint8"):
    limits = ml_dtypes.iinfo(dtype)
    return RANDOM.integers(limits.min, limits.max + 1, shape).astype(dtype)


def scales(*shape, dtype="float32"):
    return RANDOM.uniform(0.01, 0.03, shape).astype(dtype)


def angles(pairs, dtype="float32"):
    turns = np.arange(40)[:, None] / 100 ** (np.arange(pairs) / pairs)
    return np.cos(turns).astype(dtype), np.sin(turns).astype(dtype)


def int32(*requests):
    return Fed(*requests, dtype="int32")


def group_query(name, tokens, past, last, total, *more, batch=1, width=16, pairs=8, dtype="float32", **how):
    """Six heads share two keys. `last` and `total` are constants unless they are `Fed`."""
    new = [fed(batch, tokens, heads * width, dtype=dtype) for heads in (6, 2, 2)]
    if how.pop("packed", False):
        new = [fed(batch, tokens, 10 * width, dtype=dtype), None, None]
    if how.pop("adds_nothing", False):
        new[1:] = [fed(batch, 0, 2 * width) for _ in "kv"]
    caches = [None if past is None else fed(batch, 2, past, width, dtype=dtype) for _ in "kv"]
    lengths = [each if isinstance(each, Fed) else np.array(each, "int32") for each in (last, total)]
    tables = angles(pairs, dtype) if pairs else (None, None)
    how = {"num_heads": 6, "kv_num_heads": 2, "do_rotary": int(bool(pairs)), "outputs": 3} | how
    case(name, "GroupQueryAttention", *new, *caches, *lengths, *tables, *more, **how)


group_query("a step", 1, 7, [7], 8)
group_query("a step of ragged sequences", 1, 7, int32([7, 7], [2, 7], [0, 5]), 8, batch=2)
group_query("ragged sequences of constant lengths", 1, 7, [3, 7], 8, batch=2)
group_query("a prompt", 5, None, [4], 5)
group_query("a padded prompt and an empty past", 5, 0, int32([4, 4], [4, 1], [0, 2]), 5, batch=2, packed=True)
group_query("a later prompt", 4, 7, int32([10], [6], [3]), 11, rotary_interleaved=1)
group_query("a step in a shared buffer", 1, 12, int32([8], [3]), 9)
group_query("a prompt in a shared buffer", 5, 12, int32([4, 4], [2, 4]), 5, batch=2)
group_query("a total that is an input", 1, 7, int32([7], [4]), int32(8))
group_query("a total that is an input, shared", 3, 12, int32([8], [2], [1], [11]), int32(9, 3, 3, 12))
group_query("a long prompt", 32, 0, int32([31], [20]), 32, local_window_size=9, softcap=5.0)
group_query("a window", 6, 0, int32([5], [3]), 6, local_window_size=3, pairs=0)
group_query("a window and a cap", 6, 0, int32([5], [1]), 6, local_window_size=3, softcap=2.0)
group_query("a window over the past", 2, 7, int32([8], [2]), 9, local_window_size=4)
group_query("a cap and a scale", 4, 3, [6], 7, softcap=2.5, scale=0.7)
group_query("part of a head turns", 3, 2, [4], 5, width=32)
group_query("given positions", 1, 7, [7, 7], 8, Fed([[3], [20]], [[39], [0]]), batch=2)
group_query("given positions of a prompt", 3, None, [2, 2], 3, Fed([[4, 9, 2], [1, 1, 1]]), batch=2)
group_query("a bias", 3, 4, int32([6], [4]), 7, None, fed(1, 6, 3, 7), softcap=3.0)
group_query("a bias for all heads", 1, 9, int32([6, 2]), 7, None, fed(2, 1, 1, 7), batch=2)
group_query("sinks", 3, 4, [6], 7, None, None, floats(6), local_window_size=3)
group_query("a smooth softmax", 3, 4, [6], 7, smooth_softmax=1)
group_query("scores", 3, 4, [6], 7, qk_output=1, outputs=4)
group_query("shares", 3, 4, [6], 7, qk_output=2, outputs=4)
group_query("both directions", 4, None, int32([3, 3], [1, 3]), 4, batch=2, causal=0)
group_query("another layer's cache", 2, 7, int32([6], [4]), 7, adds_nothing=True)
group_query("float16", 3, 4, int32([6], [3]), 7, dtype="float16")
_SLIDES = {"sliding_window_cache": 1, "local_window_size": 4}
group_query("a cache that slides", 1, 6, int32(*([at, 12 - at] for at in range(13))), 13, batch=2, **_SLIDES)
group_query("a prompt in a cache that slides", 9, 6, int32([8]), 9, **_SLIDES)
group_query("a later prompt in a cache that slides", 3, 6, int32(*([at] for at in range(2, 15))), 15, **_SLIDES)
group_query("padded chunks", 3, 12, int32([6, 4], [2, 9]), 12, *[None] * 7, int32([3, 3], [3, 3]), batch=2)

_PLACES = Fed([[0, 1, 2], [39, 7, 7]], [[5, 4, 3], [0, 0, 9]])
case("tokens first", "RotaryEmbedding", fed(2, 3, 32), _PLACES, *angles(4))
case("heads first, interleaved", "RotaryEmbedding", fed(2, 4, 3, 8), _PLACES, *angles(4), interleaved=1)
case("from an offset", "RotaryEmbedding", fed(2, 3, 32), Fed([5], [37]), *angles(4), scale=2.0)
case("part of a head", "RotaryEmbedding", fed(2, 3, 32), _PLACES, *angles(4), num_heads=2, rotary_embedding_dim=8)
case("a wider table", "RotaryEmbedding", fed(2, 3, 32), _PLACES, *angles(8), num_heads=2, rotary_embedding_dim=8)
case("float16", "RotaryEmbedding", fed(2, 3, 32, dtype="float16"), _PLACES, *angles(4, "float16"))
for _layout in (0, 1):
    _how = {"mrope_section": [4, 2, 2], "mrope_layout": _layout, "num_heads": 2, "scale": 1.5}
    case(
        f"layout {_layout}",
        "MRotaryEmbedding",
        fed(2, 3, 32),
        Fed(RANDOM.integers(40, size=(3, 2, 3))),
        *angles(8),
        **_how,
    )


def multi_head(name, tokens, keys, *more, **how):
    given = fed(2, tokens, 32), fed(2, keys, 32), fed(2, keys, 32)
    case(name, "MultiHeadAttention", *given, *more, num_heads=4, **how)


def flags(*shape):
    """Masks with holes, with padding on the left, and with nothing to see."""
    left = np.broadcast_to(np.arange(shape[-1]) > 1, shape)
    return int32(np.ones(shape), RANDOM.integers(2, size=shape), left, np.zeros(shape))


def pasts(length):
    return fed(2, 4, length, 8), fed(2, 4, length, 8)


multi_head("across", 3, 5, floats(96), flags(2, 5), fed(1, 4, 3, 5), scale=0.2)
multi_head("lengths", 5, 5, None, int32([5, 5], [2, 4], [0, 1]), mask_filter_value=-3.0)
multi_head("a mask for each pair", 3, 5, None, flags(2, 3, 5))
multi_head("a prompt", 5, 5, None, flags(2, 5), None, *pasts(0), unidirectional=1, outputs=3)
multi_head("a step", 1, 1, floats(96), flags(2, 7), None, *pasts(6), unidirectional=1, outputs=3)
multi_head("a later prompt", 3, 3, None, None, fed(2, 1, 3, 9), *pasts(6), unidirectional=1, outputs=3)
multi_head(
    "a prompt in a shared buffer", 3, 3, None, flags(2, 7), None, *pasts(9), int32([4]), unidirectional=1, outputs=3
)
multi_head("a shared buffer", 1, 1, None, None, None, *pasts(9), int32([4], [0], [8]), outputs=3)
case("keys that are ready", "MultiHeadAttention", fed(2, 3, 32), *pasts(6), floats(96), num_heads=4)
case("narrower values", "MultiHeadAttention", fed(2, 3, 32), fed(2, 5, 32), fed(2, 5, 16), floats(80), num_heads=4)


def self_attention(name, tokens, *more, columns=96, **how):
    case(name, "Attention", fed(2, tokens, 24), floats(24, columns) / 4, floats(columns), *more, num_heads=4, **how)


self_attention("a prompt", 5, flags(2, 5), fed(2, 2, 4, 0, 8), unidirectional=1, outputs=2)
self_attention("a step", 1, flags(2, 7), fed(2, 2, 4, 6, 8), unidirectional=1, outputs=2)
self_attention("a later prompt", 3, None, fed(2, 2, 4, 6, 8), unidirectional=1, outputs=2)
self_attention("ends and starts", 5, int32([5, 5, 0, 0], [4, 5, 2, 1]), None, fed(1, 4, 5, 5))
self_attention("other sizes", 5, int32([5, 3]), columns=80, qkv_hidden_sizes=[32, 32, 16])

case("the last axis", "SimplifiedLayerNormalization", fed(2, 3, 8), floats(8), domain="", epsilon=1e-3)
case("two axes", "SimplifiedLayerNormalization", fed(2, 3, 8), floats(3, 8), domain="", axis=1, outputs=2)
case("a bias", "SkipSimplifiedLayerNormalization", fed(2, 3, 8), fed(2, 3, 8), floats(8), floats(8), outputs=4)
case("one skip for all", "SkipSimplifiedLayerNormalization", fed(2, 3, 8), fed(3, 8), floats(8))
case("a bias", "SkipLayerNormalization", fed(2, 3, 8), fed(1, 3, 8), floats(8), floats(8), floats(8), outputs=4)
_IDS = int32(*RANDOM.integers(20, size=(2, 2, 5))), int32(*RANDOM.integers(2, size=(2, 2, 5)))
_TABLES = whole(20, 8), whole(9, 8), whole(2, 8), whole(8), whole(8)
_MASK = int32([[1, 1, 1, 0, 0], [1, 1, 1, 1, 1]])
case("segments", "QEmbedLayerNormalization", *_IDS, *_TABLES, _MASK, *scales(5), *whole(5), outputs=2)


def few_bits(name, depth, zeros=None, *more, bits=4, block=32, rows=(2, 3), dtype="float32", columns=70, **how):
    blocks = -(-depth // block)
    zeros = {
        "packed": whole(columns * -(-blocks * bits // 8)),
        "floats": RANDOM.uniform(0, 2**bits, (columns, blocks)).astype(dtype),
    }.get(zeros)
    weights = whole(columns, blocks, block * bits // 8), scales(columns, blocks, dtype=dtype) * 16 / 2**bits, zeros
    how |= {"K": depth, "N": columns, "bits": bits, "block_size": block}
    case(name, "MatMulNBits", fed(*rows, depth, dtype=dtype), *weights, *more, **how)


for _bits, _zeros in itertools.product((2, 4, 8), (None, "packed")):
    few_bits(f"{_bits} bits, zeros {_zeros}", 352, _zeros, bits=_bits, accuracy_level=4)
few_bits("zeros that are floats, and a bias", 352, "floats", None, floats(70))
few_bits("a short last block", 300, "packed", block=128, rows=(1,))
few_bits("one short block", 10, "packed", block=16, rows=())
few_bits("groups", 352, "packed", RANDOM.permutation(np.arange(352, dtype="int32") // 32))
few_bits("float16", 352, "packed", dtype="float16", accuracy_level=4)
_NOTHING = np.zeros((0, 2, 16), "uint8"), np.zeros(0, "float32"), None, None
case("left out", "MatMulNBits", fed(3, 64), *_NOTHING, floats(8), K=64, N=8, bits=4, block_size=32)
for _kind in (0, 1):
    _how = {"K": 301, "N": 71, "block_size": 64, "quant_type": _kind}
    case(f"kind {_kind}", "MatMulBnb4", fed(3, 301), whole(10686), scales(334), **_how)

_ROWS = Fed([[0, 36, -1], [5, 5, -37]], [[1, 2, 3], [30, 20, 10]])
for _type, (_gathers, _quantizes) in itertools.product(("int4", "uint4"), ((0, 1), (0, 0), (1, 0), (1, 1))):
    _shape = [3 if axis == _quantizes else size for axis, size in enumerate((37, 41))]
    _zeros = whole(*_shape, dtype=_type) if _gathers == _quantizes or _type == "int4" else None
    _how = {"gather_axis": _gathers, "quantize_axis": _quantizes, "block_size": 16}
    _given = whole(37, 41, dtype=_type), _ROWS, scales(*_shape), _zeros
    case(f"{_type}, axes {_gathers} and {_quantizes}", "GatherBlockQuantized", *_given, **_how)
for _bits, _has_zeros in itertools.product((2, 4, 8), (False, True)):
    _given = whole(37, 6 * _bits), _ROWS, scales(37, 3), whole(37, -(-3 * _bits // 8)) if _has_zeros else None
    case(f"bytes of {_bits} bits, zeros {_has_zeros}", "GatherBlockQuantized", *_given, bits=_bits, block_size=16)
case("one row", "GatherBlockQuantized", whole(37, 16), int32(3, 36), scales(37, 2, dtype="float16"), block_size=16)

for _type, _axis in itertools.product(("int4", "uint4", "int8"), (0, -1)):
    _shape = (10, 71) if _axis == 0 else (301, 3)
    _given = whole(301, 71, dtype=_type), Fed(scales(*_shape)), whole(*_shape, dtype=_type)
    case(f"blocks of {_type} along {_axis}", "DequantizeLinear", *_given, domain="", axis=_axis, block_size=32)
case("columns of int4", "DequantizeLinear", whole(301, 71, dtype="int4"), Fed(scales(71)), domain="")


def mixture(name, tokens, **how):
    rows = 48 * (2 if how.get("activation_type") == "swiglu" else 1)
    weights = floats(6, rows, 32) / 4, floats(6, rows), floats(6, 32, 48) / 4, floats(6, 32)
    case(name, "MoE", fed(1, tokens, 32), fed(tokens, 6), *weights, k=2, **how)


def quantized_mixture(name, tokens, bits, block, has_zeros=False, weighs=False, **how):
    def layer(columns, depth):
        shape = (6, columns, depth // block) if block else (6, columns)
        zeros = whole(*shape[:-1], -(-shape[-1] * bits // 8)) if has_zeros else None
        return whole(6, columns, depth * bits // 8), scales(*shape) * 16 / 2**bits, floats(6, columns), zeros

    first, second = layer(128, 32), layer(32, 64)
    how |= _SWIGLU | {"k": 2, "expert_weight_bits": bits} | ({"block_size": block} if block else {})
    more = first[3], second[3], None, Fed(scales(tokens, 6)) if weighs else None
    case(name, "QMoE", fed(tokens, 32), fed(tokens, 6), *first[:3], *second[:3], None, None, None, *more, **how)


_SWIGLU = {"activation_type": "swiglu", "swiglu_fusion": 1, "swiglu_limit": 1.5, "activation_alpha": 1.702}
mixture("a step", 1, normalize_routing_weights=1, activation_beta=1.0, **_SWIGLU)
for _activation in ("relu", "gelu", "silu", "identity"):
    mixture(_activation, 5, activation_type=_activation)
quantized_mixture("a step", 1, 4, 0, normalize_routing_weights=1)
quantized_mixture("blocks", 5, 4, 32, has_zeros=True, accuracy_level=4)
quantized_mixture("8 bits", 5, 8, 0, has_zeros=True, normalize_routing_weights=1)
quantized_mixture("blocks of 8 bits", 5, 8, 32)
quantized_mixture("2 bits", 1, 2, 16)
quantized_mixture("weights of its own", 5, 4, 0, weighs=True)
quantized_mixture("weights of its own, normalized", 1, 4, 0, weighs=True, normalize_routing_weights=1)

case(
    "a step",
    "CausalConvWithState",
    fed(2, 6, 1),
    floats(6, 1, 4),
    floats(6),
    fed(2, 6, 3),
    activation="silu",
    outputs=2,
)
case("a prompt", "CausalConvWithState", fed(2, 6, 5), floats(6, 1, 3), dilation=2, outputs=2)
for _rule, _queries, _keys, _decays in (
    ("linear", 4, 4, 0),
    ("gated", 8, 4, 32),
    ("delta", 2, 2, 0),
    ("gated_delta", 2, 2, 4),
):
    _given = (
        fed(2, 3, 8 * _queries),
        Fed(floats(2, 3, 8 * _keys) / 3),
        fed(2, 3, 24),
        fed(2, 4, 8, 6) if _decays else None,
    )
    _gates = (
        Fed(-10 * scales(2, 3, _decays)) if _decays else None,
        Fed(scales(2, 3, 4) * 20) if "delta" in _rule else None,
    )
    case(_rule, "LinearAttention", *_given, *_gates, update_rule=_rule, q_num_heads=_queries, kv_num_heads=4, outputs=2)
case("both", "LinearAttentionGate", fed(2, 3, 4), floats(4), floats(4), fed(2, 3, 4), outputs=2)
case("silu", "GatedRMSNorm", fed(2, 3, 16), floats(8), fed(2, 3, 16))
case("sigmoid", "GatedRMSNorm", fed(2, 3, 16), floats(16), fed(2, 3, 16), activation="sigmoid")
case("by rows", "GatedAdd", fed(2, 3, 16), fed(2, 3, 16), fed(2, 3, 1))
