"""Small graphs with open sizes, in ONNX's text, and how what is made of them is held to ONNX Runtime."""

import ast
import functools
import itertools
import re
import types

import numpy as np
import onnx
import onnxruntime

from tuned.compiler.ir.open_sizes import dimensions_of, parsed, value_at
from tuned.intake import onnx_graph
from tuned.intake.normal_form.model import normal_form
from tuned.intake.normal_form.single_node import session_options
from tuned.wire.ways import LOOPS
from tuned.worker.compat.float_simplifier import legalizing_true_divisions
from tuned.worker.compat.tvm_import import import_tvm
from tuned.worker.compile import targets
from tuned.worker.engines import load_engine
from tuned.worker.run_library import Library
from tuned.worker.setup import Setup
from tuned.worker.values import PreparedModel

BOUNDS = {"b": (1, 3), "n": (1, 9), "p": (0, 4), "h": (5, 12), "w": (6, 9)}
END = 2**63 - 1


def model_of(inputs, body, opset=21):
    """In the body `#[1, 2]` and `#3` are int64 constants, `#0.5` is a float, and `#(4, 3)` a weight of that shape.

    Its outputs are `y` and `z`.
    """
    random = np.random.default_rng(0)
    constants = []
    *pieces, last = re.split(r"#(\[.*?\]|\(.*?\)|-?[\d.]+)", body)
    text = ""
    for before, literal in zip(pieces[::2], pieces[1::2], strict=True):
        value = ast.literal_eval(literal)
        array = random.standard_normal(value) if isinstance(value, tuple) else np.array(value)
        array = array.astype("float32") if array.dtype.kind == "f" else array
        constants.append(onnx.numpy_helper.from_array(array, f"c{len(constants)}"))
        text += before + constants[-1].name
    header = f'<ir_version: 10, opset_import: ["": {opset}, "com.microsoft": 1]>'
    model = onnx.parser.parse_model(f"{header} g ({inputs}) => () {{ {(text + last).replace(';', ' ')} }}")
    model.graph.initializer.extend(constants)
    made = [name for name in "yz" if any(name in node.output for node in model.graph.node)]
    model.graph.output.extend(map(onnx.helper.make_empty_tensor_value_info, made))
    return model


def inputs_of(model, bounds=BOUNDS):
    return [
        {"name": each.name, "dtype": each.dtype, "shape": [parsed(str(size), bounds) for size in each.shape]}
        for each in onnx_graph.declared_inputs(model)
    ]


def requests(model, bounds=BOUNDS):
    """At every corner of the bounds, and at each size of each dimension. Integers are 0 or -1."""
    random = np.random.default_rng(1)
    inputs = inputs_of(model, bounds)
    names = [each.name for each in dimensions_of(*(size for each in inputs for size in each["shape"]))]
    sizes = [range(bounds[name][0], bounds[name][1] + 1) for name in names]
    corners = itertools.product(*(bounds[name] for name in names))
    others = ([each[turn % len(each)] for each in sizes] for turn in range(max(map(len, sizes))))
    for point in dict.fromkeys(map(tuple, (*corners, *others))):
        dims = dict(zip(names, point, strict=True))
        feed = {}
        for each in inputs:
            shape = [value_at(size, dims) for size in each["shape"]]
            values = random.standard_normal(shape) if "float" in each["dtype"] else random.integers(-1, 1, shape)
            feed[each["name"]] = np.asarray(values).astype(each["dtype"])
        yield dims, feed


def in_onnx_runtime(model):
    session = onnxruntime.InferenceSession(model.SerializeToString(), session_options(1))
    return lambda feed: session.run(None, feed)


def opened(model, bounds=BOUNDS, has_loops=False):
    return normal_form(model, inputs_of(model, bounds), [*_operators(), *([LOOPS] if has_loops else [])])


@functools.cache
def _operators():
    import_tvm()
    from tuned.worker.graph import relax_model

    return relax_model.onnx_operators()


