"""Jobs whose kernels are constructed, through a real daemon."""

import contextlib
import json
import sqlite3
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from tests.support import awkward_models, models
from tests.support.deck import codes
from tests.support.ledgers import opened
from tuned.wire.tuning import rounds

FLAGS = set(Path("/proc/cpuinfo").read_text().split())
BROKEN_MINIMUM = """
import sys
for name, module in list(sys.modules.items()):
    if name.endswith("cpu.code.arithmetic"):
        module.OPERATORS["minimum"] = lambda x, _: x
"""
STOCK_SCRIPT = """
import sys, numpy as np, tvm
from tvm import relax
from tvm.s_tir.meta_schedule.database import JSONDatabase
module = tvm.ir.load_json(open("module.json").read())
with JSONDatabase(work_dir="records") as database, database.get_all_tuning_records()[0].target as target:
    module = relax.transform.SplitLayoutRewritePreproc()(relax.transform.MetaScheduleApplyDatabase()(module))
    built = tvm.compile(relax.transform.FoldConstant()(module), target)
given, wanted = (np.load(f"{sys.argv[1]}/{name}.npz")["arr_0"] for name in ("inputs", "outputs"))
found = relax.VirtualMachine(built, tvm.cpu())["main"](tvm.runtime.tensor(given)).numpy()
np.testing.assert_allclose(found, wanted, atol=1e-3)
"""


def convolutions(path):
    """Its weights are large enough for Winograd's to show in a build's size."""
    nodes = [
        models.node("Conv", ["x", "u"], ["a"], pads=[1] * 4),
        models.node("Clip", ["a", "zero", "six"], ["b"]),
        models.node("Conv", ["b", "v"], ["y"]),
    ]
    numbers = {"zero": np.array(0, "float32"), "six": np.array(6, "float32")}
    return models.save(
        path, nodes, {"x": (models.FLOAT, [1, 320, 16, 16])}, u=(320, 320, 3, 3), v=(64, 320, 1, 1), **numbers
    )


def test_a_job_tunes_its_layers_and_shows_them_against_the_cpu_s_limits(shared_deck, tmp_path):
    deck, model = shared_deck, convolutions(tmp_path / "model.onnx")
    submitted = deck.client.submit(model, trials=12, reuse=False, threads=1)
    job = deck.done(submitted.id)
    assert sorted(task.label for task in job.tasks) == [
        "conv2d 320→320 3x3 @16x16 +relu+minimum",
        "conv2d 320→64 1x1 @16x16",
        "copy 64x256",
    ]
    assert all(task.constructed and task.record_ms and not task.failed_trials for task in job.tasks)
    assert job.build.verified
    assert job.build.mean_error < 1e-5
    assert "oversize_library" not in codes(job.build)
    assert job.build.size_bytes < 1.2 * model.stat().st_size + 2e6
    assert job.framework_ms == job.build.framework_ms != submitted.framework_ms

    heavy = max(job.tasks, key=lambda task: task.flops or 0)
    assert heavy.limit_ms == pytest.approx(heavy.flops / job.limits.gflops["float32"] / 1e6, rel=0.05)
    assert all(words in deck.cli("status", job.id).stdout for words in ("OF LIMIT", "GFLOPS in float32"))
    assert "A constructed kernel" in deck.client.source(job.id, heavy.index).schedule

    trial = next(deck.client.trials(job.id, heavy.index))
    (script := tmp_path / "repro.py").write_text(deck.client.repro(job.id, trial.id))
    subprocess.run([sys.executable, script], check=True, capture_output=True)


@pytest.mark.full
def test_limits_that_were_measured_on_a_slow_machine_are_corrected_while_the_job_tunes(deck, tmp_path):
    job = deck.submit(convolutions(tmp_path / "model.onnx"), time="1h", threads=1)
    deck.when(job, lambda found: found.trials)
    deck.cli("daemon", "stop")
    with contextlib.closing(sqlite3.connect(deck.home.store)) as store, store:
        store.execute("UPDATE jobs SET state = json_set(state, '$.limits.gflops.float32', 0.5, '$.tuning_seconds', 99)")
    corrected = deck.when(job, lambda found: found.limits.gflops["float32"] > 0.5)
    heavy = max(corrected.tasks, key=lambda task: task.flops or 0)
    assert heavy.limit_ms == pytest.approx(heavy.flops / corrected.limits.gflops["float32"] / 1e6, rel=0.05)
    deck.goes_on(job)


