import pytest
from msgspec.structs import replace

from protocol.state import Budget, BuildSchedule, Kernel
from tests.support.states import job, task, tuned
from tuned.rules import allocator, diagnosis, findings, progress
from tuned.rules.sharing import FairShare

# The estimate says 250 ms, and the model takes 900.
JOB = job(
    tuned(0, 100.0, untuned_ms=400.0),
    task(1, untuned_ms=30.0, best_ms=30.0),
    tuned(2, 120.0, untuned_ms=200.0),
    framework="torch",
    framework_ms=225.0,
)
KERNELS = [
    Kernel(name="a", source="tuned", task=0, calls=2, ms=260.0),
    Kernel(name="b", source="default", task=1, calls=3, ms=180.0),
    Kernel(name="shuffle", source="default", calls=1, ms=400.0),
]


def test_the_gap_adds_up_and_the_next_estimate_would_have_been_right():
    gap = diagnosis.gap(JOB, KERNELS, 900.0)
    assert (gap.tasks_ms, gap.tuned_ms, gap.default_ms, gap.untasked_ms, gap.overhead_ms) == (290, 60, 90, 400, 60)
    after = diagnosis.calibrated(JOB, JOB, KERNELS, gap)
    assert (progress.estimate_ms(JOB), progress.estimate_ms(after)) == (250, 900)
    assert [each.weight for each in after.tasks] == [2, 3, 0]


def test_after_a_build_a_task_that_is_never_called_gets_no_more_trials():
    before = replace(JOB, tasks=[JOB.tasks[0], tuned(1, 30.0, untuned_ms=30.0), JOB.tasks[2]])
    after = diagnosis.calibrated(before, before, KERNELS, diagnosis.gap(before, KERNELS, 900.0))
    assert [allocator.pick(each, FairShare()).task for each in (before, after)] == [2, 0]


def test_the_profiler_s_own_time_is_scaled_away():
    profile = {"a": {"calls": 2, "seconds": 0.001}, "late": {"calls": 1, "seconds": 0.003}}
    assert [(k.name, k.calls, k.ms) for k in diagnosis.profiled(KERNELS, profile, 2.0)] == [
        ("late", 1, 1.5),
        ("a", 2, 0.5),
    ]


def test_findings_list_what_tuning_has_not_reached_with_the_command_that_does():
    uncovered, untunable = diagnosis.coverage(replace(JOB, stage="done", model="/my model.onnx"), KERNELS, 900.0)
    assert "t1 (20%)" in uncovered.message
    assert "`tunedeck extend 1 --trials 32`" in uncovered.advice
    assert "44% of the time" in untunable.message
    assert "`tunedeck submit '/my model.onnx' --engine metaschedule`" in untunable.advice
    paused = replace(JOB, tasks=[JOB.tasks[0], replace(JOB.tasks[1], paused=True)])
    assert "`tunedeck resume 1 --task 1`" in diagnosis.coverage(paused, KERNELS, 900.0)[0].advice
    assert "4.0 times as long as torch" in diagnosis.against_framework(JOB, 900.0)[0].message
    assert diagnosis.against_framework(JOB, 250.0) == []


@pytest.mark.parametrize(
    ("fields", "applied", "why"),
    [
        ({}, {0}, "has had no trial"),
        ({"trials": 4}, {0}, "no trial of its task gave a usable record"),
        ({"paused": True}, {0}, "paused"),
        ({"ended": "failed"}, {0}, "set aside"),
        ({"record_ms": 50.0}, {0}, "faster than its task's best record"),
        ({"record_ms": 5.0}, {0, 1}, "did not match"),
    ],
)
def test_why_a_record_did_not_apply(fields, applied, why):
    subject = replace(JOB, tasks=[JOB.tasks[0], replace(JOB.tasks[1], **fields)])
    first, second, third = diagnosis.explained(subject, KERNELS, applied, passed_over=False)
    assert (first.why, third.why) == (None, "ansor has no task for it")
    assert why in second.why


def test_a_budget_too_small_for_the_tasks():
    tasks = [task(index) for index in range(30)]
    small = job(*tasks, budget=Budget(trials=256))
    assert progress.budget_is_too_small(small)
    assert (
        "About 3000 trials would be sensible: `tunedeck extend 1 --trials 2744`"
        in findings.budget_too_small(small).advice
    )
    assert not progress.budget_is_too_small(job(*tasks, budget=Budget(trials=2000)))
    for trials, more in ((100, "9m"), (4, "5h")):
        timed = job(*tasks, budget=Budget(seconds=60), trials=trials, tuning_seconds=20)
        assert f"--time {more}`" in findings.budget_too_small(timed).advice
    paces = [job(*tasks, budget=Budget(seconds=limit), trials=20, tuning_seconds=20.0) for limit in (300, 3600)]
    assert list(map(progress.budget_is_too_small, paces)) == [True, False]


@pytest.mark.parametrize(
    ("schedule", "due"),
    [
        (BuildSchedule(), False),
        (BuildSchedule(every_seconds=60, last_seconds=40), True),
        (BuildSchedule(every_seconds=60, last_seconds=41), False),
        (BuildSchedule(gain_percent=10, last_ms=280), True),
        (BuildSchedule(gain_percent=10, last_ms=270), False),
    ],
)
def test_when_a_job_builds_by_itself(schedule, due):
    assert progress.build_is_due(replace(JOB, schedule=schedule, tuning_seconds=100.0, covered_seconds=5.0)) == due
