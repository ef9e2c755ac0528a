"""Small models that padding leaves alone, and others that it changes, often only on rare requests.

Each body is in ONNX's text form, and computes `y` from `x` [batch, seq, 8], or from `ids` and `mask` [batch, seq].
"""

import re

import numpy as np
import onnx
import onnx.parser

INPUTS = {"x": "float[batch, seq, 8]", "ids": "int64[batch, seq]", "mask": "int64[batch, seq]"}
WEIGHTS = {"table": (50, 8), "w": (8, 8), "v": (8, 8), "bias": (8,), "taps": (8, 8, 3), "wide": (8, 8, 4)}
WEIGHTS |= {"gates": (1, 32, 8), "both_gates": (2, 32, 8), "places": (64, 8)}
CONSTANTS = {f"a{at}": np.int64([at]) for at in range(4)} | {f"i{at}": np.int64(at) for at in range(8)}
CONSTANTS |= {"back": np.int64([-1]), "last": np.int64(-1), "far": np.int64([-999]), "end": np.int64([999])}
CONSTANTS |= {"edges": np.int64([0, 0, 1, 0, 0, 1]), "flat": np.int64([-1, 8]), "twenty": np.int64([20])}
_FLOATS = {"zero": 0, "one": 1, "tiny": 1e-9, "four": 4, "weak": -40, "fill": -1e4, "lowest": -3.4e38, "never": -np.inf}
CONSTANTS |= {name: np.float32(value) for name, value in _FLOATS.items()}

# What a body may use without computing it.
PARTS = """
h = Gather(table, ids)
m = Cast<to = 1>(mask)
column = Unsqueeze(m, a2)
is_on = Cast<to = 9>(column)
row = Unsqueeze(m, a1)
off = Sub(one, row)
masked = Mul(h, column)
total = ReduceSum<keepdims = 0>(masked, a1)
count = ReduceSum<keepdims = 0>(column, a1)
sizes = Shape(h)
length = Gather(sizes, i1)
n = Cast<to = 1>(length)
at = Range(i0, length, i1)
down = Unsqueeze(at, a1)
is_later = Greater(at, down)
q = MatMul(h, w)
keys = Transpose<perm = [0, 2, 1]>(h)
scores = MatMul(q, keys)
t = Transpose<perm = [0, 2, 1]>(x)
steps = Transpose<perm = [1, 0, 2]>(x)
"""
ATTEND = "; p = Softmax(s); y = MatMul(p, h)"
UNTURN = "; y = Transpose<perm = [0, 2, 1]>(c)"

# Each with what a padded request's mask must meet.
SAFE = {
    "per_token": ("g = MatMul(x, w); r = Relu(g); y = LayerNormalization(r, bias, bias)", None),
    "flattened_tokens": ("f = Reshape(x, flat); g = Gemm(f, w, bias); s = Shape(x); y = Reshape(g, s)", None),
    "label_for_each_token": ("g = MatMul(h, w); y = ArgMax<axis = 2, keepdims = 0>(g)", None),
    "first_token": ("y = Gather<axis = 1>(q, i0)", None),
    "masked_mean": ("c = Max(count, tiny); y = Div(total, c)", None),
    "label_of_masked_mean": ("c = Max(count, tiny); e = Div(total, c); y = ArgMax<axis = 1>(e)", None),
    "masked_max": ("g = Where(is_on, h, never); y = ReduceMax<keepdims = 0>(g, a1)", None),
    "pooling_by_a_product": ("y = MatMul(row, h)", None),
    "mask_made_of_ids": ("e = Equal(ids, i0); u = Unsqueeze(e, a2); g = Where(u, zero, h); y = ReduceSum(g, a1)", None),
    "positions_from_the_mask": ("c = CumSum(mask, i1); g = Gather(places, c); y = Add(g, h)", None),
    "causal_attention": ("s = Where(is_later, never, scores)" + ATTEND, None),
    "attention_under_infinity": ("k = Cast<to = 9>(row); s = Where(k, scores, never)" + ATTEND, None),
    "attention": ("b = Mul(off, fill); s = Add(scores, b)" + ATTEND, "some"),
    "attention_by_hand": (
        "b = Mul(off, lowest); s = Add(scores, b); top = ReduceMax(s, a2); d = Sub(s, top); e = Exp(d);"
        'z = ReduceSum(e, a2); p = Div(e, z); y = Einsum<equation = "...ik,...kd->...id">(p, h)',
        "some",
    ),
    "causal_attention_with_a_mask": (
        "k = Cast<to = 9>(off); e = Or(k, is_later); s = Where(e, lowest, scores)" + ATTEND,
        "first",
    ),
    "sliding_window": (
        "d = Sub(at, down); e = Abs(d); f = Greater(e, i2); k = Cast<to = 9>(off); g = Or(k, f);"
        "s = Where(g, lowest, scores)" + ATTEND,
        "all",
    ),
    "causal_convolution": ("g = Conv<pads = [2, 0]>(t, taps, bias); c = Conv<pads = [2, 0]>(g, taps)" + UNTURN, None),
    "masked_convolutions": (
        "e = Mul(keys, row); f = Conv<pads = [1, 1]>(e, taps, bias); g = Mul(f, row); c = Conv<pads = [1, 1]>(g, taps)"
        + UNTURN,
        None,
    ),
    "forward_lstm": ("y = LSTM<hidden_size = 8>(steps, gates, gates)", None),
}

