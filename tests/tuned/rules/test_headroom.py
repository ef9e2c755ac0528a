import pytest
from msgspec.structs import replace

from protocol.state import Limits, Point, Task
from tuned.rules import allocator, finalists, forecast, headroom, progress
from tuned.rules.job import JobRecord
from tuned.wire.tuning import Demand

LIMITS = Limits(gflops={"float32": 100, "bfloat16": 400}, weights_gb_s=10, cache_gb_s=100)


def task(**fields):
    return Task(**{"index": 0, "name": "a", "best_ms": 10.0, "record_ms": 10.0, "tuning_seconds": 50} | fields)


@pytest.mark.parametrize(
    ("demand", "ms"),
    [
        (Demand({"float32": 1e9}, 10**6, 10**6), 10),
        (Demand({"float32": 1e9, "bfloat16": 1e9}, 10**6, 10**6), 2.5),
        (Demand({"float32": 1e6}, 10**7, 10**7), 1.1),
        (Demand({}, 0, 0), None),
    ],
)
def test_a_task_s_limit_is_set_by_arithmetic_or_by_reading(demand, ms):
    assert headroom.limit_ms(demand, LIMITS) == pytest.approx(ms)


def test_each_limit_is_the_highest_that_was_measured():
    later = Limits(gflops={"float32": 150, "bfloat16": 300}, weights_gb_s=5, cache_gb_s=120)
    highest = Limits(gflops={"float32": 150, "bfloat16": 400}, weights_gb_s=10, cache_gb_s=120)
    assert headroom.highest(LIMITS, later) == highest


def gains(*tasks):
    """The least and the most that the forecast gives."""
    job = JobRecord(
        id=1, name="a", engine="", tasks=list(tasks), tuning_seconds=600, covered_seconds=10, estimate_ms=10
    )
    points = [Point(trials=n, seconds=at, estimate_ms=ms, tasks_ms=ms) for n, at, ms in ((1, 10, 20), (9, 400, 10))]
    found = forecast.forecast(job, points)
    return 1 - found.high_ms / 10, 1 - found.low_ms / 10


def test_the_forecast_promises_no_more_than_the_machine_allows():
    assert min(gains(task())) > 0.3
    assert gains(task(limit_ms=8.1)) == pytest.approx((0.1, 0.19))
    assert gains(task(limit_ms=9.5)) == pytest.approx((0, 0.05))
    assert gains(task(limit_ms=10)) == (0, 0)


def test_the_forecast_is_zero_once_a_constructed_task_s_steps_have_stopped_gaining():
    assert gains(task(constructed=True, trials=50, last_gain_trial=40))[0] > 0
    least, most = gains(task(constructed=True, trials=90, last_gain_trial=40))
    assert least == 0 < most
    assert gains(task(constructed=True, trials=200, last_gain_trial=40)) == (0, 0)


def test_time_goes_to_the_task_that_has_room():
    assert allocator.gain_per_second(task(limit_ms=5)) > 4 * allocator.gain_per_second(task(limit_ms=9.5)) > 0


def test_earlier_records_are_built_from_only_if_they_cover_most_of_the_time():
    bare = task(index=1, record_ms=None, best_ms=1.0)
    job = JobRecord(id=1, name="a", engine="", tasks=[task(), bare])
    assert progress.records_cover_most(job)
    assert not progress.records_cover_most(replace(job, tasks=[task(), replace(bare, best_ms=170.0)]))


def test_a_runner_up_wins_only_if_it_is_clearly_faster_in_most_turns():
    best = [10, 20, 10, 14, 10, 10, 30, 10, 10, 10]  # the machine's speed drifts

    def scaled(*factors):
        return [each * factors[turn % len(factors)] for turn, each in enumerate(best)]

    assert finalists.winner(best, [scaled(0.97), scaled(0.9), scaled(1.1)]) == 1
    assert finalists.winner(best, [scaled(0.996)]) is None
    assert finalists.winner(best, [scaled(0.5, 1.05)]) is None
    assert finalists.winner([], [[]]) is None
    assert finalists.winner(best, []) is None


@pytest.mark.parametrize(
    ("tuning_seconds", "weight_bytes", "ms", "count"),
    [(30, 10**6, 9, 0), (200, 10**6, 9, 5), (10**5, 10**6, 9, 6), (10**5, 2 << 30, 9, 1), (10**5, 10**6, 0.1, 0)],
)
def test_longer_tuning_pays_for_more_rivals(tuning_seconds, weight_bytes, ms, count):
    assert finalists.rivals(tuning_seconds, 5, weight_bytes, ms) == count
