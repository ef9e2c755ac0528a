"""Real bundles, installed and used with the network cut off."""

import os
import subprocess
import sys
import zipfile

import pytest

from tests.support.deck import ROOT

pytestmark = [pytest.mark.full, pytest.mark.timeout(3600)]
NO_NETWORK = ["unshare", "--net", *(["--map-root-user"] if os.geteuid() else [])]


def run(*command, status=0, **options):
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options)
    assert done.returncode == status, done.stdout
    return done.stdout.strip()


def bundle(folder, *variables):
    # Tests that run side by side must not both make the venv.
    run("flock", "Makefile", "make", ".venv-bundle/installed", cwd=ROOT)
    run("make", "bundle", f"FOLDER={folder}", *variables, cwd=ROOT)
    return {wheel.name.split("-")[0] for wheel in folder.glob("wheels/*")}


@pytest.fixture
def offline(deck, tmp_path):
    """Runs a command as a user who has no runtime and no network, and whose settings for pip are unusable."""
    if subprocess.run([*NO_NETWORK, "true"]).returncode:
        pytest.skip("this user cannot make a network namespace")
    env = deck.env | {"XDG_DATA_HOME": str(tmp_path / "data"), "PIP_CONSTRAINT": str(tmp_path / "absent")}
    return lambda *command, **options: run(*NO_NETWORK, *command, env=env, cwd=tmp_path, **options)


@pytest.fixture
def have(tmp_path):
    """The server's Python is the tests' own."""
    (path := tmp_path / "have.txt").write_text(run(sys.executable, "-m", "pip", "list", "--format=freeze"))
    return f"HAVE={path}"


def test_a_whole_bundle_needs_only_python(offline, deck, tmp_path):
    names = bundle(tmp_path / "made", "CUDA=none")
    assert "torch" in names
    assert "nvidia_cuda_nvcc" not in names
    folder = (tmp_path / "made").rename(tmp_path / "copied here")
    with zipfile.ZipFile(next(folder.glob("wheels/tunedeck-*"))) as wheel:
        assert {f"tuned/processes/{path.name}" for path in ROOT.glob("tuned/processes/*.*")} <= {*wheel.namelist()}

    run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "bare")
    offline("bare/bin/python", folder / "install.py", "venv")
    offline("venv/bin/tunedeck", "demo")
    assert [job.state for job in deck.client.jobs()] == ["done"] * 3
    assert deck.daemon().cmdline()[0].startswith(str(tmp_path))


def test_a_bundle_for_cuda_uses_the_servers_torch(offline, deck, have, tmp_path):
    assert "torch" not in bundle(tmp_path / "bundle", have, "EXTRAS=dev")
    run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "bare")
    assert "whose packages HAVE listed" in offline("bare/bin/python", "bundle/install.py", "venv", status=1)
    assert not (tmp_path / "venv").exists()

    offline(sys.executable, "bundle/install.py", "venv")
    assert offline("venv/bin/python", "-c", "import torch; print(torch.__file__)").startswith(sys.prefix)
    (nvcc,) = tmp_path.glob("venv/lib/*/site-packages/nvidia/cu13/bin/nvcc")
    (tmp_path / "kernel.cu").write_text("#include <mma.h>\n__global__ void copy(half* a) { a[0] = a[1]; }\n")
    offline(nvcc, "-arch=sm_90", "--cubin", "kernel.cu")

    model = f"{ROOT}/tests/support/torch_models.py:make"
    offline("venv/bin/tunedeck", "submit", model, "--engine", "ansor", "--trials", "4")
    assert deck.done(deck.client.jobs()[0].id).build.verified
    assert deck.daemon().cmdline()[0].startswith(str(tmp_path))
    said = offline("make", "-C", ROOT, "test-gpu", f"VENV={tmp_path}/venv", "PYTEST_ADDOPTS=--collect-only")
    assert "tvm-0.19-cuda is installed" in said


def test_a_bundle_for_another_python_and_cuda_12_replaces_an_earlier_one(have, tmp_path):
    other = "3.13" if sys.version_info[:2] != (3, 13) else "3.11"
    (folder := tmp_path / "bundle").mkdir()
    (folder / "bundle.json").write_text('{"uses_server_packages": false, "packages": ["stale==1"]}')
    (folder / "wheels").mkdir()
    (folder / "wheels/stale-1-py3-none-any.whl").touch()
    listed = tmp_path / "have.txt"
    listed.write_text("\n".join(line for line in listed.read_text().splitlines() if not line.startswith("triton")))
    names = bundle(folder, have, f"PYTHON_VERSION={other}", "CUDA=12")
    assert {"nvidia_cuda_nvrtc_cu12", "triton"} <= names
    assert names.isdisjoint({"stale", "nvidia_cuda_nvrtc"})
    (tvm,) = folder.glob("wheels/xtc_tvm_*")
    assert f"-cp{other.replace('.', '')}-" in tvm.name