# Padding these reaches an output, on some requests.
LEAKING = {
    "max": "g = MatMul(x, w); y = ReduceMax(g, a1)",
    "max_of_masked": "y = ReduceMax(masked, a1)",
    "max_of_low_values": "g = Add(x, fill); y = ReduceMax(g, a1)",
    "mean": "y = ReduceMean(masked, a1)",
    "label_of_mean": "e = ReduceMean(h, a1); g = Mul(e, tiny); f = Add(g, bias); y = ArgMax<axis = 2>(f)",
    "rarely_awake": "e = ReduceSum(h, a1); g = Add(e, weak); r = Relu(g); y = Add(h, r)",
    "best_position": "g = MatMul(x, w); y = ArgMax<axis = 1>(g)",
    "last_token": "y = Gather<axis = 1>(h, last)",
    "last_token_by_the_mask": "c = ReduceSum(mask, a1); e = Sub(c, i1);"
    "u = Unsqueeze(e, a2); y = GatherElements<axis = 1>(h, u)",
    "asks_the_side_of_the_padding": "e = Gather<axis = 1>(column, back); y = Mul(masked, e)",
    "next_token": "e = Slice(h, a1, end, a1); f = Slice(h, a0, a1, a1); y = Concat<axis = 1>(e, f)",
    "flip": "y = Slice(x, back, far, a1, back)",
    "sum_from_the_end": "y = CumSum<reverse = 1>(h, i1)",
    "weak_mask": "b = Mul(off, weak); s = Add(scores, b)" + ATTEND,
    "mask_before_a_cap": "b = Mul(off, fill); c = Add(scores, b); s = Tanh(c)" + ATTEND,
    "mask_times_scores": "s = Mul(scores, row)" + ATTEND,
    "mask_after_softmax": "e = Softmax(scores); p = Mul(e, row); y = MatMul(p, h)",
    "mask_on_the_queries": "s = Where(is_on, scores, fill)" + ATTEND,
    "padded_queries": "e = Mul(row, column); k = Cast<to = 9>(e); s = Where(k, scores, fill); p = Softmax(s);"
    "g = MatMul(p, masked); y = ReduceMax(g, a1)",
    "convolution_with_a_bias": "g = Conv<pads = [1, 1]>(t, taps, bias); c = Conv<pads = [1, 1]>(g, taps)" + UNTURN,
    "repeated_edge": 'g = Pad<mode = "edge">(t, edges); c = Conv(g, taps)' + UNTURN,
    "pooled_window": "c = MaxPool<kernel_shape = [3], pads = [1, 1]>(t)" + UNTURN,
    "instance_norm": "c = InstanceNormalization(t, bias, bias)" + UNTURN,
    "bidirectional_lstm": 'y = LSTM<hidden_size = 8, direction = "bidirectional">(steps, both_gates, both_gates)',
    "last_state": "all, y = LSTM<hidden_size = 8>(steps, gates, gates)",
    "scale_of_the_whole_tensor": "g = Add(x, bias); e, s, z = DynamicQuantizeLinear(g); y = DequantizeLinear(e, s, z)",
}

