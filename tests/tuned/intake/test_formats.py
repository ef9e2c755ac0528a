import json

import numpy as np
import pytest
import torch

from tests.support import models, torch_models
from tests.support.deck import ENGINES

QUICK = {("onnx", "metaschedule"), ("script", "autotvm"), ("export", "ansor"), ("make", "metaschedule")}
MAKERS = torch_models.__file__


def saved(kind, folder):
    """A model in one format, and the inputs that its file leaves open."""
    module, examples = torch_models.make()
    if kind == "onnx":
        return models.embedding(folder / "m.onnx"), {"ids": [2, 6]}
    if kind == "script":
        torch.jit.trace(module, examples).save(folder / "m.pt")
        return folder / "m.pt", None
    if kind == "export":
        torch.export.save(torch.export.export(module, examples[:1], {"mask": examples[1]}), folder / "m.pt2")
        return folder / "m.pt2", None
    return f"{MAKERS}:make", None


def stored(deck, job, name):
    folder = deck.home.jobs / str(job)
    return json.loads((folder / name).read_text()) if name.endswith("json") else list(np.load(folder / name).values())


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize(
    ("kind", "engine"),
    [
        pytest.param(kind, engine, marks=[] if (kind, engine) in QUICK else pytest.mark.full)
        for kind in ("onnx", "script", "export", "make")
        for engine in ENGINES
    ],
)
def test_every_format_with_every_engine(shared_deck, tmp_path, kind, engine):
    path, inputs = saved(kind, tmp_path)
    job = shared_deck.done(shared_deck.submit(path, engine=engine, inputs=inputs, trials=4))
    assert (job.trials, job.failed_trials, job.build.verified) == (4, 0, True)
    assert "Going through" not in shared_deck.log(job.id)
    assert stored(shared_deck, job.id, "model.json")["inputs"][0] == {"name": "ids", "shape": [2, 6], "dtype": "int64"}
    ids = stored(shared_deck, job.id, "inputs.npz")[0]
    assert ids.min() >= 0
    assert 1 < ids.max() < 50


@pytest.mark.full
@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("maker", ["by_keyword", "encoder", "sequential"])
def test_what_a_maker_may_return(shared_deck, maker, engine):
    inputs = {"x": "2x8"} if maker == "sequential" else None
    job = shared_deck.done(shared_deck.submit(f"{MAKERS}:{maker}", engine=engine, inputs=inputs, trials=2))
    assert job.build.verified


@pytest.mark.full
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_scripted_module_is_told_its_inputs(shared_deck, tmp_path):
    torch.jit.script(torch_models.Classifier()).save(path := tmp_path / "m.pt")
    assert "--input ids=" in shared_deck.refusal("submit", path)
    assert "ids=1x128:int64" in shared_deck.refusal("submit", path, "--input", "ids=2x6", "--input", "mask=2x6")
    job = shared_deck.submit(path, inputs={"ids": "2x6:int64", "mask": "2x6"}, trials=2)
    assert shared_deck.done(job).build.verified


@pytest.mark.full
@pytest.mark.parametrize("engine", ["metaschedule", "ansor"])
def test_an_exported_program_with_a_dynamic_dimension(shared_deck, tmp_path, engine):
    batch = torch.export.Dim("batch")
    program = torch.export.export(*torch_models.make(), dynamic_shapes=({0: batch}, {0: batch}))
    torch.export.save(program, path := tmp_path / "m.pt2")
    assert "leaves these dynamic" in shared_deck.refusal("submit", path, "--engine", engine)
    job = shared_deck.done(shared_deck.submit(path, engine=engine, inputs={"ids": "5x6"}, trials=2))
    assert stored(shared_deck, job.id, "outputs.npz")[0].shape == (5, 8)
