import pytest

from tests.support.states import job, tuned
from tuned.rules import flow, placement
from tuned.rules.flow import Capacity, Costs
from tuned.rules.job import LocalGpus, RpcDevice

CUDA = Costs(search=1, round_size=16, compile=7, time=0.1)


def test_a_search_begins_only_when_the_compilers_would_run_dry():
    assert flow.wants_search(Costs(), Capacity(2, 1), 0, 0, 2)
    assert not flow.wants_search(Costs(), Capacity(2, 1), 0, 1, 2)
    assert flow.wants_search(CUDA, Capacity(128, 8), 2, 32, 150)
    assert not flow.wants_search(CUDA, Capacity(128, 8), flow.MOST_SEARCHERS, 32, 150)


def test_with_a_second_core_a_search_begins_while_there_is_still_enough_to_compile():
    costs = Costs(search=1, round_size=8, compile=0.3, time=0.1)
    assert [flow.would_run_dry(costs, Capacity(2, 2), left) for left in (2, 3)] == [True, False]
    assert flow.wants_search(costs, Capacity(2, 2), 0, 2, 4)
    assert not flow.would_run_dry(costs, Capacity(1, 1), 0)


def test_no_more_is_in_flight_than_the_device_can_time_while_the_next_is_made():
    assert flow.wants_search(CUDA, Capacity(128, 1), 0, 0, 80)
    assert not flow.wants_search(CUDA, Capacity(128, 1), 0, 0, 110)
    assert not flow.wants_search(Costs(search=1, compile=1, time=10), Capacity(128, 1), 0, 0, flow.FEWEST_IN_FLIGHT)


@pytest.mark.parametrize(
    ("costs", "capacity", "stage"),
    [
        (CUDA, Capacity(128, 8), "compile"),
        (CUDA, Capacity(128, 1), "time"),
        (Costs(search=60, round_size=16, compile=7, time=0.1), Capacity(128, 8), "search"),
        (Costs(), Capacity(128, 8), None),
    ],
)
def test_the_limiting_stage(costs, capacity, stage):
    assert flow.limiting_stage(costs, capacity, 10) == stage


def shares(cores, *settings):
    jobs = [job(tuned(0), id=number, **each) for number, each in enumerate(settings)]
    return [placement.shares(jobs, cores).get(each.id) for each in jobs]


def test_cpu_jobs_share_only_when_their_threads_do_not_fit():
    low, high = {"priority": 2, "threads": 4}, {"priority": 6, "threads": 4}
    assert shares(4, low, high, {"paused": True}) == [0.25, 0.75, None]
    assert shares(8, low, high) == [0.5, 1]
    assert shares(16, low, high) == [1, 1]


def test_gpu_jobs_share_only_the_gpus_that_they_have_in_common():
    first, second, both = ({"device": LocalGpus(model="A10"), "gpus": gpus} for gpus in (["a"], ["b"], ["a", "b"]))
    assert shares(8, first, second, {"threads": 8}) == [1, 1, 1]
    assert shares(8, first, both) == [0.5, 0.75]
    pi, phone = ({"device": RpcDevice(key=key, tracker="host:1")} for key in ("pi", "phone"))
    assert shares(8, pi, pi, phone) == [0.5, 0.5, 1]
