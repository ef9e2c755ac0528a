"""A wrong build is never called verified."""

import hashlib

import numpy as np
import onnx
import pytest

from tests.support import models
from tests.support.deck import ENGINES, ROOT, codes
from tests.support.models import FLOAT, INT64, node

PASSES = ROOT / "tests/support/own/passes.py"
full = pytest.mark.full
X = {"x": (FLOAT, [4, 16])}


def number(value):
    return np.array(value, "float32")


def filled(path, fill=-1e9):
    nodes = [node("Add", ["x", "b"], ["s"]), node("Where", ["keep", "s", "fill"], ["y"])]
    return models.save(path, nodes, X, b=(16,), keep=np.arange(16) < 4, fill=number(fill))


def logarithm(path):
    """NaN throughout on inputs around zero."""
    nodes = [node("Log", ["x"], ["l"]), node("MatMul", ["l", "a"], ["m"]), node("Add", ["m", "b"], ["y"])]
    return models.save(path, nodes, X, a=(16, 16), b=(16,))


def threshold(path):
    """Zero throughout on inputs around zero."""
    nodes = [node("Sub", ["x", "high"], ["s"]), node("Relu", ["s"], ["r"]), node("Add", ["r", "r"], ["y"])]
    return models.save(path, nodes, X, high=number(20))


def needle(path):
    """Zero throughout, unless the input is one that nobody would guess."""
    nodes = [
        node("Equal", ["x", "key"], ["e"]),
        node("Where", ["e", "x", "zero"], ["w"]),
        node("Add", ["w", "w"], ["y"]),
    ]
    return models.save(path, nodes, X, key=number(0.125), zero=number(0))


def integers(path):
    """With all ones, or only zeros and ones, x + x * (x - 1) is x - x * (x - 1)."""
    nodes = [node("Sub", ["x", "one"], ["s"]), node("Mul", ["x", "s"], ["m"]), node("Add", ["x", "m"], ["y"])]
    return models.save(path, nodes, {"x": (INT64, [4, 16])}, (INT64, None), one=np.array(1))


def masked(path):
    nodes = [node("Gather", ["table", "ids"], ["g"]), node("Cast", ["attention_mask"], ["c"], to=FLOAT)]
    inputs = {"ids": (INT64, [2, 12]), "attention_mask": (INT64, [2, 12])}
    return models.save(path, [*nodes, node("Mul", ["g", "c"], ["y"])], inputs, table=(50,))


def built(deck, model, engine, change=None, **settings):
    graph = {"passes": [f"{PASSES}:{change}"]} if change else {}
    return deck.client.build(deck.submit(model, engine=engine, paused=True, graph=graph, **settings), wait=True)


CASES = {
    "fill": (filled, "plus_as_minus"),
    "small fill": (lambda path: filled(path, -1e4), "plus_as_minus"),
    "nan": (logarithm, "plus_as_minus"),
    "zero": (threshold, "plus_as_minus"),
    "integers": (integers, "plus_as_minus"),
    "mask": (masked, "ignore_the_mask"),
}


@pytest.mark.parametrize("engine", ["autotvm", pytest.param("metaschedule", marks=full)])
@pytest.mark.parametrize("case", CASES)
def test_a_wrong_model_is_caught(shared_deck, tmp_path, engine, case):
    make, change = CASES[case]
    build = built(shared_deck, make(tmp_path / "model.onnx"), engine, change)
    assert (build.state, build.verified, codes(build)[0]) == ("done", False, "wrong_output")


@full
@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("case", CASES)
def test_and_the_right_one_is_verified(shared_deck, tmp_path, engine, case):
    assert built(shared_deck, CASES[case][0](tmp_path / "model.onnx"), engine).verified


@full
def test_where_no_input_would_show_a_fault_the_job_asks_for_data(deck, tmp_path):
    model = needle(tmp_path / "model.onnx")
    assert "output 0 is 0 throughout" in deck.cli("submit", model, "--engine", "autotvm").stdout
    job = deck.json("wait", 1, status=1)
    assert (job["build"]["verified"], job["built_ms"], job["build"]["findings"][0]["code"]) == (
        False,
        None,
        "needs_data",
    )
    assert (deck.home.path / job["build"]["library"]).exists()
    assert "NOT VERIFIED" in deck.cli("status", 1).stdout

    np.savez(tmp_path / "FILE.npz", x=np.eye(4, 16) / 8)
    deck.cli(*job["error"].split("`")[3].split()[1:], cwd=tmp_path)
    assert deck.done(2).build.verified


