import numpy as np
import pytest

from tests.support.models import FLOAT, node, save
from tests.support.retrained import network
from tuned.intake.same_graph import difference

X = {"x": (FLOAT, [4, 4])}


@pytest.fixture
def files(tmp_path):
    """The job's model, and the new one."""
    for name in ("job", "new"):
        (tmp_path / name).mkdir()
    return tmp_path / "job/model.onnx", tmp_path / "new/model.onnx"


def _told(job, new):
    return difference(job.parent, new.parent)


def test_weights_and_scalars_are_no_part_of_a_graph(files):
    assert _told(network(files[0], 0), network(files[1], 1, scale=3)) is None


def test_weights_that_were_equal_and_stored_once_may_come_apart(files):
    products = [node("MatMul", ["x", "a"], ["h"]), node("MatMul", ["h", "b"], ["y"])]
    job = save(files[0], [node("Identity", ["a"], ["b"]), *products], X, a=(4, 4))
    assert _told(job, save(files[1], products, X, a=(4, 4), b=(4, 4))) is None


def test_another_operator_is_named(files):
    told = _told(network(files[0], 1), network(files[1], 1, activation="Tanh"))
    assert told == (
        "it has Tanh (output r) where the job's has Relu (output r). "
        "In all it has 1 Tanh for the job's 0, 0 Relu for the job's 1"
    )


@pytest.mark.parametrize(
    ("jobs", "own", "told"),
    [
        (node("Softmax", ["h"], ["y"], axis=0), node("Softmax", ["h"], ["y"], axis=1), "axis of Softmax"),
        (node("Add", ["h", "x"], ["y"]), node("Add", ["h", "h"], ["y"]), "reads other tensors"),
        (node("ReduceSum", ["h", "zero"], ["y"]), node("ReduceSum", ["h", "one"], ["y"]), "has the numbers [1]"),
        (node("Identity", ["h"], ["y"]), node("Identity", ["x"], ["y"]), "the output y reads other tensors"),
    ],
)
def test_attributes_axes_and_wiring_count(files, jobs, own, told):
    axes = {"zero": np.array([0]), "one": np.array([1])}
    job, new = (
        save(path, [node("Relu", ["x"], ["h"]), last], X, **axes) for path, last in zip(files, (jobs, own), strict=True)
    )
    assert told in _told(job, new)
