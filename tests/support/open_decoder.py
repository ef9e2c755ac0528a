"""Builds a small decoder with open sizes in this process, and prints what it is made of and how it runs, as JSON.

python -m tests.support.open_decoder FOLDER
"""

import json
import sys
from pathlib import Path

import numpy as np
import onnx
import psutil
from onnxruntime import InferenceSession

from tuned.compiler.ir import text
from tuned.compiler.ir.open_sizes import parsed, value_at
from tuned.intake.normal_form.model import normal_form
from tuned.worker.compat.tvm_import import import_tvm
from tuned.worker.compile import targets
from tuned.worker.engines import load_engine
from tuned.worker.run_library import Library
from tuned.worker.setup import Setup

import_tvm()
from tuned.compiler.frontends.relax import problems  # noqa: E402
from tuned.worker.graph import relax_open  # noqa: E402

BOUNDS = {"seq": (1, 300), "past": (0, 100)}
SHAPES = {"ids": ["seq"], "cache": ["past", "2", "2", "32"], "mask": ["seq", "past+seq"]}
TYPES = {"ids": "int64", "cache": "float32", "mask": "float32"}
LAYER = """
    own{0} = Gather<axis=1>(cache, at{0})
    past_key{0} = Gather<axis=1>(own{0}, at0)
    past_value{0} = Gather<axis=1>(own{0}, at1)
    key{0} = MatMul(x{0}, mix)
    keys{0} = Concat<axis=0>(past_key{0}, key{0})
    values{0} = Concat<axis=0>(past_value{0}, x{0})
    turned{0} = Transpose(keys{0})
    products{0} = MatMul(x{0}, turned{0})
    scores{0} = Add(products{0}, mask)
    shares{0} = Softmax(scores{0})
    x{1} = MatMul(shares{0}, values{0})
"""
random = np.random.default_rng(0)
table = random.normal(0, 0.3, (30000, 32)).astype("float32")
model = onnx.parser.parse_model(f"""
    <ir_version: 8, opset_import: ["": 18]>
    decoder (int64[seq] ids, float[past, 2, 2, 32] cache, float[seq, total] mask) => (float[seq, 30000] logits)
    <int64 at0 = {{0}}, int64 at1 = {{1}}> {{
        x0 = Gather(table, ids)
        {LAYER.format(0, 1)} {LAYER.format(1, 2)}
        head = Transpose(table)
        logits = MatMul(x2, head)
    }}""")
for name, array in {"table": table, "mix": random.normal(0, 0.3, (32, 32)).astype("float32")}.items():
    model.graph.initializer.append(onnx.numpy_helper.from_array(array, name))
sizes = {name: [parsed(size, BOUNDS) for size in shape] for name, shape in SHAPES.items()}


def request(**dims):
    shapes = {name: [value_at(size, dims) for size in shape] for name, shape in sizes.items()}
    return {
        name: (random.random(shape) * (29999 if name == "ids" else 1)).astype(TYPES[name])
        for name, shape in shapes.items()
    }


target = targets.with_own_features(targets.resolve("native", 2, remote=True))
engine = load_engine("metaschedule")(Setup(target, 1, "xgb", False, "default", "fast", has_open_sizes=True))
inputs = [{"name": name, "shape": shape, "dtype": TYPES[name]} for name, shape in sizes.items()]
normal = normal_form(model, inputs, engine.onnx_operators())
notes = []
lowered = engine.from_pickle(engine.for_pickle(engine.apply_recipe(relax_open.imported(normal, BOUNDS), notes)))
shapes = [engine.at_sizes(lowered, dims) for dims in ({"seq": 40, "past": 0}, {"seq": 1, "past": 60})]
tasks = [engine.extract(shape, notes) for shape in shapes]
built = engine.build_shapes(shapes, [*tasks[0], *tasks[1]], None, notes)
built.module.export_library(str(path := Path(sys.argv[1], "model.so")))
library = Library(path, [])
session = InferenceSession(model.SerializeToString())


def answer(feed):
    return library.answer(list(feed.values()))[0]


errors = []
for seq, past in ((1, 0), (1, 100), (5, 17), (33, 0), (300, 100)):
    feed = request(seq=seq, past=past)
    errors.append(float(np.abs(answer(feed) - session.run(None, feed)[0]).max()))
before = psutil.Process().memory_info().rss
for seq in range(240, 300):
    answer(request(seq=seq, past=3))
growth = psutil.Process().memory_info().rss - before
try:
    refusal = answer(request(seq=1, past=101)).shape
except RuntimeError as error:
    refusal = str(error)
found = {"layers": {task.label: task.weight for task in tasks[1] if task.constructed}, "notes": notes, "errors": errors}
layers = [each.handle["main"] for each in tasks[1] if each.constructed]
found["as_defined"] = [
    str(each.attrs[problems.LAYER]) == text.dumps(problems.problem_of(each).layer) for each in layers
]
print(json.dumps(found | {"size": path.stat().st_size / table.nbytes, "growth": growth, "refusal": refusal}))
