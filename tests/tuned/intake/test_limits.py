"""Models whose loops or tensors are too large are refused before their framework runs them to the end."""

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper

from tests.support import intakes, models
from tests.support.models import FLOAT, INT64, node
from tuned.intake import onnx_limits
from tuned.intake.inputs import Input
from tuned.intake.onnx_runs import reference_session
from tuned.wire.errors import Refusal

BOOL = TensorProto.BOOL
NUMBERS = {"zero": 0, "one": 1, "five": 5, "few": 300, "thousand": 1000, "billion": 10**9, "yes": True, "no": False}
NUMBERS |= {"wide": [10**9, 4], "most": 2**63 - 1, "floor": np.float32(-1e30)}


def graph(nodes, inputs, outputs):
    inputs, outputs = ([helper.make_tensor_value_info(*each) for each in listed] for listed in (inputs, outputs))
    return helper.make_graph(nodes, "body", inputs, outputs)


def loop(count, going="", deciding=(), inner=None, source="x", result="y"):
    """Its body's names begin with its result's. `deciding` are nodes that make RESULT/again."""
    turn, goes, old, again, new = (f"{result}/{name}" for name in ("turn", "goes", "old", "again", "new"))
    nodes = [*(deciding or [node("Identity", [goes], [again])]), inner or node("Sin", [old], [new])]
    body = graph(
        nodes, [(turn, INT64, []), (goes, BOOL, []), (old, FLOAT, [4])], [(again, BOOL, []), (new, FLOAT, [4])]
    )
    return node("Loop", [count, going, source], [result], body=body)


def until(limit):
    return [node("Less", ["y/turn", limit], ["y/again"])]


def branches(condition):
    long = graph([loop("billion", result="long")], [], [("long", FLOAT, [4])])
    short = graph([node("Sin", ["x"], ["short"])], [], [("short", FLOAT, [4])])
    return [node("If", [condition], ["y"], then_branch=long, else_branch=short)]


SUMMING = graph(
    [node("Add", ["old", "item"], ["new"])], [("old", FLOAT, [4]), ("item", FLOAT, [])], [("new", FLOAT, [4])]
)
BY_DATA = [node("ReduceSum", ["y/old"], ["sum"], keepdims=0), node("Greater", ["sum", "floor"], ["y/again"])]
REFUSED = {
    "loop": [loop("billion")],
    "loop with a condition that stays": [loop("billion", "yes")],
    "loop with no count": [loop("", "yes")],
    "counting loop": [loop("most", "yes", until("billion"))],
    "nested": [loop("few", inner=loop("few", source="y/old", result="y/new"))],
    "computed count": [node("Mul", ["thousand", "thousand"], ["n"]), loop("n")],
    "count from a shape": [node("Size", ["x"], ["size"]), node("Mul", ["size", "billion"], ["n"]), loop("n")],
    "in a branch": branches("yes"),
    "scan": [
        node("Mul", ["thousand", "thousand"], ["n"]),
        node("Range", ["zero", "n", "one"], ["whole"]),
        node("Cast", ["whole"], ["items"], to=FLOAT),
        node("Scan", ["x", "items"], ["y"], body=SUMMING, num_scan_inputs=1),
    ],
    "range": [node("Mul", ["billion", "five"], ["n"]), node("Range", ["zero", "n", "one"], ["y"])],
    "constant of shape": [node("ConstantOfShape", ["wide"], ["y"])],
    "expand": [node("Expand", ["x", "wide"], ["y"])],
    "tile": [node("Unsqueeze", ["x", "zero"], ["row"]), node("Tile", ["row", "wide"], ["y"])],
}
TAKEN = {
    "short": [loop("few")],
    "ends early": [loop("most", "yes", until("five"))],
    "never begins": [loop("billion", "no")],
    "may end early": [loop("five", "yes", BY_DATA)],
    "in the other branch": branches("no"),
}


def saved(tmp_path, nodes):
    numbers = {name: np.array(number) for name, number in NUMBERS.items()}
    return models.save(tmp_path / "m.onnx", nodes, {"x": (FLOAT, [4])}, **numbers)


def open_loop(path):
    return onnx_limits.require_within_limits(onnx.load(path), [Input("x", [4], "float32", None)])


@pytest.mark.parametrize("name", REFUSED)
def test_what_is_too_large_is_refused(tmp_path, monkeypatch, name):
    monkeypatch.setattr(onnx_limits, "MAX_TURNS", 2000)
    with pytest.raises(Refusal, match=r"over 2,000 turns|so little is 2 GiB"):
        open_loop(saved(tmp_path, REFUSED[name]))


@pytest.mark.parametrize("name", TAKEN)
def test_a_loop_that_only_looks_long_is_taken(tmp_path, name):
    assert open_loop(saved(tmp_path, TAKEN[name])) is None


def test_a_run_is_cut_short_if_the_data_never_ends_a_loop(tmp_path, monkeypatch):
    monkeypatch.setattr(onnx_limits, "OPEN_LOOP_SECONDS", 0.1)
    path = saved(tmp_path, [loop("most", "yes", BY_DATA)])
    with pytest.raises(Refusal, match="has no fixed limit"), onnx_limits.run_options(open_loop(path)) as options:
        reference_session(path, 1).run(None, {"x": np.ones(4, "float32")}, options)


def test_the_intake_refuses_before_it_runs_the_model(tmp_path):
    with intakes.intake(tmp_path) as intake, pytest.raises(Refusal, match=r"Loop \(output y\).* over 50,000 turns"):
        intake.load(saved(tmp_path, REFUSED["loop"]))


@pytest.mark.full
def test_a_torch_model_s_long_loop_is_refused_whether_it_is_scripted_or_not(tmp_path):
    (tmp_path / "model.py").write_text(
        "import torch\n"
        "class Long(torch.nn.Module):\n"
        "    def forward(self, x):\n"
        "        for _ in range(1_000_000_000):\n"
        "            x = x.sin()\n"
        "        return x\n"
        "def eager(): return Long(), (torch.rand(4),)\n"
        "def scripted(): return torch.jit.script(Long()), (torch.rand(4),)\n"
    )
    with intakes.intake(tmp_path) as intake:
        for function in ("eager", "scripted"):
            with pytest.raises(Refusal, match="over 100,000 operators"):
                intake.load(f"{tmp_path}/model.py:{function}")
