"""Timing on remote devices, through TVM's own tracker, proxy and servers."""

import json
import signal
from pathlib import Path

import psutil
import pytest

from tests.support.deck import ENGINES, codes, engines, until


def unreachable(deck, job, said):
    def says(found):
        return any(each.code == "device_unreachable" and said in each.message for each in found.findings)

    return deck.when(job, says, 90)


@pytest.mark.parametrize("proxied", [False, pytest.param(True, marks=pytest.mark.full)])
@pytest.mark.parametrize("engine", engines("ansor"))
def test_every_server_of_the_key_times_and_the_build_is_checked_there(deck, farm, mlp, engine, proxied):
    farm.tracker()
    proxy = farm.proxy() if proxied else None
    for _ in range(2):
        farm.server(engine, proxy=proxy)
    until(lambda: (found := farm.keys().get("board")) and found.seen == 2)
    job = deck.done(deck.submit(mlp, engine=engine, trials=12, threads=1, **farm.device()))
    assert (job.trials, job.failed_trials, job.build.verified) == (12, 0, True)
    assert (
        job.device == f"board@{farm.address}" == json.loads(Path(job.build.path, "manifest.json").read_text())["device"]
    )
    assert job.build.untuned_ms > 0
    assert (job.build.gap is None) == (engine == "metaschedule")
    assert set(codes(job)) <= {"budget_too_small", "untuned_faster"}
    loaded = farm.output()
    assert loaded.count("-candidate-") >= 12
    assert loaded.count("-model.so") >= (3 if job.build.tuned_ms else 2)
    forced = deck.client.build(job.id, tuned=True, wait=True)  # so few trials may have beaten no default kernel
    assert forced.verified and forced.untuned_ms > 0 < forced.tuned_ms
    until(lambda: farm.keys()["board"].free == 2, what="the servers to be given back")


@pytest.mark.full
def test_a_job_waits_for_its_device_and_loses_nothing_with_it(deck, farm, dense):
    job = deck.submit(dense, engine="autotvm", trials=30, threads=3, **farm.device())
    unreachable(deck, job, f"No RPC tracker answers at {farm.address}: Connection refused")
    farm.tracker()
    farm.server("autotvm", key="phone")
    unreachable(deck, job, "no server with the key 'board'. It has 'phone'.")
    found = deck.when(job, lambda found: found.waiting_for == "its device")
    assert (found.trials, found.tuning_seconds) == (0, 0)
    assert "no server with the key 'board'" in deck.cli("devices").stdout

    server = farm.server("autotvm")
    deck.when(job, lambda found: found.trials >= 2)
    assert "is for 3 threads, but its server has 1" in deck.log(job)
    farm.kill(server)
    unreachable(deck, job, "no server")
    other = deck.submit(dense, engine="autotvm", trials=1)
    before = deck.client.job(job)
    deck.done(other)
    after = deck.client.job(job)
    assert after.trials == before.trials
    assert after.tuning_seconds == pytest.approx(before.tuning_seconds, abs=1.5)

    farm.server("autotvm")
    found = deck.done(job)
    assert (found.trials, found.failed_trials, found.build.verified) == (30, 0, True)
    assert "device_unreachable" not in codes(found)


@pytest.mark.full
@pytest.mark.parametrize("engine", ENGINES)
def test_a_candidate_that_keeps_killing_the_device_is_skipped(deck, farm, faults, dense, engine):
    (faults / "plan").write_text("ok crash\n")
    farm.tracker()
    farm.server(engine, restart=True)
    job = deck.done(deck.submit(dense, engine=engine, trials=4, threads=1, **farm.device()))
    (failed,) = (trial for trial in deck.client.trials(job.id) if trial.cause)
    assert failed.cause == "run_crash"
    assert "the device was lost 2 times" in failed.error
    assert job.build.verified


@pytest.mark.full
@pytest.mark.parametrize("engine", ["metaschedule", "ansor"])
def test_a_candidate_that_hangs_or_is_wrong_there_costs_one_trial(deck, farm, faults, dense, engine):
    (faults / "plan").write_text("ok hang\n")
    farm.tracker()
    farm.server(engine)
    job = deck.done(deck.submit(dense, engine=engine, trials=4, threads=1, **farm.device()))
    assert job.tasks[0].failures == {"run_timeout": 1}
    (faults / "plan").write_text("always wrong\n")
    job = deck.when(deck.submit(dense, engine=engine, trials=2, threads=1, **farm.device()), lambda found: found.ended)
    assert job.tasks[0].failures == {"wrong_answer": 2}


@pytest.mark.full
@pytest.mark.parametrize(
    ("engine", "other", "version"),
    [("ansor", "metaschedule", "0.19"), ("metaschedule", "ansor", "0.27")],
)
def test_a_server_of_another_tvm_is_named(deck, farm, dense, engine, other, version):
    farm.tracker()
    server = farm.server(other)
    job = deck.submit(dense, engine=engine, trials=2, threads=1, **farm.device())
    assert unreachable(deck, job, f"wrong TVM version: it does not understand the job's, TVM {version}").trials == 0
    farm.kill(server)
    farm.server(engine)
    assert deck.done(job).failed_trials == 0


@pytest.mark.full
def test_a_server_that_goes_silent_or_leaves_its_proxy_costs_no_trial(deck, farm, dense):
    farm.tracker()
    server = farm.server("ansor", proxy=(proxy := farm.proxy()))
    job = deck.submit(dense, engine="ansor", trials=60, threads=1, **farm.device())
    deck.when(job, lambda found: found.trials >= 2)
    for session in until(lambda: psutil.Process(server.pid).children()):
        session.send_signal(signal.SIGSTOP)
    server.send_signal(signal.SIGSTOP)
    unreachable(deck, job, "no free server behind its proxy")
    farm.server("ansor", proxy=proxy)
    assert deck.done(job).failed_trials == 0


@pytest.mark.full
def test_a_paused_or_killed_job_leaves_the_server_free(deck, farm, dense):
    farm.tracker()
    server = farm.server("ansor")
    job = deck.submit(dense, engine="ansor", trials=10_000, threads=1, **farm.device())
    for interrupt in (lambda: deck.client.pause(job), lambda: deck.kill(deck.workers()[0])) * 3:
        trials = deck.client.job(job).trials
        deck.when(job, lambda found, trials=trials: found.trials > trials and found.step == "time")
        interrupt()
        until(lambda: farm.keys()["board"].free == 1 and server.poll() is None, 20)
        deck.client.resume(job)
    assert deck.client.job(job).failed_trials == 0
