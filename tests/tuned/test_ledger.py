import contextlib
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from protocol import Replica, TunedeckError
from protocol import messages as m
from protocol.state import Snapshot
from tests.support.ledgers import add_job, opened
from tuned.api.commands import Commands
from tuned.jobs.records import booking
from tuned.jobs.records.health import Health
from tuned.rules import lifecycle, progress
from tuned.rules.job import Round
from tuned.rules.lifecycle import Event
from tuned.store import Measured


@pytest.fixture
def ledger(tmp_path):
    with opened(tmp_path / "store.sqlite", log_lines=5) as ledger:
        yield ledger


def test_nothing_is_published_before_its_commit_and_a_failure_undoes_all(ledger):
    job, heard = add_job(ledger), []
    ledger.publish = lambda kind, **_: heard.append((kind, ledger.store.database.connection.in_transaction))
    before = dict(ledger.jobs)
    with pytest.raises(ZeroDivisionError), ledger.transaction():
        booking.book(ledger, job, 0, Measured("a", "[]", seconds=1.0))
        ledger.queue_build(job)
        raise ZeroDivisionError
    assert (heard, ledger.jobs, ledger.store.jobs(), ledger.pending_builds) == ([], before, before, {})
    assert ledger.store.records.trials(job, 0, 10) == []
    booking.book(ledger, job, 0, Measured("a", "[]", seconds=1.0))
    assert heard == [("job", False)]


def test_a_status_reaches_clients_but_not_the_store_and_ends_with_its_stage(ledger):
    job, heard = add_job(ledger), []
    ledger.publish = lambda kind, job: heard.append(job)
    writes = ledger.store.database.connection.total_changes
    ledger.report(job, share=0.5, latest_round=Round(1, "it is the heaviest"))
    assert ledger.store.database.connection.total_changes == writes
    assert (heard[0].share, heard[0].current_task, heard[0].reason) == (0.5, 1, "it is the heaviest")
    assert [(task.index, task.state) for task in heard[0].tasks] == [(1, "tuning")]
    ledger.move(job, Event.CANCEL)
    ledger.move(job, Event.RETRY)
    assert (heard[-1].share, heard[-1].current_task) == (None, None)


def test_a_log_is_bounded(ledger):
    job = add_job(ledger)
    for number in range(8):
        ledger.log(job, "info", str(number) * 10_000)
    lines = ledger.store.logs.page(job, 0, 100)
    assert [line.number for line in lines] == [4, 5, 6, 7, 8]
    assert {len(line.text) for line in lines} == {4000}


def test_one_lucky_timing_never_wins(ledger):
    job = add_job(ledger, tasks=1)

    def challenge(name, seconds, recheck):
        booking.book(ledger, job, 0, Measured(name, name, verified=True, seconds=seconds, recheck_seconds=recheck))
        task = ledger.jobs[job].tasks[0]
        return ledger.store.records.schedule(task.best_record), task.best_ms

    assert challenge("first", 2.0, 1.0) == ("first", 2000)
    assert challenge("lucky", 0.1, 3.0) == ("first", 2000)
    booking.revise(ledger, job, 0, 1.0)
    assert challenge("on a faster day", 1.5, 1.5) == ("first", 1000)
    assert challenge("better", 0.5, 0.75) == ("better", 750)
    assert ledger.jobs[job].trials == 4


@pytest.mark.parametrize(("built_ms", "estimate_ms"), [(None, 1000), (2000, 2000)])
def test_a_best_record_that_proves_faster_is_no_gain_and_leaves_a_corrected_estimate_alone(
    ledger, built_ms, estimate_ms
):
    job = add_job(ledger, tasks=1, built_ms=built_ms)
    booking.book(ledger, job, 0, Measured("a", "a", verified=True, seconds=2.0, recheck_seconds=2.0))
    booking.revise(ledger, job, 0, 1.0)
    booking.book(ledger, job, 0, Measured("b", "b", seconds=1.1))
    (task,) = ledger.jobs[job].tasks
    assert (task.record_ms, task.last_gain_trial, ledger.jobs[job].estimate_ms) == (1000, 1, estimate_ms)


def test_the_commonest_error_ignores_numbers(ledger):
    job = add_job(ledger)
    for number, error in enumerate(["no room for 1 block", "no room for 22 block", "other"]):
        booking.book(ledger, job, 0, Measured(str(number), "[]", cause="run_error", error=error))
    assert booking.commonest_error(ledger.store, job) == "The commonest error, 2 of 3 (run_error): no room for 22 block"


