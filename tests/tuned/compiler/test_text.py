"""A layer's text, which is a part of its records' key."""

import dataclasses
import json

import pytest

from tests.support.problems import PROBLEMS
from tuned.compiler.backends.cpu.design import Design
from tuned.compiler.ir import layers, positional, text
from tuned.compiler.ir.formulas import Number, Read
from tuned.compiler.ir.layers import Matmul, Policy, Rows, Window

OF_FORMAT_4 = (
    '{"Product": [[1, 4, 4, 16], {"Read": [0, 0, [0, 64, 16, 1], "float32"]}, [1, 4, 4, 16], '
    '{"Read": [1, 0, [768, 256, 16, 1], "float32"]}, {"Window": [[3, 3], [1, 1], [1, 1], [1, 1]]}, 1, '
    '{"Number": [0.0]}, true, 2, {"Result": []}]}'
)


@pytest.mark.parametrize("kind", PROBLEMS)
def test_every_kind_of_layer_is_read_back(kind):
    layer = PROBLEMS[kind]("float32").layer
    assert layers.from_text(text.dumps(layer)) == layer


def test_fields_have_names_and_a_new_one_changes_no_text():
    later = dataclasses.make_dataclass("Rows", [("is_new", bool, False)], bases=(Rows,), frozen=True)
    written = text.dumps(Rows((3,), Number(1.0)))
    assert json.loads(written) == {"kind": "Rows", "shape": [3], "formula": {"kind": "Number", "value": 1.0}}
    assert text.dumps(later((3,), Number(1.0))) == written


def test_the_text_and_the_designs_of_format_4_keep_their_meaning():
    source, weight = Read(0, 0, (0, 64, 16, 1)), Read(1, 0, (768, 256, 16, 1))
    layer = Matmul((1, 4, 4, 16), source, (1, 4, 4, 16), weight, Window((3, 3), before=(1, 1)))
    assert positional.loads(OF_FORMAT_4) == (layer, Policy("bfloat16", 2))
    assert Design(winograd=2, block=(6, 2)).identity == '{"winograd": 2, "block": [6, 2]}'
