"""Which of an operator's AutoTVM templates gets its calls."""

from protocol.state import Contest, Gap, Kernel
from tests.support.states import job, task
from tuned.rules import contests, diagnosis, progress, templates


def family(usual_ms, *other_ms, **fields):
    """Their records' times. The default kernel, which all share, takes 10 ms."""
    tasks = [task(at, weight=3, alternative_to=0 if at else None, **fields) for at in range(1 + len(other_ms))]
    times = zip(tasks, (usual_ms, *other_ms), strict=True)
    return [progress.with_times(each, untuned_ms=10.0, record_ms=ms) for each, ms in times]


def test_only_the_fastest_counts_in_the_estimate():
    for records, winner, best_ms in (((4, 2, 3), 1, 2), ((2, 4, None), 0, 2), ((None, 11), 0, 10), ((12, 5), 1, 5)):
        settled = contests.settled(job(*family(*records)))
        assert [each.index for each in settled.tasks if not each.unused] == [winner]
        assert progress.estimate_ms(settled) == 3 * best_ms


def test_a_library_competes_with_the_fastest_alone():
    contest = Contest(index=0, name="c", library="cudnn", mode="compete", calls=3, replaces={0: 3, 1: 3}, fixed_ms=7.0)
    (judged,) = contests.settled(job(*family(4, 2), contests=[contest])).contests
    assert (judged.tuned_ms, judged.winner) == (6, "tuned")


def test_a_loser_keeps_its_weight_through_a_build_so_that_it_can_still_win():
    before = contests.settled(job(*family(4, 2)))
    gap = Gap(measured_ms=6, tasks_ms=6, tuned_ms=0, default_ms=0, untasked_ms=0, overhead_ms=0)
    after = diagnosis.calibrated(before, before, [Kernel(name="k", source="tuned", task=1, calls=3, ms=6)], gap)
    assert [each.weight for each in after.tasks] == [3, 3]


def test_one_that_stays_far_behind_is_dropped():
    assert [each.index for each in templates.outdone(family(5, 2, 3, trials=128))] == [0]
    assert templates.outdone(family(5, 2, trials=127)) == []
    assert templates.outdone(family(5, 2, trials=128, recent_gain=0.2)) == []
