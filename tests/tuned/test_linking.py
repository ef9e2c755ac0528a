"""A job's own way to link, for trials and builds alike."""

import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from tests.support import links
from tests.support.deck import engines


@pytest.fixture
def job_file(tmp_path, dense):
    shutil.copy(links.__file__, tmp_path)

    def write(*lines):
        (tmp_path / "job.toml").write_text("\n".join(['model = "dense.onnx"', *lines]))
        return tmp_path / "job.toml"

    return write


@pytest.mark.parametrize("engine", engines("metaschedule"))
@pytest.mark.full
def test_a_link_function_links_every_trial_and_build(deck, farm, job_file, tmp_path, engine):
    farm.tracker()
    farm.server(engine)
    file = job_file("[link]", 'function = "links.py:signed"', 'options = ["-s"]')
    job = deck.done(deck.submit(file, engine=engine, trials=3, threads=1, **farm.device()))
    assert (job.failed_trials, job.build.verified) == (0, True)
    library = Path(job.build.library)
    assert library.name == "model.dylib"
    assert b"signed by the wrapper" in library.read_bytes()
    assert b".symtab" not in library.read_bytes()
    linked = (tmp_path / "linked").read_text().split()
    assert sum(name.startswith("candidate-") and name.endswith(".dylib") for name in linked) == 3
    if engine == "metaschedule":
        np.savez(tmp_path / "in.npz", x=np.ones((16, 64), "float32"))
        subprocess.run([sys.executable, library.with_name("run.py"), "in.npz", "out.npz"], cwd=tmp_path, check=True)
        assert np.load(tmp_path / "out.npz")["arr_0"].shape == (16, 64)


def test_a_link_function_s_failure_arrives_whole(shared_deck, job_file):
    said = shared_deck.cli("submit", job_file("[link]", 'function = "links.py:refuses"'), status=1).stderr
    assert "links.py:refuses failed: subprocess.CalledProcessError" in said
    assert "\n1: no identity found\n   ^~~~~~ here" in said


@pytest.mark.parametrize(
    ("lines", "said"),
    [
        ('[link]|function = "links.py"', "names no link function"),
        ('[link]|function = "gone.py:f"', "gone.py does not exist"),
        pytest.param('[link]|function = "links.py:absent"', "no function called absent", marks=pytest.mark.full),
        pytest.param('[link]|function = "links.py:forgets"', "without writing trial.so", marks=pytest.mark.full),
        ('[link]|function = "links.py:signed"|compiler = "g++"', "Remove one"),
        ('[link]|function = "links.py:signed"|format = "../x"', "cannot load the format"),
        ('[link]|compiler = "no-such-g++"', "is not installed"),
        ('[device]|tracker = "127.0.0.1:port"|key = "a"', "not a tracker's address"),
        ('[device]|tracker = "127.0.0.1:1"|key = "my board"', "without spaces"),
        ('[device]|tracker = "127.0.0.1:1"', "'device.key' is missing"),
        ('target = "llvm -mtriple=powerpc64-linux-gnu"', "Name the [device]"),
    ],
)
def test_refusals(shared_deck, job_file, lines, said):
    assert said in shared_deck.refusal("submit", job_file(*lines.split("|")))
    assert shared_deck.client.jobs() == []
