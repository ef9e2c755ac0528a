import functools
import statistics

import pytest

from tests.support import models
from tests.support.runtime_runs import checked_by

in_runtime = functools.partial(checked_by, "in_runtime")


@pytest.mark.parametrize("tuner", ["xgb", "ga", "random", "grid"])
def test_every_autotvm_tuner_resumes_and_tries_each_config_once(tmp_path, tuner):
    found = in_runtime("search", models.dense(tmp_path / "model.onnx", 2, 4), "autotvm", tuner)
    assert found["space"] > 60
    assert sorted(found["tried"]) == list(range(found["space"]))
    assert (found["tried"] == sorted(found["tried"])) == (tuner == "grid")
    assert found["fitted"] == (tuner == "xgb")


@pytest.mark.parametrize("engine", ["metaschedule", "ansor"])
def test_a_stored_schedule_gives_the_program_that_was_timed(tmp_path, engine):
    hashes = in_runtime("replay", models.dense(tmp_path / "model.onnx"), engine)
    assert len(hashes) == 8
    assert all(proposed == replayed for proposed, replayed in hashes)


@pytest.mark.parametrize("engine", ["metaschedule", "ansor"])
def test_the_cost_model_steers_the_search(tmp_path, engine):
    well_above_random, guided = in_runtime("guidance", models.dense(tmp_path / "model.onnx"), engine)
    assert guided > well_above_random


def test_ansor_survives_a_sample_with_no_valid_state(tmp_path):
    model = models.single(tmp_path / "model.onnx", "Softmax", (1, 12, 128, 128))
    assert set(in_runtime("small_samples", model, "ansor")) == {0, 1}


@pytest.mark.parametrize("engine", ["metaschedule", "ansor"])
def test_a_search_starts_from_tiles_that_suit_the_cpu_and_steps_from_its_best(tmp_path, engine):
    found = in_runtime("descent", models.dense(tmp_path / "model.onnx", 48, 192), engine)
    assert min(found["fast"][:4]) > 0.6 > statistics.median(found["stock"])
    assert found["same"]
    assert found["steps"] == [True] * 6


def test_so_does_autotvm_s_xgb_tuner(tmp_path):
    vectors, distances = in_runtime("knob_descent", models.dense(tmp_path / "model.onnx", 48, 192), "autotvm")
    assert 8 <= vectors < 32
    assert distances[-3:] == [1, 1, 1]


def test_autotvm_tries_a_convolution_s_first_block_with_its_window_unrolled_and_without(tmp_path):
    first, second, *_ = in_runtime("first_knobs", models.convolution(tmp_path / "model.onnx"), "autotvm")
    assert {first.pop("unroll_kw"), second.pop("unroll_kw")} == {True, False}
    assert first == second


def test_autotvm_s_fast_search_leaves_out_what_would_take_too_long_to_compile(tmp_path):
    copies = in_runtime("unrolling", models.dense(tmp_path / "model.onnx", 64, 256), "autotvm")
    assert 512 <= max(copies["fast"]) <= 1024 < max(copies["stock"])


@pytest.mark.parametrize("engine", ["metaschedule", "ansor"])
def test_polynomials_stand_in_for_the_c_library(engine):
    found = in_runtime("polynomials", "", engine)
    assert found.pop("nested") < 100_000
    assert found == {name: [False, True] for name in ("exp", "erf", "tanh", "sigmoid")}


def test_relay_lists_its_build_flags_once(tmp_path):
    fetched, wanted = in_runtime("flag_fetches", models.dense(tmp_path / "model.onnx"), "autotvm")
    assert fetched == 1 < wanted


def test_a_batch_norm_is_folded_into_the_convolution_before_it(tmp_path):
    model = models.normalized(tmp_path / "model.onnx")
    assert "conv2d 4→16 3x3 @6x6 +add" in in_runtime("labels", model, "metaschedule")
