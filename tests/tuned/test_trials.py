"""A candidate's way to being booked, with a device whose timings the test dictates."""

import asyncio
import json
from types import SimpleNamespace

import pytest

from tuned.jobs.tune.stages import TrialFailed
from tuned.jobs.tune.trials import TaskTrials
from tuned.processes.devices.pool import Ran
from tuned.resources.disk import Disk
from tuned.rules import flow, judge, neighbours
from tuned.wire.runtime import Method
from tuned.wire.tuning import Best, CompileKernel, CompileSample, Kernel, Proposal, Reference, TimeKernel, Timing


class Bench:
    """Stands in for the stages and the standings. A schedule is its kernel's true seconds."""

    def __init__(self, folder, slowdown=1.0, wrong=False):
        self.folder, self.slowdown, self.wrong, self.drift = folder, slowdown, wrong, 1.0
        self.method, self.candidate_timeout, self.other_timeout = Method(), 1, 1
        self.device = SimpleNamespace(shares_our_cpu=True, renew=lambda: None)
        self.compilers = SimpleNamespace(avoids=lambda node: False)
        self.booked, self.timings, self.record, self.open = [], [], None, True
        self.controls = 0
        self.stumbles = 0  # the next compiles, which fail
        self.luck = 1.0  # of a candidate, beside whichever rival
        self.trials = TaskTrials(self, Disk(folder, 0), 0, self.reference, flow.Costs())

    async def reference(self):
        return Reference([], [], "signed")

    def run(self, *seconds):
        async def all_at_once():
            await asyncio.gather(*(self.trials.run(Proposal(str(each), json.dumps(each)), self) for each in seconds))

        self.timings.clear()
        asyncio.run(all_at_once())
        return self.booked[-1] if self.booked else None

    def path(self, purpose):
        return self.folder / f"{purpose}-{len(list(self.folder.iterdir()))}-{len(self.booked)}"

    async def in_compiler(self, order, task, timeout, rank=None, begins=lambda: None, node=None):
        begins()
        if isinstance(order, CompileSample):
            order = CompileKernel(0, "1", False, order.path)
        if self.stumbles:
            self.stumbles -= 1
            raise TrialFailed("compile_error", "the linker was killed")
        if not isinstance(order, CompileKernel):
            return "its source", 0.1
        order.path.touch()
        if order.schedule == "0":
            raise TrialFailed("compile_error", "no")
        return Kernel(order.path, order.schedule, [], False, []), 0.1

    async def on_device(self, make, use):
        order = make()
        await asyncio.sleep(0)
        if not isinstance(order, TimeKernel):
            return Ran("it differs" if self.wrong else None, 0.1)
        self.timings.append("quiet" if use.in_quiet else "crowded")
        factor = self.drift * (1 if use.in_quiet else self.slowdown)
        own, rival = (each and factor * float(each.entry) for each in (order.kernel, order.rival))
        return Ran(Timing(own * (self.luck if rival else 1), rival, 0, 0), 0.1, had_company=not use.in_quiet)

    def is_open(self):
        return self.open

    def best(self):
        return self.record

    def known_seconds(self):
        return 0

    def revise(self, seconds, node):
        self.record = Best(self.record.schedule, seconds)

    def book(self, trial):
        self.booked.append(trial)
        if trial.verified:
            self.record = Best(trial.schedule, judge.standing(trial.seconds, trial.recheck_seconds))


def test_where_neighbours_slow_a_kernel_a_best_stands_on_two_quiet_timings(tmp_path):
    bench = Bench(tmp_path, slowdown=1.3)
    unanchored = (20, 19, 14)  # the first best, and the two whose rival is itself the anchor
    for seconds in range(20, 10, -1):
        assert (bench.run(seconds).seconds, bench.record.seconds) == (pytest.approx(seconds), pytest.approx(seconds))
        assert bench.timings == ["crowded", "quiet", "quiet", *([] if seconds in unanchored else ["quiet"])]
    assert (bench.run(15).seconds, bench.timings) == (pytest.approx(15), ["crowded"])  # scaled by its rival


