"""The metrics of the precision auto, and its search, which need no TVM."""

import json

import numpy as np
import pytest

from tuned.intake.data import requests_in
from tuned.wire.tuning import precision_of
from tuned.worker.measure.accuracy import Limit, Score
from tuned.worker.measure.references import Reference
from tuned.worker.search import mixtures
from tuned.worker.search.mixtures import Option

OPTIONS = [
    Option(0, "bfloat16", 4, 0.1),
    Option(0, "int8", 6, 3),
    Option(1, "int8", 20, 10),
    Option(2, "int8", 1, 1),
    Option(2, "4-bit", 0.5, 9),
]


@pytest.mark.parametrize(
    ("most_harm", "expected"),
    [
        (0.01, {}),
        (2, {0: "bfloat16", 2: "int8"}),  # the one that is too harmful does not keep out a later one
        (4, {0: "int8", 2: "int8"}),
        (10.5, {0: "bfloat16", 1: "int8"}),
        (99, {0: "int8", 1: "int8", 2: "int8"}),
    ],
)
def test_the_fastest_mixture_within_a_limit(most_harm, expected):
    chosen = mixtures.fastest(
        mixtures.path(OPTIONS), OPTIONS, lambda mixture: sum(each.harm for each in mixture) <= most_harm
    )
    assert {each.layer: each.precision for each in chosen} == expected


def test_with_no_option_it_is_float32_even_if_that_misses_the_limit():
    assert mixtures.fastest(mixtures.path([]), [], lambda mixture: False) == frozenset()


def test_layers_that_are_not_measured_alone_share_what_is_left_of_their_kinds_harm():
    mild, harsh = (frozenset(Option(layer, name, 1) for layer in range(4)) for name in ("int8", "4-bit"))
    own = iter([70, 2])

    options = mixtures.with_harms({mild: 8, harsh: 100}, lambda option: next(own, None))
    assert [(each.precision, each.harm) for each in options] == [
        *(("4-bit", harm) for harm in (70, 2, 14, 14)),
        *[("int8", 2)] * 4,
    ]


def test_one_layer_that_overflows_does_not_keep_out_its_kin():
    kind = frozenset(Option(layer, "float16", 1) for layer in range(3))
    own = iter([1, np.inf])
    assert [each.layer for each in mixtures.with_harms({kind: np.inf}, lambda option: next(own, None))] == [0]


def figure(metric, got, want):
    samples = [Reference([], [np.array(each, "float32")]) for each in want]
    return Limit(metric, 0.5).score([[np.array(each, "float32")] for each in got], samples).figure


def test_each_metric():
    assert figure("cosine", [[1, 0], [3, 4]], [[1, 1], [3, 4]]) == pytest.approx((0.5**0.5 + 1) / 2)
    assert figure("error", [[3, 5]], [[3, 4]]) == pytest.approx(0.2)
    assert figure("top1", [[[1, 2], [2, 1]]], [[[0, 9], [0, 9]]]) == 0.5
    assert figure("rank", [[1, 2, 4, 3]], [[1, 2, 3, 4]]) == pytest.approx(0.8)
    assert figure("perplexity", [np.log([0.2, 0.8]) + 9], [[0, 0]]) == pytest.approx((2.5 * 0.625) ** 0.5)
    assert figure("perplexity", [[1, 2, -np.inf]], [[3, 4, -np.inf]]) == 1
    assert figure("rank", [[1], [2], [4], [3]], [[1], [2], [3], [4]]) == pytest.approx(0.8)


@pytest.mark.parametrize("metric", ["cosine", "error", "top1", "rank", "perplexity"])
def test_a_nan_meets_no_limit(metric):
    assert not Limit(metric, 0.5).is_met(Score(figure(metric, [[1, 2, np.nan]], [[1, 2, 3]]), 0))


def test_a_masked_score_does_not_count():
    assert figure("cosine", [[1, 2, -np.inf]], [[1, 2, -np.inf]]) == 1


def test_the_search_must_meet_a_limit_beyond_doubt():
    assert Limit("error", 0.1).is_met(Score(0.09, 0.01))
    assert not Limit("error", 0.1).is_met(Score(0.09, 0.01), margin=2)
    assert not Limit("top1", 0.9).is_met(Score(0.91, 0.01), margin=2)


@pytest.mark.parametrize("metric", ["cosine", "error"])
def test_the_limit_that_is_shown_for_a_mixture_is_the_strictest_that_takes_it(metric):
    score = Score(0.912345678, 0.001)
    shown = float(f"{Limit(metric, 0.5).that_allows(score):.6g}")
    assert Limit(metric, shown).is_met(score, margin=2)
    assert not Limit(metric, shown + (2e-6 if metric == "cosine" else -2e-6)).is_met(score, margin=2)


@pytest.mark.parametrize(
    ("given", "batch", "expected"),
    [((9, 1, 5), 1, (9, 1, 5)), ((9, 5), 1, (9, 1, 5)), ((9, 5), 4, (2, 4, 5)), ((9, 5), None, (1, 9, 5))],
)
def test_the_first_axis_of_the_data_may_count_samples(given, batch, expected):
    assert requests_in(np.zeros(given), 2, batch).shape == expected


def test_a_design_says_its_precision():
    def design(unit, quantizes):
        fields = json.dumps({"unit": unit, "quantizes": quantizes})
        return json.dumps([[["Annotate", ["b0", f'"{fields}"'], ["tunedeck.design"], []]], []])

    assert precision_of(design("tf32x3", "")) == "float32"
    assert precision_of(design("tf32", "")) == "tf32"
    assert precision_of(design("float32", "")) == "float32"
    assert precision_of(design("amx-bfloat16", "")) == "bfloat16"
    assert precision_of(design("vnni", "rotated-int8")) == "rotated-int8"
    assert precision_of(design("bfloat16", "8-bit")) == "8-bit"
