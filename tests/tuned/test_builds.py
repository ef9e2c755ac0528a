"""Builds that can be trusted, and that say why a model is not faster."""

import ast
from pathlib import Path

import numpy as np
import pytest

from tests.support import models, torch_models
from tests.support.deck import ENGINES, codes, engines, until
from tests.support.scripts import slow_builds, slowed, spoiled


def untuned_build(deck, model, **settings):
    job = deck.submit(model, paused=True, **settings)
    return deck.client.build(job, wait=True)


@pytest.mark.full
@pytest.mark.parametrize("engine", ENGINES)
def test_no_weight_or_mask_is_stored_for_each_batch_element(shared_deck, tmp_path, engine):
    build = untuned_build(shared_deck, models.copies(tmp_path / "m.onnx"), engine=engine)
    assert (build.delivered, build.verified, build.tuned_ms) == ("untuned", True, None)
    assert build.size_bytes < 1_000_000  # one copy for each would be 3 MB or more
    assert {kernel.source for kernel in build.kernels} == {"default"}
    assert not any("batch_matmul" in kernel.name for kernel in build.kernels)
    assert shared_deck.client.job(build.job).state == "paused"


@pytest.mark.full
@pytest.mark.parametrize("engine", ENGINES)
def test_nor_when_the_model_comes_from_torch(shared_deck, engine):
    build = untuned_build(shared_deck, f"{torch_models.__file__}:masked", engine=engine)
    assert build.verified
    assert build.size_bytes < 1_000_000


@pytest.mark.full
@pytest.mark.parametrize("engine", ENGINES)
def test_the_rewritten_graph_gives_the_framework_s_answers(shared_deck, engine):
    job = shared_deck.done(shared_deck.submit(f"{torch_models.__file__}:many_layouts", engine=engine, trials=24))
    build = shared_deck.client.build(job.id, tuned=True, wait=True)
    assert (job.failed_trials, build.delivered, build.verified) == (0, "tuned", True)
    assert "record_rejected" not in codes(job) + codes(build)


@pytest.mark.full
def test_ansor_does_not_multiply_a_convolution_s_weights(shared_deck, tmp_path):
    model = models.wide_convolution(tmp_path / "m.onnx")
    job = shared_deck.done(shared_deck.submit(model, engine="ansor", layers=False, trials=1))
    build = shared_deck.client.build(job.id, tuned=True, wait=True)
    assert (build.delivered, "oversize_library" in codes(build)) == ("tuned", False)


@pytest.mark.full
@pytest.mark.parametrize("engine", ENGINES)
def test_an_oversize_library_names_its_largest_constants(shared_deck, tmp_path, engine):
    build = untuned_build(shared_deck, models.reused(tmp_path / "m.onnx"), engine=engine)
    (finding,) = [each for each in build.findings if each.code == "oversize_library"]
    assert "for 2.1 MB of weights" in finding.message
    assert finding.message.count("from the weight big, read by ") == 3


@pytest.mark.parametrize("engine", engines("ansor"))
@pytest.mark.full
def test_a_build_after_one_trial_names_its_default_kernels_until_they_are_tuned(deck, mlp, engine):
    job = deck.done(deck.submit(mlp, engine=engine, trials=1))
    assert job.build.verified
    assert job.build.latency_ms <= job.build.untuned_ms
    (bare,) = [task for task in job.tasks if not task.trials]
    (finding,) = [each for each in job.findings if each.code == "uncovered_tasks"]
    assert f"{bare.label} (" in finding.message
    forced = deck.client.build(job.id, tuned=True, wait=True)
    by_task = {kernel.task: (kernel.source, kernel.why) for kernel in forced.kernels}
    assert (by_task[bare.index], by_task[1 - bare.index]) == (("default", "its task has had no trial"), ("tuned", None))
    deck.cli(*finding.advice.split("`")[1].split()[1:])
    assert {"uncovered_tasks", "budget_too_small"}.isdisjoint(codes(deck.done(job.id)))


