"""Taking a model in for ranges of sizes, and falling back to fixed shapes."""

import asyncio
import dataclasses
import json

import numpy as np
import pytest

from protocol.spec import JobSpec, ModelSpec
from tests.support import served
from tests.support.front_door import operators
from tuned.intake.main import Intake
from tuned.jobs.submit import loading
from tuned.rules.sizing import sizing_of
from tuned.wire import shapes
from tuned.wire.errors import Refusal
from tuned.worker.measure import references

NET = """
import torch

class Net(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.up = torch.nn.ConvTranspose1d(4, 2, 4, stride=4)
        self.wide = torch.nn.Conv1d(4, 4, 3)

    def forward(self, x, past, mask):
        {}

def make():
    return Net()
"""
INPUTS = {"x": "1,4,frames", "past": "past,4", "mask": "(past+frames)"}


class InProcess(Intake):
    async def call(self, order, timeout):
        return getattr(self, order.method)(order)


def taken_in(path, folder, dims, inputs=None, why=None, **changes):
    spec = JobSpec(model=ModelSpec(path=str(path), dims=dims, inputs=inputs or {}))
    source = loading.Source(path, "make" if path.suffix == ".py" and not changes else None, False, None, {})
    order = dataclasses.replace(source.order(spec, folder, 1), operators=operators("metaschedule"), **changes)
    return asyncio.run(loading.stored(InProcess(), order, sizing_of(spec.model), why))


def net(tmp_path, body):
    (path := tmp_path / "net.py").write_text(NET.format(body))
    return path


def sizes(listed):
    return {tuple(each["dims"].values()) for each in listed}


def test_an_onnx_model_is_stored_once_and_has_references_at_the_ends_of_its_ranges(tmp_path):
    path = served.encoder(tmp_path / "m.onnx", 8)
    model = taken_in(path, job := tmp_path / "job", {"batch": "0..4", "seq": "2..300"})
    serving = model["serving"]
    assert model["bounds"] == {"batch": [0, 4], "seq": [2, 300]} and model["blind_spot"] is None
    assert sorted(job.rglob("*.onnx")) == [job / "model.onnx", job / "normal.onnx"]
    assert [each["sizes"] for each in serving["outputs"]] == [["batch", "seq", 64], ["batch", 64]]
    assert serving["shapes"][-1]["ranges"] == {"ids": [0, served.VOCABULARY]}
    assert sizes(serving["checked_sizes"]) > {(0, 2), (1, 2), (4, 2), (1, 300)}
    for listed, folder_of in (("shapes", shapes.folder_of), ("checked_sizes", shapes.checked_size_folder)):
        for number, each in enumerate(serving[listed]):
            (ids, mask), outputs = (first := references.load(folder_of(job, number))[0]).inputs, first.outputs
            assert ids.shape == tuple(each["dims"].values())
            np.testing.assert_allclose(
                outputs[0], served.expected(path, {"ids": ids, "mask": mask})["tokens"], 1e-4, 1e-5
            )


def test_a_module_is_exported_once_and_its_copy_serves_a_migration_and_a_fallback(tmp_path):
    path = net(tmp_path, "return self.up(x), torch.cat([past, x[0].T]) * mask[:, None]")
    dims = {"frames": "1..50", "past": "0..9"}
    model = taken_in(path, job := tmp_path / "job", dims, INPUTS)
    assert "why_fixed" not in model
    assert [each["sizes"] for each in model["serving"]["outputs"]] == [[1, 2, "4*frames"], ["frames+past", 4]]
    assert model["serving"]["inputs"][2]["sizes"] == ["past+frames"]
    path.unlink()
    again = taken_in(path, tmp_path / "again", dims, INPUTS, stored_in=job)
    assert (again["framework"], again["serving"]["outputs"]) == ("torch", model["serving"]["outputs"])
    fixed = taken_in(path, tmp_path / "fixed", dims, INPUTS, "it does not build", stored_in=job)
    assert fixed["why_fixed"] == "it does not build" and "bounds" not in fixed
    assert sizes(fixed["serving"]["shapes"]) > {(50, 9), (50, 0)}


@pytest.mark.full
@pytest.mark.parametrize(
    ("body", "why"),
    [
        ("return x * 2 if x.shape[2] > 20 else x + 1", "holds only if frames <= 20"),
        ("return x * 2 if x.shape[2] == 1 else x + 1", "at frames=1, its graph gives another answer"),
        ("return x * 2 if x.shape[2] == 17 else x + 1", "at frames=17, its graph"),
        ("return x[..., :5] * 2", "frames"),
    ],
)
def test_a_module_that_does_something_else_at_some_size_gets_fixed_shapes(tmp_path, body, why):
    model = taken_in(
        net(tmp_path, body), job := tmp_path / "job", {"frames": "1..32"}, INPUTS | {"past": "1", "mask": "1"}
    )
    assert why in model["why_fixed"]
    assert "bounds" not in model.keys() | json.loads((job / "model.json").read_text()).keys()
    assert sizes(model["serving"]["shapes"]) == {(3,), (6,), (14,), (32,)}


@pytest.mark.full
def test_a_range_may_start_where_a_convolution_gives_one_frame_but_not_below(tmp_path):
    path, inputs = net(tmp_path, "return self.wide(x)"), INPUTS | {"past": "1", "mask": "1"}
    model = taken_in(path, tmp_path / "job", {"frames": "3..64"}, inputs)
    assert model["serving"]["outputs"][0]["sizes"] == [1, 4, "frames-2"]
    assert "The operator Conv" in taken_in(path, tmp_path / "fixed", {"frames": "2..64"}, inputs)["why_fixed"]


@pytest.mark.full
def test_a_range_in_which_the_model_does_not_run_is_refused(tmp_path):
    path = net(tmp_path, "assert x.shape[2] > 1; return x * 2")
    with pytest.raises(Refusal, match=r"At frames=1: The model does not run .* Give ranges in which it runs"):
        taken_in(path, tmp_path / "job", {"frames": "1..64"}, INPUTS | {"past": "1", "mask": "1"})
