"""Candidates, searches and workers that crash, hang and lie."""

import contextlib
import os
import subprocess

import psutil
import pytest

from tests.support import models
from tests.support.deck import ENGINES, alive, codes, engines, until
from tests.support.scripts import slowed


@pytest.mark.parametrize("engine", engines("autotvm"))
def test_a_candidate_that_crashes_or_hangs_costs_one_trial(deck, faults, dense, engine):
    (faults / "plan").write_text("crash hang error\n")
    job = deck.done(deck.submit(dense, engine=engine, trials=5))
    assert (job.trials, job.failed_trials, job.build.verified) == (5, 3, True)
    errors = {trial.cause: trial.error for trial in deck.client.trials(job.id) if trial.cause}
    assert "SIGSEGV" in errors["run_crash"]
    assert "no result within 5 s" in errors["run_timeout"]
    assert "cannot find -lmissing" in errors["compile_error"]
    assert "== run_crash: 1 trial. SIGILL means" in deck.cli("trials", job.id, "--failed").stdout
    assert "Starting the worker again" not in deck.log(job.id)


@pytest.mark.parametrize("engine", engines("metaschedule"))
def test_a_fast_wrong_kernel_never_becomes_the_best(deck, faults, dense, engine):
    job = deck.submit(dense, engine=engine, trials=1)
    best = deck.done(job).tasks[0].best_record
    (faults / "plan").write_text("always wrong\n")
    deck.client.extend(job, trials=2)
    assert deck.done(job).tasks[0].best_record == best
    assert [trial.cause for trial in deck.client.trials(job)] == [None, "wrong_answer", "wrong_answer"]


@pytest.mark.full
def test_a_job_whose_trials_all_fail_stops_early_and_can_be_taken_up_again(deck, faults, mlp):
    (faults / "plan").write_text("always crash\n")
    status = deck.json("wait", deck.submit(mlp, engine="autotvm", trials=500), status=1)
    assert (status["state"], status["trials"], status["failed_trials"]) == ("failed", 16, 16)
    assert "16 of 16 (run_crash): the process was killed by SIGSEGV" in status["error"]
    (faults / "plan").write_text("\n")
    deck.client.extend(status["id"], trials=2)
    assert deck.done(status["id"]).trials == 18


@pytest.mark.full
@pytest.mark.parametrize("engine", ENGINES)
def test_a_broken_tool_chain_shows_before_any_search(deck, faults, mlp, engine):
    (faults / "plan").write_text("everything error\n")
    status = deck.json("wait", deck.submit(mlp, engine=engine), status=1)
    assert (status["trials"], "round of" in deck.log(status["id"])) == (0, False)
    assert "cannot find -lmissing" in status["error"]
    assert [task["ended"] for task in status["tasks"]] == [None, None]


@pytest.mark.full
def test_one_killed_linker_costs_neither_a_task_nor_the_untuned_model(deck, faults, dense):
    (faults / "plan").write_text("once killed\n")
    job = deck.when(deck.submit(dense, engine="autotvm"), lambda found: found.trials)
    assert (job.tasks[0].ended, job.untuned_ms > 0) == (None, True)
    assert {"kernel", "model"} <= {path.name for path in faults.iterdir()}


@pytest.mark.full
def test_a_worker_that_keeps_dying_fails_its_own_job(deck, faults, dense):
    (faults / "worker").write_text(
        "if call['method'] == 'open' and call['args']['engine'] == 'ansor':\n"
        "    os.write(2, b'last words'); os.kill(os.getpid(), 11)"
    )
    dying, other = deck.submit(dense, engine="ansor"), deck.submit(dense, engine="autotvm", trials=2)
    error = deck.json("wait", dying, status=1)["error"]
    assert "5 times in a row" in error
    assert "SIGSEGV" in error
    assert "last words" in error
    assert deck.done(other).trials == 2


@pytest.mark.full
@pytest.mark.parametrize(
    ("fault", "said"),
    [
        ("os.abort()", "SIGABRT"),
        ("__import__('time').sleep(999)", "no result within 3 s"),
    ],
)
def test_a_task_that_breaks_the_search_is_set_aside(deck, faults, mlp, fault, said):
    deck.configure(search_timeout_seconds=3, stall_seconds=2)
    (faults / "worker").write_text(f"if call['method'] == 'search' and call['args']['task'] == 0: {fault}")
    job = deck.done(deck.submit(mlp, engine="autotvm", trials=3))
    assert [(task.state, task.trials) for task in job.tasks] == [("failed", 0), ("done", 3)]
    assert said in job.tasks[0].error
    assert "task_set_aside" in codes(job)
    assert fault == "os.abort()" or "without finishing a trial" in deck.log(job.id)


