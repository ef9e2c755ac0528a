from msgspec.structs import replace

from protocol.state import Contest, Job, Task
from tuned.rules import allocator, contests, progress


def job(tuned_ms, trials=0, **contest):
    """Task 0 is a fused product that is called twice, and task 1 what the library would leave of it."""
    tasks = [
        Task(index=0, name="fused", weight=2, best_ms=tuned_ms, trials=trials),
        Task(index=1, name="relu", weight=2, best_ms=0.5),
    ]
    fields = {"name": "matmul", "library": "blas", "mode": "compete", "calls": 2, "fixed_ms": 4.0} | contest
    found = Contest(index=0, replaces={0: 2}, leaves={1: 2}, **fields)
    return contests.settled(Job(id=1, name="j", engine="metaschedule", tasks=tasks, contests=[found]))


def test_leftover_kernels_count_against_the_library():
    close = job(2.25)
    assert (close.contests[0].winner, close.contests[0].library_ms, close.contests[0].tuned_ms) == ("tuned", 5, 4.5)
    assert (contests.won(close), progress.estimate_ms(close)) == ([], 4.5)


def test_the_estimate_is_the_winners_but_the_loser_is_still_tuned():
    behind = job(3.0)
    assert (contests.won(behind), progress.estimate_ms(behind), behind.tasks_ms) == ([0], 5, 5)
    assert allocator.gain_per_second(behind.tasks[0]) > allocator.gain_per_second(behind.tasks[1])


def test_a_task_is_outdone_once_it_has_had_its_chance_and_is_far_behind():
    def outdone(found):
        return [task.name for task in contests.outdone(found)]

    assert outdone(job(5.5, trials=31)) == outdone(job(4.5, trials=500)) == []
    assert outdone(far := job(5.5, trials=32)) == ["fused"]
    assert outdone(replace(far, tasks=[replace(far.tasks[0], recent_gain=0.2), far.tasks[1]])) == []
    assert outdone(replace(far, tasks=[replace(far.tasks[0], weight=3), far.tasks[1]])) == []
    assert outdone(job(1.9)) == outdone(job(9.0, error="it crashed")) == ["relu"]
    assert progress.ending(replace(far, tasks=[replace(task, ended="outdone") for task in far.tasks])) == "outdone"
