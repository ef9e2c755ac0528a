"""Cross builds with Debian's g++-aarch64-linux-gnu, run under its qemu-user."""

import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import replace

from protocol import load_job
from protocol.spec import ModelSpec
from tests.support import aarch64, models, served
from tests.support.deck import ENGINES, ROOT

pytestmark = [pytest.mark.full, pytest.mark.skipif(bool(aarch64.missing()), reason=f"needs {aarch64.missing()}")]
AARCH64 = (183).to_bytes(2, "little")  # an ELF file's machine


@pytest.mark.parametrize("engine", ENGINES)
def test_a_model_is_tuned_and_verified_on_an_aarch64_server(deck, farm, tmp_path, engine):
    farm.tracker()
    farm.server(engine, python=aarch64.python(engine))
    example = load_job(
        ROOT / "examples/remote/aarch64-linux.toml", engine=engine, trials=12, threads=1, **farm.device()
    )
    spec = replace(example, model=ModelSpec(path=str(models.convnet(tmp_path / "convnet.onnx"))))
    job = deck.done(deck.client.submit(spec).id)
    build = deck.client.build(job.id, tuned=True, wait=True)
    assert (job.failed_trials, build.verified, build.delivered) == (0, True, "tuned")
    assert Path(build.library).read_bytes()[18:20] == AARCH64


@pytest.mark.parametrize("engine", ["metaschedule", "ansor"])
def test_a_cross_build_carries_a_runtime_for_its_board(deck, farm, tmp_path, engine):
    farm.tracker()
    farm.server(engine, python=aarch64.python(engine))
    example = load_job(
        ROOT / "examples/remote/aarch64-linux.toml", engine=engine, tune=False, threads=1, **farm.device()
    )
    model = served.ranker(tmp_path / "ranker.onnx")
    job = deck.done(deck.client.submit(replace(example, model=ModelSpec(path=str(model)))).id)
    wheel = deck.json("fetch", job.id, "-o", tmp_path / "wheel", "--wheel", "ranker")["library"]
    assert wheel.endswith("-manylinux_2_28_aarch64.whl")
    deck.client.fetch(job.build, carried := tmp_path / "carried", with_runtime=True)
    options = ["-Lruntime", "-ltunedeck", "-Wl,-rpath,$ORIGIN/runtime", "-o", "example"]
    subprocess.run(["aarch64-linux-gnu-gcc", "runtime/example.c", *options], cwd=carried, check=True)
    inputs = {"x": np.random.default_rng(0).random((2, 8), "float32")}
    under = [shutil.which("qemu-aarch64"), "-L", "/usr/aarch64-linux-gnu"]
    served.assert_same(served.in_c(carried, inputs, tmp_path, under=under), served.expected(model, inputs))
