"""Timing the framework on a GPU, as far as that goes without one. tests/gpu has the rest."""

import subprocess
import sys

import numpy as np
import onnxruntime
import pytest
import torch

from tests.support import torch_models
from tests.support.deck import ROOT
from tests.support.intakes import intake
from tuned.intake.onnx_on_gpu import CUDA, bound_run
from tuned.wire.errors import Refusal

UUID = "GPU-01010101-0101-0101-0101-010101010101"
FEED = {"x": np.random.default_rng(0).standard_normal((16, 64), dtype="float32")}
without_provider = pytest.mark.skipif(CUDA in onnxruntime.get_available_providers(), reason="onnxruntime has CUDA")
# A driver that was started before the GPU was chosen, and so shows two whatever the variable now says.
STARTED_DRIVER = """
#include <cstring>
extern "C" {
int cuInit(int) { return 0; }
int cuDeviceGetCount(int* count) { *count = 2; return 0; }
int cuDeviceGet(int* device, int number) { *device = number; return 0; }
int cuDeviceGetUuid_v2(char* uuid, int device) { memset(uuid, device, 16); return 0; }
}
"""


@pytest.mark.skipif(torch.version.cuda is not None, reason="this torch has CUDA")
def test_a_torch_without_cuda_says_so_and_is_still_timed(tmp_path):
    with intake(tmp_path) as ours:
        ours.load(f"{torch_models.__file__}:make")
        assert ours.call("use_gpu", uuid=UUID).endswith("is built without CUDA")
        assert ours.call("time") > 0


@without_provider
def test_onnxruntime_without_cuda_names_the_package_and_is_still_timed(tmp_path, dense):
    with intake(tmp_path) as ours:
        ours.load(dense)
        assert "onnxruntime-gpu" in ours.call("use_gpu", uuid=UUID)
        assert ours.call("time") > 0


@pytest.mark.full
def test_a_tvm_model_stays_on_the_cpu(tmp_path):
    kernel = "def make():\n  a = te.placeholder((4,))\n  return [a, te.compute((4,), lambda i: a[i] + 1)]"
    (path := tmp_path / "kernel.py").write_text(f"from tvm import te\n{kernel}")
    with intake(tmp_path) as ours:
        ours.load(f"{path}:make", in_runtime=True)
        assert ours.call("use_gpu", uuid=UUID) == "Tunedeck times plain TVM on the CPU only"


@without_provider
@pytest.mark.filterwarnings("ignore:Specified provider")
def test_a_silent_fall_back_to_the_cpu_is_noticed(dense, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    with pytest.raises(Refusal, match="fell back to the CPU"):
        bound_run(dense, FEED, 1, CUDA, "cuda", 0)


def test_a_bound_call_computes_the_model(dense, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    run = bound_run(dense, FEED, 1, "CPUExecutionProvider", "cpu", 0)  # its session must outlive the binding
    binding, _ = run()
    assert np.allclose(
        binding.copy_outputs_to_cpu()[0], onnxruntime.InferenceSession(dense).run(None, FEED)[0], atol=1e-5
    )


def test_the_gpu_is_found_by_its_uuid_when_cuda_has_already_started(tmp_path):
    build = ["g++", "-shared", "-fPIC", "-xc++", "-", "-o", tmp_path / "libcuda.so.1"]
    subprocess.run(build, input=STARTED_DRIVER, text=True, check=True)

    def find(uuid):
        command = [sys.executable, "-c", f"from tuned.intake import gpu; print(gpu.device_number({uuid!r}))"]
        return subprocess.run(command, cwd=ROOT, env={"LD_LIBRARY_PATH": tmp_path}, capture_output=True, text=True)

    assert find(UUID).stdout == "1\n"
    assert "CUDA_VISIBLE_DEVICES hid" in find(UUID.replace("1", "2")).stderr
