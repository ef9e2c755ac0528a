"""Relay's graphs are cut as Relax's are, and a layer that goes to the engine has the tasks that were tuned for it."""

import json
import subprocess

import pytest

from tests.support import front_door
from tests.support.awkward_models import MODELS
from tests.support.deck import ROOT
from tuned.processes import runtimes


def surveyed(engine, folder, names):
    for name in names:
        front_door.take_in(MODELS[name](folder / f"{name}.onnx"), folder / name, engine)
    runtime = runtimes.find(runtimes.usual_for(engine))
    command = [runtime.python, "-m", "tests.support.relay_rivals", engine, *(folder / name for name in names)]
    done = subprocess.run(command, cwd=ROOT, env=runtime.environment(1), stdout=subprocess.PIPE, check=True)
    found = dict(zip(names, map(json.loads, done.stdout.splitlines()), strict=True))
    for name, each in found.items():
        assert each["notes"] == []
        # There two reductions scale one input alike, and Relay works that out once, in a kernel of its own.
        assert each["found"] == each["promised"] or name == "dynamic_integers"
    return found


@pytest.mark.parametrize("engine", [pytest.param("ansor", marks=pytest.mark.full), "autotvm"])
def test_a_transformer_has_five_layers_and_the_engine_competes_for_its_products(engine, tmp_path):
    found = surveyed(engine, tmp_path, ["tokens"])["tokens"]
    products = ["attention 3x14 @71x71", "matmul 101→42 @71 +add", "matmul 42→101 @71 +gelu", "matmul 42→126 @71 +add"]
    assert found["layers"] == [*products, "norm 1x71x42"]
    assert found["contested"] == (found["layers"] if engine == "ansor" else products)


@pytest.mark.full
@pytest.mark.parametrize("engine", ["ansor", "autotvm"])
def test_images_sound_and_integers(engine, tmp_path):
    found = surveyed(engine, tmp_path, ["images", "sound", "static_integers", "dynamic_integers"])
    assert len(found["images"]["layers"]) == 10
    assert all(label in found["images"]["contested"] for label in found["images"]["layers"] if "conv2d" in label)
    for name, count in (("static_integers", 2), ("dynamic_integers", 1)):
        assert sum(" int8 " in label for label in found[name]["layers"]) == count
        assert not any(" int8 " in label for label in found[name]["contested"])


@pytest.mark.full
@pytest.mark.parametrize("engine", ["ansor", "autotvm"])
def test_the_engine_competes_for_layers_that_read_several_tensors_in_place(engine, tmp_path):
    found = surveyed(engine, tmp_path, ["skips", "cached_step", "volumes"])
    assert "conv2d 78→17 3x3 @10x9" in found["skips"]["contested"]
    assert found["cached_step"]["contested"] == ["attention 3x20 @1x41"]
    assert sum("conv3d" in label for label in found["volumes"]["layers"]) == 4
