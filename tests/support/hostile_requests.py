"""A model with every kind of operator that a bad value can fault, and random requests that try to."""

import collections
import pickle
import subprocess
from pathlib import Path

import numpy as np
import onnx
import onnx.parser
import onnxruntime

from tests.support.deck import ROOT

BATCH = 4
RANDOM = np.random.default_rng(0)
WEIGHTS = {"table": (10, 4), "logits": (2, 7), "image": (2, 1, 4, 4), "steps": (3, 2, 2), "pooled": (1, 1, 1, 2)}
WEIGHTS |= {"w": (1, 6, 2), "r": (1, 6, 2), "state": (1, 2, 2), "gain": (4,), "tokens": (1, 2, 8), "rows": (2, 4)}
CONSTANTS = {name: RANDOM.standard_normal(shape).astype("float32") for name, shape in WEIGHTS.items()}
CONSTANTS |= {"one": np.int64(1), "three": np.int64(3), "nine": np.int64(9), "zero": np.int64(0)}
CONSTANTS |= {"low": np.float32(0), "high": np.float32(9), "hot": np.float32([0, 1])}
CONSTANTS |= {"turns": np.int64(4)}

# Each part has its inputs with their usual values, and its nodes. An output's name starts with "out_".
PARTS = {
    "direct": ({"ids": np.int64([0, 9])}, "out_direct = Gather(table, ids)"),
    "sum": ({"a": np.int64([1, 2]), "b": np.int64([0, 3])}, "ab = Add(a, b); out_sum = Gather(table, ab)"),
    "counted": (  # at a late start, only the padding lies beyond the table
        {"start": np.int64(2), "step": np.int64([0, 1, 2, 3])},
        """size = Shape(step); count = Squeeze(size); counted = Range(zero, count, one)
        stepped = Add(counted, step); moved = Add(stepped, start); out_counted = Gather(table, moved)""",
    ),
    "division": ({"num": np.int64([7, -7, 5, 0]), "den": np.int64([2, 2, -3, 1])}, "out_div = Div(num, den)"),
    "modulo": (
        {"den32": np.int32([3, -2, 1, 5])},
        "num32 = Cast<to = 6>(num); out_mod = Mod(num32, den32); out_rest = Mod<fmod = 1>(num32, den32)",
    ),
    "clipped": (
        {"place": np.float32([0.5, 8.5])},
        "kept = Clip(place, low, high); whole = Cast<to = 7>(kept); out_clipped = Gather(table, whole)",
    ),
    "elements": (
        {"pick": np.int64([[1], [2]])},
        "picked = Mul(pick, three); out_elements = GatherElements<axis = 1>(logits, picked)",
    ),
    "coordinates": (
        {"at": np.int64([[3, 1], [0, 0]])},
        "tripled = Mul(at, three); out_nd = GatherND(table, tripled)",
    ),
    "scatter": (
        {"to": np.int64([[1], [2]])},
        'spot = Mul(to, three); out_scatter = ScatterND<reduction = "add">(table, spot, rows)',
    ),
    "loss": (
        {"label": np.int64([6, 0])},
        'out_loss = SoftmaxCrossEntropyLoss<reduction = "none", ignore_index = -100>(logits, label)',
    ),
    "branch": (
        {"p": np.int64(2)},
        """fits = Less(p, nine); out_branch = If(fits) <
            then_branch = a () => (float[4] t) { t = Gather(table, p) },
            else_branch = b () => (float[4] e) { e = Gather(table, one) }>""",
    ),
    "loop": (
        {"first": np.int64(7)},
        """starts = Less(first, nine); last, out_loop = Loop(turns, starts, first, gain) <body = turn
            (int64 i, bool going, int64 row, float[4] total) => (bool again, int64 next, float[4] more) {
                read = Gather(table, row); more = Add(total, read); next = Add(row, one); again = Less(row, nine) }>""",
    ),
    "one_hot": ({"kind": np.int64([0, 2])}, "out_hot = OneHot(kind, three, hot)"),
    "regions": (
        {"boxes": np.float32([[0, 0, 2, 3], [1, 1, 3, 2]]), "which": np.int64([1, 0])},
        "out_regions = RoiAlign<sampling_ratio = 2, output_height = 2, output_width = 2>(image, boxes, which)",
    ),
    "old_regions": (  # which TVM's own operator computes
        {"corners": np.float32([[0, 0, 2, 3]]), "of": np.int64([1])},
        """out_old = RoiAlign<sampling_ratio = 2, coordinate_transformation_mode = "output_half_pixel">(
            image, corners, of)""",
    ),
    "grid": ({"grid": np.float32([[[[0.1, -0.7]]], [[[0.9, 0.3]]]])}, "out_grid = GridSample(image, grid)"),
    "unpool": (
        {"from": np.int64([[[[0, 7]]]])},
        "out_unpool = MaxUnpool<kernel_shape = [2, 2], strides = [2, 2]>(pooled, from)",
    ),
    "lengths": (
        {"lengths": np.int32([3, 1]), "spans": np.int64([2, 3])},
        """out_steps, out_state = GRU<hidden_size = 2>(steps, w, r, "", lengths, state)
        out_reversed = ReverseSequence(steps, spans)""",
    ),
    "fused": (
        {"words": np.int32([[1, 8]]), "positions": np.int64([[0, 3]])},
        """shifted = Add(words, words2); later = Mul(positions, three)
        out_words, counts = com.microsoft.EmbedLayerNormalization(shifted, "", table, table, "", gain, gain)
        out_turned = com.microsoft.RotaryEmbedding(tokens, later, table, table)""",
    ),
}
PARTS["fused"][0]["words2"] = np.int32([[0, 1]])
SAMPLED = ("out_grid", "out_regions", "out_old")  # ONNX leaves open what these are at wild coordinates
BATCHED = ("step", "num", "den", "den32")
INTEGERS = (0, 1, -1, 2, 3, 4, 7, 8, 9, 10, -10, -11, -100, 2**31 - 1, -(2**31), 10**9, 2**32, 2**63 - 1, -(2**63))
FLOATS = (0, -1, 0.25, 3, np.nan, np.inf, -np.inf, 1e30, -1e30, 1e9)
DEFECTS = ("name", "missing", "dtype", "rank", "size", "empty", "null data", "null shape", "null name", "null dtype")


