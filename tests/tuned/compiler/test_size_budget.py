from tuned.compiler.size_budget import Upgrade, spend


def test_bytes_go_to_what_gains_most_for_each_while_it_fits():
    offers = {"small": (1, 10), "too large": (3, 50), "best": (5, 60), "next": (2, 25), "useless": (0, 1)}
    upgrades = {name: Upgrade(gain, size, name) for name, (gain, size) in offers.items()}
    assert [upgrades.pop(name).change for name in spend(100, upgrades.values)] == ["best", "next", "small"]