def test_where_they_do_not_the_machine_is_only_quietened_now_and_then(tmp_path):
    bench, quietened = Bench(tmp_path), []
    for seconds in range(40, 20, -1):
        bench.run(seconds)
        quietened.append("quiet" in bench.timings)
    between = [False] * (neighbours.LOOK_AGAIN_EVERY - 1)
    assert quietened[:12] == [True, True, True, *between, True, False]


def test_of_candidates_in_flight_together_only_those_that_beat_the_latest_best_are_checked(tmp_path):
    bench = Bench(tmp_path)
    bench.run(5, 7, 3, 4)
    assert [(trial.seconds, trial.verified) for trial in bench.booked] == [(5, True), (7, False), (3, True), (4, False)]
    assert len(list(tmp_path.iterdir())) == 2  # only the kernels that may be rivals are kept


def test_a_machine_that_became_faster_revises_the_record_once_and_makes_no_new_best(tmp_path):
    bench = Bench(tmp_path)
    bench.run(10)
    bench.drift = 0.5
    bench.run(11, 12)
    assert (bench.record, [trial.seconds for trial in bench.booked[1:]]) == (Best("10", 5), [5.5, 6])


def test_equal_kernels_that_win_in_turn_do_not_bring_the_record_down(tmp_path):
    bench = Bench(tmp_path)
    bench.luck = 0.96
    assert all(bench.run(10 + number / 1e6).verified for number in range(20))
    assert bench.record.seconds == pytest.approx(9.6, rel=0.01)


def test_a_rival_that_was_held_up_does_not_bring_the_record_down(tmp_path):
    bench = Bench(tmp_path)
    bench.run(10)
    bench.drift, bench.luck = 2.5, 0.4  # only the rival is slowed
    bench.run(10.1, 10.2, 10.3)
    assert bench.record.seconds == pytest.approx(10, rel=0.01)
    bench.run(8)
    assert bench.record == Best("8", pytest.approx(8))


def test_a_gain_on_a_much_slower_machine_wins_and_shows_once_that_is_over(tmp_path):
    bench = Bench(tmp_path)
    bench.run(10)
    bench.drift = 2.5
    bench.run(7)
    assert bench.record == Best("7", pytest.approx(10, rel=0.01))
    bench.drift = 1
    bench.run(9)
    assert bench.record == Best("7", 7)


def test_small_gains_count_in_full_also_when_the_machine_drifts(tmp_path):
    bench = Bench(tmp_path)
    bench.run(100)
    for seconds in range(99, 60, -1):
        bench.drift = 0.5 if seconds < 90 else 1.3
        bench.run(seconds)
        assert bench.record == Best(str(seconds), pytest.approx(seconds * min(1, bench.drift)))


def test_only_a_small_gain_after_another_takes_a_timing_more(tmp_path):
    bench, counts = Bench(tmp_path), []
    bench.device.shares_our_cpu = False
    for seconds in (100, 98, 96, 50, 49, 48):
        bench.run(seconds)
        counts.append(len(bench.timings))
    assert counts == [2, 2, 3, 2, 2, 3]


def test_a_candidate_that_met_a_passing_fault_of_the_machine_is_tried_again(tmp_path):
    bench = Bench(tmp_path)
    bench.stumbles = 2
    bench.run(5)
    assert [(trial.seconds, trial.cause) for trial in bench.booked] == [(5, None)]


def test_failures_are_booked_and_a_closed_task_books_nothing(tmp_path):
    bench = Bench(tmp_path, wrong=True)
    assert (bench.run(0).cause, bench.run(1).cause, bench.record) == ("compile_error", "wrong_answer", None)
    bench.open = False
    bench.run(0, 1)
    assert (len(bench.booked), bench.timings, list(tmp_path.iterdir())) == (2, [], [])
