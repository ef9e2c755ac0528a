from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from tuned.rules.sharing import FairShare

weights = st.dictionaries(st.sampled_from("abcde"), st.integers(1, 10), min_size=1)


@given(st.lists(weights, min_size=1, max_size=4), st.randoms(use_true_random=True))
def test_every_period_is_shared_by_its_own_weights_whatever_came_before(periods, random):
    shares = FairShare()
    for period in periods:
        used = Counter()
        while used.total() < 300:
            shares.set_weights(period)
            key, seconds = shares.next(), random.uniform(0.1, 0.6)
            shares.charge(key, seconds)
            used[key] += seconds
        for key, weight in period.items():
            assert abs(used[key] / used.total() / (weight / sum(period.values())) - 1) < 0.15


def test_a_raised_priority_holds_from_the_next_turn():
    shares = FairShare()
    shares.set_weights({"a": 1, "b": 9})
    shares.charge("a", 5)
    assert shares.next() == "b"
    shares.set_weights({"a": 10, "b": 9})
    assert shares.next() == "a"
