import pytest

from tests.support.machines import topology_of

SERVER = topology_of(64, siblings=2, in_cache=8, in_node=32)


@pytest.mark.parametrize(("threads", "count"), [(1, 64), (4, 16), (6, 8), (12, 4), (40, 1), (100, 1), (129, 0)])
def test_as_many_separate_seats_as_fit(threads, count):
    seats = SERVER.seats(threads)
    assert len(seats) == count
    assert all(len(seat.cores) == threads for seat in seats)
    assert sum(len(seat.reserved) for seat in seats) == len({core for seat in seats for core in seat.reserved})


def test_a_seat_keeps_to_a_cache_or_else_to_a_node_and_its_siblings_stay_idle():
    assert all(len({core // 8 for core in seat.cores}) == 1 for seat in SERVER.seats(6))
    assert all(len({core // 32 for core in seat.cores}) == 1 for seat in SERVER.seats(12))
    seat = SERVER.seats(2)[-1]
    assert (seat.cores, seat.reserved) == ((62, 63), {62, 63, 126, 127})
    assert seat.zone == {*range(32, 64), *range(96, 128)}


def test_siblings_are_used_only_when_the_cores_run_out():
    assert SERVER.seats(66)[0].cores == tuple(range(66))
    assert set(SERVER.for_other_work[:64]) == set(range(64))
