"""Which option gets a part of the model: a library or the tuned kernels, and a task or its alternatives."""

import pytest
from msgspec.structs import replace

from protocol.state import Contest, Gap, Kernel, Task
from tests.support.states import job, task
from tuned.rules import allocator, choices, diagnosis, progress
from tuned.rules.job import JobRecord
from tuned.rules.sharing import FairShare


def outdone(subject):
    return [each.name for each in choices.outdone(subject)]


def contested(tuned_ms, trials=0, **contest):
    """Task 0 is a fused product that is called twice, and task 1 what the library would leave of it."""
    tasks = [
        Task(index=0, name="fused", weight=2, best_ms=tuned_ms, trials=trials),
        Task(index=1, name="relu", weight=2, best_ms=0.5),
    ]
    fields = {"name": "matmul", "library": "blas", "mode": "compete", "calls": 2, "fixed_ms": 4.0} | contest
    found = Contest(index=0, replaces={0: 2}, leaves={1: 2}, **fields)
    return choices.settled(JobRecord(id=1, name="j", engine="metaschedule", tasks=tasks, contests=[found]))


def test_leftover_kernels_count_against_the_library():
    close = contested(2.25)
    assert (close.contests[0].winner, close.contests[0].library_ms, close.contests[0].tuned_ms) == ("tuned", 5, 4.5)
    assert (choices.won(close), progress.estimate_ms(close)) == ([], 4.5)


def test_the_estimate_is_the_winners_but_the_loser_is_still_tuned():
    behind = contested(3.0)
    assert (choices.won(behind), progress.estimate_ms(behind), behind.tasks_ms) == ([0], 5, 5)
    assert choices.stakes(behind) == pytest.approx([5 / 6, 1])


def test_a_task_is_outdone_once_it_has_had_its_chance_and_is_far_behind():
    assert outdone(contested(5.5, trials=127)) == outdone(contested(4.5, trials=500)) == []
    assert outdone(far := contested(5.5, trials=128)) == ["fused"]
    assert outdone(replace(far, tasks=[replace(far.tasks[0], recent_gain=0.2), far.tasks[1]])) == []
    assert outdone(replace(far, tasks=[replace(far.tasks[0], weight=3), far.tasks[1]])) == []
    assert outdone(contested(1.9)) == outdone(contested(9.0, error="it crashed")) == ["relu"]
    assert progress.ending(replace(far, tasks=[replace(task, ended="outdone") for task in far.tasks])) == "outdone"


def test_what_is_offloaded_goes_to_its_library_however_slow():
    (contest,) = contested(0.1, mode="offload").contests
    assert (contest.winner, contest.tuned_ms) == ("library", None)


def test_the_tuned_side_gets_its_trials_even_if_its_fixed_time_alone_loses():
    assert outdone(contested(3.0, spared_ms=5.5)) == []


def family(usual_ms, *other_ms, **fields):
    """Their records' times. The default kernel, which all share, takes 10 ms."""
    tasks = [task(at, weight=3, alternative_to=0 if at else None, **fields) for at in range(1 + len(other_ms))]
    times = zip(tasks, (usual_ms, *other_ms), strict=True)
    return [progress.with_times(each, untuned_ms=10.0, record_ms=ms) for each, ms in times]


def test_only_the_fastest_counts_in_the_estimate():
    for records, winner, best_ms in (((4, 2, 3), 1, 2), ((2, 4, None), 0, 2), ((None, 11), 0, 10), ((12, 5), 1, 5)):
        settled = choices.settled(job(*family(*records)))
        assert [each.index for each in settled.tasks if not each.unused] == [winner]
        assert progress.estimate_ms(settled) == 3 * best_ms


def test_a_library_competes_with_the_fastest_alone():
    contest = Contest(index=0, name="c", library="cudnn", mode="compete", calls=3, replaces={0: 3, 1: 3}, fixed_ms=7.0)
    (judged,) = choices.settled(job(*family(4, 2), contests=[contest])).contests
    assert (judged.tuned_ms, judged.winner) == (6, "tuned")


def test_a_loser_keeps_its_weight_through_a_build_so_that_it_can_still_win():
    before = choices.settled(job(*family(4, 2)))
    gap = Gap(measured_ms=6, tasks_ms=6, tuned_ms=0, default_ms=0, untasked_ms=0, overhead_ms=0)
    after = diagnosis.calibrated(before, before, [Kernel(name="k", source="tuned", task=1, calls=3, ms=6)], gap)
    assert [each.weight for each in after.tasks] == [3, 3]


def test_an_alternative_that_stays_far_behind_is_outdone():
    assert [each.index for each in choices.outdone(job(*family(5, 2, 3, 30, trials=128)))] == [0, 3]
    assert outdone(job(*family(5, 2, trials=127))) == []
    assert outdone(job(*family(5, 2, trials=128, recent_gain=0.2))) == []


def test_an_alternative_does_not_win_with_a_record_that_a_build_would_leave_out():
    usual, other = family(None, 9.5)
    assert choices.replaced_tasks([usual, other]) == {0}
    assert choices.replaced_tasks([usual, progress.with_times(other, untuned_ms=9.0)]) == {1}


def test_a_loser_gets_no_more_trials_for_being_slower():
    assert choices.stakes(job(*family(8, 2, 4, 50))) == pytest.approx([2 / 8, 1, 2 / 4, 2 / 10])
    loser, winner = family(8, 2, trials=8, tuning_seconds=8.0)

    def picked(loser_seconds):
        return allocator.pick(job(replace(loser, tuning_seconds=loser_seconds), winner), FairShare()).task

    assert (picked(7.0), picked(9.0)) == (0, 1)