@pytest.mark.full
def test_designs_are_reused_and_exported(deck, tmp_path):
    model = convolutions(tmp_path / "model.onnx")
    first = deck.done(deck.submit(model, trials=6, threads=1))
    again = deck.done(deck.submit(model, tune=False, reuse=True, threads=1))
    assert all(task.inherited and task.record_ms for task in again.tasks)

    deck.cli("export", first.id, tmp_path / "records", "--module", tmp_path / "module.json")
    subprocess.run([sys.executable, "-c", STOCK_SCRIPT, deck.client.job_folder(first.id)], cwd=tmp_path, check=True)


@pytest.mark.full
def test_winograd_gets_room_only_if_the_job_lifts_the_bound_on_size(shared_deck, tmp_path):
    model = convolutions(tmp_path / "model.onnx")
    job = shared_deck.done(shared_deck.submit(model, trials=12, threads=1, graph={"max_size": 5}))
    heavy = max(job.tasks, key=lambda task: task.flops or 0)
    assert heavy.limit_ms < 0.6 * heavy.flops / job.limits.gflops["float32"] / 1e6
    assert job.build.verified
    assert "oversize_library" not in codes(job.build)


@pytest.mark.full
def test_a_model_that_is_wrong_in_layers_goes_on_with_tvm_s_kernels(deck, tmp_path):
    (setup := tmp_path / "fault.py").write_text(BROKEN_MINIMUM)
    job = deck.done(deck.submit(convolutions(tmp_path / "model.onnx"), tune=False, setup=str(setup), threads=1))
    assert "with only TVM's own kernels" in deck.log(job.id)
    assert job.build.verified
    assert job.tasks
    assert not any(task.constructed for task in job.tasks)


def records_of(build):
    lines = Path(build.path, "database_tuning_record.json").read_text().splitlines()
    return [json.dumps(json.loads(line)[1][0]) for line in lines]


@pytest.mark.skipif(not FLAGS & {"amx_bf16", "avx512_bf16"}, reason="bfloat16 would lose to float32 here")
@pytest.mark.full
def test_a_layer_rounds_only_while_the_model_stays_within_its_tolerance(shared_deck, tmp_path):
    deck, model = shared_deck, models.dense(tmp_path / "model.onnx", 1, 2048)  # it only waits for its weights
    loose = deck.done(deck.submit(model, precision="bfloat16", trials=8, threads=1))
    assert any(map(rounds, records_of(deck.client.build(loose.id, tuned=True, wait=True))))
    assert 1e-4 < loose.build.mean_error < 1e-2
    assert "of their mean size" in deck.cli("builds", loose.id).stdout

    strict = deck.done(deck.submit(model, precision="bfloat16", trials=8, threads=1, tolerance=1e-4))
    assert strict.build.verified
    assert strict.build.mean_error < 1e-5
    assert strict.tasks[0].stays_exact
    assert "it stays in float32" in deck.log(strict.id)
    assert "record_rejected" not in codes(strict.build)
    deck.client.extend(strict.id, trials=4)
    assert deck.done(strict.id).build.mean_error < 1e-5
    assert deck.log(strict.id).count("it stays in float32") == 1


@pytest.mark.parametrize("flags", [("--set", "layers=false"), ("--recipe", "stock"), ("--precision", "int4")])
def test_a_precision_that_cannot_be_had_is_refused(shared_deck, mlp, flags):
    assert "precision" in shared_deck.refusal("submit", mlp, "--precision", "bfloat16", *flags)


@pytest.mark.skipif("avx2" not in FLAGS, reason="it is for x86")
def test_submit_says_when_the_cpu_gains_nothing_from_bfloat16(shared_deck, mlp):
    said = shared_deck.cli("submit", mlp, "--precision", "bfloat16", "--target", "llvm -mcpu=haswell", "--paused")
    assert "no bfloat16 instructions" in said.stdout + said.stderr


@pytest.mark.full
def test_ansor_fuses_tails_into_products_and_pads_their_awkward_sizes(shared_deck, tmp_path):
    model = awkward_models.tokens(tmp_path / "model.onnx")
    job = shared_deck.done(shared_deck.submit(model, engine="ansor", layers=False, trials=8))
    labels = [task.label for task in job.tasks]
    assert {"dense 42→42 @72 +add", "batch_matmul 14→80 @3x72 +divide"} <= set(labels), labels
    assert any(label.startswith("dense 42→112 @72 +multiply") for label in labels), labels
    build = shared_deck.client.build(job.id, tuned=True, wait=True)
    assert (build.delivered, build.verified) == ("tuned", True)


