"""CUDA builds in a service on the stand-in driver: one graph, no allocation, DLPack, streams and forks."""

import json
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest

from tests.support import gpu_builds, served
from tests.support.deck import ROOT
from tests.support.gpus import Gpus
from tuned.worker.serving.machine import require_gpu

full = pytest.mark.full
AS_ONE_GRAPH = ("one_graph", "no_copy_to_the_host")
CARRY = """
import sys, pathlib
from tuned.worker.compile.linking import Linker
from tuned.worker.services import runtime_kit
target = {"kind": "cuda", "host": {"kind": "llvm", "mtriple": sys.argv[2] + "-linux-gnu"}}
runtime_kit.write(pathlib.Path(sys.argv[1]), target, Linker(), [])
"""
CAPTURE = """
import sys, numpy as np
from tuned.worker.executors.runtime_device import LocalDevice
from tuned.worker.measure.build_runs import CapturedLibrary
library = CapturedLibrary(sys.argv[1] + "/model.so", ["ids", "mask"], LocalDevice("cuda"))
for ids in np.arange(8).reshape(2, 2, 2):
    library.set_inputs([ids, ids * 0 + 1])
    library.run()
assert library.seconds() > 0
np.save(sys.argv[1] + "/tokens.npy", library.outputs()[0])
"""


@pytest.fixture(scope="module")
def env(driver, tmp_path_factory):
    gpus = Gpus(driver, tmp_path_factory.mktemp("gpus"), "NVIDIA T4")
    return os.environ | gpus.env | {"CUDA_VISIBLE_DEVICES": gpus.uuids[0]}


@pytest.fixture(scope="module")
def build(env, tmp_path_factory):
    folder = tmp_path_factory.mktemp("builds")

    def of_kind(kind):
        if not (folder / kind).exists():
            subprocess.run([sys.executable, "-m", gpu_builds.__name__, folder, kind], env=env, cwd=ROOT, check=True)
        return folder / kind

    return of_kind


@pytest.fixture(scope="module")
def runtime(env, tmp_path_factory):
    folder = tmp_path_factory.mktemp("carried") / "runtime"
    subprocess.run([sys.executable, "-c", CARRY, folder, os.uname().machine], env=env, cwd=ROOT, check=True)
    return folder


def assert_right(folder, scratch, env):
    requests = [served.request(*size) for size in ((2, 2), (1, 3), (5, 4))]
    for inputs, answer in zip(requests, served.served(sys.executable, folder, requests, scratch, env), strict=True):
        served.assert_same(answer, gpu_builds.expected(**inputs))


def test_a_request_is_one_graph_on_tensors_that_stay_on_the_gpu(build, env, tmp_path):
    assert_right(build("plain"), tmp_path, env)
    served.assert_serves_on_gpu(sys.executable, build("plain"), env, *AS_ONE_GRAPH, "storage_is_its_own")


@full
@pytest.mark.parametrize("kind", ["reads_on_host", "own_graphs"])
def test_a_build_that_cannot_be_captured_is_served_all_the_same(build, env, tmp_path, kind):
    assert_right(build(kind), tmp_path, env)
    served.assert_serves_on_gpu(sys.executable, build(kind), env)


@full
@pytest.mark.parametrize("kind", ["plain", "reads_on_host", "own_graphs"])
def test_a_carried_runtime_serves_python_and_c_on_the_gpu(build, runtime, env, tmp_path, kind):
    folder = shutil.copytree(build(kind), tmp_path / "build")
    shutil.copytree(runtime, folder / "runtime")
    assert_right(folder, tmp_path, env)
    served.assert_serves_on_gpu(sys.executable, folder, env, *(AS_ONE_GRAPH if kind == "plain" else ()))
    served.assert_serves_on_gpu_from_c(folder, env, is_one_graph=kind == "plain")


@full
def test_a_job_s_capture_refuses_a_model_that_reads_on_the_host_and_takes_a_released_graph(build, env):
    def captured(kind):
        command = [sys.executable, "-c", CAPTURE, build(kind)]
        return subprocess.run(command, env=env, cwd=ROOT, capture_output=True, text=True)

    assert "would make the legacy stream depend on a capturing" in captured("reads_on_host").stderr
    ids = np.arange(4, 8).reshape(2, 2)
    for kind in ("plain", "own_graphs"):
        assert (done := captured(kind)).returncode == 0, done.stderr
        np.testing.assert_allclose(np.load(build(kind) / "tokens.npy"), gpu_builds.expected(ids, ids)["tokens"], 1e-6)


ARCHITECTURES = [
    ("sm_80", "tvm", "8.6", "9.0"),
    ("sm_86", "tvm", "8.6", "8.0"),
    ("sm_100a", "tvm", "10.0", "10.3"),
    ("sm_100", "tvm", "10.3", "12.0"),
    ("sm_80", "triton", "8.9", "9.0"),
    ("sm_100", "triton", "10.0", "10.3"),
    ("sm_120", "triton", "12.0", "12.1"),
]


@pytest.mark.parametrize(("arch", "backend", "runs_on", "not_on"), ARCHITECTURES)
def test_a_build_runs_on_later_gpus_of_its_generation_unless_its_kernels_are_tied(arch, backend, runs_on, not_on):
    manifest = {"target": {"arch": arch}, "kernels": [{}, {"backend": backend}]}
    require_gpu(manifest, runs_on)
    with pytest.raises(OSError, match=f"for a GPU of {arch}, and this one is sm_{not_on.replace('.', '')}"):
        require_gpu(manifest, not_on)


@full
def test_c_takes_and_refuses_the_same_gpus(build, runtime, env, tmp_path):
    folder = shutil.copytree(build("plain"), tmp_path / "build")
    shutil.copytree(runtime, folder / "runtime")
    manifest = json.loads((folder / "manifest.json").read_text())
    for arch, backend, *capabilities in ARCHITECTURES:
        changes = {"target": manifest["target"] | {"arch": arch}, "kernels": [{}, {"backend": backend}]}
        (folder / "manifest.json").write_text(json.dumps(manifest | changes))
        taken, refused = (
            served.in_c(folder, served.request(2, 2), tmp_path, env | {"GPUS_ARCH": each.replace(".", "")})
            for each in capabilities
        )
        assert "NO_BINARY_FOR_GPU" in taken  # it gets as far as the kernels, which are for sm_75
        assert f"for a GPU of {arch}" in refused
