"""Real exports of real models, on the default engine."""

import shlex

import pytest

from tests.support import hub_models
from tests.support.deck import codes

pytestmark = [pytest.mark.full, pytest.mark.timeout(3600), pytest.mark.filterwarnings("ignore")]


@pytest.mark.parametrize("export", hub_models.MODELS, ids=lambda export: export.__name__)
def test_it_gets_in_by_the_first_way_and_ends_in_a_verified_build(deck, tmp_path, export):
    path, settings = export(tmp_path / "model.onnx")
    job = deck.done(deck.submit(path, trials=32, **settings), timeout=3000)
    assert (job.build.verified, job.trials) == (True, 32)
    if (
        export is not hub_models.gpt2_by_dynamo
    ):  # its one table is stored twice: to look up in, and packed to multiply by
        assert "oversize_library" not in codes(job.build)
    assert not [
        line.text for line in deck.client.logs(job.id) if "imported as it is" in line.text or "Trying" in line.text
    ]
    print(f"\n{export.__name__}: {len(job.tasks)} tasks, {job.build.size_bytes / 1e6:.0f} MB")


def test_the_command_that_a_voice_is_refused_with_builds_its_flow_and_vocoder(deck, tmp_path):
    from huggingface_hub import hf_hub_download

    voice = hf_hub_download("rhasspy/piper-voices", "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx")
    command = shlex.split(deck.cli("submit", voice, status=1).stderr.splitlines()[-1])
    assert command[3:7] == ["--start", "/Add_output_0", "--start", "/Cast_2_output_0"]
    deck.cli(*command[1:])
    assert deck.json("build", 1, "-o", tmp_path / "out")["verified"]
    assert deck.client.job(1).bounds == {"length": [1, 2000]}
