"""Arithmetic on sizes that are known only at run time."""

import itertools
import operator

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tuned.compiler.ir.open_sizes import Undecided, dimension, exact_quotient, greatest, least, parsed, value_at

BOUNDS = {"batch": (1, 4), "seq": (0, 21)}
BATCH, SEQ = (dimension(name, *ends) for name, ends in BOUNDS.items())
POINTS = [{"batch": batch, "seq": seq} for batch, seq in itertools.product(range(1, 5), range(22))]

texts = st.recursive(
    st.sampled_from(["batch", "seq"]) | st.integers(-9, 9).map(str),
    lambda parts: (
        st.builds("({}{}{})".format, parts, st.sampled_from("+-*"), parts)
        | st.builds("({}{}{})".format, parts, st.sampled_from(["//", "%"]), st.integers(-8, 8).filter(bool))
    ),
    max_leaves=7,
)


@given(texts)
def test_an_expression_has_pythons_value_and_bounds_at_every_size(text):
    size, values = parsed(text, BOUNDS), [eval(text, {}, point) for point in POINTS]
    assert [value_at(size, point) for point in POINTS] == values
    assert (least(size), greatest(size)) == (min(values), max(values))
    assert parsed(repr(size), BOUNDS) == size


@given(texts, texts)
def test_a_product_is_divided_exactly_by_its_factor(first, second):
    quotient, divisor = parsed(first, BOUNDS), parsed(second, BOUNDS) or 1
    assert exact_quotient(quotient * divisor, divisor) == quotient


def test_equal_sizes_are_equal_however_they_were_reached():
    assert (SEQ + 1) * BATCH - BATCH == BATCH * SEQ
    assert SEQ * 384 // 12 // 32 == SEQ
    assert ((SEQ + 1) // 2 + 1) // 2 == (SEQ + 3) // 4
    assert (2 * SEQ + 1) // 2 == SEQ
    assert type(SEQ + 3 - SEQ) is int
    assert exact_quotient(BATCH * SEQ + 1, SEQ) is None


def test_an_order_is_given_only_if_it_holds_at_every_size():
    assert min(SEQ, 512) == SEQ
    assert BATCH * SEQ >= SEQ
    assert BATCH > 0
    for compare in (operator.lt, operator.le, operator.gt, operator.ge):
        with pytest.raises(Undecided):
            compare(SEQ, 7)


def test_what_needs_a_fixed_size_refuses_an_open_one():
    for use in (range, int, float, lambda size: [0] * size, lambda size: size * 0.5):
        with pytest.raises(TypeError):
            use(SEQ)


@pytest.mark.parametrize("text", ["other", "seq/2", "seq**2", "1.5", "print(1)", "seq +", "seq//0", "7//seq"])
def test_other_text_is_refused(text):
    with pytest.raises(ValueError, match="is not a size"):
        parsed(text, BOUNDS)