maybe_task = st.none() | st.integers(0, 2)
happenings = st.one_of(
    st.builds(m.Pause, st.just(1), maybe_task),
    st.builds(m.Resume, st.just(1), maybe_task),
    st.builds(m.SetPriority, st.just(1), st.integers(1, 10), maybe_task),
    st.sampled_from([m.Extend(1, 5), m.Cancel(1), m.StartBuild(1), m.Pause(None), m.Remove(1)]),
    st.sampled_from([Event.PREPARE, Event.TUNE, Event.FINISH, Event.DELIVER, Event.FAIL]),
    st.sampled_from([{"share": 0.5}, {"latest_round": Round(1, "why")}, {"latest_round": None}]),
)


@given(st.lists(happenings, max_size=25))
def test_whatever_happens_to_a_job_the_store_the_ledger_and_a_replica_agree(happenings):
    with tempfile.TemporaryDirectory() as folder, opened(Path(folder, "store.sqlite")) as ledger:
        replica = Replica()
        replica.load(Snapshot(boot="b", seq=0, jobs=[]))
        ledger.publish = lambda kind, **rest: replica.apply(
            m.Event(v=1, boot="b", seq=replica.seq + 1, type=kind, **rest)
        )
        add_job(ledger, stage="queued")
        commands = Commands(ledger, None, 0, "test")
        for happening in happenings:
            if not (before := ledger.jobs.get(1)):
                break
            with contextlib.suppress(TunedeckError), ledger.transaction():
                if isinstance(happening, dict):
                    ledger.report(1, **happening)
                elif isinstance(happening, Event):
                    ledger.move(1, happening)
                else:
                    commands.apply(happening)
            assert ledger.jobs == ledger.store.jobs()
            assert replica.jobs == {job: ledger.view(job) for job in ledger.jobs}
            assert list(ledger.pending_builds.values()) == ledger.store.pending_builds()
            if not (after := ledger.jobs.get(1)):
                assert before.ended
                continue
            if before.ended and not isinstance(happening, m.Extend):
                assert replace(after, build=None, schedule=None) == replace(before, build=None, schedule=None)
            if before.paused and not after.ended and not isinstance(happening, m.Resume):
                assert ledger.view(1).state == "paused"
            assert not (lifecycle.wants_worker(after) and (after.paused or after.ended))


def book(ledger, job, name, seconds, task=0):
    booking.book(ledger, job, task, Measured(name, name, seconds=seconds, recheck_seconds=seconds, verified=True))
    return ledger.jobs[job].tasks[task]


def test_a_task_keeps_its_default_kernel_until_a_record_beats_it(ledger):
    job = add_job(ledger, tasks=1)
    ledger.put_task(job, progress.with_times(ledger.jobs[job].tasks[0], untuned_ms=1000.0, weight=2))
    assert ledger.jobs[job].estimate_ms == 2000
    slow = book(ledger, job, "slow", 3.0)
    assert (slow.best_ms, slow.record_ms) == (1000, 3000)
    assert book(ledger, job, "fast", 0.5).best_ms == 500
    assert [(point.trials, point.estimate_ms) for point in ledger.store.points(job)] == [(0, 2000), (2, 1000)]


def test_a_rejected_record_gives_way_to_the_next_best_and_never_comes_back(ledger):
    job, heirs = add_job(ledger, tasks=1), []
    for name, seconds in (("third", 3.0), ("first", 1.0), ("second", 2.0)):
        book(ledger, job, name, seconds)
    while (task := ledger.jobs[job].tasks[0]).best_record:
        heirs.append((ledger.store.records.schedule(task.best_record), task.best_ms))
        booking.reject(ledger, job, 0, task.best_record, "gave a wrong answer")
    assert heirs == [("first", 1000), ("second", 2000), ("third", 3000)]
    assert (task.best_ms, task.trials, len(ledger.store.records.trials(job, 0, 10))) == (None, 3, 3)


def test_the_finding_on_failures_groups_them_and_clears(ledger):
    job = add_job(ledger, tasks=1)
    health = Health(ledger, job)

    def run(*causes):
        for cause in causes:
            trial = Measured(str(ledger.jobs[job].trials), "[]", seconds=None if cause else 1.0, cause=cause)
            booking.book(ledger, job, 0, trial)
            health.after_trial(trial)
        return ledger.jobs[job].findings

    assert run(None, *["run_crash"] * 5) == []
    (finding,) = run("compile_error", "run_crash")
    assert finding.message == "7 of the latest 8 trials failed: 6 run_crash, 1 compile_error."
    assert "SIGILL" in finding.advice
    assert ledger.jobs[job].tasks[0].failures == {"run_crash": 6, "compile_error": 1}
    assert run(*[None] * 40) == []


def test_a_build_that_someone_awaits_outlives_another_way_in_unless_it_has_begun(ledger):
    job = add_job(ledger, tasks=1, stage="preparing")
    awaited, begun = ledger.queue_build(job), ledger.queue_build(job)
    ledger.put_build(replace(begun, state="running"))
    ledger.drop_tasks(job)
    assert list(ledger.pending_builds) == [awaited.id]
