import pytest

from tuned.intake.inputs import Declared, settle
from tuned.wire.errors import Refusal

DECODER = [
    Declared("ids", ["batch_size", "sequence"], "int64"),
    Declared("mask", ["batch_size", "past + sequence"], "int64"),
    Declared("keys", ["batch_size", 4, "past", 8], "float32"),
]


def refusal(*arguments):
    with pytest.raises(Refusal) as caught:
        settle(*arguments)
    return str(caught.value)


def test_all_open_sizes_are_named_at_once_and_only_a_batch_is_guessed():
    said = refusal([*DECODER, Declared("image", [1, 3, "?", "?"]), Declared("extra")], {}, {})
    assert "batch_size (in ids, mask, keys); sequence (in ids, mask); past (in mask, keys); each ? of image" in said
    flags = "--dim batch_size=1 --dim sequence=SIZE --dim past=SIZE --input image=1x3xSIZExSIZE --input extra=SHAPE "
    assert flags in said


def test_sizes_come_from_names_from_shapes_and_from_sums_of_them():
    inputs = settle(DECODER, {"ids": {"shape": [2, 1]}}, {"past": 7})
    assert [each.shape for each in inputs] == [[2, 1], [2, 8], [2, 4, 7, 8]]
    assert "dynamic: past (in mask, keys)." in refusal(DECODER, {"ids": {"shape": [2, 1]}}, {})


def test_a_size_that_is_given_twice_must_agree():
    said = refusal(DECODER, {"ids": {"shape": [2, 1]}}, {"batch_size": 3})
    assert said == "batch_size is given as 3, and as 2 in the shape of ids. Keep one."
