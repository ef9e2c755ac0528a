import math
import random

import pytest

from protocol.errors import TunedeckError
from protocol.spec import ModelSpec, ShapeSpec, parse_dim
from tuned.jobs.submit import traffic
from tuned.rules.sizing import sizing_of


def sizing(shapes=(), **dims):
    return sizing_of(ModelSpec(path="m", dims=dims, shapes=list(shapes)))


def mean_work(shapes):
    total = sum(each.frequency for each in shapes)
    return sum(math.prod(each.dims.values()) * each.frequency for each in shapes) / total


def test_a_few_sizes_stand_for_a_range_in_which_each_doubling_is_as_common():
    found = sizing(seq=parse_dim("seq", " 8 .. 512"))
    assert found.bounds == {"seq": (8, 512)}
    assert len(found.shapes) == 3
    assert mean_work(found.shapes) == pytest.approx((512 - 8) / math.log(512 / 8), rel=0.02)
    assert [each.dims["seq"] for each in found.covering] == [24, 64, 184, 512]


def test_each_open_dimension_is_tuned_at_several_sizes_and_a_list_at_its_own():
    found = sizing(batch="1..8", seq="8..512", width=3)
    assert (len(found.shapes), found.bounds) == (4, {"batch": (1, 8), "seq": (8, 512)})
    assert all(len({each.dims[name] for each in found.shapes}) > 1 for name in found.bounds)
    found = sizing(batch=[8, 1], past="0..64")
    assert found.bounds == {"batch": (1, 8), "past": (0, 64)}
    assert {each.dims["batch"] for each in found.shapes} == {1, 8}
    assert {0, 64} < {each.dims["past"] for each in found.covering}
    assert sizing(seq="16..16") == sizing(seq=16)


def test_few_requests_are_tuned_as_they_are_and_many_keep_their_mean_work():
    few = [ShapeSpec(dims={"seq": 20}, frequency=3), ShapeSpec(dims={"seq": 400})]
    assert [(each.dims["seq"], each.frequency) for each in sizing(few, seq="8..512").shapes] == [
        (20, 0.75),
        (400, 0.25),
    ]
    draw = random.Random(0)
    many = [ShapeSpec(dims={"batch": draw.randint(1, 32), "seq": draw.randint(8, 500)}) for _ in range(5000)]
    found = sizing(many, batch="1..32", seq="8..512")
    assert len(found.shapes) == 4
    assert mean_work(found.shapes) == pytest.approx(mean_work(many), rel=0.01)


@pytest.mark.parametrize("text", ["8..", "..8", "-1..8", "1..2..3", "1.5..8", "a..b", "8...9", "512..8", "8-512"])
def test_a_bad_range_is_refused(text):
    with pytest.raises(TunedeckError, match=r"8\.\.512"):
        parse_dim("seq", text)
    with pytest.raises(TunedeckError, match=r"8\.\.512"):
        sizing(seq=text)


def test_traffic_outside_the_range_is_refused():
    with pytest.raises(TunedeckError, match=r"seq=600, which is outside seq=8\.\.512"):
        sizing([ShapeSpec(dims={"seq": 600})], seq="8..512")


def read(tmp_path, text):
    (path := tmp_path / "traffic.csv").write_text(text)
    found = traffic.read(ModelSpec(path="m", dims={"batch": 1, "seq": "8..512"}, traffic=str(path)))
    return {each.dims["seq"]: each.frequency for each in found}


@pytest.mark.parametrize(
    "text",
    [
        "20\n400\n20\n",
        "2.000000000000000000e+01\n4E+02\n20",
        "\ufeffSeq;count\r\n20;2\r\n;\r\n400;1",
        'Requests\nid, seq,\n0,"20"\n1,400.0\n2,20,\n',
    ],
)
def test_traffic_is_read_as_people_save_it(tmp_path, text):
    assert read(tmp_path, text) == {20: 2, 400: 1}


@pytest.mark.parametrize(
    ("text", "words"),
    [("seq\n20\nmany", "line 3"), ("seq\n1,024", "more columns"), ("a,b\n1,2", "no column"), ("seq\n", "no requests")],
)
def test_unclear_traffic_is_refused(tmp_path, text, words):
    with pytest.raises(TunedeckError, match=words):
        read(tmp_path, text)
