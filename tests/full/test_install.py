"""Tunedeck installed outside the checkout, by a user who has no runtime yet."""

import subprocess
import sys
from importlib.metadata import version

import pytest

from tests.support.deck import ROOT

pytestmark = [pytest.mark.full, pytest.mark.timeout(3600)]


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_demo_works_from(deck, tmp_path, source):
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "venv"], check=True)
    pip, tunedeck = tmp_path / "venv/bin/pip", tmp_path / "venv/bin/tunedeck"
    package = f"git+file://{ROOT}"
    if source == "wheel":
        subprocess.run([pip, "wheel", "-q", "--no-deps", "-w", tmp_path, ROOT], check=True)
        (package,) = tmp_path.glob("tunedeck-*.whl")
    # The rest is resolved as for a user, but another torch than the tests' own would be gigabytes to fetch.
    torch = f"torch=={version('torch').partition('+')[0]}"
    subprocess.run([pip, "install", "-q", package, torch], check=True)
    env = deck.env | {"XDG_DATA_HOME": str(tmp_path / "data")}
    done = subprocess.run([tunedeck, "demo"], env=env, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "third party's build" in done.stderr
    assert [job.state for job in deck.client.jobs()] == ["done"] * 3
    assert deck.daemon().cmdline()[0].startswith(str(tmp_path))