@pytest.mark.full
def test_ansor_multiplies_in_place_of_a_small_whole_power(shared_deck, tmp_path):
    nodes = [models.node("MatMul", ["x", "w"], ["h"]), models.node("Pow", ["h", "three"], ["c"])]
    nodes += [models.node("Tanh", ["c"], ["t"]), models.node("Pow", ["t", "five"], ["y"])]
    given = {"w": (16, 16), "three": np.array(3, "float32"), "five": np.array(5, "float32")}
    model = models.save(tmp_path / "model.onnx", nodes, {"x": (models.FLOAT, [1, 8, 16])}, **given)
    job = shared_deck.done(shared_deck.submit(model, engine="ansor", trials=2))
    assert [task.name for task in job.tasks] == ["fused_nn_dense_multiply_multiply_tanh_power"]
    build = shared_deck.client.build(job.id, tuned=True, wait=True)
    assert (build.delivered, build.verified) == ("tuned", True)


def two_convolutions(path, channels, image=(14, 19)):
    """The second adds the model's input. Neither side of the image is a multiple of Winograd's tile."""
    nodes = [models.node("Conv", ["x", "v", "b"], ["h"], pads=[1] * 4), models.node("Relu", ["h"], ["r"])]
    nodes += [models.node("Conv", ["r", "w"], ["c"], pads=[1] * 4), models.node("Add", ["c", "x"], ["y"])]
    weights = {"v": (channels, channels, 3, 3), "b": (channels,), "w": (channels, channels, 3, 3)}
    return models.save(path, nodes, {"x": (models.FLOAT, [1, channels, *image])}, **weights)


@pytest.mark.full
def test_ansor_builds_a_convolution_by_winograd_s_method_once_that_task_is_ahead(shared_deck, tmp_path):
    model = two_convolutions(tmp_path / "model.onnx", 32)
    job = shared_deck.done(shared_deck.submit(model, engine="ansor", layers=False, only=["winograd"], trials=4))
    alternatives = [task for task in job.tasks if task.alternative_to is not None]
    assert [task.label for task in alternatives] == [f"{task.label} as winograd" for task in job.tasks[:2]]
    assert [task.unused for task in job.tasks] == [1, 1, 0, 0]
    build = shared_deck.client.build(job.id, tuned=True, wait=True)
    assert (build.delivered, build.verified) == ("tuned", True)
    assert {kernel.task for kernel in build.kernels if kernel.source == "tuned"} == {2, 3}


@pytest.mark.full
def test_an_exported_module_has_winograd_s_method_only_where_it_won(deck, tmp_path):
    model = two_convolutions(tmp_path / "model.onnx", 32)
    job = deck.done(deck.submit(model, engine="ansor", layers=False, only=["winograd"], trials=4))

    def exported():
        deck.client.export(job.id, tmp_path / "log.json", module=(module := tmp_path / "module.json"), force=True)
        return module.read_text().count('"relay.attrs.Conv2DWinogradAttrs"')

    assert exported() == 2
    deck.cli("daemon", "stop")
    with opened(deck.home.store) as ledger:  # its default kernel is now ahead, and it has no record
        ledger.update_task(job.id, 0, best_ms=job.tasks[2].record_ms / 2)
    deck.cli("daemon", "start")
    assert exported() == 1


@pytest.mark.full
@pytest.mark.parametrize(("max_size", "alternatives"), [(None, 0), (3, 1), (5, 2)])
def test_ansor_offers_winograd_s_method_as_far_as_the_size_allows(shared_deck, tmp_path, max_size, alternatives):
    model = two_convolutions(tmp_path / "model.onnx", 256)
    survey = shared_deck.client.dry_run(model, engine="ansor", layers=False, max_size=max_size)
    assert sum(task.label.endswith(" as winograd") for task in survey.tasks) == alternatives


@pytest.mark.full
def test_a_build_tries_runners_up_inside_the_model(shared_deck, tmp_path):
    job = shared_deck.done(shared_deck.submit(convolutions(tmp_path / "model.onnx"), time="60s", threads=1))
    assert "runners-up" in shared_deck.log(job.id)
    assert job.build.verified


@pytest.mark.full
@pytest.mark.parametrize(("image", "alternatives"), [((14, 14), 2), ((19, 14), 0)])
def test_ansor_offers_no_winograd_for_a_tall_image_which_tvm_pads_wrongly(shared_deck, tmp_path, image, alternatives):
    model = two_convolutions(tmp_path / "model.onnx", 32, image)
    survey = shared_deck.client.dry_run(model, engine="ansor", layers=False)
    assert sum(task.label.endswith(" as winograd") for task in survey.tasks) == alternatives
