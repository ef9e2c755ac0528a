import pytest

from tuned.rules.identity import difference
from tuned.wire.intake import Fingerprint, Identity

JOBS = Fingerprint("torch 1", "graph", {"table": "a", "head": "b", "val_1": "c"})


def loaded(exporter="torch 1", graph="graph", has_same_outputs=True, **weights):
    return Identity(False, True, has_same_outputs, Fingerprint(exporter, graph, JOBS.weights | weights), JOBS)


@pytest.mark.parametrize(
    ("found", "told"),
    [
        (loaded(), None),
        (loaded(table="z"), "its weights differ"),
        (loaded(table="b"), "its weights differ"),
        (loaded(val_1="z"), "its weights differ"),
        (loaded(graph="other"), "its graph differs"),
        (loaded(has_same_outputs=False), "its outputs differ"),
        (loaded("torch 2", "other", val_1="z"), None),
        (loaded("torch 2", "other", table="z"), "its weights differ"),
    ],
)
def test_another_exporter_may_change_the_graph_but_no_named_weight(found, told):
    assert difference(found, True) == told


def test_only_the_weights_that_a_seed_decides_are_left_out():
    assert difference(loaded(head="y", has_same_outputs=False), False, loaded(head="z")) is None
    assert difference(loaded(head="y", table="x"), False, loaded(head="z", table="x")) == "its weights differ"