# The tuned library's kernels do nothing, and the untuned one has just left its right answers in TVM's pool of memory.
WRITES_NOTHING = """
if call["method"] == "open":
    import tvm
    from tunedeck_child.worker.graph import relax_model

    def emptied(module):
        for name, kernel in module.functions_items():
            if isinstance(kernel, tvm.tirx.PrimFunc):
                module[name] = kernel.with_body(tvm.tirx.Evaluate(0))
        return module

    relax_model.pack_weights = emptied

    from tunedeck_child.worker.measure.build_runs import BuildRuns, CheckBuild

    def check(self, order: CheckBuild, real=BuildRuns.check_build):
        found, key = real(self, order), (order.path, order.shape)
        for _ in range(3):
            self.loaded[key].run()
        del self.loaded[key]
        return found

    BuildRuns.check_build = check
"""


@full
@pytest.mark.parametrize("has_one_input", [False, True])
def test_a_library_that_writes_nothing_finds_no_answer_in_reused_memory(deck, faults, dense, has_one_input):
    job = deck.done(deck.submit(dense, trials=1))
    if has_one_input:  # as when the framework takes no other
        (deck.home.jobs / str(job.id) / "inputs-2.npz").unlink()
    (faults / "worker").write_text(WRITES_NOTHING)
    build = deck.client.build(job.id, tuned=True, wait=True)
    (finding,) = [each for each in build.findings if each.code == "tuned_unusable"]
    assert "gave a wrong answer" in finding.message
    assert (build.delivered, build.verified) == ("untuned", True)


# Each candidate's output is what the expression makes of the right one, given the arguments.
WRONG_KERNELS = """
if call["method"] == "open":
    import numpy as np
    from tunedeck_child.worker.measure.kernel_runs import KernelRuns

    def run(self, kernel, *rest, real=KernelRuns._run):
        found = real(self, kernel, *rest)
        given, right = found.before[0], found.after[-1]
        if not kernel.path.name.startswith("untuned"):
            found.after[-1] = {}
        return found

    KernelRuns._run = run
"""


@pytest.mark.parametrize(
    ("make", "wrong"),
    [
        (integers, "np.where((given == 0) | (given == 1), right, -right)"),
        pytest.param(threshold, "right * 0", marks=full),
        pytest.param(threshold, "np.nan_to_num(right)", marks=full),
        pytest.param(filled, "np.where(abs(right) < 100, -right, right)", marks=full),
    ],
)
def test_a_wrong_kernel_is_caught(deck, faults, tmp_path, make, wrong):
    (faults / "worker").write_text(WRONG_KERNELS.format(wrong))
    job = deck.submit(make(tmp_path / "model.onnx"), trials=4)
    deck.when(job, lambda found: found.trials)
    assert next(deck.client.trials(job)).cause == "wrong_answer"


def test_the_model_s_hash_covers_its_external_weights(deck, tmp_path):
    found = []
    for name in ("a", "b"):
        (tmp_path / name).mkdir()
        model = onnx.load(models.dense(tmp_path / name / "model.onnx"))
        onnx.save(model, path := tmp_path / name / "model.onnx", save_as_external_data=True, location="weights")
        weights = np.fromfile(tmp_path / name / "weights", "float32")
        (weights * (2 if name == "b" else 1)).tofile(tmp_path / name / "weights")
        job = deck.submit(path, engine="autotvm", paused=True)
        found.append((deck.home.jobs / str(job) / "model.json").read_text())
        assert hashlib.sha256(path.read_bytes() + (tmp_path / name / "weights").read_bytes()).hexdigest() in found[-1]
    assert (tmp_path / "a/model.onnx").read_bytes() == (tmp_path / "b/model.onnx").read_bytes()
    assert found[0] != found[1]


def buckets(path):
    nodes = [node("Div", ["x", "c"], ["d"]), node("Floor", ["d"], ["f"]), node("Add", ["f", "x"], ["y"])]
    return models.save(path, nodes, {"x": (FLOAT, [8, 64])}, c=number(41))


@pytest.mark.parametrize("recipe", ["default", "stock"])
def test_a_fault_that_only_hostile_inputs_show_fails_a_build_or_is_named_under_stock(shared_deck, tmp_path, recipe):
    build = built(shared_deck, buckets(tmp_path / "model.onnx"), "autotvm", "divide_by_multiplying", recipe=recipe)
    expected = (True, "wrong_on_hostile_input") if recipe == "stock" else (False, "wrong_output")
    assert (build.verified, codes(build)[0]) == expected
    assert "on an input with whole numbers, output 0 differs" in build.findings[0].message


def score(path):
    """One number, which moves by a few hundredths of itself."""
    nodes = [node("MatMul", ["x", "a"], ["m"]), node("Add", ["m", "low"], ["y"])]
    return models.save(path, nodes, {"x": (FLOAT, [1, 16])}, a=(16, 1), low=number(-11))


@pytest.mark.parametrize("change", [None, "ignore_the_first_term"])
def test_a_single_score_can_be_verified_under_a_wide_tolerance(shared_deck, tmp_path, change):
    build = built(shared_deck, score(tmp_path / "model.onnx"), "autotvm", change, tolerance=0.1)
    assert build.verified == (not change)
    assert not change or "whatever the input" in build.findings[0].message