# These read no padding, but their values or shapes change with the length.
BY_LENGTH = {
    "divided_by_the_length": "y = Div(total, n)",
    "label_by_the_length": "e = Div(total, n); g = Mul(e, four); k = Greater(g, weak); y = Cast<to = 1>(k)",
    "positions_from_the_end": "e = Sub(length, at); g = Gather(places, e); y = Add(h, g)",
    "scaled_when_long": "e = Greater(length, twenty); g = Where(e, four, one); y = Mul(h, g)",
    "one_residue": "r = Mod(length, i7); e = Equal(r, i6); g = Where(e, four, one); y = Mul(h, g)",
    "only_under_a_hole": "e = Mul(h, n); y = Where(is_on, h, e)",
    "down_and_up": "g = Conv<strides = [4], pads = [0, 3]>(t, wide); y = ConvTranspose<strides = [4]>(g, wide)",
    "cut_off": "y = Slice(h, a0, twenty, a1)",
    "padding_is_not_a_number": "g = Div(masked, column); s = Where(is_later, never, scores); p = Softmax(s);"
    "y = MatMul(p, g)",
    "large_scores": "g = MatMul(x, w); c = MatMul(g, t); b = Mul(off, fill); s = Add(c, b); p = Softmax(s);"
    "y = MatMul(p, x)",
}

ROWS = "s = Shape(x); b = Gather(s, i0); r = Range(i0, b, i1); u = Unsqueeze(r, a1);"
BEST = "e = ReduceSum<keepdims = 0>(x, a2); k = ArgMax<axis = 1>(e);"
PICKING_WITHIN_ROWS = {
    "by_coordinates": ROWS + BEST + "c = Concat<axis = 1>(u, k); y = GatherND(x, c)",
    "in_each_row": BEST + "y = GatherND<batch_dims = 1>(x, k)",
    "by_elements": BEST + "c = Unsqueeze(k, a2); y = GatherElements<axis = 1>(x, c)",
}

MIXING_ROWS = {
    "picks_from_the_first_row": ROWS + BEST + "f = Mul(u, i0); c = Concat<axis = 1>(f, k); y = GatherND(x, c)",
    "rarely_picks_another_row": ROWS + BEST + "g = ReduceMax(e, a1); j = Less(g, fill); f = Where(j, i0, u);"
    "c = Concat<axis = 1>(f, k); y = GatherND(x, c)",
    "capped_by_the_batch": "e = ReduceMax(x, a0); g = Add(e, weak); r = Relu(g); y = Add(x, r)",
    "rarely_capped": "e = ReduceMax(x, a0); g = Add(e, fill); r = Relu(g); y = Add(x, r)",
    "earlier_rows": "e = CumSum(x, i0); g = Add(e, fill); r = Relu(g); y = Add(x, r)",
    "divided_by_the_batch": "s = Shape(x); b = Gather(s, i0); f = Cast<to = 1>(b); y = Div(x, f)",
    "numbered_rows": "s = Shape(x); b = Gather(s, i0); r = Range(i0, b, i1); g = Gather(places, r);"
    "u = Unsqueeze(g, a1); y = Add(x, u)",
}


def saved(path, body):
    """With the parts, inputs and weights that the body needs."""
    lines = [line.strip() for line in body.split(";")]

    def words():
        return set(re.findall(r"\w+", re.sub("<.*?>", "", " ".join(lines))))

    own = {name.strip() for line in lines for name in line.partition("=")[0].split(",")}
    for part in reversed(PARTS.strip().splitlines()):
        if part.partition(" ")[0] in words() - own:
            lines.insert(0, part)
    inputs = ", ".join(f"{kind} {name}" for name, kind in INPUTS.items() if name in words())
    text = "\n".join(lines)
    model = onnx.parser.parse_model(f'<ir_version: 9, opset_import: ["": 18]> g ({inputs}) => (y) {{ {text} }}')
    random = np.random.default_rng(0)
    weights = {name: (random.standard_normal(shape) / 2).astype("float32") for name, shape in WEIGHTS.items()}
    for name, array in (weights | CONSTANTS).items():
        if name in words() - own:
            model.graph.initializer.append(onnx.numpy_helper.from_array(np.asarray(array), name))
    onnx.save(model, path)
    return path
