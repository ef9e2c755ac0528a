from pathlib import Path

import pytest

from protocol.state import Build
from tuned.decide.delivery import Variant, choose, slowdown, yardstick


def library(**fields):
    return Variant(Path(), **fields)


FAST, SLOW, WRONG = library(latency_ms=1.0), library(latency_ms=2.0), library(mismatch="differs", latency_ms=0.1)
UNSTEADY, CRASHES, BROKEN = (
    library(latency_ms=1.2, spread_ms=0.5),
    library(run_error="SIGILL"),
    library(build_error="ld"),
)


@pytest.mark.parametrize(
    ("tuned", "untuned", "forced", "delivered", "codes"),
    [
        (FAST, SLOW, False, "tuned", []),
        (SLOW, FAST, False, "untuned", ["untuned_faster"]),
        (SLOW, FAST, True, "tuned", ["untuned_faster"]),
        (UNSTEADY, FAST, False, "untuned", []),
        (WRONG, SLOW, True, "untuned", ["tuned_unusable"]),
        (CRASHES, SLOW, True, "untuned", ["tuned_unusable"]),
        (BROKEN, SLOW, True, "untuned", ["tuned_unusable"]),
        (SLOW, WRONG, False, "tuned", []),
        (SLOW, BROKEN, False, "tuned", []),
        (WRONG, WRONG, False, "tuned", ["wrong_output"]),
        (CRASHES, CRASHES, False, "tuned", ["unverified"]),
        (WRONG, CRASHES, False, "untuned", ["unverified"]),
        (None, SLOW, True, "untuned", []),
        (None, WRONG, False, "untuned", ["wrong_output"]),
    ],
)
def test_right_comes_before_fast(tuned, untuned, forced, delivered, codes):
    name, findings = choose(tuned, untuned, forced)
    assert (name, [finding.code for finding in findings]) == (delivered, codes)


def test_the_untuned_library_shows_a_slow_machine():
    pairs = [(45, 25), (26, 25), (20, 25), (2, 1), (45, None), (None, 25)]
    assert [slowdown(now, before) for now, before in pairs] == [1.8, None, None, None, None, None]


def test_the_latest_sound_tuned_library_is_timed_again():
    def built(**fields):
        return Build(**{"id": 1, "job": 1, "verified": True, "delivered": "tuned", "latency_ms": 20} | fields)

    assert yardstick([built(), built(id=2), built(id=3, verified=False), built(id=4, delivered="untuned")]).id == 2
    assert yardstick([built(), built(id=2, latency_ms=0.3)]) is None
    assert yardstick([]) is None