@pytest.mark.full
@pytest.mark.parametrize("engine", ENGINES)
def test_time_outs_follow_the_task_s_measured_time(deck, faults, dense, engine):
    (faults / "worker").write_text(slowed("default", "1") + slowed("candidate", "__import__('time').sleep(5.5) or 1"))
    job = deck.when(deck.submit(dense, engine=engine), lambda found: found.trials)
    assert job.failed_trials == 0


@pytest.mark.full
@pytest.mark.parametrize("engine", ENGINES)
def test_a_job_goes_on_unguided_when_xgboost_dies_and_is_guided_again_once_it_works(deck, faults, dense, engine):
    (faults / "worker").write_text(
        "if call['method'] in ('learn', 'search'): __import__('xgboost').train = lambda *_, **__: os._exit(3)"
    )
    job = deck.submit(dense, engine=engine, time="1h")
    blamed = deck.when(job, lambda found: "cost_model_failed" in codes(found))
    assert "exited with status 3" in blamed.findings[-1].message
    assert deck.when(job, lambda found: found.trials >= blamed.trials + 5).tasks[0].ended is None
    assert {trial.score for trial in deck.client.trials(job)} == {None}
    (faults / "worker").unlink()
    deck.cli("daemon", "restart")
    deck.when(job, lambda found: "cost_model_failed" not in codes(found))
    until(lambda: any(trial.score is not None for trial in deck.client.trials(job)))


@pytest.mark.full
def test_a_searcher_that_grows_is_replaced(deck, faults, dense):
    deck.configure(worker_growth_mb=100)
    (faults / "worker").write_text(
        "if call['method'] == 'search': vars(os).setdefault('leak', []).append(b'x' * 150_000_000)"
    )
    job = deck.done(deck.submit(dense, engine="autotvm", trials=14))
    assert "Replacing a process (searcher)" in deck.log(job.id)
    assert len({trial.hash for trial in deck.client.trials(job.id)}) == job.trials == 14


def test_a_measurer_is_replaced_before_the_kernels_that_it_has_loaded_fill_it(deck, dense):
    deck.start_with("from tuned.processes import forks; forks.MOST_KERNEL_RUNS = 5")
    job, counts = deck.submit(dense, trials=16, threads=1), set()

    def has_tuned():
        for process in deck.forked():
            with contextlib.suppress(psutil.NoSuchProcess):
                counts.add(sum("/candidate-" in each.path for each in process.memory_maps()))
        return deck.client.job(job).trials == 16

    until(has_tuned)
    assert 1 <= max(counts) <= 6  # with the rival
    assert not deck.client.job(job).failed_trials


@pytest.mark.full
def test_other_load_raises_a_finding(deck, tmp_path):
    model = models.wide_convolution(tmp_path / "m.onnx")
    job = deck.submit(model, engine="autotvm", layers=False, threads=1, time="10m")
    deck.when(job, lambda found: found.trials)
    with subprocess.Popen(["sh", "-c", "while :; do :; done"]) as hog:
        try:
            os.sched_setaffinity(hog.pid, [min(os.sched_getaffinity(0))])
            (finding,) = deck.when(job, lambda found: found.findings).findings
            second = deck.submit(model, engine="autotvm", threads=1, paused=True)
        finally:
            hog.kill()
    assert finding.code == "noisy_timings"
    assert "onnxruntime was timed while other processes took" in deck.log(second)


def test_killing_the_daemon_leaves_no_process_even_of_a_paused_job(deck, dense):
    paused, running = (deck.submit(dense, engine="autotvm") for _ in range(2))
    deck.when(paused, lambda job: job.trials)
    deck.client.pause(paused)
    deck.when(running, lambda job: job.step == "compile")
    processes = deck.processes()
    assert any(process.status() == psutil.STATUS_STOPPED for process in processes)
    deck.kill(deck.daemon())
    until(lambda: not any(map(alive, processes)), 30)
    assert deck.client.job(paused).state == "paused"


@pytest.fixture
def small_disk(tmp_path):
    folder = tmp_path / "home"
    folder.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=64m", "tmpfs", folder], capture_output=True).returncode:
        pytest.skip("mounting a small disk needs root")
    yield folder
    subprocess.run(["umount", "--lazy", folder], check=True)


def test_a_full_disk_pauses_jobs_until_there_is_room(small_disk, deck, tmp_path):
    deck.configure(min_free_mb=20)
    job = deck.submit(models.mlp(tmp_path / "m.onnx"), engine="autotvm", trials=20)
    deck.when(job, lambda found: found.trials >= 2)
    with pytest.raises(OSError, match="No space"), (small_disk / "filler").open("wb", buffering=0) as filler:
        while True:
            filler.write(bytes(1 << 20))
    held = deck.when(job, lambda found: found.state == "paused")
    assert "disk_full" in codes(held)
    assert "is full" in deck.refusal("submit", tmp_path / "m.onnx")
    (small_disk / "filler").unlink()
    done = deck.done(job)
    assert (done.trials, done.failed_trials) == (20, 0)
    assert "disk_full" not in codes(done)
