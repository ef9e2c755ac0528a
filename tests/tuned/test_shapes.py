"""What a job of one shape has, a job of several has too, and each weight is still stored once."""

import numpy as np
import pytest

from tests.support import front_door, models, served
from tests.support.deck import ENGINES, codes
from tuned.processes import runtimes

RELAY = ("ansor", "autotvm")
HANDICAP = """
from tuned.jobs.build import engine_layers
from tuned.rules import choices
own_ms = choices._own_ms
choices._own_ms = lambda task: 1000 if task.constructed and task.label.endswith({!r}) else own_ms(task)
choices.is_faster = lambda theirs, ours, _: ours[0] >= 1000
engine_layers.is_faster = lambda *_: True
"""


def products(path):
    """Each weight is 4 MB, so a second copy of either is over the size limit."""
    nodes = [models.node("MatMul", ["x", "a"], ["h"]), models.node("Relu", ["h"], ["r"])]
    nodes.append(models.node("MatMul", ["r", "b"], ["y"]))
    return models.save(path, nodes, {"x": (models.FLOAT, ["batch", 512])}, a=(512, 2048), b=(2048, 512))


def convolution(path, channels):
    nodes = [models.node("Conv", ["x", "w"], ["h"], pads=[1] * 4), models.node("Relu", ["h"], ["y"])]
    return models.save(path, nodes, {"x": (models.FLOAT, [1, channels, "side", 16])}, w=(channels, channels, 3, 3))


def lstm(path, steps=6, width=256):
    nodes = [models.node("LSTM", ["x", "w", "r"], ["y"], hidden_size=width)]
    gates = (1, 4 * width, width)
    return models.save(path, nodes, {"x": (models.FLOAT, [steps, 2, width])}, w=gates, r=gates)


def tuned_build(deck, job):
    build = deck.client.build(job.id, tuned=True, wait=True)
    assert (build.delivered, build.verified) == ("tuned", True)
    assert "oversize_library" not in codes(build)
    return build


@pytest.mark.full
@pytest.mark.parametrize("engine", ENGINES)
def test_each_shape_offloads_to_a_library_and_they_share_its_weights(deck, tmp_path, engine):
    model = products(tmp_path / "model.onnx")
    job = deck.done(deck.submit(model, dims={"batch": [2, 8]}, engine=engine, libraries=["openblas:offload"], trials=2))
    build = deck.client.get_build(job.build.id)
    assert build.verified and "oversize_library" not in codes(build)
    assert [(each.frequency, each.winner) for each in build.contests] == [(0.5, "library")] * 4
    assert [kernel.ms > 0 for kernel in build.kernels if kernel.library] == [True] * 4
    requests = [{"x": np.random.default_rng(0).random((rows, 512), "float32")} for rows in (2, 7)]
    answers = served.served(runtimes.find(job.runtime).python, build.path, requests, tmp_path)
    for inputs, answer in zip(requests, answers, strict=True):
        served.assert_same(answer, served.expected(model, inputs))


@pytest.mark.full
@pytest.mark.parametrize("engine", ENGINES)
def test_a_library_competes_in_each_shape_within_the_size_limit(deck, tmp_path, engine):
    model = products(tmp_path / "model.onnx")
    job = deck.done(deck.submit(model, dims={"batch": [1, 64]}, engine=engine, libraries=["openblas"], trials=8))
    build = tuned_build(deck, job)
    contests = [each for each in build.contests if each.library == "openblas"]
    assert len(contests) == 4 and all(each.library_ms and each.tuned_ms for each in contests)
    assert [each.winner for each in contests[:2]] == [each.winner for each in contests[2:]]
    assert sum(bool(kernel.library) for kernel in build.kernels) == sum(e.winner == "library" for e in contests)
    assert any(each.library == engine for each in build.contests) == (engine in RELAY)


@pytest.mark.full
@pytest.mark.parametrize(
    ("engine", "slow", "max_size", "built"),
    [
        *((engine, ("@2", "@8"), None, [True, True]) for engine in RELAY),
        ("autotvm", "@8", None, [False, False]),
        ("autotvm", "@8", 2.2, [False, True]),
    ],
)
def test_the_engine_gets_a_layer_in_every_shape_or_where_there_is_room(deck, tmp_path, engine, slow, max_size, built):
    """The daemon takes our kernels for the `slow` shapes to need a second."""
    deck.start_with(HANDICAP.format(slow))
    model = models.dense(tmp_path / "model.onnx", rows="batch", width=1024)
    settings = {"engine": engine, "graph": {"max_size": max_size}, "tasks": {"only": ["dense"]}, "trials": 16}
    job = deck.done(deck.submit(model, dims={"batch": [2, 8]}, **settings))
    build = deck.client.build(job.id, tuned=True, wait=True)
    assert build.verified
    assert [each.won_by == engine for each in build.contests] == built
    assert sum(kernel.backend == "cpu" for kernel in build.kernels) == built.count(False)
    assert round(build.size_bytes / 2**22) == len(set(built))


@pytest.mark.full
def test_ansor_builds_each_shape_by_winograd_s_method_from_one_copy_of_the_weight(deck, tmp_path):
    model = convolution(tmp_path / "model.onnx", 64)
    settings = {"engine": "ansor", "graph": {"layers": False}, "tasks": {"only": ["winograd"]}, "trials": 6}
    job = deck.done(deck.submit(model, dims={"side": [8, 16, 20]}, **settings))
    alternatives = {task.index for task in job.tasks if task.alternative_to is not None}
    assert len(alternatives) == 2  # the tall image has none, and keeps the plain weight
    build = tuned_build(deck, job)
    assert build.size_bytes < 2 * 4 * 64 * 64 * 9 * 4
    assert {kernel.task for kernel in build.kernels if kernel.source == "tuned"} == alternatives


@pytest.mark.full
@pytest.mark.parametrize("engine", ["metaschedule", "autotvm"])
def test_a_build_of_several_shapes_tries_runners_up(deck, tmp_path, engine):
    deck.start_with("from tuned.rules import finalists; finalists.TIME_SHARE = 10")  # as after long tuning
    model = products(tmp_path / "model.onnx")
    job = deck.done(deck.submit(model, dims={"batch": [64, 128]}, engine=engine, trials=48, threads=1))
    assert "runners-up" in deck.log(job.id)
    assert job.build.verified and "oversize_library" not in codes(job.build)


def test_an_untuned_relay_build_stores_a_weight_once_for_all_steps(tmp_path):
    front_door.take_in(lstm(tmp_path / "model.onnx", steps=4, width=160), folder := tmp_path / "job", "autotvm")
    assert [each["fault"] for each in front_door.built("autotvm", [folder])] == [None]
    assert (folder / "model.so").stat().st_size < 1.4 * 2 * 4 * 160 * 160 * 4


@pytest.mark.full
@pytest.mark.parametrize("layers", [True, False], ids=["layers", "no layers"])
@pytest.mark.parametrize("engine", RELAY)
def test_an_lstm_s_weights_are_stored_once(deck, tmp_path, engine, layers):
    job = deck.done(deck.submit(lstm(tmp_path / "model.onnx"), engine=engine, graph={"layers": layers}, trials=8))
    assert any(task.constructed for task in job.tasks) == layers
    weight_bytes = 2 * 4 * 256 * 256 * 4
    untuned = deck.client.job_folder(job.id) / "untuned" / "model.so"
    for size in (untuned.stat().st_size, tuned_build(deck, job).size_bytes):
        assert weight_bytes < size < 1.25 * weight_bytes
