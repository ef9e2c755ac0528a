import compileall
import contextlib
import json
import os
import signal
import subprocess
from pathlib import Path

import msgspec
import pytest
from hypothesis import settings

from tests.support import clusters, models
from tests.support.deck import ROOT, Deck
from tests.support.gpus import Gpus, build_driver
from tests.support.rpc import Farm
from tests.support.ssh import Sshd, Wire, add_machine
from tests.support.vendor_libraries import build_libraries
from tuned.processes import cuda_install, runtimes
from tuned.processes.cluster import known
from tuned.resources import machine_locks

settings.register_profile("repeatable", derandomize=True, deadline=None, database=None)
settings.load_profile("repeatable")
FAULTS = Path(__file__).parent / "support" / "faults"
CORES = sorted(os.sched_getaffinity(0))


def pytest_configure(config):
    """A daemon's children run a copy of the code in its home. Without bytecode to copy, each home would compile it."""
    if not hasattr(config, "workerinput"):
        for folder in ("protocol", "tuned", "tui", "tunedeck", "tests/support"):
            compileall.compile_dir(ROOT / folder, quiet=1)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if {"deck", "shared_deck"} & set(item.fixturenames):
            item.add_marker("daemon")


@pytest.fixture(scope="session", autouse=True)
def own_core():
    """Tests that run side by side each keep to a core, so that their daemons do not spoil each other's timings."""
    if worker := os.environ.get("PYTEST_XDIST_WORKER"):
        os.sched_setaffinity(0, [CORES[int(worker.removeprefix("gw")) % len(CORES)]])


@pytest.fixture(scope="session", autouse=True)
def own_locks(tmp_path_factory):
    """Their stand-in GPUs have the same names, and must not keep each other waiting."""
    (path := tmp_path_factory.mktemp("locks") / "locks").touch()
    os.environ[machine_locks.VARIABLE] = str(path)


@pytest.fixture(scope="session", autouse=True)
def ctrl_c_works():
    """A shell starts a background command with SIGINT ignored, and the programs that tests start would inherit that."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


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
def own_network():
    with clusters.own_network():
        yield


@pytest.fixture
def own_clusters(deck, own_runtimes):
    """For a test that names clusters. They are stopped afterwards."""
    for name, runtime in own_runtimes.items():
        (runtimes.folder() / f"{name}.json").write_bytes(msgspec.json.encode(runtime))
    yield
    for name in known.clusters():
        deck.cli("cluster", "stop", name)


@pytest.fixture
def farm(tmp_path):
    with Farm(tmp_path) as farm:
        yield farm


@pytest.fixture(scope="session")
def cuda_runtime():
    """Ansor and AutoTVM with CUDA."""
    cuda_install.install(print)
    return runtimes.find(runtimes.MANAGED_CUDA)


@pytest.fixture(scope="session")
def driver(tmp_path_factory):
    return build_driver(tmp_path_factory.mktemp("driver"))


@pytest.fixture(scope="session")
def vendor_packages(driver, tmp_path_factory):
    return build_libraries(tmp_path_factory.mktemp("vendor"), driver)


@pytest.fixture
def stand_in(driver, cuda_runtime, tmp_path, deck, monkeypatch):
    """Makes stand-in GPUs of the given models, with any further variables, for this test and its daemon."""

    def make(*models, **variables):
        made = Gpus(driver, tmp_path / "gpus", *models)
        for key, value in (made.env | variables).items():
            monkeypatch.setenv(key, value)
            deck.env[key] = value
        return made

    return make


@pytest.fixture
def compiled(driver, cuda_runtime, tmp_path):
    """What the real nvcc and the real NVRTC each made of that many candidates."""
    gpus = Gpus(driver, tmp_path / "gpus", "unused")

    def run(model, engine, arch, precision, count, compilers=("nvcc", "nvrtc")):
        runtime = runtimes.find(runtimes.usual_for(engine, "cuda"))
        env = runtime.environment(1) | {name: gpus.env[name] for name in ("GPUS", "LD_LIBRARY_PATH")}
        command = [runtime.python, "-m", "tests.support.cuda_compiles", model, engine, arch, precision, str(count)]
        done = subprocess.run([*command, *compilers], env=env, cwd=ROOT, stdout=subprocess.PIPE, check=True)
        return list(json.loads(done.stdout.splitlines()[-1]).values())

    return run


@pytest.fixture(scope="session")
def sshd(tmp_path_factory):
    with Sshd(tmp_path_factory.mktemp("sshd")) as running:
        yield running


@pytest.fixture
def server(deck, sshd, tmp_path):
    """Makes a home that `deck` knows as a machine of that name. It has the link to it as its `wire`."""
    with contextlib.ExitStack() as stack:

        def make(name, **options):
            far = stack.enter_context(Deck(tmp_path / name))
            far.wire = stack.enter_context(Wire(sshd))
            add_machine(deck, name, sshd, far.wire, far, **options)
            return far

        yield make
