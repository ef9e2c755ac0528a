"""The PTX of Triton's kernels, on the stand-in driver, gives their layers' results."""

import math

import pytest

from tests.support.gpus import Gpus
from tests.support.problems import PROBLEMS
from tests.support.triton_checks import MULTIPLYING, checked_runs

full = pytest.mark.full


@pytest.fixture
def run(driver, tmp_path):
    gpus = Gpus(driver, tmp_path, "NVIDIA H100")

    def run(arch, cases, runtime=None):
        return checked_runs(arch, cases, gpus.uuids[0], gpus.env | {"GPUS_ARCH": str(arch)}, runtime)

    return run


def test_each_kind_of_layer_is_right(run):
    cases = [{"kind": kind, "dtype": "float32"} for kind in PROBLEMS]
    large = {"rows": 64, "columns": 64, "depth": 32, "warps": 4}  # from which Hopper's warps multiply together
    cases += [{"kind": kind, "dtype": "float16", "changes": [large]} for kind in ("convolution", "attention")]
    cases += [{"kind": "matmul", "dtype": "bfloat16", "changes": [large | {"splits": 3}]}]
    assert len(run(90, cases)) == len(cases)


def test_nan_and_infinity_spread_as_they_do_in_float64(run):
    special = [math.nan, math.inf, -math.inf]
    kinds = ("convolution", "max_pooling", "row_maxima", "transpose", "masked_attention")
    cases = [{"kind": kind, "special": special} for kind in kinds]
    run(80, [case | {"dtype": "float32"} for case in cases])


def test_tvm_0_19_launches_them_with_a_borrowed_triton(run, cuda_runtime):
    """The first design has a workspace, and more shared memory than a launch gets without asking."""
    large = {"rows": 128, "columns": 128, "depth": 64, "warps": 8, "stages": 3, "splits": 3}
    cases = [{"kind": "matmul", "dtype": "bfloat16", "changes": [large]}, {"kind": "quantize", "dtype": "float32"}]
    assert len(run(90, cases, cuda_runtime)) == len(cases)


def test_a_definition_keeps_a_nan_that_tvm_0_19_rounds_to_bfloat16(run, cuda_runtime):
    case = {"kind": "concat", "dtype": "float32", "output": "bfloat16", "plain": True}
    run(80, [case | {"special": [math.nan, math.inf, -math.inf]}], cuda_runtime)


@full
@pytest.mark.parametrize("dtype", ["float32", "float16", "bfloat16"])
def test_under_tvm_0_19_each_kind_of_layer_and_its_definition_are_right(run, cuda_runtime, dtype):
    cases = [{"kind": kind, "dtype": dtype, "plain": plain} for kind in PROBLEMS for plain in (False, True)]
    assert len(run(90, cases, cuda_runtime)) == len(cases)


@full
def test_blocks_in_bands_cover_every_tile(run):
    changes = [{"rows": 16, "columns": 32, "band": band} for band in (2, 4, 5, 16)]
    assert len(run(80, [{"kind": "matmul", "dtype": "float16", "changes": changes}])) == len(changes)


@full
@pytest.mark.timeout(1800)
@pytest.mark.parametrize("arch", [80, 90, 120])
@pytest.mark.parametrize("dtype", ["float32", "float16", "bfloat16"])
def test_many_designs_are_right(run, arch, dtype):
    runs = run(arch, [{"kind": kind, "dtype": dtype, "drawn": 3} for kind in PROBLEMS])
    assert any(each["design"]["splits"] > 1 for each in runs)


@full
@pytest.mark.parametrize("precision", ["tf32", "float16", "bfloat16"])
def test_float32_factors_are_rounded_only_by_the_designs_that_say_so(run, precision):
    runs = run(90, [{"kind": kind, "dtype": "float32", "precision": precision, "drawn": 1} for kind in MULTIPLYING])
    assert {each["kind"] for each in runs if each["error"] > 1e-4} == set(MULTIPLYING)
