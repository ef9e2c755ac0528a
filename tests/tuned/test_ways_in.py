"""A job whose untuned model is wrong tries the next way in, or fails before any trial."""

from types import SimpleNamespace as Fields

import pytest

from tests.support import exported, models
from tests.support.deck import ROOT, codes, until
from tests.support.models import FLOAT, node
from tuned.jobs.tune import way_in
from tuned.rules.delivery import Variant
from tuned.wire import ways

PASSES = ROOT / "tests/support/own/passes.py"
pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.mark.full
def test_a_wrong_import_gives_way_to_the_next_and_clients_follow(deck, tmp_path):
    """TVM's torch importer, which the stock recipe tries first, reads x[:, -2] from before the tensor."""
    job = deck.submit(exported.last_token(tmp_path / "m"), recipe="stock", trials=2)
    *_, followed = deck.client.follow(job)
    assert (followed.state, followed.build.verified, "wrong_output" in codes(followed)) == ("done", True, False)
    assert followed.tasks == deck.client.job(job).tasks
    assert "From torch's program, the untuned model gave a wrong answer" in deck.log(job)


@pytest.mark.full
def test_a_rewrite_that_breaks_the_build_is_left_out(deck, faults, tmp_path):
    (faults / "worker").write_text(
        "if call['method'] == 'open': os.environ['KEEPS'] = str(call['args']['settings']['way']['keeps_layout'])\n"
        "if call['method'] == 'compile_build' and os.environ['KEEPS'] == 'False': os._exit(3)"
    )
    job = deck.done(deck.submit(models.convolution(tmp_path / "m.onnx"), engine="ansor", trials=2))
    assert job.build.verified
    assert "with its convolutions in their own layout" in deck.log(job.id)


def test_if_no_way_works_the_job_fails_with_no_trial_and_names_the_operator(deck, tmp_path):
    nodes = [node("MatMul", ["x", "a"], ["m"]), node("Add", ["m", "b"], ["s"], "the sum"), node("Tanh", ["s"], ["y"])]
    model = models.save(tmp_path / "m.onnx", nodes, {"x": (FLOAT, [4, 16])}, a=(16, 16), b=(16,))
    job = deck.client.wait(deck.submit(model, engine="autotvm", graph={"passes": [f"{PASSES}:plus_as_minus"]}))
    assert (job.state, job.trials, job.end_reason, job.tasks) == ("failed", 0, "import", [])
    assert job.error.startswith("The first operator at fault is Add (node the sum).")
    assert "Trying the exported ONNX" in deck.log(job.id)


@pytest.mark.full
def test_submit_says_that_one_can_log_out_only_after_the_import(deck, faults, tmp_path):
    (faults / "worker").write_text("if call['method'] == 'lower': __import__('time').sleep(2)")  # long enough to see
    model = models.data_dependent(tmp_path / "m.onnx")
    failed = deck.cli("submit", model, "--engine", "autotvm", status=1)
    assert ("log out" in failed.stdout, "Preparing m: importing the model" in failed.stderr) == (False, True)
    assert "Error: job 1 failed. The output shape of NonZero (output y) depends on the data" in failed.stderr
    assert "has not imported the model yet" in deck.cli("submit", model, "--engine", "autotvm", "--no-wait").stdout

    assert "You can log out" in deck.cli("submit", model, "--engine", "autotvm", "--output", "r", "--trials", 1).stdout
    assert len(deck.client.job(3).tasks) == 1
    assert deck.done(3).build.verified


@pytest.mark.full
def test_a_job_that_is_submitted_paused_lists_its_tasks_and_does_no_more(deck, tmp_path):
    model = models.mlp(tmp_path / "m.onnx", batch="rows")
    job = deck.json("submit", model, "--dim", "rows=8", "--engine", "autotvm", "--trials", 2, "--paused")
    assert (job["state"], job["stage"], [task["untuned_ms"] for task in job["tasks"]]) == (
        "paused",
        "queued",
        [None] * 2,
    )
    until(lambda: not deck.workers())
    deck.cli("pause", 1, "--task", 0)
    deck.cli("resume", 1)
    waited = deck.cli("wait", 1)
    assert "Preparing m: building and checking the untuned model" in waited.stderr
    assert [task.trials for task in deck.client.job(1).tasks] == [0, 2]


def ways_tried(folder, weight_bytes, fault, imported=None, tasks=(), has_convolutions=False):
    """The title of each way, if all fail. TVM refuses every source before the `imported` one."""
    for name in ways.TITLES:
        (folder / name).touch()
    model = {"weight_bytes": weight_bytes, "has_convolutions": has_convolutions}
    way, titles = ways.Way(), []
    while way:
        ways.forget(folder)
        if imported and folder / imported in ways.sources(folder, way)[1:]:
            (folder / ways.IMPORTED).write_text(imported)
        titles.append(ways.title(folder, ways.as_taken(folder, way)))
        own = [Fields(name=name, constructed=not way.only_tvm) for name in tasks]
        job = Fields(engine="metaschedule", precision="float32", tasks=own, current_tasks=own)
        plan = Fields(spec=Fields(recipe_name="default"), model=model, way=way, has_triton=False)
        way = way_in.next_way(folder, job, plan, Variant(folder, **{fault: "bad"}))
    return titles


def test_no_import_is_tried_twice(tmp_path):
    assert ways_tried(tmp_path, 0, "mismatch", ways.TORCH_PROGRAM) == ["torch's program", "the exported ONNX"]
    assert len(ways_tried(tmp_path, 0, "build_error")) == 3
    assert len(set(ways_tried(tmp_path, 0, "build_error", has_convolutions=True))) == 6


def test_a_large_model_that_is_wrong_from_its_normal_form_gets_no_other_import(tmp_path):
    normal = ways.TITLES[ways.NORMAL_FORM]
    tried = ways_tried(tmp_path, 500 << 20, "mismatch", tasks=["matmul"])
    assert tried == [normal, f"{normal}, with only TVM's own kernels"]
    assert len(ways_tried(tmp_path, 500 << 20, "build_error", tasks=["matmul"])) == 6
    assert len(ways_tried(tmp_path, 1 << 20, "mismatch", tasks=["matmul"])) == 6
