from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.machines import topology_of
from tuned.rules.core_allocation import TURN_SECONDS, Bidder, Limits, Want, allocate, levelled


def timing(threads=1, **more):
    return Want(threads, threads, is_timing=True, is_fixed=True, **more)


def compiles(count):
    return [Want() for _ in range(count)]


def hand_out(topology, *bidders, **limits):
    grants = allocate(topology, bidders, Limits(**limits))
    for want in (want for bidder in bidders for want in bidder.wants):
        want.grant = grants.get(want)
    return [sum(len(want.grant.reserved) for want in bidder.wants if want.grant) for bidder in bidders]


def bidder(wants, weight=5, standing=0.0):
    return Bidder(weight, standing, False, wants)


WANTS = st.builds(
    lambda threads, is_timing, in_quiet: timing(threads, in_quiet=in_quiet) if is_timing else Want(threads, 8),
    st.integers(1, 16),
    st.booleans(),
    st.booleans(),
)
BIDDERS = st.lists(st.builds(bidder, st.lists(WANTS, max_size=8), st.integers(1, 10), st.floats(0, 3)), max_size=5)


@given(BIDDERS, BIDDERS, st.frozensets(st.integers(0, 15), max_size=4))
def test_no_core_is_given_twice_and_nothing_runs_on_a_timing_s_siblings_or_another_daemon_s(first, later, theirs):
    topology = topology_of(8, siblings=2, in_cache=2, in_node=4)
    hand_out(topology, *first, timing_elsewhere=theirs)
    begun = {want: want.grant for each in first for want in each.wants if want.is_timing and want.grant}
    hand_out(topology, *later, *first, timing_elsewhere=theirs)
    granted = [want for each in (*first, *later) for want in each.wants if want.grant]
    assert max(Counter([*theirs, *(core for want in granted for core in want.grant.reserved)]).values(), default=1) == 1
    assert all(want.least <= len(want.grant.cores) <= max(want.least, want.most) for want in granted)
    assert all(core ^ 8 in want.grant.reserved for want in granted if want.is_timing for core in want.grant.cores)
    assert all(want.grant == grant for want, grant in begun.items())


def test_priorities_divide_the_cores_and_what_one_leaves_goes_to_the_others():
    topology = topology_of(128)
    assert hand_out(topology, bidder(compiles(200), 2), bidder(compiles(200), 6)) == [32, 96]
    assert hand_out(topology, bidder(compiles(200), 2), bidder(compiles(8), 6)) == [120, 8]


def test_a_timing_stops_its_own_job_s_compiles_and_the_rest_keep_their_cores():
    topology, work = topology_of(4), compiles(4)
    hand_out(topology, bidder(work))
    before = [want.grant for want in work]
    hand_out(topology, bidder([wide := timing(2), *work]))
    assert [want.grant for want in work] == [*before[:2], None, None]
    assert len(wide.grant.cores) == 2


def test_no_timing_begins_while_a_wide_one_waits_for_the_last_to_end():
    topology, narrow = topology_of(4), timing()
    hand_out(topology, bidder([narrow]))
    others = bidder([narrow, next_one := timing(), compiling := Want()], standing=1)
    assert hand_out(topology, bidder([timing(4)]), others) == [0, 2]
    assert (next_one.grant, bool(compiling.grant)) == (None, True)


def test_spare_cores_go_to_work_that_can_use_them():
    assert hand_out(topology_of(8), bidder([Want(1, 8)]), bidder(compiles(3))) == [5, 3]


def test_quiet_takes_the_node_and_the_setting_takes_the_machine():
    topology = topology_of(8, in_cache=2, in_node=4)
    assert hand_out(topology, bidder([timing(in_quiet=True)]), bidder(compiles(8), standing=1)) == [4, 4]
    assert hand_out(topology, bidder([timing()]), bidder(compiles(8), standing=1), whole_machine=True) == [8, 0]
    assert hand_out(topology, bidder([timing(drives_gpu=True), *compiles(8)]), whole_machine=True) == [8]
    assert hand_out(topology, bidder([timing(drives_gpu=True)]), whole_machine=True) == [1]


@pytest.mark.parametrize("wants", [lambda: compiles(8), lambda: [timing(8), *compiles(8)]], ids=["compiles", "timings"])
def test_over_many_turns_a_job_whose_timings_need_every_core_gets_its_share(wants):
    topology, weights, used, short, had = topology_of(8), (2, 6), [0.0, 0.0], [True, True], [0, 0]
    for _ in range(200):
        asked = [timing(8), *compiles(8)], wants()
        bidders = [Bidder(*each) for each in zip(weights, levelled(used, short), short, asked, strict=True)]
        held = hand_out(topology, *bidders)
        used = [each.standing + cores * TURN_SECONDS / each.weight for each, cores in zip(bidders, held, strict=True)]
        had = [old + new for old, new in zip(had, held, strict=True)]
    assert (sum(had), had[0] / sum(had)) == (1600, pytest.approx(0.25, abs=0.02))


def test_a_job_gets_no_credit_for_cores_that_it_did_not_want():
    assert levelled([0.0, 50.0, 51.0], [False, True, True]) == [0, 0, 1]
    assert levelled([3.0, 50.0], [False, False]) == [0, 0]