@pytest.mark.full
@pytest.mark.parametrize("engine", ENGINES)
def test_a_task_keeps_its_default_kernel_where_tuning_has_not_beaten_it(deck, faults, mlp, engine):
    # One task's records always lose to its default kernel, and the other's always win.
    script = slow_builds('folder.endswith("untuned")')
    (faults / "worker").write_text(slowed("default", "1 if (16, 32) in dict(kernel.arguments) else 1e-9") + script)
    job = deck.done(deck.submit(mlp, engine=engine, trials=2))
    winner, keeper = sorted(job.tasks, key=lambda task: task.best_ms == task.untuned_ms)
    assert winner.best_ms == winner.record_ms
    assert keeper.best_ms == keeper.untuned_ms < keeper.record_ms
    assert (job.build.gap.default_ms > 0, job.build.gap.tuned_ms != 0) == (True, True)
    assert (job.build.delivered, job.build.latency_ms) == ("tuned", job.build.tuned_ms)
    assert job.estimate_ms == pytest.approx(job.build.tuned_ms)
    whys = {kernel.task: kernel.why for kernel in deck.client.get_build(job.build.id).kernels}
    assert whys[keeper.index] == "it is faster than its task's best record"


@pytest.mark.full
@pytest.mark.parametrize(
    ("engine", "how", "said"),
    [
        pytest.param(engine, how, said, marks=[] if (engine, how) == ("autotvm", "crash") else pytest.mark.full)
        for engine in ENGINES
        for how, said in (("wrong", "gave a wrong answer"), ("crash", "SIGABRT"))
    ],
)
def test_a_record_that_spoils_the_build_is_found_and_the_next_best_is_used(deck, faults, mlp, engine, how, said):
    job = deck.done(deck.submit(mlp, engine=engine, trials=6))
    earlier = Path(job.build.library).read_bytes()
    best = {each["task"]: each["hash"] for each in records_of(deck, faults, job.id)}
    (faults / "worker").write_text(spoiled((1, best[1]), how))
    build = deck.client.build(job.id, tuned=True, wait=True)
    assert (build.delivered, build.verified) == ("tuned", True)
    (finding,) = [each for each in build.findings if each.code == "record_rejected"]
    assert job.tasks[1].label in finding.message
    assert said in finding.message
    assert sum(kernel.source == "tuned" for kernel in build.kernels) == 2
    now = deck.client.job(job.id)
    assert [a.best_record == b.best_record for a, b in zip(job.tasks, now.tasks, strict=True)] == [True, False]
    assert Path(job.build.library).read_bytes() == earlier
    deck.client.build(job.id, tuned=True, wait=True)
    assert "record_rejected" not in codes(deck.client.job(job.id))


def records_of(deck, faults, job):
    """The records that a build applies, as its worker is given them."""
    (faults / "worker").write_text(
        f"if call['args'].get('records'): print(call['args']['records'], file=open({str(faults / 'seen')!r}, 'w'))"
    )
    deck.client.build(job, tuned=True, wait=True)
    return ast.literal_eval((faults / "seen").read_text())


@pytest.mark.full
def test_what_no_record_is_to_blame_for(deck, faults, dense):
    job = deck.done(deck.submit(dense, engine="autotvm", trials=1))
    once = f"if call['args'].get('records'): os.unlink({str(faults / 'worker')!r}); os._exit(7)"
    (faults / "worker").write_text(once)
    build = deck.client.build(job.id, tuned=True, wait=True)
    assert (build.delivered, "record_rejected" in codes(build)) == ("tuned", False)

    (faults / "worker").write_text("if call['args'].get('records') is not None: os._exit(7)")
    build = deck.client.build(job.id, tuned=True, wait=True)
    assert (build.delivered, build.verified, "tuned_unusable" in codes(build)) == ("untuned", True, True)
    assert deck.client.job(job.id).tasks[0].best_record == job.tasks[0].best_record

    (faults / "worker").write_text("if call['method'] == 'check_build': os.kill(os.getpid(), 4)")
    unrun = deck.json("build", job.id, "--wait", status=1)
    assert (unrun["verified"], unrun["latency_ms"], unrun["findings"][0]["code"]) == (False, None, "unverified")
    assert "SIGILL" in unrun["findings"][0]["message"]
    assert Path(unrun["library"]).exists()
    now = deck.client.job(job.id)
    assert (now.build.verified, now.built_ms, now.last_build.id) == (True, now.build.latency_ms, unrun["id"])


