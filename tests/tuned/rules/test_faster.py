import pytest

from tuned.rules.faster import is_faster


@pytest.mark.parametrize(("turns", "may_lose"), [(1, 0), (2, 0), (8, 0), (9, 1), (10, 1), (25, 6), (60, 21)])
def test_it_must_win_more_turns_than_chance_explains(turns, may_lose):
    def loses(count):
        return is_faster([1.1] * count + [0.9] * (turns - count), [1.0] * turns)

    assert (loses(may_lose), loses(may_lose + 1)) == (True, False)


def test_it_must_save_the_margin_in_the_median_and_half_of_it_in_a_turn():
    assert is_faster([95, 95, 98], [100] * 3, by=0.03)
    assert not is_faster([95, 98, 98], [100] * 3, by=0.03)
    assert not is_faster([95, 95, 99], [100] * 3, by=0.03)
    assert not is_faster([100], [100], by=0)


def test_only_turns_that_both_took_count():
    assert is_faster([1, 0, 1, 9], [2, 2, 2])
    assert not is_faster([0], [2])
    assert not is_faster([], [])
