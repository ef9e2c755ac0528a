"""Tasks, candidates, source and partitions for GPUs, none of which needs one. See also test_cuda_compilers.py."""

import functools

import numpy as np
import pytest

from tests.support import models
from tests.support.runtime_runs import checked_by

CUDA, full = "cuda -arch=sm_87", pytest.mark.full

run = functools.partial(checked_by, "for_gpus")


@pytest.mark.parametrize(
    ("engine", "target", "word"),
    [
        pytest.param("metaschedule", "nvidia/nvidia-h100", "__global__", marks=full),
        pytest.param("metaschedule", "metal", "metal_stdlib", marks=full),
        pytest.param("metaschedule", "opencl", "__kernel", marks=full),
        pytest.param("ansor", "metal", "metal_stdlib", marks=full),
        pytest.param("ansor", "opencl", "__kernel", marks=full),
        pytest.param("autotvm", "metal", "metal_stdlib", marks=full),
        pytest.param("autotvm", "opencl", "__kernel", marks=full),
    ],
)
def test_every_kernel_of_a_task_becomes_device_source(tmp_path, engine, target, word):
    found = run("kernels", models.convnet(tmp_path / "model.onnx"), engine, target)
    assert sum(label.startswith("conv2d") and " as " not in label for label in found["sources"]) == 2
    assert all(len(sources) >= 3 and all(word in each for each in sources) for sources in found["sources"].values())
    assert found["tuned"] >= 3


@full
def test_ansor_searches_for_cuda_without_asking_a_gpu(tmp_path):
    found = run("lowered_kernels", models.mlp(tmp_path / "model.onnx"), "ansor", CUDA)
    assert [("threadIdx.x" in text) for text in found.values()] == [True, True]


@pytest.mark.parametrize("engine", ["autotvm", *(pytest.param(each, marks=full) for each in ("ansor", "metaschedule"))])
def test_a_search_repeats_nothing_that_is_in_flight(tmp_path, engine):
    hashes = run("in_flight", models.convnet(tmp_path / "model.onnx"), engine, "opencl")
    assert len(set(hashes)) == len(hashes) > 12


def test_autotvm_s_random_configs_keep_to_the_limits_too(tmp_path):
    assert run("last_resort", models.convnet(tmp_path / "model.onnx"), "autotvm", "opencl") == [True] * 12


def half_product(path):
    half = models.TensorProto.FLOAT16
    nodes = [models.node("MatMul", ["x", "a"], ["h"]), models.node("Softmax", ["h"], ["y"], axis=-1)]
    return models.save(path, nodes, {"x": (half, [16, 64])}, (half, None), a=np.ones((64, 32), "float16"))


@full
@pytest.mark.parametrize("engine", ["metaschedule", "ansor"])
@pytest.mark.parametrize(
    ("library", "make", "operator"),
    [("cudnn", models.convnet, "conv2d"), ("cublas", half_product, "@16"), ("cutlass", half_product, "@16")],
)
def test_a_vendors_library_is_offered_its_operators(tmp_path, engine, library, make, operator):
    model = make(tmp_path / "model.onnx")
    competing = run("offers", model, engine, CUDA, f"{library}:compete")
    contests = [each for each in competing["contests"] if operator in each["name"]]
    assert contests
    assert all(each["library"] == library and operator in " ".join(each["replaces"]) for each in contests)
    assert not any(operator in label for label in run("offers", model, engine, CUDA, f"{library}:offload")["tasks"])


def split_model(path):
    """TVM has no TensorRT pattern for its last operator."""
    nodes = [
        models.node("Conv", ["x", "w"], ["c"], kernel_shape=[3, 3], pads=[1, 1, 1, 1]),
        models.node("Relu", ["c"], ["r"]),
        models.node("ArgMax", ["r"], ["y"], axis=1),
    ]
    return models.save(path, nodes, {"x": (models.FLOAT, [1, 8, 8, 8])}, (models.INT64, None), w=(8, 8, 3, 3))


@full
@pytest.mark.parametrize("engine", ["metaschedule", "ansor"])
def test_tensorrt_takes_its_part_and_the_rest_is_tuned_or_competed_for(tmp_path, engine):
    found = run("offers", split_model(tmp_path / "model.onnx"), engine, CUDA, "tensorrt:offload", "cudnn:compete")
    assert ("tensorrt", "offload") in [(each["library"], each["mode"]) for each in found["contests"]]
    assert found["tasks"]
    assert all("argmax" in label for label in found["tasks"])


@full
def test_a_strided_pointwise_convolution_always_gets_its_space_on_tensor_cores(tmp_path):
    nodes = [models.node("Conv", ["x", "w", "b"], ["y"], strides=[2, 2])]
    inputs = {"x": (models.FLOAT, [1, 128, 28, 28])}
    model = models.save(tmp_path / "model.onnx", nodes, inputs, w=(256, 128, 1, 1), b=(256,))
    assert run("spaces_in_float16", model, "metaschedule", CUDA) == [True] * 100


@full
def test_a_first_round_tries_a_sum_split_two_ways_and_whole(tmp_path):
    model = models.dense(tmp_path / "model.onnx", rows=128, width=384)
    assert run("first_round", model, "metaschedule", "cuda -arch=sm_90") == [
        [True, False],
        [True, False],
        [False, False],
    ]
