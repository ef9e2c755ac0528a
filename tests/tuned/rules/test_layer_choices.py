"""A layer is a choice between our kernel and the engine's own, whose tasks get a share of the budget."""

import pytest
from msgspec.structs import replace

from protocol.state import Budget, Contest, Kernel
from tests.support.states import job, task, tuned
from tuned.rules import allocator, choices, contenders, progress
from tuned.rules.sharing import FairShare


def layer(index, ms, **fields):
    return tuned(index, ms, constructed=True, backend="cpu", **fields)


def contest(index, of, leaves, calls=1, **fields):
    about = {"name": f"layer {of}", "library": "ansor", "mode": "compete", "fixed_ms": 0.0} | fields
    return Contest(index=index, layer=of, calls=calls, replaces={of: calls}, leaves=leaves, **about)


def settled(tasks, *contests, **fields):
    return choices.settled(job(*tasks, contests=list(contests), **fields))


def duel(engine_ms, **fields):
    """Our kernel takes 10 ms."""
    return settled([layer(0, 10.0), tuned(1, engine_ms)], contest(0, 0, {1: 1}, **fields))


def result(subject, at=0):
    return subject.contests[at].won_by, subject.contests[at].speed_up


def test_the_engine_needs_a_clear_lead_with_its_changes_of_layout():
    assert result(duel(25.0)) == ("cpu", 2.5)
    assert result(duel(9.8)) == ("cpu", 0.98)
    assert result(duel(7.0, fixed_ms=4.0)) == ("cpu", 1.1)
    assert result(ahead := duel(7.0, fixed_ms=1.0)) == ("ansor", 1.25)
    assert (choices.won(ahead), progress.estimate_ms(ahead), ahead.tasks[1].stands_by) == ([0], 8, False)


def test_the_engine_never_wins_on_what_has_not_been_tuned_or_timed():
    assert result(duel(1.0, fixed_ms=None)) == result(duel(1.0, error="it crashed")) == ("cpu", None)
    default = progress.with_times(task(2, weight=2), untuned_ms=1.0)
    for other in (default, progress.with_times(default, record_ms=2.0)):
        assert choices.won(settled([layer(0, 10.0), tuned(1), other], contest(0, 0, {1: 1, 2: 1}))) == []


def test_a_layer_that_a_build_passed_over_takes_a_clearly_better_record():
    ahead = duel(8.0)
    back = choices.passing_over(ahead, ahead.contests)
    assert (result(back), progress.estimate_ms(back)) == (("cpu", 0.8), 10)
    assert [result(duel(ms, passed_over_ms=8.0))[0] for ms in (7.9, 7.0)] == ["cpu", "ansor"]


def test_a_task_that_layers_share_counts_for_those_that_it_has_won_and_for_its_calls_outside():
    tasks = [layer(0, 10.0, weight=2), layer(1, 1.0, weight=3), tuned(2, 4.0, weight=6)]
    shared = settled(tasks, contest(0, 0, {2: 2}, calls=2), contest(1, 1, {2: 3}, calls=3))
    assert [each.unused for each in shared.tasks] == [2, 0, 3]
    assert (progress.estimate_ms(shared), shared.tasks[2].contender) == (3 + 3 * 4, False)
    assert choices.stakes(shared)[2] == 0.5


def test_the_fastest_template_stands_for_the_engine():
    tasks = [layer(0, 10.0), task(1), tuned(2, 5.0, alternative_to=1), tuned(3, 7.0, alternative_to=1)]
    found = settled(tasks, contest(0, 0, {1: 1}))
    assert result(found) == ("ansor", 2)
    assert [each.index for each in found.needed_tasks] == [0, 2]


def test_a_library_competes_with_whichever_has_the_layer():
    def nested(library_ms):
        library = Contest(index=0, name="c", library="dnnl", mode="compete", calls=1, replaces={0: 1})
        tasks = [layer(0, 10.0, weight=2), tuned(1, 5.0, weight=2)]
        return settled(tasks, replace(library, fixed_ms=library_ms), contest(1, 0, {1: 2}, calls=2, fixed_ms=2.0))

    assert (nested(7.0).contests[0].tuned_ms, choices.won(nested(7.0))) == (6, [1])
    assert (choices.won(nested(4.0)), progress.estimate_ms(nested(4.0))) == ([0, 1], 4 + 6)


def test_a_build_names_the_back_end_that_it_has():
    (found,) = duel(25.0).contests
    kernels = [Kernel(name="k", source="tuned", backend="cublas", task=0)]
    assert choices.as_built(found, kernels, is_tuned=True).won_by == "cublas"
    assert choices.as_built(duel(5.0).contests[0], [], is_tuned=False).won_by == "cpu"


