import json
import os
from pathlib import Path

import pytest
from hypothesis import settings

from tests.support import models
from tests.support.deck import Deck
from tests.support.rpc import Farm
from tuned.processes import runtimes

settings.register_profile("repeatable", derandomize=True, deadline=None, database=None)
settings.load_profile("repeatable")
FAULTS = Path(__file__).parent / "support" / "faults"
CORES = sorted(os.sched_getaffinity(0))


@pytest.fixture(scope="session", autouse=True)
def own_core():
    """Tests that run side by side each keep to a core, so that their daemons do not spoil each other's timings."""
    if worker := os.environ.get("PYTEST_XDIST_WORKER"):
        os.sched_setaffinity(0, [CORES[int(worker.removeprefix("gw")) % len(CORES)]])


@pytest.fixture
def two_cores():
    """For a test of jobs with several threads."""
    before = os.sched_getaffinity(0)
    os.sched_setaffinity(0, CORES[:2])
    yield
    os.sched_setaffinity(0, before)


@pytest.fixture
def deck(tmp_path):
    with Deck(tmp_path / "home") as deck:
        yield deck


@pytest.fixture(scope="module")
def shared_deck(tmp_path_factory):
    with Deck(tmp_path_factory.mktemp("home")) as deck:
        yield deck


@pytest.fixture
def mlp(tmp_path):
    return models.mlp(tmp_path / "mlp.onnx")


@pytest.fixture
def dense(tmp_path):
    return models.dense(tmp_path / "dense.onnx")


@pytest.fixture
def own_runtimes(tmp_path, monkeypatch, deck):
    """A copy of the user's list of runtimes, for a test that changes it."""
    known = runtimes.runtimes()
    deck.env["XDG_DATA_HOME"] = str(tmp_path / "data")
    monkeypatch.setenv("XDG_DATA_HOME", deck.env["XDG_DATA_HOME"])
    runtimes.folder().mkdir(parents=True)
    return known


@pytest.fixture
def faults(tmp_path, own_runtimes):
    """Both runtimes with the stand-ins of support/faults, which read their orders from this folder."""
    folder = tmp_path / "faults"
    folder.mkdir()
    (folder / "plan").write_text("\n")
    env = {"FAULTS": str(folder), "CXX": str(FAULTS / "linker"), "PYTHONPATH": str(FAULTS)}
    for name in (runtimes.DEFAULT, runtimes.MANAGED):
        described = {"name": name, "python": os.fspath(own_runtimes[name].python), "env": env}
        (runtimes.folder() / f"{name}.json").write_text(json.dumps(described))
    return folder


@pytest.fixture
def farm(tmp_path):
    with Farm(tmp_path) as farm:
        yield farm
