import pytest

from protocol.state import Point
from tests.benchmarks.forecast import errors
from tests.support.states import job, tuned
from tuned.rules import forecast


def points(*pairs):
    return [Point(trials=at, seconds=at, estimate_ms=ms, tasks_ms=ms) for at, ms in pairs]


def outlook(curve, seconds, **fields):
    subject = job(tuned(0, 10.0, **fields), estimate_ms=10.0, covered_seconds=100.0, tuning_seconds=seconds)
    return forecast.forecast(subject, curve)


def test_a_run_that_still_gains_is_promised_more_than_one_that_has_settled():
    gaining, settled = outlook(points((0, 999), (90, 20), (800, 10)), 1000), outlook(points((0, 999), (90, 10)), 1000)
    assert gaining.low_ms < gaining.high_ms < settled.high_ms == 10
    assert settled.low_ms == pytest.approx(8.63, abs=0.01)  # by luck alone


def test_there_is_none_at_first_and_none_for_a_task_that_gets_no_more_trials():
    curve = points((90, 20), (140, 10))
    assert outlook(curve, 150) is None
    assert forecast.remaining([(4.0, 20.0)], 30, 3600) is None
    assert outlook(curve, 200, ended="exhausted").low_ms == 10


@pytest.mark.parametrize("fitted", [True, False])
@pytest.mark.parametrize("factor", [1.25, 2, 4, 8])
def test_it_holds_on_most_of_the_recorded_runs(factor, fitted):
    _, held, width, _ = errors(factor, fitted)
    assert held >= 0.7
    assert width < 0.15
