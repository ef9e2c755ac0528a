"""`build --weights`."""

import json
from pathlib import Path

import pytest

from protocol import TunedeckError
from tests.support.deck import codes, engines
from tests.support.retrained import error_of, network

# The scalars of the tests differ by less than a check's tolerance, so only a closer look finds an old one.
EXACT = 2e-5
TORCH = """
import torch

def made(seed, activation=torch.nn.GELU):
    torch.manual_seed(seed)
    layers = [torch.nn.Linear(256, 256), activation(), torch.nn.LayerNorm(256), torch.nn.Linear(256, 64)]
    for weight in layers[2].parameters() if seed else ():
        torch.nn.init.normal_(weight)
    return torch.nn.Sequential(*layers).eval(), (torch.randn(64, 256),)

def first(): return made(0)
def second(): return made(1)
def other(): return made(1, torch.nn.Tanh)
"""


def _files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def _tuned_tasks(kernels):
    return {each["task"] for each in kernels if each["source"] == "tuned"}


@pytest.mark.parametrize("engine", engines("autotvm"))
def test_new_weights_get_the_jobs_records_and_no_old_scalar(deck, tmp_path, engine):
    deck.configure(keep_builds=1)
    old, new = network(tmp_path / "old.onnx", 0), network(tmp_path / "new.onnx", 1, scale=0.5001)
    before = deck.done(deck.submit(old, engine=engine, trials=4))
    files = _files(deck.home.job_folder(1))

    build = deck.json("build", 1, "--weights", new, "--tuned", "-o", out := tmp_path / "out")
    assert build["verified"] and error_of(out, new, engine) < EXACT
    recorded = {task.index for task in before.needed_tasks if task.record_ms}
    assert len(recorded) == 2 and _tuned_tasks(build["kernels"]) == recorded
    manifest, own = (json.loads(Path(each, "manifest.json").read_text()) for each in (out, before.best_path))
    assert (manifest["weights"], own["weights"]) == ("new.onnx", None)
    assert manifest["model_sha256"] != own["model_sha256"]

    assert deck.client.job(1) == before and files.items() <= _files(deck.home.job_folder(1)).items()
    assert "not those of new.onnx" in deck.cli("fetch", 1, "-o", tmp_path / "own").stderr
    wider = network(tmp_path / "wider.onnx", 1, width=128)
    assert "has a weight of 256x128 in float32, and the job's has a weight of 256x256" in deck.refusal(
        "build", 1, "--weights", wider, "-o", tmp_path / "refused"
    )
    assert not (tmp_path / "refused").exists() and len(deck.client.builds(1)) == 2


@pytest.mark.full
@pytest.mark.parametrize(
    ("engine", "sizes", "rows"),
    [("metaschedule", [16, 64], 40), ("ansor", [16, 64], 40), ("metaschedule", "1..64", 37), ("autotvm", "8..32", 9)],
)
def test_every_size_gets_the_new_weights(deck, tmp_path, engine, sizes, rows):
    old, new = (network(tmp_path / f"{seed}.onnx", seed, 0.5 + seed / 1e4, "batch") for seed in (0, 1))
    deck.done(deck.submit(old, engine=engine, dims={"batch": sizes}, trials=8))
    build = deck.client.build(1, weights=new)
    assert build.verified and len(build.shapes) > 1
    assert error_of(deck.client.fetch(build, tmp_path / "out"), new, engine, rows) < EXACT


@pytest.mark.full
def test_a_torch_function_gives_the_weights(deck, tmp_path):
    (script := tmp_path / "model.py").write_text(TORCH)
    deck.done(deck.submit(f"{script}:first", trials=6))
    build = deck.client.build(1, weights=f"{script}:second", tuned=True)
    assert build.verified and build.weights == "model.py:second" and not codes(build)
    assert any(kernel.source == "tuned" for kernel in build.kernels)
    with pytest.raises(TunedeckError, match=r"has another graph than model: it has Tanh") as refusal:
        deck.client.build(1, weights=f"{script}:other")
    assert refusal.value.code == "other_graph"


@pytest.mark.full
def test_the_jobs_files_may_have_gone_and_a_bad_model_is_refused(deck, tmp_path):
    import numpy as np

    np.savez(data := tmp_path / "data.npz", x=np.random.default_rng(0).random((64, 256), "float32"))
    deck.done(deck.submit(old := network(tmp_path / "model.onnx", 1), data=data, tune=False))
    data.unlink()
    deck.cli("build", 1, "--weights", network(old, 2), "-o", tmp_path / "out")
    assert error_of(tmp_path / "out", old) < EXACT

    assert "does not exist" in deck.refusal("build", 1, "--weights", tmp_path / "missing.onnx")
    old.write_bytes(old.read_bytes()[:1000])
    assert "not a readable ONNX model" in deck.refusal("build", 1, "--weights", old)
    assert "64x256" in deck.refusal("build", 1, "--weights", network(old, 2, rows=8))
    assert "one job" in deck.refusal("build", 1, 1, "--weights", old, status=2)