def in_relax(normal, folder, bounds=BOUNDS):
    """Imported, and compiled by TVM's own passes."""
    tvm = import_tvm()
    from tuned.compiler.frontends.relax import open_shapes
    from tuned.worker.graph import relax_model

    onnx.save(normal, folder / "normal.onnx")
    prepared = PreparedModel(folder, [], 0, bounds=bounds)
    module = relax_model.load(prepared, types.SimpleNamespace(is_stock=False), [], lambda module: module)
    assert open_shapes.bounds_of(module["main"]) == bounds
    for binding in (binding for block in module["main"].body.blocks for binding in block.bindings):
        for tensor in getattr(binding.var.ty, "fields", [binding.var.ty]):
            assert None not in [open_shapes.size_of(size, bounds) for size in tensor.shape.values]
    with tvm.target.Target("llvm"), legalizing_true_divisions():
        module = tvm.relax.get_pipeline("zero")(tvm.relax.transform.DecomposeOpsForInference()(module))
    machine = tvm.relax.VirtualMachine(tvm.compile(module, "llvm"), tvm.cpu())

    def run(feed):
        results = machine["main"](*map(tvm.runtime.tensor, feed.values()))
        return [each.numpy() for each in ([results] if hasattr(results, "numpy") else results)]

    return run


@functools.cache
def _engine():
    import_tvm()
    target = targets.with_own_features(targets.resolve("native", 1, remote=True))
    return load_engine("metaschedule")(Setup(target, 1, "xgb", False, "default", "fast", has_open_sizes=True))


def in_layers(normal, folder, tuned_at, bounds=BOUNDS):
    """Built as a job builds it."""
    engine = _engine()
    from tuned.worker.graph import relax_model

    onnx.save(normal, folder / "normal.onnx")
    notes = []
    prepared = PreparedModel(folder, [], 0, bounds=bounds)
    lowered = relax_model.load(prepared, engine.setup, notes, lambda module: engine.apply_recipe(module, notes))
    shape = engine.at_sizes(engine.from_pickle(engine.for_pickle(lowered)), tuned_at)
    built = engine.build_shapes([shape], engine.extract(shape, notes), None, notes)
    assert not [note for note in notes if "default kernel" not in note]
    built.module.export_library(str(folder / "model.so"))
    library = Library(folder / "model.so", [])
    return lambda feed: library.answer(list(feed.values()))


def assert_same(found, expected, dims, tolerance=2e-5):
    """`found` may end with the checks' flags."""
    assert not any(flags.any() for flags in found[len(expected) :]), dims
    for ours, theirs in zip(found[: len(expected)], expected, strict=True):
        scale = np.abs(theirs[np.isfinite(theirs)].astype("float64")).max(initial=1)
        np.testing.assert_allclose(ours, theirs, atol=tolerance * scale, rtol=0, strict=True, err_msg=str(dims))


def assert_described(normal, expected, dims, bounds=BOUNDS):
    for output, theirs in zip(normal.graph.output, expected, strict=False):
        sizes = (parsed(size.dim_param or str(size.dim_value), bounds) for size in output.type.tensor_type.shape.dim)
        assert tuple(value_at(size, dims) for size in sizes) == theirs.shape


TOKENS = "float[b, n, 4] x"
IMAGE = "float[b, 2, h, w] x"
CACHED = "float[b, n, 4] x, float[b, p, 4] past"
N = "s = Shape(x); n = Gather(s, #1); ns = Unsqueeze(n, #[0]);"
P = "t = Shape(past); p = Gather(t, #1); ps = Unsqueeze(p, #[0]); all = Add(p, n); alls = Add(ps, ns);"

