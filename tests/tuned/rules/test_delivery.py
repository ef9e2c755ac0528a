from pathlib import Path

import pytest

from protocol.state import Build
from tests.support.states import job
from tuned.rules.delivery import Variant, best, choose, is_yardstick, shown, slowdown, takes_over


def library(**fields):
    return Variant(Path(), **fields)


FAST = library(latency_ms=1.0, turns_ms=[1.0, 1.1, 1.3])
SLOW = library(latency_ms=2.0, turns_ms=[2.0, 2.1, 2.0])
WRONG = library(mismatch="differs", latency_ms=0.1)
UNSTEADY, CRASHES, BROKEN = (
    library(latency_ms=1.2, turns_ms=[1.2, 1.7, 1.2]),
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


def built(number, **fields):
    usual = {"job": 1, "state": "done", "verified": True, "delivered": "tuned", "latency_ms": 20, "path": "/b"}
    return Build(id=number, **usual | fields)


def test_only_a_steady_tuned_library_shows_the_machine_s_speed():
    builds = built(1), built(2, delivered="untuned"), built(3, latency_ms=0.3)
    assert [is_yardstick(each) for each in builds] == [True, False, False]


def test_the_best_is_the_one_that_won_in_turns_or_else_the_fastest_that_is_left():
    builds = [
        built(1, latency_ms=9),
        built(2, latency_ms=8, path=None),
        built(3),
        built(4, latency_ms=1, verified=False),
    ]
    assert [best(job(best_build=held), builds).id for held in (3, 2, None)] == [3, 1, 1]
    assert best(job(), builds[3:]) is None


def test_a_job_shows_a_build_that_is_under_way_and_then_its_best():
    failed, running = Build(id=2, job=1, state="failed"), Build(id=3, job=1, state="running")
    assert shown(job(), [built(1), failed, running]).id == 3
    assert shown(job(), [built(1), failed]).id == 1
    assert shown(job(), [failed]).id == 2
    assert shown(job(best_build=4), [running, built(4, final=True)]).id == 4


def test_a_new_build_takes_over_unless_the_best_is_right_and_faster():
    holders = [None, Variant(Path(), latency_ms=11), Variant(Path(), latency_ms=9)]
    holders.append(Variant(Path(), latency_ms=9, mismatch="it differs"))
    assert [takes_over(Variant(Path(), latency_ms=10), each) for each in holders] == [True, True, False, True]