def model(*layers_ms, **fields):
    """Each layer has one task of the engine's, and nothing has had a trial."""
    count = len(layers_ms)
    tasks = [layer(at, ms, trials=0, tuning_seconds=0.0, record_ms=None) for at, ms in enumerate(layers_ms)]
    contests = [contest(at, at, {count + at: 1}, fixed_ms=None) for at in range(count)]
    return settled([*tasks, *(task(count + at) for at in range(count))], *contests, **fields)


def test_tasks_that_stand_by_hold_up_no_estimate_and_make_no_budget_too_small():
    fresh = model(3.0, 1.0, budget=Budget(trials=8))
    assert (progress.estimate_ms(fresh), progress.budget_is_too_small(fresh)) == (4, False)


def test_changes_of_layout_are_timed_once_the_last_task_is_about_to_get_a_record():
    half = settled([layer(0, 10.0), tuned(1), task(2)], contest(0, 0, {1: 1, 2: 1}, fixed_ms=None))
    assert [len(choices.to_time(half, picked)) for picked in (None, 0, 1, 2)] == [0, 0, 0, 1]
    assert contenders.expected_ms(half, half.tasks[2]) == 10


def played(subject, gains):
    """A design takes 0.25 s and a trial of the engine's 2 s. Its kernels take three times as long as ours."""
    order, count = [], len(subject.contests)
    while not progress.ending(subject) and (pick := allocator.pick(subject, FairShare())):
        tasks, now = list(subject.tasks), subject.tasks[pick.task]
        seconds = pick.trials * (0.25 if now.constructed else 2)
        now = replace(now, trials=now.trials + pick.trials, tuning_seconds=now.tuning_seconds + seconds)
        ms = now.best_ms or 3 * tasks[pick.task - count].best_ms
        tasks[pick.task] = progress.with_times(now, record_ms=ms, last_gain_trial=now.trials if gains else 0)
        timed = {each.index for each in choices.to_time(subject, pick.task)}
        contests = [replace(each, fixed_ms=0.0) if each.index in timed else each for each in subject.contests]
        spent = {"trials": subject.trials + pick.trials, "tuning_seconds": subject.tuning_seconds + seconds}
        subject = choices.settled(replace(subject, tasks=tasks, contests=contests, **spent))
        order.append(pick.task)
    return subject, order


def test_a_short_job_tunes_every_layer_first_and_then_tries_the_engine_on_the_heaviest():
    done, order = played(model(*range(1, 31), budget=Budget(seconds=120)), gains=True)
    assert order[:30] == list(range(29, -1, -1))
    assert [index for index in order if index >= 30] == [59, 58]
    assert sum(each.tuning_seconds for each in done.tasks if each.contender) <= contenders.LEAST_SHARE * 120


@pytest.mark.parametrize(("gains", "share"), [(True, contenders.LEAST_SHARE), (False, contenders.MOST_SHARE)])
def test_the_engines_share_of_a_budget_of_trials_grows_as_the_layers_settle(gains, share):
    done, _ = played(model(8.0, 4.0, 2.0, 1.0, budget=Budget(trials=1000)), gains)
    made = [each.trials for each in done.tasks if each.contender]
    assert done.trials == 1000
    assert share - 0.06 < sum(made) / 1000 <= share
    assert made == sorted(made, reverse=True)


def test_a_close_contest_goes_before_a_heavier_one_that_is_far_behind():
    tasks = [layer(0, 10.0), layer(1, 4.0), tuned(2, 80.0), tuned(3, 4.4)]
    found = settled(tasks, contest(0, 0, {2: 1}), contest(1, 1, {3: 1}))
    assert [each.index for each in contenders.most_promising(found, found.tasks[2:])] == [3, 1]


def test_the_engine_gets_a_round_beyond_its_share_only_if_nothing_else_is_open_or_people_ask():
    spent = duel(30.0)
    ours, theirs = spent.tasks

    def picked(*tasks):
        return allocator.pick(replace(spent, tasks=list(tasks)), FairShare()).task

    assert picked(ours, theirs) == 0
    assert allocator.pick_beside(spent, FairShare(), 2, {0}) is None
    assert picked(replace(ours, ended="exhausted"), theirs) == 1
    assert picked(ours, replace(theirs, priority=9, trials=0, record_ms=None, best_ms=None)) == 1


def test_the_engine_is_outdone_by_its_own_slower_time():
    def outdone(engine_ms, trials, **fields):
        tasks = [layer(0, 10.0), tuned(1, engine_ms, trials=trials)]
        return [each.index for each in choices.outdone(settled(tasks, contest(0, 0, {1: 1}, **fields)))]

    assert outdone(25.0, 127) == outdone(15.0, 500) == []
    assert outdone(25.0, 128) == outdone(1.0, 4, fixed_ms=11.0) == [1]