GRAPHS = {
    "heads": (TOKENS, "r = Reshape(x, #[0, -1, 2, 2]); t = Transpose<perm=[0,2,3,1]>(r); y = Flatten<axis=2>(t)"),
    "attention with a cache": (
        CACHED,
        f"""{N} {P} k = Concat<axis=1>(past, x); kt = Transpose<perm=[0,2,1]>(k); a = MatMul(x, kt);
        rows = Range(p, all, #1); columns = Range(#0, all, #1); r = Unsqueeze(rows, #[1]);
        seen = LessOrEqual(columns, r); m = Where(seen, a, #-9999.0); e = Softmax(m); y = MatMul(e, k);
        z = Slice(k, ps, alls, #[1])""",
    ),
    "a table from the past on": (CACHED, f"{N} {P} e = Slice(#(13, 4), ps, alls); y = Add(x, e)"),
    "a triangle of ones": (
        CACHED,
        f"{N} {P} d = Concat<axis=0>(ns, alls); o = ConstantOfShape<value=float[1] {{1}}>(d); y = Trilu<upper=0>(o, p)",
    ),
    "torch's expand": (
        TOKENS,
        f"""{N} d = Concat<axis=0>(#[-1], ns, #[-1]); e = Equal(d, #[-1]); g = Where(e, #[1, 1, 1], d);
        m = ReduceMax(x, #[1]); y = Expand(m, g)""",
    ),
    "a mask that is spelt out for each query": (
        "float[b, n, n] x, int64[b, 1, n] mask",
        f"""{N} r = Range(#0, n, #1); q = Unsqueeze(r, #[1]); every = GreaterOrEqual(q, #0); c = Cast<to=9>(mask);
        e = Expand(c, s); seen = And(every, e); m = Where(seen, #0.0, #-99.0); y = Add(x, m); z = Less(q, n)""",
    ),
    "sizes as data": (TOKENS, f"{N} f = Cast<to=1>(n); r = Sqrt(f); y = Div(x, r); z = Mul(s, #[1, 2, 3])"),
    "halves in floats": (
        TOKENS,
        f"{N} f = Cast<to=1>(ns); g = Div(f, #3.0); c = Ceil(g); i = Cast<to=7>(c); y = Slice(x, #[0], i, #[1])",
    ),
    "a range of floats": (TOKENS, f"{N} f = Cast<to=1>(n); y = Range(#0.5, f, #0.25); z = Range(n, #0, #-2)"),
    "steps": (TOKENS, f"y = Slice(x, #[1], #[{END}], #[1], #[2]); z = Slice(x, #[-1], #[-{END}], #[1], #[-1])"),
    "two spellings of one size": (
        TOKENS,
        f"{N} half = Div(ns, #[2]); a = Slice(x, half, ns, #[1]); c = Slice(x, #[0], ns, #[1], #[2]); y = Add(a, c)",
    ),
    "a size that the bounds fix": (IMAGE, "c = MaxPool<kernel_shape=[1,2], strides=[1,4]>(x); y = Add(c, #(2,))"),
    "the ends": (TOKENS, "y = Gather<axis=1>(x, #-1); z = Gather<axis=1>(x, #[0, -1])"),
    "indices": ("float[b, n, 4] x, int64[p] i", "y = Gather<axis=1>(x, i); z = Gather(#(5, 2), i)"),
    "elements": (
        "float[b, n, 4] x, int64[b, 1, 4] i",
        "y = GatherElements<axis=1>(x, i); u = Neg(y); z = ScatterElements<axis=1>(x, i, u)",
    ),
    "coordinates": (
        "float[b, n, 4] x, int64[1, 2] i",
        "y = GatherND(x, i); u = Neg(y); z = ScatterND(x, i, u)",
    ),
    "an empty sum": (CACHED, "y = CumSum(past, #1); z = ReduceMax(past, #[1])"),
    "sums from the end": (TOKENS, "y = CumSum<reverse=1, exclusive=1>(x, #1); z = LogSoftmax<axis=1>(x)"),
    "an empty product": (CACHED, "t = Transpose<perm=[0,2,1]>(past); y = MatMul(t, past); z = MatMul(past, #(4,))"),
    "choices": (TOKENS, "y = ArgMin<axis=1, select_last_index=1>(x); v, z = TopK<axis=1>(x, #[1])"),
    "tiles": (CACHED, f"{N} {P} r = Concat<axis=0>(#[2], ps, #[1]); y = Tile(x, r); z = Tile(past, #[1, 2, 1])"),
    "splits": (CACHED, f"{N} {P} k = Concat<axis=1>(x, past); l = Concat<axis=0>(ps, ns); y, z = Split<axis=1>(k, l)"),
    "padding to a multiple": (
        TOKENS,
        f"""{N} m = Neg(ns); r = Mod(m, #[4]); d = Concat<axis=0>(#[0], r); q = Pad(x, d, #0.5, #[1]);
        y = Reshape(q, #[0, -1, 16])""",
    ),
    **{
        f"padding by {mode}": (IMAGE, f'y = Pad<mode="{mode}">(x, #[0, 0, 2, -1, 0, 0, 4, 3])')
        for mode in ("constant", "reflect", "edge", "wrap")
    },
    "products by labels": (
        CACHED,
        'y = Einsum<equation="bqd,bkd->bqk">(x, past); z = Einsum<equation="...qd,de,...kf">(x, #(4, 3), past)',
    ),
    "norms": (
        IMAGE,
        "y = InstanceNormalization(x, #(2,), #(2,)); z = GroupNormalization<num_groups=1>(x, #(2,), #(2,))",
    ),
    "a branch on a size": (
        TOKENS,
        f"""{N} c = Equal(n, #1);
        y = If(c) <then_branch = a () => (u) {{ u = Neg(x) }}, else_branch = e () => (v) {{ v = Relu(x) }}>""",
    ),
    "a recurrence over a fixed length": ("float[3, b, 4] x", "y, z = LSTM<hidden_size=2>(x, #(1, 8, 4), #(1, 8, 2))"),
    "convolutions": (
        IMAGE,
        """c = Conv<strides=[2,3], pads=[1,0,2,1]>(x, #(3, 2, 3, 2), #(3,)); r = Relu(c);
        y = Conv<strides=[2,2], auto_pad="SAME_UPPER">(r, #(2, 3, 3, 3)); z = GlobalAveragePool(y)""",
    ),
    "a residual with a stride": (
        IMAGE,
        """c = Conv<strides=[2,2], pads=[1,1,1,1]>(x, #(2, 2, 3, 3)); d = Conv<strides=[2,2]>(x, #(2, 2, 1, 1));
        e = Add(c, d); y = BatchNormalization(e, #(2,), #(2,), #(2,), #[1.0, 2.0])""",
    ),
    "a vocoder": (
        "float[1, 2, n] x",
        """c = ConvTranspose<strides=[4], pads=[2,2]>(x, #(2, 3, 8), #(3,));
        y = ConvTranspose<strides=[2], pads=[1,1]>(c, #(3, 1, 4), #(1,))""",
    ),
    "transposed convolutions": (
        IMAGE,
        """y = ConvTranspose<strides=[2,3], output_padding=[1,0], pads=[1,0,1,1]>(x, #(2, 3, 3, 2), #(3,));
        z = ConvTranspose<strides=[2,2], group=2, auto_pad="SAME_UPPER">(x, #(2, 1, 4, 2), #(2,))""",
    ),
    **{
        f"pooling with {how}": (
            IMAGE,
            f"""y = MaxPool<kernel_shape=[3,2], strides=[2,2], {how}>(x);
            z = AveragePool<kernel_shape=[3,2], strides=[2,2], count_include_pad={counts}, {how}>(x)""",
        )
        for how, counts in (
            ("pads=[1,0,1,1]", 0),
            ("ceil_mode=1", 0),
            ("ceil_mode=1, pads=[1,1,1,1]", 1),
            ('auto_pad="SAME_LOWER"', 0),
        )
    },
    "pooling with places": (IMAGE, "y, z = MaxPool<kernel_shape=[2,2], strides=[2,1], dilations=[1,2]>(x)"),
    **{
        f"resizing by {mode}, {way}": (
            IMAGE,
            f"""y = Resize<mode="{mode}", coordinate_transformation_mode="{way}">(x, , #[1, 1, 2, 0.6]);
            s = Shape(x); t = Add(s, #[0, 0, 3, -2]);
            z = Resize<mode="{mode}", coordinate_transformation_mode="{way}">(x, , , t)""",
        )
        for mode in ("nearest", "linear", "cubic")
        for way in ("half_pixel", "align_corners", "asymmetric")[: 1 if mode == "cubic" else 3]
    },
    "resizing with ties": (
        "float[1, 1, 1, h] x",
        """y = Resize<nearest_mode="round_prefer_ceil", coordinate_transformation_mode="asymmetric">
        (x, , , #[1, 1, 1, 8])""",
    ),
    "resizing a batch": (
        "float[b, 2, 3, 4] x",
        'y = Resize(x, , #[1, 1, 2, 2.0]); z = Resize<mode="linear">(x, , #[1, 1, 2, 3.0])',
    ),
    "resizing a table": (IMAGE, 's = Shape<start=2>(x); y = Resize<mode="cubic", axes=[2,3]>(#(1, 2, 4, 4), , , s)'),
    "pixels and channels": (
        "float[b, 8, h, w] x",
        'y = DepthToSpace<blocksize=2, mode="CRD">(x); z = SpaceToDepth<blocksize=2>(y)',
    ),
    "sampling": ("float[b, 2, h, w] x, float[b, n, 2, 2] g", "y = GridSample(x, g)"),
    "frames of a signal": ("float[b, h, 1] x", "y = STFT(x, #2, #(4,))"),
    "an old opset": (
        TOKENS,
        "u = Unsqueeze<axes=[1]>(x); e = Softmax<axis=2>(u); q = Squeeze<axes=[1]>(e); y = ReduceMean<axes=[1]>(q)",
        11,
    ),
    "a mask as long as both": (
        f'{CACHED}, float[b, "p+n", 1] mask',
        "k = Concat<axis=1>(past, x); y = Mul(k, mask)",
    ),
    "a mask that comes first": (f'float[b, "p+n", 1] mask, {CACHED}', "k = Concat<axis=1>(past, x); y = Mul(k, mask)"),
    "ONNX Runtime's attention": (
        "float[b, n, 8] x, float[b, 2, p, 4] past",
        "y, z, v = com.microsoft.MultiHeadAttention<num_heads=2, unidirectional=1>(x, x, x, , , , past, past)",
    ),
    "grouped queries": (
        "float[1, n, 16] x, float[1, n, 8] k, float[1, 1, p, 8] past",
        f"""{N} t = Shape(past); p = Gather(t, #2); all = Add(p, n); total = Cast<to=6>(all);
        l = Sub(all, #[1]); last = Cast<to=6>(l);
        y, z, v = com.microsoft.GroupQueryAttention<num_heads=2, kv_num_heads=1>(x, k, k, past, past, last, total)""",
    ),
}


def openings(model, feed):
    """For each length of the inputs' axes: the model with all those axes open, its bounds, and its requests."""
    for length in sorted({size for array in feed.values() for size in array.shape if size > 1}):
        copy = onnx.load_from_string(model.SerializeToString())
        del copy.graph.value_info[:]
        for each in copy.graph.output:
            each.ClearField("type")
        for size in (size for each in copy.graph.input for size in each.type.tensor_type.shape.dim):
            if size.dim_value == length:
                size.dim_param = "n"

        def at(new, length=length):
            def stretched(array):
                return array[
                    np.ix_(*(np.arange(new if size == length else size) % max(1, size) for size in array.shape))
                ]

            return {name: np.asarray(stretched(array)) for name, array in feed.items()}

        yield copy, {"n": (length, length + 3)}, [at(new) for new in range(length, length + 4)]
