"""What people's tuning scripts do: TVM's own objects, their own rules, and changes to the graph."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

from tests.support import builds, models
from tests.support.deck import ENGINES, ROOT, codes
from tuned.processes import runtimes

KERNELS, full = ROOT / "examples/kernels/matmul.py", pytest.mark.full
OWN = ROOT / "tests/support/own"


def tuned_build(deck, job):
    build = deck.client.build(job.id, tuned=True, wait=True)
    assert (build.verified, build.delivered) == (True, "tuned"), build.findings
    return build


@pytest.mark.full
@pytest.mark.parametrize(
    ("engine", "function"),
    [
        ("metaschedule", "tensors"),
        ("ansor", "tensors"),
        ("ansor", "workload"),
        ("autotvm", "template"),
    ],
)
def test_a_single_kernel(shared_deck, tmp_path, engine, function):
    job = shared_deck.done(shared_deck.submit(f"{KERNELS}:{function}", engine=engine, trials=4))
    assert (len(job.tasks), job.failed_trials, job.framework) == (1, 0, "plain TVM")
    folder = Path(tuned_build(shared_deck, job).path)
    a, b = np.random.default_rng(0).random((2, 128, 128), "float32")
    python = runtimes.find(job.runtime).python
    output = builds.first_output(folder, tmp_path, {"A": a, "B": b}, python)
    np.testing.assert_allclose(output, a @ b, rtol=1e-4)
    if function == "workload":  # as the script's own `apply_best` asks for it
        assert json.loads((folder / "records.json").read_text())["i"][0][0] == '["matmul", 128]'

    (script := tmp_path / "repro.py").write_text(
        shared_deck.client.repro(job.id, next(shared_deck.client.trials(job.id)).id)
    )
    assert "It is right." in subprocess.run([python, "-I", script], capture_output=True, text=True, cwd=tmp_path).stdout


@full
@pytest.mark.parametrize(
    ("engine", "source"),
    [
        ("metaschedule", "relax_model.py:module"),
        ("metaschedule", "relax_model.py:function"),
        ("autotvm", "relay_model.py:module"),
    ],
)
def test_a_module_or_a_tir_function(shared_deck, engine, source):
    job = shared_deck.done(shared_deck.submit(OWN / source, engine=engine, trials=4))
    assert "tuned" in [kernel.source for kernel in tuned_build(shared_deck, job).kernels]


@full
def test_an_operator_and_a_sketch_rule_from_the_set_up_file(shared_deck):
    settings = {"engine": "ansor", "setup": OWN / "relay_setup.py", "trials": 8}
    job = shared_deck.done(shared_deck.submit(OWN / "relay_model.py:with_own_operator", **settings))
    (task,) = (task for task in job.tasks if "squares" in task.name)
    splits = re.findall(r"split\((\w+)", shared_deck.client.source(job.id, task.index).schedule)
    assert splits == ["squares_i"]  # Ansor's own sketches split the reduction, or nothing
    tuned_build(shared_deck, job)


@full
def test_a_schedule_rule_from_the_set_up_file(shared_deck, dense):
    job = shared_deck.done(shared_deck.submit(dense, setup=OWN / "relax_setup.py", trials=4))
    assert "our_own_mark" in shared_deck.client.source(job.id, 0).schedule


@full
@pytest.mark.parametrize("engine", ENGINES)
def test_float16_and_a_layout(shared_deck, tmp_path, engine):
    layout = "NHWC" if engine == "autotvm" else "NCHW"  # not the engine's usual one
    model = models.convnet(tmp_path / "convnet.onnx")
    job = shared_deck.done(shared_deck.submit(model, engine=engine, trials=6, float16=True, layout=layout.lower()))
    assert engine == "autotvm" or [1, 8, 8, 3] not in [task.shapes[0] for task in job.tasks]
    assert job.build.verified
    shared_deck.client.export(job.id, tmp_path / "records", module=tmp_path / "module.json")
    assert "float16" in (tmp_path / "module.json").read_text()
    assert engine != "autotvm" or "NHWC" in (tmp_path / "module.json").read_text()


@full
@pytest.mark.parametrize("engine", ["metaschedule", "ansor"])
def test_ones_own_pass(shared_deck, tmp_path, engine):
    model = models.mlp(tmp_path / "mlp.onnx")
    survey = shared_deck.client.dry_run(model, engine=engine, passes=f"{OWN / 'passes.py'}:relu_as_maximum")
    assert any("maximum" in task.name for task in survey.tasks)
    assert "returned NoneType" in shared_deck.refusal(
        "submit", model, "--engine", engine, "--dry-run", "--set", f"passes={OWN / 'passes.py'}:forgets"
    )


@full
@pytest.mark.parametrize(
    ("engine", "graph"),
    [
        ("ansor", {"opt_level": 0}),
        ("ansor", {"config": {"relay": {"FuseOps": {"max_depth": 1}}}}),
        ("metaschedule", {"disabled_passes": ["FuseOps"]}),
    ],
)
def test_pass_settings_reach_the_tasks_and_the_build_alike(shared_deck, mlp, engine, graph):
    job = shared_deck.done(shared_deck.submit(mlp, engine=engine, trials=6, **graph))
    assert not any("+relu" in task.label for task in job.tasks)
    kernels = tuned_build(shared_deck, job).kernels
    assert {kernel.task for kernel in kernels if kernel.source == "tuned"} == {task.index for task in job.tasks}


@full
@pytest.mark.parametrize("form", ["QDQ", "QOperator"])
@pytest.mark.parametrize("engine", ["metaschedule", "ansor"])
def test_a_quantized_model_works(shared_deck, tmp_path, engine, form):
    model = models.quantized(tmp_path / "quantized.onnx", form)
    job = shared_deck.done(shared_deck.submit(model, engine=engine, trials=8))
    assert job.build.verified
    assert "wrong_output" not in codes(job)


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--set", "opt_levl=2"], "unknown key 'opt_levl'. Did you mean 'graph.opt_level'?"),
        (["--set", "layout=nchw8c"], "graph.layout must be one of NCHW, NHWC"),
        (["--set", "run_timeout=soon"], "not a length of time"),
        (["--setup", "absent.py"], "absent.py does not exist"),
        pytest.param(
            ["--set", "config={tir.disable_vectorise=true}"], "Did you mean 'tir.disable_vectorize'?", marks=full
        ),
        pytest.param(["--setup", "broken.py"], "broken.py failed at line 2: ZeroDivisionError", marks=full),
    ],
)
def test_refusals(shared_deck, dense, flags, words):
    (dense.parent / "broken.py").write_text("\n1 / 0\n")
    assert words in shared_deck.refusal("submit", dense, "--engine", "ansor", *flags, cwd=dense.parent)


@full
def test_an_object_of_another_engine_is_refused(shared_deck, tmp_path):
    said = shared_deck.refusal("submit", f"{shutil.copy(KERNELS, tmp_path)}:tensors", "--engine", "autotvm")
    assert "returned list, but autotvm takes a Relay module or function, or an AutoTVM task" in said
