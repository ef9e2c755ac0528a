"""A decoder with open sizes, from its normal form to its library."""

import json
import subprocess
import sys

import pytest

from tests.support.deck import ROOT


@pytest.fixture(scope="module")
def decoder(tmp_path_factory):
    command = [sys.executable, "-m", "tests.support.open_decoder", tmp_path_factory.mktemp("decoder")]
    return json.loads(subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, check=True).stdout)


def test_it_is_right_from_an_empty_cache_to_its_bounds(decoder):
    assert decoder["notes"] == []
    assert max(decoder["errors"]) < 1e-4


def test_its_layers_share_one_attention_kernel_that_reads_the_cache_in_place(decoder):
    assert decoder["layers"] == {"lookup 1x32": 1, "matmul 32→32": 2, "attention 1x32 @1x61": 2, "matmul 32→30000": 1}


def test_a_trial_runs_the_layer_that_it_is_checked_against(decoder):
    assert decoder["as_defined"] == [True] * 4


def test_a_table_that_is_tied_to_a_product_is_stored_once(decoder):
    assert 1 < decoder["size"] < 1.3


def test_sixty_sizes_take_no_more_memory_than_a_few(decoder):
    assert decoder["growth"] < 8 * 300 * 30000 * 4  # a few of its largest results


def test_the_library_itself_refuses_a_size_beyond_its_bounds(decoder):
    assert "outside the bounds" in decoder["refusal"]


@pytest.mark.full
@pytest.mark.timeout(900)
def test_random_graphs_agree_with_onnx_runtime_at_random_sizes():
    command = [sys.executable, "-m", "tests.support.random_open_builds", "0", "60"]
    *faults, kinds = subprocess.run(
        command, cwd=ROOT, stdout=subprocess.PIPE, check=True, text=True
    ).stdout.splitlines()
    assert faults == []
    assert kinds == "Attention BatchMatmul Columns Concat Depthwise Matmul Rows"
