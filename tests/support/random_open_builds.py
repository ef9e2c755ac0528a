"""Builds random graphs with open sizes, and compares them with ONNX Runtime at random sizes.

python -m tests.support.random_open_builds FIRST_SEED COUNT

It prints each fault, and then the kinds of layers that the graphs had.
"""

import math
import random
import sys
import tempfile
import traceback
from collections import Counter
from pathlib import Path

import numpy as np
from onnx import TensorProto, helper, numpy_helper
from onnxruntime import InferenceSession, set_default_logger_severity

from tuned.compiler.ir.open_sizes import dimension, greatest, is_open, least, value_at
from tuned.intake.normal_form.model import Stuck, normal_form
from tuned.worker.compat.tvm_import import import_tvm
from tuned.worker.compile import targets
from tuned.worker.engines import load_engine
from tuned.worker.run_library import Library
from tuned.worker.setup import Setup
from tuned.worker.values import Outcome

import_tvm()
from tuned.worker.graph import relax_open  # noqa: E402

BOUNDS = {"batch": (1, 3), "rows": (2, 21), "columns": (1, 40)}
LARGEST = 400_000  # elements of a tensor


class Graph:
    """Each operator takes a tensor of rank 4, as its name and shape, and gives another or None."""

    def __init__(self, seed):
        self.draw = draw = random.Random(seed)
        self.nodes, self.weights = [], []
        batch, rows, columns = (dimension(name, *ends) for name, ends in BOUNDS.items())
        self.shape = [batch, draw.choice((3, 16, 20)), draw.choice((rows, rows, 5)), draw.choice((columns, 8, 17))]
        self.story = [str(self.shape)]
        made = [("x", self.shape)]
        operators = [name for name in vars(Graph) if name.startswith("draw_")]
        while len(made) < 7:
            given = draw.choice([made[-1]] * 4 + made)
            found = getattr(self, name := draw.choice(operators))(*given, made)
            if found and greatest(math.prod(found[1])) <= LARGEST:
                made.append(found)
                self.story.append(f"{found[0]} = {name[5:]}({given[0]}) {found[1]}")
        self.outputs = [made[-1][0], draw.choice(made[1:-1])[0]]

    def node(self, operator, *inputs, **attributes):
        names = [each if isinstance(each, str) else self.constant(np.asarray(each)) for each in inputs]
        self.nodes.append(helper.make_node(operator, names, [name := f"v{len(self.nodes)}"], **attributes))
        return name

    def constant(self, array):
        self.weights.append(numpy_helper.from_array(array, name := f"w{len(self.weights)}"))
        return name

    def weight(self, *shape):
        values = np.random.default_rng(len(self.weights)).standard_normal(shape) / math.sqrt(math.prod(shape[1:]))
        return values.astype("float32")

    def model(self):
        def described(name):
            return helper.make_tensor_value_info(name, TensorProto.FLOAT, [None] * 4)

        graph = helper.make_graph(
            self.nodes, "random", [described("x")], list(map(described, self.outputs)), self.weights
        )
        return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 18)], ir_version=8)

    def draw_activation(self, x, shape, _):
        return self.node(self.draw.choice(("Relu", "Tanh", "LeakyRelu", "Sin")), x), shape

    def draw_sum(self, x, shape, made):
        fitting = [name for name, own in made if all(a in (1, b) for a, b in zip(own, shape, strict=True))]
        return self.node(self.draw.choice(("Add", "Mul")), x, self.draw.choice(fitting)), shape

    def draw_transpose(self, x, shape, _):
        order = self.draw.sample(range(4), 4)
        return self.node("Transpose", x, perm=order), [shape[axis] for axis in order]

    def draw_merge(self, x, shape, _):
        at = self.draw.randrange(3)
        sizes = self.node("Concat", self.node("Shape", x, end=at), [-1, 1], self.node("Shape", x, start=at + 2), axis=0)
        return self.node("Reshape", x, sizes), [*shape[:at], shape[at] * shape[at + 1], 1, *shape[at + 2 :]]

    def draw_slice(self, x, shape, _):
        axis, step = self.draw.randrange(4), self.draw.choice((1, 2, -1))
        start, end, size = (-1, -(10**9), shape[axis]) if step < 0 else (1, 10**9, (shape[axis] + step - 2) // step)
        found = self.node("Slice", x, [start], [end], [axis], [step])
        return least(size) > 0 and (found, [*shape[:axis], size, *shape[axis + 1 :]])

    def draw_item(self, x, shape, _):
        axis, start = self.draw.randrange(4), self.draw.choice((0, -1))
        return self.node("Slice", x, [start], [10**9 if start else 1], [axis]), [*shape[:axis], 1, *shape[axis + 1 :]]

    def draw_concat(self, x, shape, made):
        axis = self.draw.randrange(4)
        fitting = [each for each in made if all(at == axis or each[1][at] == shape[at] for at in range(4))]
        other, own = self.draw.choice(fitting)
        return self.node("Concat", x, other, axis=axis), [*shape[:axis], shape[axis] + own[axis], *shape[axis + 1 :]]

    def draw_reduction(self, x, shape, _):
        axes = self.draw.sample(range(4), self.draw.choice((1, 1, 2)))
        found = self.node(self.draw.choice(("ReduceMean", "ReduceMax", "ReduceSum")), x, axes)
        return found, [1 if axis in axes else size for axis, size in enumerate(shape)]

    def draw_centring(self, x, shape, made):
        return self.node("Sub", x, self.draw_reduction(x, shape, made)[0]), shape

    def draw_softmax(self, x, shape, _):
        return self.node("Softmax", x, axis=self.draw.choice((1, 3, 3))), shape

    def draw_product(self, x, shape, _):
        columns = self.draw.choice((5, 32))
        return not is_open(shape[3]) and (
            self.node("MatMul", x, self.weight(columns, shape[3]).T),
            [*shape[:3], columns],
        )

    def draw_square(self, x, shape, _):
        x = self.node("Tanh", x)
        return self.node("MatMul", x, self.node("Transpose", x, perm=[0, 1, 3, 2])), [*shape[:3], shape[2]]

    def draw_attention(self, x, shape, _):
        x = self.node("Tanh", x)
        keys = self.node("Concat", self.node("Abs", x), x, axis=2) if self.draw.random() < 0.5 else x
        scores = self.node("MatMul", x, self.node("Transpose", keys, perm=[0, 1, 3, 2]))
        return self.node("MatMul", self.node("Softmax", scores), keys), shape

    def draw_window(self, x, shape, _):
        if is_open(channels := shape[1]) or channels > 100:
            return None
        side, stride = self.draw.choice((1, 3, 3)), self.draw.choice((1, 1, 2))
        how = {"kernel_shape": [side] * 2, "strides": [stride] * 2, "pads": [side // 2] * 4}
        kind = self.draw.choice(("plain", "plain", "depthwise", "MaxPool"))
        outputs, group = (18, 1) if kind == "plain" else (channels, channels)
        weight = self.weight(outputs, channels // group, side, side)
        found = self.node(kind, x, **how) if kind == "MaxPool" else self.node("Conv", x, weight, group=group, **how)
        return found, [shape[0], outputs, *((size - 1) // stride + 1 for size in shape[2:])]


def faults(engine, graph, folder, kinds):
    draw, model, notes = graph.draw, graph.model(), []
    bounds = {name: ends for name, ends in BOUNDS.items() if dimension(name, *ends) in graph.shape}

    def some_sizes():
        return {name: draw.choice([*ends, draw.randint(*ends), draw.randint(*ends)]) for name, ends in bounds.items()}

    normal = normal_form(model, [{"name": "x", "shape": graph.shape, "dtype": "float32"}], engine.onnx_operators())
    lowered = engine.from_pickle(engine.for_pickle(engine.apply_recipe(relax_open.imported(normal, bounds), notes)))
    shapes = [engine.at_sizes(lowered, some_sizes()) for _ in range(2)]
    tasks = [task for shape in shapes for task in engine.extract(shape, notes) if task.constructed]
    kinds.update(type(engine.problem(task).layer).__name__ for task in tasks)
    histories = [(task, [Outcome(draw.choice(engine.propose(task, [], 12)), 1.0)]) for task in tasks]
    path = folder / f"{len(list(folder.iterdir()))}.so"
    engine.build_shapes(shapes, tasks, histories, notes).module.export_library(str(path))
    yield from (note for note in notes if "default kernel" not in note)
    library, session = Library(path, []), InferenceSession(model.SerializeToString())
    for dims in (some_sizes() for _ in range(6)):
        x = np.random.default_rng(0).standard_normal([value_at(size, dims) for size in graph.shape]).astype("float32")
        for got, wanted in zip(library.answer([x]), session.run(None, {"x": x}), strict=True):
            if got.shape != wanted.shape or not np.abs(got - wanted).max() <= 1e-3 * max(1, np.abs(wanted).max()):
                yield f"it is wrong at {dims}"
                return


def main(first, count):
    set_default_logger_severity(3)
    target = targets.with_own_features(targets.resolve("native", 2, remote=True))
    engine = load_engine("metaschedule")(Setup(target, 1, "xgb", False, "default", "fast", has_open_sizes=True))
    kinds = Counter()
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(first, first + count):
            graph = Graph(seed)
            try:
                found = list(faults(engine, graph, Path(folder), kinds))
            except Stuck as stuck:
                found = [str(stuck)]
            except Exception:
                found = [traceback.format_exc(-3)]
            for fault in found:
                print(f"seed {seed}: {fault}", *graph.story, sep="\n    ", flush=True)
    print(*sorted(kinds))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
