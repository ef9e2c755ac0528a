"""Which copies of its weights a build stores. A made-up engine's schedules start with the names of their layouts."""

from collections import Counter
from types import SimpleNamespace

import pytest

from tuned.wire.building import ShareWeights
from tuned.worker.engines.base import Engine
from tuned.worker.services.shared_weights import Sharing
from tuned.worker.values import Candidate, Contest, Layout, Task


class MadeUpEngine:
    """The layout W is four times as large as the others, as Winograd's is."""

    setup = SimpleNamespace(on_gpu=False, has_open_sizes=False)
    following = Engine.following

    def layout(self, task, schedule):
        return Layout(schedule[0], 4 if schedule[0] == "W" else 1) if schedule else Layout()

    def like(self, task, own, lender, schedule):
        return iter([Candidate("lent", f"{schedule} fitted", None)] if task.name != "lookup" else [])


def task(number, weight="w", name="", **fields):
    return Task(name, str(number), 1, 1, [], None, "", "", weights={weight: 100}, **fields)


def shared(tasks, times, room=0, weight_bytes=1000, contests=(), gains=(), replaced=()):
    """`times` has each task's seconds by schedule. Their defaults take 99 s."""
    groups = [
        [{"task": at, "id": at, "schedule": name, "seconds": seconds} for name, seconds in own.items()]
        for at, own in enumerate(times)
        if own
    ]
    seconds = sum(min(own.values(), default=0) for own in times)
    won = [at for at, gain in enumerate(gains) if gain > 0]
    order = ShareWeights(groups, [99] * len(tasks), seconds, room, replaced, won, gains)
    return Sharing(MadeUpEngine(), tasks, contests, order, weight_bytes).chosen()


def schedules(found):
    return [[(record["task"], record["schedule"]) for record in group] for group in found.groups]


def chosen(times, names=("", "", ""), **settings):
    """All tasks read one weight of 100 bytes."""
    return schedules(shared([task(at, name=names[at]) for at in range(len(times))], times, **settings))


def contest(replaced, library="openblas", leaves=(), layer=None):
    sides = Counter([str(replaced)]), Counter(map(str, leaves))
    return Contest("", "", library, "compete", 1, *sides, [], {"w": 100}, layer)


RIVALS = [{"a": 10, "b": 13}, {"b": 1, "a": 2}]


def test_a_family_takes_the_layout_in_which_it_is_fastest_as_a_whole():
    assert chosen(RIVALS) == [[(0, "a")], [(1, "a")]]


def test_a_second_layout_needs_room_and_must_earn_it():
    assert chosen(RIVALS, room=100) == [[(0, "a")], [(1, "b")]]
    assert chosen(RIVALS, room=99) == chosen(RIVALS, room=100, weight_bytes=100) == chosen(RIVALS)


def test_no_second_layout_is_stored_with_open_sizes(monkeypatch):
    monkeypatch.setattr(MadeUpEngine.setup, "has_open_sizes", True)
    assert chosen(RIVALS, room=100) == [[(0, "a")], [(1, "a")]]


def test_a_task_with_no_record_in_that_layout_follows_one_that_has():
    assert chosen([{"a": 10}, {"b": 1}]) == [[(0, "a"), (1, "a fitted")]]
    assert chosen([{"a": 10}, {}]) == [[(0, "a"), (1, "a fitted")]]


def test_a_task_that_cannot_pack_does_not_keep_the_others_plain():
    assert chosen([{"a": 10}, {}], names=("", "lookup")) == [[(0, "a")]]


def test_winograd_s_weights_are_stored_only_if_there_is_room_and_then_in_place_of_the_others():
    times = [{"W": 5, "a": 10}, {"a": 1, "W": 1.1}]
    assert chosen(times, room=299) == [[(0, "a")], [(1, "a")]]
    assert chosen(times, room=300) == [[(0, "W")], [(1, "W")]]


def test_an_alternative_task_is_one_more_layout_of_its_usual_task():
    tasks = [task(0), task(1), task(2, alternative_to="0"), task(3, alternative_to="1")]
    times = [{"a": 10}, {"a": 2}, {"W": 5}, {}]
    assert schedules(shared(tasks, times, room=299, replaced=[0, 3])) == [[(0, "a")], [(1, "a")]]
    assert schedules(shared(tasks, times, room=300, replaced=[0, 3])) == [[(2, "W"), (3, "W fitted")]]


def test_the_room_that_a_layer_with_a_weight_of_its_own_has_taken_is_gone():
    tasks = [task(0), task(1), task(2, weight="v", constructed=True)]
    assert schedules(shared(tasks, [*RIVALS, {"W": 0.1}], room=400))[1] == [(1, "b")]
    assert schedules(shared(tasks, [*RIVALS, {"W": 0.1}], room=399))[1] == [(1, "a")]


def test_a_runner_up_has_the_layout_of_the_record_that_it_would_replace():
    times = [{"a": 10, "b": 11, "a2": 12}, {"b": 1, "a": 1.1, "a2": 1.2}, {"a": 1, "b": 1.1}]
    found = shared([task(0), task(1), task(2, weight="v")], times)
    assert [(each["task"], each["schedule"]) for each in found.runners_up] == [(0, "a2"), (1, "a2"), (2, "b")]


@pytest.mark.parametrize(
    ("gains", "room", "won"), [((3, -1), 99, [0, 1]), ((1, -3), 99, []), ((1, -3), 100, [0]), ((0.01, -3), 100, [])]
)
def test_shapes_agree_on_a_library_unless_a_second_copy_fits_and_pays(gains, room, won):
    found = shared([task(0), task(1)], RIVALS, room, contests=[contest(0), contest(1)], gains=gains)
    assert found.won == won


@pytest.mark.parametrize(("other", "room", "won"), [("w", 99, []), ("w", 100, [0]), ("v", 0, [0])])
def test_the_engine_needs_room_for_a_layer_whose_weight_another_layer_keeps(other, room, won):
    tasks = [task(0), task(1, weight=other), task(2, weight="spelt w")]
    contests = [contest(0, "ansor", leaves=[2], layer="0")]
    assert shared(tasks, [*RIVALS, {"a": 5}], room, contests=contests, gains=[5]).won == won


def test_the_engine_s_tasks_for_one_layer_in_two_shapes_agree_on_a_layout():
    tasks = [task(0), task(1), task(2, weight="spelt w"), task(3, weight="spelt w")]
    contests = [contest(at, "ansor", leaves=[2 + at], layer=str(at)) for at in range(2)]
    found = shared(tasks, [{"c": 20}, {"c": 20}, *RIVALS], contests=contests, gains=[10, 19])
    assert (found.won, schedules(found)[2:]) == ([0, 1], [[(2, "a")], [(3, "a")]])
