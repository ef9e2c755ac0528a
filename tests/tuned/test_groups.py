"""Groups of real jobs: made whole, waiting for each other, racing, and compared."""

import pytest

from tests.support import models
from tests.support.daemons import add_paused_jobs
from tests.support.deck import until
from tests.support.pilot import drive


def test_a_group_is_made_whole_or_not_at_all(deck, dense, tmp_path):
    (broken := tmp_path / "broken.onnx").write_bytes(b"not a model")
    for other, words in ((tmp_path / "missing.onnx", "does not exist"), (broken, "not a readable ONNX")):
        told = deck.refusal("submit", dense, other, "--engine", "autotvm")
        assert f"No job was made, because of {other.stem}: " in told
        assert words in told
    assert "between the jobs of a group" in deck.refusal("submit", dense, "--race")
    assert (deck.client.jobs(), list(deck.home.jobs.iterdir())) == ([], [])


@pytest.mark.full
def test_a_race_stops_the_clear_loser_and_compare_names_the_winner(deck, tmp_path):
    """The loser skips one of its two tasks, and MetaSchedule's default kernels are slow."""
    model = models.mlp(tmp_path / "mlp.onnx")
    flags = "--time", "20s", "--no-reuse", "--race"
    made = deck.json("submit", model, "--vary", "skip=[[], [0]]", *flags)
    assert len({job["framework_ms"] for job in made["jobs"]}) == 1
    assert (made["group"], [job["name"] for job in made["jobs"]]) == ("mlp", ["mlp-no-skip", "mlp-skip0"])

    loser = deck.when(2, lambda job: job.race.lost)
    leader = deck.client.job(1)
    assert leader.budget.seconds == pytest.approx(20 + 20 - loser.tuning_seconds, abs=1.5)
    assert leader.budget.seconds > 20
    assert (leader.race.leads, loser.race.leads) == (True, False)
    deck.client.cancel(1)
    assert deck.done(2).end_reason == "lost_race"
    assert "stopped, far behind mlp-no-skip" in [entry.what for entry in deck.client.history(2)]

    found = deck.json("compare", "--group", "mlp")
    first, second = found["jobs"]
    assert (found["winner"], first["behind"], second["behind"]) == (1, False, True)
    assert first["latency_ms"] < second["latency_ms"]
    assert found["framework_ms"] > 0
    (details,) = found["models"]
    assert {"name": "tasks.skip", "values": [[], [0]]} in details["settings"]
    assert details["kernels"][0]["name"] == loser.tasks[0].title.replace("matmul", "dense").partition(" +")[0]


@pytest.mark.full
def test_a_torch_model_is_compared_under_two_engines_with_torch_itself(deck, tmp_path):
    (script := tmp_path / "net.py").write_text(
        "from torch import nn, randn\ndef make(): return nn.Sequential(nn.Linear(64, 32), nn.ReLU()), randn(8, 64)"
    )
    deck.cli("submit", script, "--engine", "metaschedule,autotvm", "--trials", 4)
    assert "no verified build" in deck.refusal("compare", "--group", "net")
    deck.cli("wait", "--group", "net")
    (found,) = deck.json("compare", 1, 2)["models"]
    assert (found["framework"], found["notes"]) == ("torch", [])
    assert found["framework_ms"] > 0
    assert all(all(each["values"]) for each in found["kernels"] if each["name"].startswith("dense"))

    async def script_of_keys(user):
        await user.see("net-autotvm")
        await user.press("g", "T")
        assert "net-autotvm" in (await user.see("In turns:")).partition("In turns:")[2]

    drive(deck, script_of_keys)
    script.unlink()
    (found,) = deck.json("compare", 1, 2)["models"]
    assert found["framework_ms"] is None
    assert "does not exist" in found["notes"][0]
    assert all(job["latency_ms"] for job in found["jobs"])


@pytest.mark.full
def test_a_job_imports_its_model_and_then_waits_for_another_across_a_restart(deck, dense):
    add_paused_jobs(deck.home, "first")
    assert "no job 'second'" in deck.refusal("submit", dense, "--after", "second")
    job = deck.json("submit", dense, "--engine", "autotvm", "--trials", 1, "--after", "first")
    assert (job["state"], job["after"], bool(job["tasks"])) == ("queued", [1], True)
    deck.cli("daemon", "restart")
    assert deck.when(2, lambda now: now.waiting_for).waiting_for == "first to end"
    assert "wait for itself" in deck.refusal("set", "first", "after=2")
    assert deck.client.job(2).stage == "queued"
    deck.client.cancel("first")
    assert deck.done(2).after == []


def test_the_inbox_takes_a_matrix(deck, dense):
    deck.client.ping()
    until(deck.home.inbox.exists)
    text = f'model = "{dense}"\nengine = "autotvm"\npaused = true\n[matrix]\ntuner = ["ga", "grid"]\n'
    (deck.home.inbox / "tuners.toml").write_text(text)
    until((deck.home.inbox / "tuners.toml.submitted").exists)
    assert [(job.group, job.name) for job in deck.client.jobs()] == [("dense", "dense-ga"), ("dense", "dense-grid")]


@pytest.mark.full
def test_builds_for_gpus_are_compared_on_one_that_all_of_them_may_use(deck, stand_in, tmp_path):
    gpus = stand_in("NVIDIA A10", "NVIDIA A10")
    model = models.dense(tmp_path / "dense.onnx", 4, 8)
    deck.client.submit_group(model, vary={"gpus": [[0, 1], [1]]}, engine="autotvm", target="cuda", trials=2)
    deck.cli("wait", "--group", "dense")
    before = gpus.contexts(0)
    (found,) = deck.client.compare(1, 2).models
    assert all(job.latency_ms for job in found.jobs)
    assert gpus.contexts(0) == before
    assert found.framework_ms is None
    assert "onnxruntime has no CUDA provider" in found.notes[0]
    deck.client.drain(1)
    assert "None of these jobs' GPUs is free" in deck.refusal("compare", 1, 2)


@pytest.mark.full
def test_builds_for_a_board_take_turns_on_its_one_server(deck, farm, dense):
    farm.tracker()
    farm.server("autotvm")
    deck.client.submit_group(
        dense, vary={"tuner": ["ga", "grid"]}, engine="autotvm", trials=2, threads=1, **farm.device()
    )
    deck.cli("wait", "--group", "dense")
    found = deck.client.compare(1, 2)
    assert all(job.latency_ms for job in found.jobs)
    assert found.framework_ms is None
    until(lambda: farm.keys()["board"].free == 1, what="the server to be given back")


@pytest.mark.full
def test_jobs_of_different_models_are_compared_apart(deck, dense, mlp):
    deck.cli("submit", dense, mlp, "--engine", "autotvm", "--trials", 2, "--group", "both")
    deck.cli("wait", "--group", "both")
    deck.submit(dense, engine="autotvm", paused=True, group="both")
    found = deck.client.compare(1, 2, 3)
    assert [[job.id for job in each.jobs] for each in found.models] == [[1, 3], [2]]
    assert (found.winner, found.framework_ms) == (None, None)
    assert all(each.framework_ms for each in found.models)
    assert "dense-2 has no verified build" in deck.cli("compare", "--group", "both").stdout