def usual(parts):
    return {name: np.array(value) for part in parts for name, value in PARTS[part][0].items()}


def saved(folder, parts):
    """Gives the settings of a job for a model of these parts."""
    body = "\n".join(PARTS[part][1] for part in parts).replace(";", "\n")
    model = onnx.parser.parse_model(
        f'<ir_version: 9, opset_import: ["": 17, "com.microsoft": 1]> hostile () => () {{ {body} }}'
    )
    graph = model.graph
    for name, value in usual(parts).items():
        kind = onnx.helper.np_dtype_to_tensor_dtype(value.dtype)
        graph.input.append(
            onnx.helper.make_tensor_value_info(name, kind, ["batch"] if name in BATCHED else value.shape)
        )
    outputs = [name for node in graph.node for name in node.output if name.startswith("out_")]
    graph.output.extend(map(onnx.helper.make_empty_tensor_value_info, outputs))
    graph.initializer.extend(onnx.numpy_helper.from_array(np.array(value), name) for name, value in CONSTANTS.items())
    onnx.save(model, folder / "hostile.onnx")
    np.savez(folder / "usual.npz", **usual(parts))
    # A model that makes choices from floats is padded only with what its framework takes.
    inputs = {name: {"pad": 1} for name in usual(parts) if name.startswith("den") and "clipped" in parts}
    return {"inputs": inputs, "model": folder / "hostile.onnx", "data": folder / "usual.npz", "dims": {"batch": BATCH}}


