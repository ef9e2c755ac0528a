"""Layers as calls of cuBLASLt and cuDNN: what is fused, and the results on the stand-ins."""

import tomllib
from dataclasses import replace

import pytest

from tests.support.deck import ROOT
from tests.support.gpus import Gpus
from tests.support.library_problems import LIBRARY_PROBLEMS
from tests.support.problems import PROBLEMS
from tests.support.triton_checks import LIMITS, checked_runs
from tests.support.vendor_libraries import library_path
from tuned.compiler.backends.triton.backend import TritonBackend
from tuned.compiler.backends.triton.gpu import gpu_of
from tuned.compiler.backends.vendor.cublas import CublasBackend
from tuned.compiler.backends.vendor.cudnn import CudnnBackend
from tuned.compiler.backends.vendor.libraries import LIBRARIES
from tuned.compiler.backends.vendor.steps import Steps
from tuned.compiler.ir.layers import Policy
from tuned.processes import runtimes
from tuned.worker.compile.cuda import toolkits

ALL = PROBLEMS | LIBRARY_PROBLEMS
BACKENDS = {kind.name: kind(TritonBackend(gpu_of(90))) for kind in (CublasBackend, CudnnBackend)}


def taken(library, dtype):
    return [kind for kind, make in ALL.items() if any(BACKENDS[library].designs(make(dtype)))]


def test_each_library_takes_only_the_layers_that_it_can_compute():
    convolutions = {"convolution", "stem", "grouped", *(kind for kind in LIBRARY_PROBLEMS if "convolution" in kind)}
    products = {"matmul", "one_row", "batch_matmul", "scores_of_heads", *(kind for kind in ALL if "linear" in kind)}
    assert set(taken("cublas", "float16")) == products | {"pointwise_with_silu"}
    assert set(taken("cudnn", "float32")) == convolutions | {"pointwise_with_silu"}
    assert set(taken("cudnn", "float16")) == convolutions | {"pointwise_with_silu", "plain_attention"}


@pytest.mark.parametrize(
    ("library", "kind", "dtype", "fused", "own_kernels"),
    [
        ("cublas", "linear_with_residual", "float32", "bias residual relu", (0, 0)),
        ("cublas", "linear_with_tanh_gelu", "float16", "bias gelu_tanh", (0, 0)),
        ("cublas", "linear_with_tanh_gelu", "float32", "bias", (0, 1)),
        ("cublas", "matmul", "float32", "bias", (0, 1)),
        ("cublas", "linear_to_float32", "bfloat16", "bias", (0, 0)),
        ("cublas", "linear_with_positions", "float32", "", (0, 1)),
        ("cublas", "linear_that_uses_its_sums_twice", "float32", "", (0, 1)),
        ("cublas", "linear_of_a_slice", "float16", "", (0, 0)),
        ("cublas", "scores_of_heads", "float16", "scale", (0, 0)),
        ("cublas", "batch_matmul", "float32", "scale", (1, 0)),
        ("cudnn", "convolution_with_residual", "float16", "bias residual relu", (0, 0)),
        ("cudnn", "pointwise_with_silu", "float32", "bias", (0, 1)),
        ("cudnn", "convolution", "float32", "", (0, 1)),
        ("cudnn", "stem", "float16", "", (1, 0)),
    ],
)
def test_our_kernels_do_only_what_the_library_cannot(library, kind, dtype, fused, own_kernels):
    backend = BACKENDS[library]
    problem = ALL[kind](dtype)
    design = backend.design_type()
    steps = Steps(backend.arguments(problem, design))
    epilogue = backend.call(problem, design, steps).epilogue
    parts = {"scale": epilogue.scale != 1, "bias": epilogue.bias, "residual": epilogue.residual}
    parts[epilogue.activation] = epilogue.activation != "none"
    assert [name for name, is_there in parts.items() if is_there] == fused.split()
    assert (len(steps.before), len(steps.after)) == own_kernels


@pytest.mark.parametrize(("library", "kind"), [("cublas", "matmul"), ("cudnn", "convolution")])
def test_tf32_is_offered_only_if_the_policy_allows_it(library, kind):
    def precisions(dtype, allowed):
        problem = replace(ALL[kind](dtype), policy=Policy(allowed))
        return {design.precision for design, _ in BACKENDS[library].designs(problem)}

    assert precisions("float32", "float32") == precisions("float16", "float16") == {"float32"}
    assert precisions("float32", "tf32") == {"float32", "tf32"}


def test_a_wheel_requires_the_versions_that_the_extra_installs():
    extra = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]["vendor"]
    assert {each.package + each.versions for each in LIBRARIES.values()} < set(extra)


@pytest.mark.full
@pytest.mark.parametrize("library", BACKENDS)
@pytest.mark.parametrize("runtime", [runtimes.DEFAULT, runtimes.MANAGED_CUDA])
def test_every_layer_that_a_library_takes_is_right(driver, vendor_packages, cuda_runtime, tmp_path, library, runtime):
    cases = [{"kind": kind, "dtype": dtype} for dtype in LIMITS if dtype != "tf32" for kind in taken(library, dtype)]
    rounding = {"dtype": "float32", "precision": "tf32", "changes": [{"unit": "tf32"}]}
    cases += [rounding | {"kind": kind} for kind in taken(library, "float32")]
    gpus = Gpus(driver, tmp_path, "NVIDIA H100")
    env = gpus.env | {"GPUS_ARCH": "90", "LD_LIBRARY_PATH": library_path(vendor_packages, driver)}
    runs = checked_runs(90, cases, gpus.uuids[0], env, runtimes.find(runtime), library=library)
    assert len(runs) == len(cases)
    assert all(each["error"] > 1e-5 for each in runs if each["narrowest"] == "tf32")


@pytest.mark.parametrize(
    ("library", "kind"), [("cublas", "linear_with_residual"), pytest.param("cudnn", "stem", marks=pytest.mark.full)]
)
def test_under_tvm_0_19_a_kernel_loads_again_and_keeps_its_plan(
    driver, vendor_packages, cuda_runtime, tmp_path, library, kind
):
    """The library is among the packages that the daemon lends."""
    gpus = Gpus(driver, tmp_path, "NVIDIA H100")
    env = gpus.env | {"GPUS_ARCH": "90", toolkits.PACKAGES_VARIABLE: str(vendor_packages / "nvidia")}
    (run,) = checked_runs(90, [{"kind": kind, "dtype": "float32"}], gpus.uuids[0], env, cuda_runtime, library=library)
    assert run["has_shared_plans"]
