import ml_dtypes
import numpy as np
import pytest

from tuned.worker.measure import kernel_values
from tuned.worker.measure.compare import (
    TOLERANCE,
    Allowance,
    allowance_for_kernel,
    blind_spot,
    mismatch,
    mismatch_with_float64,
)
from tuned.worker.values import Task

VALUES = np.array([100, -100, 0.001, np.nan, np.inf], "float32")


@pytest.mark.parametrize(
    ("tolerance", "count", "times", "is_wrong"),
    [(0.05, 2, 3, False), (0.05, 2, 8, True), (0.05, 200, 3, True), (None, 2, 3, True)],
)
def test_a_kernel_that_rounds_may_have_a_few_values_somewhat_beyond_its_tolerance(tolerance, count, times, is_wrong):
    right = np.ones(10_000, "float32")
    got = right.copy()
    got[:count] += times * 2 * (tolerance or TOLERANCE["float32"])  # it is of a value and the usual size together
    assert bool(mismatch([got], [right], tolerance, [allowance_for_kernel(0, tolerance)])) == is_wrong


def test_rounding_is_not_a_mismatch():
    assert mismatch([VALUES + 0.01], [VALUES]) is None


@pytest.mark.parametrize(
    ("actual", "expected", "said"),
    [
        ([VALUES * 1.01], [VALUES], "differs in 2 of 5"),
        ([np.full(5, np.nan, "float32")], [VALUES], "differs in 4 of 5"),
        ([np.zeros(2, "float32")], [np.array([1e-9, 2e-9], "float32")], "differs in 2 of 2"),
        ([np.array([-3.4e38, 5], "float32")], [np.array([-3.4e38, 1], "float32")], "at worst 5 where 1"),
        ([np.array([1000001])], [np.array([1000000])], "differs in 1 of 1"),
        ([np.zeros((2, 3))], [np.zeros((3, 2))], "has shape (2, 3)"),
        ([], [VALUES], "0 outputs"),
    ],
)
def test_what_is_a_mismatch(actual, expected, said):
    assert said in mismatch(actual, expected)


@pytest.mark.parametrize("fills", [[-1e9], [-1e4], [-100], [-1e4, -2e4, -1e9, -3.4e38], -1e4 * np.arange(1, 40)])
@pytest.mark.parametrize("share", [0.001, 0.5, 0.99])
@pytest.mark.parametrize("added", [False, True])
def test_a_mask_s_fills_excuse_no_error(fills, share, added):
    random = np.random.default_rng(0)
    scores = random.standard_normal(1000)
    masked = np.arange(1000) < share * 1000
    want = np.where(masked, random.choice(fills, 1000) + (scores if added else 0), scores).astype("float32")
    assert mismatch([want + np.where(masked, 0, 0.02).astype("float32")], [want])
    assert mismatch([want + np.float32(1e-4)], [want]) is None


def test_nor_beside_zeros():
    want = np.array([0, -1e9, 0], "float32")
    assert mismatch([want + np.float32(0.1)], [want])


@pytest.mark.parametrize("size", [3, 10, 1000])
def test_large_ordinary_values_are_no_fills(size):
    for seed in range(200):
        want = 500 * np.random.default_rng(seed).standard_normal(size).astype("float32")
        assert mismatch([want + 5e-4 * np.abs(want).mean()], [want]) is None


def test_bfloat16_has_a_tolerance():
    want = np.linspace(-2, 2, 64).astype(ml_dtypes.bfloat16)
    assert mismatch([(want.astype("float32") * 1.02).astype(want.dtype)], [want]) is None
    assert "differs" in mismatch([(want.astype("float32") * 1.3).astype(want.dtype)], [want])


def test_a_small_multiple_of_the_framework_s_own_error_is_allowed():
    exact, own, other = np.random.default_rng(0).standard_normal((3, 1000))
    framework = (exact + 0.01 * own).astype("float32")
    assert mismatch_with_float64([exact + 0.02 * other], [framework], [exact]) is None
    assert mismatch_with_float64([exact + 0.1 * other], [framework], [exact])
    assert mismatch_with_float64([exact + 0.02 * other], [exact.astype("float32")], [exact])


def test_one_value_that_the_framework_gets_wrong_does_not_excuse_all():
    exact = np.linspace(1, 2, 1000)
    framework = np.where(exact == 1, 2, exact).astype("float32")
    assert mismatch_with_float64([np.where(exact == 2, 3, exact)], [framework], [exact]) is None
    assert mismatch_with_float64([exact * 1.01], [framework], [exact])


@pytest.mark.parametrize(
    ("got", "framework", "exact", "is_right", "keeps_nan"),
    [
        (np.nan, 1, np.nan, True, True),
        (1, 1, np.nan, True, True),
        (np.nan, np.inf, 1e30, True, True),
        (np.nan, 1, 1, False, True),
        (-np.inf, np.inf, np.inf, False, True),
        (0, np.nan, np.nan, False, False),
    ],
)
def test_where_values_are_not_finite(got, framework, exact, is_right, keeps_nan):
    got, framework, exact = ([np.array([each, 1], "float32")] for each in (got, framework, exact))
    assert (mismatch_with_float64(got, framework, exact) is None) == is_right
    assert (mismatch(got, framework, None, [Allowance(only_nan=True)], exact) is None) == keeps_nan


RAMP, ZEROS, NANS = np.arange(4.0), np.zeros(4), np.full(4, np.nan)


@pytest.mark.parametrize(
    ("references", "own_data", "said"),
    [
        ([[RAMP]], False, None),
        ([[np.array(1.0)], [np.array(2.0)]], False, None),
        ([[RAMP, np.ones(4), np.zeros(4, "int64"), np.zeros(0)]], False, None),
        ([[np.array(-11, "float16")], [np.array(-11.1, "float16")]], False, None),
        ([[RAMP, ZEROS]], True, None),
        ([[RAMP, ZEROS]], False, "output 1 is 0 throughout"),
        ([[RAMP, NANS]], True, "output 1 is NaN or infinite throughout"),
        ([[ZEROS], [ZEROS]], True, "output 0 is 0 throughout"),
        ([[np.array(7)], [np.array(7)]], True, "output 0 is 7 throughout"),
        ([[(1e6 + RAMP).astype("float32")]], True, "output 0 is 1e+06 throughout"),
    ],
)
def test_which_references_could_not_show_a_fault(references, own_data, said):
    assert blind_spot(references, own_data) == said


def test_tvm_s_winograd_is_not_held_to_the_nan_of_its_plain_schedule():
    def takes_nan(label, **more):
        return kernel_values.takes_nan(Task("conv", "key", 1, None, [], None, label, "", **more), [((4,), "float32")])

    assert takes_nan("conv2d 32→32 3x3") and takes_nan("conv2d as winograd", constructed=True)
    assert not takes_nan("conv2d 32→32 3x3 as winograd")
