"""A build gives a layer to the engine only if the whole model is then right and faster."""

import asyncio
import json
from pathlib import Path

import pytest

from protocol.state import Build, Contest
from tests.support import ledgers, models
from tuned.jobs.build import bisect, engine_layers
from tuned.jobs.records import booking
from tuned.rules import choices
from tuned.rules.delivery import Variant
from tuned.store import Measured
from tuned.wire.building import Shared

ENGINE_MS = (5.0, 7.0, 9.0)  # alone, for three layers whose own kernels take 10 ms each


class Models:
    """Stands in for the builder and the device, to provoke faults and to make a kernel slow inside the model."""

    def __init__(self, inside_ms=ENGINE_MS, fault=lambda won: None):
        self.inside_ms = inside_ms
        self.fault = fault

    async def sharing_weights(self, groups, job, with_defaults):
        return Shared([group[:1] for group in groups], choices.won(job), [])

    async def tuned(self, selection):
        assert selection.tasks == {0, 1, 2} | {3 + at for at in selection.won}
        ms = sum(own if at in selection.won else 10 for at, own in enumerate(self.inside_ms))
        return Variant(Path(), mismatch=self.fault(selection.won), warmup_ms=ms)

    async def time(self, variants):
        for variant in variants:
            variant.latency_ms = variant.warmup_ms
            variant.turns_ms = [variant.warmup_ms] * 7

    def discard(self, variant):
        pass


@pytest.fixture
def built(tmp_path):
    """Gives the contests that a build's library has, and the job after it."""
    with ledgers.opened(tmp_path / "store.db") as ledger:
        about = {"library": "ansor", "mode": "compete", "calls": 1, "fixed_ms": 0.0}
        contests = [
            Contest(index=at, name=f"layer {at}", layer=at, replaces={at: 1}, leaves={3 + at: 1}, **about)
            for at in range(3)
        ]
        job = ledgers.add_job(ledger, tasks=6, contests=contests)
        for index, ms in enumerate((10.0, 10.0, 10.0, *ENGINE_MS)):
            times = {"seconds": ms / 1000, "recheck_seconds": ms / 1000}
            booking.book(ledger, job, index, Measured(f"hash {index}", "schedule", b"", verified=True, **times))

        async def build(made):
            ours = await bisect.make_tuned(ledger, made, job, False, True)
            assert ours.selection.won == []
            tuned = await engine_layers.judged_in_model(ledger, Build(id=1, job=job), made, ours, Variant(Path()))
            assert [each.error for each in tuned.job.contests] == [each.error for each in ledger.jobs[job].contests]
            assert choices.won(tuned.job) == choices.won(ledger.jobs[job]) == tuned.selection.won
            return tuned.selection.won, ledger.jobs[job]

        yield lambda made: asyncio.run(build(made))


def test_the_engine_gets_the_layers_that_make_the_model_faster(built):
    won, job = built(Models())
    assert (won, job.estimate_ms) == ([0, 1, 2], 21)


def test_kernels_that_are_faster_only_alone_are_left_out_also_of_the_next_build(built):
    won, job = built(Models(inside_ms=(5.0, 14.0, 12.0)))
    assert (won, job.estimate_ms) == ([0], 25)
    assert built(Models())[0] == [0]


def test_a_tie_goes_to_our_kernels(built):
    assert built(Models(inside_ms=(9.99, 9.99, 9.99)))[0] == []


@pytest.mark.parametrize("culprit", range(3))
def test_bisection_takes_back_the_layer_that_spoils_the_model(built, culprit):
    won, job = built(Models(fault=lambda won: "it is off" if culprit in won else None))
    assert won == [at for at in range(3) if at != culprit]
    assert "gave a wrong answer: it is off" in job.contests[culprit].error
    assert [task.index for task in choices.outdone(job)] == [3 + culprit]


def test_a_fault_that_does_not_come_again_costs_the_engine_nothing(built):
    faults = ["it is off"]
    assert built(Models(fault=lambda won: faults.pop() if won and faults else None))[0] == [0, 1, 2]


SLOW_LAYERS = """
from tuned.jobs.build import engine_layers
from tuned.jobs.tune.untuned import Untuned

async def default_seconds(self, task):
    return 1.0

Untuned.default_seconds = default_seconds
engine_layers.is_faster = lambda *times: True
"""


@pytest.mark.full
@pytest.mark.parametrize("engine", ["ansor", "autotvm"])
def test_a_layer_that_the_engine_wins_has_its_tuned_kernel_and_all_say_so(deck, tmp_path, engine):
    deck.start_with(SLOW_LAYERS)
    model = models.wide_convolution(tmp_path / "m.onnx")
    listed = deck.json("submit", model, "--engine", engine, "--dry-run")["tasks"]
    only = [task["index"] for task in listed if task["contender"]]
    job = deck.done(deck.submit(model, engine=engine, only=only, trials=4))
    build = deck.client.build(job.id, tuned=True, wait=True)
    (contest,) = json.loads(Path(build.path, "manifest.json").read_text())["contests"]
    assert (build.verified, contest["won_by"], contest["fixed_ms"] is None) == (True, engine, False)
    assert contest["speed_up"] == pytest.approx(1000 / contest["library_ms"], rel=1e-3)
    assert [kernel.task for kernel in build.kernels if kernel.source == "tuned"] == only
    assert contest["layer"] not in [kernel.task for kernel in build.kernels]
    assert all(task.untuned_ms is None for task in job.tasks if task.contender)
    assert "x faster than cpu (cpu 1" in deck.cli("builds", job.id).stdout
