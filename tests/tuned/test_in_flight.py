"""Submits, imports and exports that are under way: they are listed, can be cancelled, and hold up nothing else."""

import asyncio
import contextlib
import json
import signal
import subprocess
import sys

import psutil
import pytest

from protocol import TunedeckError
from protocol import messages as m
from protocol.spec import DEFAULT_PRIORITY
from protocol.state import Imported, Work
from tests.support import logs, models
from tests.support.deck import TUNEDECK, alive, until
from tests.support.machines import cpu_of
from tuned.resources import in_flight
from tuned.resources.process_group import ProcessGroup

SLEEPER = """
import os, pathlib, time

def make():
    pathlib.Path(__file__ + ".pid").write_text(str(os.getpid()))
    time.sleep(3000)
"""
CRASHER = """
import os, pathlib, time

def make():
    if not (child := os.fork()):
        time.sleep(3000)
    pathlib.Path(__file__ + ".pid").write_text(str(child))
    os.abort()
"""


def process_of(model):
    note = model.with_suffix(".py.pid")
    return psutil.Process(int(until(lambda: note.exists() and note.read_text())))


@contextlib.contextmanager
def sleeping_submit(deck, model, *flags):
    model.write_text(SLEEPER)
    command = [TUNEDECK, "submit", model, "--engine", "autotvm", "--json", *flags]
    with subprocess.Popen(command, env=deck.env, stdout=subprocess.PIPE) as client:
        try:
            yield client
        finally:
            client.kill()


@pytest.mark.full
def test_sleeping_models_hold_up_nothing_and_end_on_ctrl_c_or_cancel(deck, dense, tmp_path):
    first, second = tmp_path / "first.py", tmp_path / "second.py"
    deck.client.ping()
    with sleeping_submit(deck, first) as interrupted, sleeping_submit(deck, second, "--dry-run") as cancelled:
        loaders = [process_of(first), process_of(second)]
        until(lambda: [work.state for work in deck.client.in_flight()] == ["asleep", "asleep"])
        listed = {work["subject"]: work for work in deck.json("status")["in_flight"]}
        assert [listed[str(model)]["kind"] for model in (first, second)] == ["submit", "dry_run"]
        assert str(second) in deck.cli("status").stdout

        assert deck.client.import_log(logs.save(tmp_path, "ansor")).records == 6
        job = deck.submit(dense, engine="autotvm")
        deck.when(job, lambda found: found.tasks and found.tasks[0].record_ms)
        leases = {(lease.purpose, lease.state) for lease in deck.client.devices()[0].leases}
        assert leases - {("tuning", "holding"), ("tuning", "timing")} == {("submit", "asleep")}
        deck.client.pause(job)
        assert deck.client.export(job, tmp_path / "records.json").records

        interrupted.send_signal(signal.SIGINT)
        assert interrupted.wait() == 130
        assert str(second) in deck.cli("cancel", "--work", listed[str(second)]["id"]).stdout
        assert json.load(cancelled.stdout)["code"] == "cancelled"
        until(lambda: not any(map(alive, loaders)))
    until(lambda: not deck.client.in_flight())
    assert [found.id for found in deck.client.jobs()] == [job]
    assert "No work 1 is in flight" in deck.refusal("cancel", "--work", 1)


@pytest.mark.full
def test_a_sleeping_model_in_the_inbox_is_listed_and_lets_the_next_file_by(deck):
    deck.client.ping()
    until(deck.home.inbox.exists)
    (deck.home.inbox / "a.py").write_text(SLEEPER)
    (deck.home.inbox / "a.toml").write_text('engine = "autotvm"\n[model]\npath = "a.py"\n')
    loader = process_of(deck.home.inbox / "a.py")
    models.dense(deck.home.inbox / "b.onnx")
    (deck.home.inbox / "b.toml").write_text('engine = "autotvm"\npaused = true\n[model]\npath = "b.onnx"\n')
    until((deck.home.inbox / "b.toml.submitted").exists)
    (work,) = deck.client.in_flight()
    assert work.who == "the inbox"
    deck.client.cancel_work(work.id)
    until((deck.home.inbox / "a.toml.rejected").exists)
    assert "cancelled by" in (deck.home.inbox / "a.toml.rejected").read_text()
    assert not alive(loader)


def test_a_make_that_crashes_while_its_child_lives_is_answered(deck, tmp_path):
    (model := tmp_path / "model.py").write_text(CRASHER)
    assert "SIGABRT" in deck.cli("submit", model, "--engine", "autotvm", status=1, timeout=120).stderr
    with contextlib.suppress(psutil.NoSuchProcess):
        child = process_of(model)
        until(lambda: not alive(child))


def test_a_cancellation_that_overtakes_its_request_still_ends_it(deck, tmp_path):
    with pytest.raises(TunedeckError, match="No work"):
        deck.client.connection.call(m.CancelWork("late"), Work)
    with pytest.raises(TunedeckError, match="cancelled by"):
        deck.client.connection.call(m.Import(str(logs.save(tmp_path, "ansor"))), Imported, "late")


def test_work_waits_only_for_its_own_queue_and_can_be_cancelled_there():
    async def scenario():
        flight = in_flight.InFlight(cpu_of(1))

        async def endless(kind):
            async with flight.running(kind, "", "a test"):
                await asyncio.Event().wait()

        tasks = [asyncio.create_task(endless(kind)) for kind in ("submit", "dry_run", "submit", "import", "export")]
        await asyncio.sleep(0)
        assert [work.state for work in flight.listed()] == ["running", "running", "queued", "running", "running"]
        flight.cancel(3, "someone")
        with pytest.raises(TunedeckError, match="cancelled by someone"):
            await tasks[2]
        assert [work.id for work in flight.listed()] == [1, 2, 4, 5]

    asyncio.run(scenario())


async def eventually(condition):
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.01)


def test_a_sleeper_runs_beside_a_job_but_not_its_timings_and_takes_turns_again_once_it_works(monkeypatch):
    async def scenario(process):
        cpu, watched = cpu_of(1), psutil.Process(process.pid)
        with (
            cpu.claim(lambda: 5, "tuning") as job,
            in_flight.InFlight(cpu).account("submit") as submit,
            submit.claim("submit") as loading,
        ):
            loading.add_group(ProcessGroup(process.pid))
            await eventually(lambda: loading.seconds_asleep and watched.status() == psutil.STATUS_SLEEPING)
            assert job.held.is_set()
            async with job.timing(1):
                await eventually(lambda: watched.status() == psutil.STATUS_STOPPED)
            process.stdin.close()
            await eventually(lambda: not job.held.is_set())
            assert submit.weight() == in_flight.URGENT_WEIGHT
            monkeypatch.setattr(in_flight, "URGENT_SECONDS", submit.seconds)
            assert submit.weight() == DEFAULT_PRIORITY

    script = "import sys\nsys.stdin.read()\nwhile True: pass"
    with subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE, process_group=0) as process:
        try:
            asyncio.run(scenario(process))
        finally:
            process.kill()
