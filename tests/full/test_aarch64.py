"""Cross builds with Debian's g++-aarch64-linux-gnu, run under its qemu-user."""

from pathlib import Path

import pytest
from msgspec.structs import replace

from protocol import load_job
from protocol.spec import ModelSpec
from tests.support import aarch64, models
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
