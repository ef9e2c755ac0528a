"""A job whose sizes stay open, from the command line to a service, and one that falls back to fixed shapes."""

import json
import sys
from pathlib import Path

import pytest

from tests.support import served
from tests.support.deck import codes

RANGES = ("--dim", "batch=1..4", "--dim", "seq=0..70")
REFUSING = """
from tunedeck_child.worker.services.job import Job

lower = Job.lower

def refusing(job):
    assert not job.model.bounds, "no open sizes today"
    return lower(job)

Job.lower = refusing
"""


def submitted(deck, model, *flags):
    return deck.json("submit", model, "--trials", 4, "--threads", 1, "--no-reuse", *flags)["id"]


def assert_serves(model, build, scratch, *sizes):
    requests = [served.request(*each) for each in sizes]
    for inputs, answer in zip(requests, served.served(sys.executable, build.path, requests, scratch), strict=True):
        served.assert_same(answer, served.expected(model, inputs))


def test_one_build_takes_any_size_within_the_ranges(deck, tmp_path):
    model = served.encoder(tmp_path / "model.onnx", hidden=96)
    (traffic := tmp_path / "traffic.csv").write_text("batch,seq,count\n1,9,3\n3,50,1\n")
    job = deck.done(submitted(deck, model, *RANGES, "--traffic", traffic))
    assert job.bounds == {"batch": [1, 4], "seq": [0, 70]}, job.findings
    build = deck.client.get_build(job.build.id)
    assert build.verified
    assert [(each.dims, each.share) for each in build.shapes] == [
        ({"batch": 1, "seq": 9}, 0.75),
        ({"batch": 3, "seq": 50}, 0.25),
    ]
    assert all(each.latency_ms and each.framework_ms for each in build.shapes)
    assert (
        "batch=1..4 seq=0..70, with no padding. Latencies are means over your traffic"
        in deck.cli("status", job.id).stdout
    )
    manifest = json.loads(Path(build.path, "manifest.json").read_text())
    assert manifest["bounds"] == job.bounds
    assert manifest["outputs"][0]["sizes"] == ["batch", "seq", served.WIDTH]
    assert_serves(model, build, tmp_path, (1, 0), (1, 1), (2, 33), (4, 70))
    (refusal,) = served.served(sys.executable, build.path, [served.request(1, 71)], tmp_path)
    assert refusal == "ValueError: seq is 71 in 'ids', but the build takes seq from 0 to 70."


@pytest.mark.full
def test_an_open_job_is_compared_exported_cloned_and_served_from_c(deck, tmp_path):
    model = served.encoder(tmp_path / "model.onnx", hidden=96)
    job = deck.done(submitted(deck, model, "--dim", "batch=2", "--dim", "seq=1..70"))
    assert deck.json("compare", job.id)["framework_ms"] > 0
    deck.cli("export", job.id, tmp_path / "records", "--module", tmp_path / "module.json")
    assert "seq" in (tmp_path / "module.json").read_text()
    deck.cli("report", job.id, "-o", tmp_path / "report.html")
    assert "seq=1..70, with no padding" in (tmp_path / "report.html").read_text()
    deck.cli("fetch", job.id, "-o", tmp_path / "build", "--with-runtime")
    inputs = served.request(2, 37)
    served.assert_same(served.in_c(tmp_path / "build", inputs, tmp_path), served.expected(model, inputs))
    model = model.rename(tmp_path / "moved.onnx")
    clone = deck.done(deck.client.clone(job.id).id)
    assert (clone.bounds, len(clone.shapes)) == (job.bounds, len(job.shapes))
    assert_serves(model, clone.build, tmp_path, (2, 1), (2, 70))


@pytest.mark.full
@pytest.mark.parametrize("cause", ["the recipe stock", "no open sizes today"])
def test_a_job_that_cannot_stay_open_says_why_and_pads(deck, tmp_path, cause):
    model = served.encoder(tmp_path / "model.onnx", hidden=96)
    (setup := tmp_path / "setup.py").write_text(REFUSING)
    flags = ("--recipe", "stock") if "stock" in cause else ("--setup", setup)
    job = deck.done(submitted(deck, model, "--dim", "batch=1", "--dim", "seq=8..64", *flags))
    assert job.build.verified and not job.bounds
    assert cause in job.findings[[each.code for each in job.findings].index("fixed_shapes")].message
    assert "exact_shapes_only" not in codes(job)
    assert [each.dims["seq"] for each in job.shapes] == [8, 16, 32, 64]
    assert_serves(model, job.build, tmp_path, (1, 9), (1, 64))


@pytest.mark.full
def test_open_sizes_are_checked_and_timed_on_a_remote_device(deck, farm, tmp_path):
    farm.tracker()
    farm.server("metaschedule")
    settings = {"dims": {"batch": 1, "seq": "0..9"}, "shapes": [{"dims": {"seq": 2}}, {"dims": {"seq": 7}}]}
    model = served.encoder(tmp_path / "model.onnx", hidden=8)
    job = deck.done(deck.submit(model, trials=2, threads=1, **settings, **farm.device()))
    assert job.bounds == {"seq": [0, 9]}, job.findings
    assert job.build.verified and all(shape.latency_ms for shape in job.build.shapes)