def test_a_library_that_disagrees_with_its_framework_is_never_called_good(deck, dense):
    job = deck.submit(dense, engine="autotvm", trials=1, paused=True)
    for name in ("outputs.npz", "float64.npz"):
        np.savez(deck.home.jobs / str(job) / name, np.ones((16, 64), "float32"))
    deck.client.resume(job)
    status = deck.json("wait", job, status=1)
    assert (status["state"], status["trials"], status["built_ms"]) == ("failed", 0, None)
    assert "the untuned model gave a wrong answer" in status["error"]
    assert "operator at fault" not in status["error"]  # TVM agrees with ONNX Runtime on every part
    build = deck.client.build(job, wait=True)
    assert (build.verified, codes(build)[0]) == (False, "wrong_output")


@pytest.mark.full
def test_builds_come_on_a_schedule_while_the_job_goes_on_and_are_checked_on_the_user_s_data(deck, tmp_path):
    model, values = models.mlp(tmp_path / "m.onnx", batch="N"), np.linspace(-1, 1, 3 * 64).reshape(3, 64)
    np.savez(tmp_path / "mine.npz", x=values)
    flags = ("--engine", "autotvm", "--time", "1h", "--build-every", "3s", "--data", "mine.npz")
    deck.cli("submit", model, *flags, cwd=tmp_path)
    until(lambda: sum(bool(build.verified) for build in deck.client.builds(1)) >= 2)
    first, second = deck.client.builds(1)[:2]
    assert first.trials < second.trials
    assert deck.client.job(1).state == "tuning"
    assert deck.client.history(1)[-1].who == "its schedule"
    np.testing.assert_array_equal(np.load(deck.home.jobs / "1" / "inputs.npz")["arr_0"], values.astype("float32"))
    deck.when(1, lambda job: job.build.state == "running")
    deck.client.pause(1)
    until(lambda: [lease.state for lease in deck.client.devices()[0].leases] == ["paused"], 30)
    assert deck.client.job(1).build.finished_at is None


@pytest.mark.full
@pytest.mark.parametrize("engine", ENGINES)
def test_a_healthy_run_raises_no_finding(deck, tmp_path, engine):
    job = deck.done(deck.submit(models.mlp(tmp_path / "m.onnx"), engine=engine, trials=32))
    assert set(codes(job)) <= {"untuned_faster"}  # which of two tiny libraries wins is a matter of timing


@pytest.mark.full
@pytest.mark.parametrize("engine", ENGINES)
def test_every_task_is_found_again_among_a_build_s_kernels(shared_deck, tmp_path, engine):
    job = shared_deck.done(shared_deck.submit(models.other_templates(tmp_path / "m.onnx"), engine=engine, trials=6))
    build = shared_deck.client.build(job.id, tuned=True, wait=True)
    count = 5 if engine == "metaschedule" else 3  # it also tunes the changes to channels-last and back
    assert sorted(kernel.task for kernel in build.kernels if kernel.source == "tuned") == list(range(count))
    assert [task.weight for task in shared_deck.client.job(job.id).tasks] == [1] * count


@pytest.mark.full
def test_a_very_slow_untuned_library_is_run_once_in_a_job(deck, faults, dense):
    (faults / "worker").write_text(
        "import time\n"
        "time.real = getattr(time, 'real', time.perf_counter)\n"
        "slow = os.path.dirname(call['args'].get('path', '')).endswith('untuned')\n"
        "time.perf_counter = (lambda: time.real() * 1e7) if slow else time.real\n"
        "slow and print(call['method'], file=open(os.environ['FAULTS'] + '/runs', 'a'), flush=True)\n"
    )
    job = deck.done(deck.submit(dense, engine="autotvm", trials=2))
    build = deck.client.build(job.id, tuned=True, wait=True)
    assert (build.verified, build.untuned_ms) == (True, job.untuned_ms)
    assert job.untuned_ms > 10_000
    checks = 2 if job.build.delivered == "untuned" else 1  # if no trial beat the default, it is checked in full
    assert [word for word in (faults / "runs").read_text().split() if word != "profile_build"] == [
        "check_build"
    ] * checks