def _request(random, parts, pads):
    """Inputs, and what is wrong with one of them apart from its values, if anything."""
    batch = random.integers(1, BATCH + 1) if pads else BATCH
    inputs = {name: value[:batch] if name in BATCHED else value for name, value in usual(parts).items()}
    for name in random.choice(list(inputs), random.integers(4)):
        value = inputs[name]
        wild = FLOATS if value.dtype.kind == "f" else INTEGERS
        value.flat[random.integers(value.size)] = np.array(wild[random.integers(len(wild))]).astype(value.dtype)
    if "start" in inputs and random.random() < 0.1:
        inputs["start"][...] = random.integers(6, 10)
    if "den" in inputs and random.random() < 0.02:
        inputs["num"][0] = random.choice([-(2**63), -(2**31)])
        for name in inputs.keys() & {"den", "den32"}:
            inputs[name][0] = -1
    return inputs, (str(random.choice(DEFECTS)), str(random.choice(list(inputs)))) if random.random() < 0.1 else None


def _expected(session, inputs):
    """ONNX Runtime's outputs, or None if the request is to be refused."""
    if "ids" in inputs and inputs["ids"].min() < 0:  # a negative index in an input, which the job's data has none of
        return None
    if "den" in inputs:  # ONNX Runtime itself dies of this overflow
        inputs = inputs | {"den": np.where((inputs["num"] == -(2**63)) & (inputs["den"] == -1), 1, inputs["den"])}
    try:
        return dict(zip((each.name for each in session.get_outputs()), session.run(None, inputs), strict=True))
    except Exception as error:
        assert "Non-zero status code returned while running" in str(error)
        return None


def cases(model, parts, count, pads=True):
    """Each has a request's inputs, its defect, and ONNX Runtime's outputs or None."""
    random = np.random.default_rng(37)
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model, options)
    requests = [_request(random, parts, pads) for _ in range(count)]
    found = [(inputs, defect, None if defect else _expected(session, inputs)) for inputs, defect in requests]
    assert 0.2 < sum(right is None for *_, right in found) / count < 0.8
    return found


def assert_right(case, answer):
    """`answer` is a dict of outputs, or an error's text."""
    inputs, _, right = case
    assert isinstance(answer, str) == (right is None), (str(answer)[:1500], case[:2])
    if right is not None:
        assert list(answer) == list(right)
        is_tame = all((np.abs(each) < 100).all() for each in inputs.values() if each.dtype.kind == "f")
        for name in right.keys() - set(() if is_tame else SAMPLED):
            same = np.allclose if right[name].dtype.kind == "f" else np.array_equal
            settings = {"atol": 1e-4, "equal_nan": True} if same is np.allclose else {}
            assert answer[name].shape == right[name].shape, (name, inputs)
            assert same(answer[name], right[name], **settings), (name, answer[name], right[name], inputs)


def assert_survives(services, model, parts, count, env=None, pads=True):
    """Each service answers that many requests as ONNX Runtime does, or refuses them where it does.

    A service is a Python, a build's folder, and the language to call it from. Gives the counts of their errors.
    """
    known = cases(model, parts, count, pads)
    plain = [({k: (v.dtype.name, v.shape, v.tobytes()) for k, v in each.items()}, defect) for each, defect, _ in known]
    errors = collections.Counter()
    for python, build, language in services:
        command = [python, "-I", Path(ROOT, "tests/support/hostile_service.py"), build, language]
        done = subprocess.run(command, input=pickle.dumps(plain), env=env, capture_output=True)
        assert done.returncode == 0, done.stderr.decode()[-3000:]
        for case, answer in zip(known, pickle.loads(done.stdout), strict=True):
            if isinstance(answer, str):
                errors[answer] += 1
            else:
                answer = {k: np.frombuffer(data, dtype).reshape(shape) for k, (dtype, shape, data) in answer.items()}
            assert_right(case, answer)
    return errors
