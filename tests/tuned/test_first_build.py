"""A verified build before any tuning, and a job that ends by itself."""

import json
import re

import numpy as np
import pytest

from tests.support import builds, models


@pytest.fixture
def layered(tmp_path):
    nodes = [models.node("MatMul", ["x", "w"], ["a"]), models.node("Relu", ["a"], ["y"])]
    return models.save(tmp_path / "layered.onnx", nodes, {"x": (models.FLOAT, [128, 384])}, w=(384, 384))


def test_the_first_designs_are_delivered_before_tuning_and_serve_a_request_for_a_build(deck, layered, tmp_path):
    submitted = deck.cli("submit", layered, "--threads", 1, "--trials", 10**6)
    assert "`tunedeck build 1 -o DIR` gives its first verified build" in submitted.stdout
    assert re.search(r"(?m)^\d\d:\d\d:\d\d Taking in .*layered.onnx", submitted.stderr)
    build = deck.client.build(1, wait=True)
    assert (build.id, build.is_first, build.verified, build.findings) == (1, True, True, [])
    deck.when(1, lambda found: found.trials > 4)
    deck.client.pause(1)
    assert not any("libtorch" in each.path for worker in deck.workers() for each in worker.memory_maps())
    assert [each.id for each in deck.client.builds(1)] == [1]
    assert "Build 1 is verified and ready to use while tuning goes on" in deck.cli("status", 1).stdout

    deck.client.fetch(build, tmp_path / "out")
    assert json.loads((tmp_path / "out/manifest.json").read_text())["latency_ms"] == build.latency_ms
    given, wanted = (np.load(deck.home.job_folder(1) / f"{name}.npz")["arr_0"] for name in ("inputs", "outputs"))
    np.testing.assert_allclose(builds.first_output(tmp_path / "out", tmp_path, {"x": given}), wanted, atol=1e-3)
    later = deck.client.build(1, tuned=True, wait=True)
    assert (later.id, later.delivered, later.verified) == (2, "tuned", True)


@pytest.mark.full
@pytest.mark.parametrize("upset", ["pause", "death"])
def test_a_first_build_that_someone_awaits_survives(deck, layered, upset):
    job = deck.submit(layered, threads=1, trials=2)
    first = deck.when(job, lambda found: found.build).build
    assert deck.client.build(job).id == first.id
    deck.client.pause(job) if upset == "pause" else deck.kill(deck.daemon())
    assert deck.client.wait_for_build(first.id, timeout=300).verified
    deck.client.resume(job)
    deck.done(job)
    folders = {str(each) for each in (deck.home.job_folder(job) / "builds").iterdir()}
    assert {each.path for each in deck.client.builds(job)} == folders and len(folders) == 2


@pytest.mark.full
def test_a_run_with_no_budget_offers_its_first_build_and_ends_when_nothing_is_left_to_gain(deck, layered, tmp_path):
    done = deck.cli("run", layered, "-o", tmp_path / "out", "--threads", 1, "--json")
    job = json.loads(done.stdout)["job"]
    assert re.search(r"Build 1: first designs, verified .* ready to use in .*/best while tuning goes on", done.stderr)
    assert (job["end_reason"], job["forecast"]["low_ms"]) == ("nothing_to_gain", job["estimate_ms"])
    assert job["trials"] < 2000 and "extend" not in str(job["findings"])
