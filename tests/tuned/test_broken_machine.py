"""A tool chain or a device that breaks under a job, which is no fault of its schedules."""

import msgspec
import pytest

from protocol.state import Budget
from tests.support import sleeping
from tests.support.deck import ENGINES, ROOT, until
from tuned.processes import runtimes

FAULTS = ROOT / "tests/support/faults"
QUICK = {"search": [0.01, 0.01], "compile": [0.02, 0.04], "time": [0.01, 0.01]}


def test_a_job_stops_says_why_and_loses_nothing_while_one_with_invalid_candidates_goes_on(deck, tmp_path):
    budget = Budget(trials=10**6, seconds=1000)
    jobs = {stage: sleeping.add_job(deck, QUICK, budget=budget) for stage in ("compile", "time")}
    honest = sleeping.add_job(deck, QUICK | {"invalid": 0.9}, tasks=1)
    sleeping.start(deck, tmp_path, 8)
    for stage, job in jobs.items():
        deck.client.set(job, notify=["sh", "-c", f"echo $TUNEDECK_EVENT > {tmp_path / stage}"])
        deck.when(job, lambda found: found.trials >= 10)
        (deck.home.job_folder(job) / f"broken-{stage}").touch()
    for stage, job in jobs.items():
        stopped = deck.when(job, lambda found: found.ended or found.failed_trials)
        assert (stopped.state, stopped.failed_trials) == ("failed", 0)
        assert f"nothing can {stage} here" in stopped.error
        assert stopped.budget.seconds > budget.seconds
        assert until(lambda: (tmp_path / stage).exists() and (tmp_path / stage).read_text()) == "failed\n"  # noqa: B023
        (deck.home.job_folder(job) / f"broken-{stage}").unlink()
        deck.client.retry(job)
        assert deck.goes_on(job).failed_trials == 0
    assert deck.when(honest, lambda found: found.failed_trials > 60).state == "tuning"


@pytest.mark.full
def test_a_time_budget_does_not_run_out_on_a_tool_that_is_slow_to_fail(deck, tmp_path):
    job = sleeping.add_job(deck, QUICK | {"failing": 2}, budget=Budget(seconds=6))
    sleeping.start(deck, tmp_path, 4)
    deck.when(job, lambda found: found.trials)
    (deck.home.job_folder(job) / "broken-compile").touch()
    stopped = deck.when(job, lambda found: found.end_reason)
    assert "a kernel that worked before" in stopped.error or "the simplest kernel" in stopped.error
    assert 6 < stopped.tuning_seconds < stopped.budget.seconds


@pytest.mark.full
@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(("fault", "said"), [("error", "cannot find -lmissing"), ("garbage", "file too short")])
def test_a_linker_that_breaks_midway_costs_no_trial(deck, faults, mlp, engine, fault, said):
    job = deck.submit(mlp, engine=engine, trials=24, threads=1)
    deck.when(job, lambda found: found.trials >= 5)
    (faults / "plan").write_text(f"everything {fault}\n")
    stopped = deck.json("wait", job, status=1)
    assert (stopped["failed_trials"], stopped["best_build"]) == (0, None)
    assert said in stopped["error"]
    deck.client.retry(job)
    assert said in deck.json("wait", job, status=1)["error"]
    (faults / "plan").write_text("\n")
    deck.client.retry(job)
    done = deck.done(job)
    assert (done.trials, done.failed_trials, done.build.tuned_ms > 0) == (24, 0, True)


@pytest.mark.full
def test_a_linker_that_fails_only_on_models_fails_the_run_and_rejects_no_record(deck, faults, dense, tmp_path):
    command = ("run", dense, "-o", tmp_path / "out", "--trials", "12", "--threads", "1")
    (faults / "plan").write_text("models error\n")
    said = deck.cli(*command, status=1).stderr
    assert "even the simplest kernel does not build" in said and "operator at fault" not in said
    (faults / "plan").write_text("\n")
    (faults / "worker").write_text(
        f"if call['method'] == 'search': open('{faults}/plan', 'w').write('models error\\n')"
    )
    said = deck.cli(*command, status=1).stderr
    assert "the untuned model, which worked before, does not build" in said and "cannot find -lmissing" in said
    assert not (tmp_path / "out/manifest.json").exists()
    (faults / "plan").write_text("\n")
    assert "rejected" not in deck.cli(*command).stderr


@pytest.mark.full
@pytest.mark.parametrize("engine", ["metaschedule", "autotvm"])
def test_on_a_gpu_candidates_may_fail_but_a_broken_nvcc_stops_the_job(
    cuda_runtime, deck, faults, stand_in, dense, engine
):
    env = cuda_runtime.env | {"FAULTS": str(faults), "PYTHONPATH": str(FAULTS)}
    described = msgspec.json.encode(msgspec.structs.replace(cuda_runtime, env=env))
    (runtimes.folder() / f"{cuda_runtime.name}.json").write_bytes(described)
    stand_in("NVIDIA T4")
    (faults / "worker").write_text("if call['method'] == 'time_kernel' and 'candidate-' in str(call): os.abort()")
    job = deck.submit(dense, engine=engine, target="cuda", cuda_compiler="nvcc", trials=1000)
    deck.when(job, lambda found: found.failed_trials >= 2)
    (faults / "worker").write_text("os.environ['NVCC_APPEND_FLAGS'] = '--no-such-flag'")
    stopped = deck.json("wait", job, status=1)
    assert "no-such-flag" in stopped["error"]
    assert not any("no-such-flag" in (trial.error or "") for trial in deck.client.trials(job))
