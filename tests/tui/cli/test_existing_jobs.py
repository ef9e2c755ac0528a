"""The commands for a job that exists: `set`, `show`, `retry`, `clone`, `repro` and `clean`."""

import shlex
import subprocess
import sys
import tomllib

import pytest

from protocol import load_job
from tests.support import models
from tests.support.command_reference import commands_of
from tests.support.deck import ENGINES, ROOT, TUNEDECK
from tui.cli import cli
from tuned.processes import runtimes


@pytest.fixture(scope="module")
def paused(shared_deck, tmp_path_factory):
    model = models.mlp(tmp_path_factory.mktemp("my models") / "mlp.onnx")
    return shared_deck.client.submit(model, engine="autotvm", name="first", time="90m", paused=True, float16=True)


def test_settings_change_and_the_job_file_says_so(shared_deck, paused, tmp_path):
    shared_deck.cli("set", "first", "trials=50", "time=none", "tuning.round_trials=5", "priority=2", "build.every=1 h")
    shared_deck.cli("extend", "first", "--trials", 7)
    job = shared_deck.client.job(paused.id)
    assert (job.budget.trials, job.budget.seconds, job.round_trials, job.priority) == (57, None, 5, 2)
    assert job.schedule.every_seconds == 3600
    assert shared_deck.client.history(job.id)[-2].what.startswith("set budget.trials = 50, budget.time = null")
    (file := tmp_path / "job.toml").write_text(shared_deck.cli("show", "first").stdout)
    assert load_job(file) == shared_deck.client.spec(job.id)
    assert tomllib.loads(file.read_text())["budget"] == {"trials": 57}


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ("threads=1", "new timings would not compare with its records'. `tunedeck clone 1 threads=...`"),
        ("flush_cache=true", "would not compare"),
        ("float16=false", "its tasks would be other ones"),
        ("reuse=false", "only counts when a job is submitted"),
        ("trails=5", "Did you mean 'budget.trials'?"),
        ("priority=11", "expected a whole number <= 10"),
        ("trials", "needs a name and a value"),
    ],
)
def test_a_refused_setting_says_why_and_changes_nothing(shared_deck, paused, change, words):
    before = shared_deck.client.spec(paused.id)
    assert words in shared_deck.refusal("set", paused.id, "seed=3", change)
    assert shared_deck.client.spec(paused.id) == before


def test_only_a_failed_job_is_retried_and_only_a_trial_is_reproduced(shared_deck, paused):
    assert "it has not failed" in shared_deck.refusal("retry", paused.id)
    assert "has no failed trial" in shared_deck.refusal("repro", paused.id)


def test_job_names_are_completed(shared_deck, paused):
    script = f'eval "$({TUNEDECK} completion bash)"; COMP_WORDS=(tunedeck pause fi); COMP_CWORD=2; '
    script += f'_tunedeck_completion {TUNEDECK}; echo "${{COMPREPLY[@]}}"'
    assert (
        subprocess.run(["bash", "-c", script], env=shared_deck.env, capture_output=True, text=True).stdout == "first\n"
    )


def test_every_command_has_an_example_that_it_accepts():
    for name, command in commands_of(cli):
        example = command.epilog.partition(f"Example: tunedeck {name}")[2]
        assert command.make_context(name, shlex.split(example)).command is command


@pytest.mark.full
def test_a_running_job_takes_up_new_settings(deck, mlp):
    job = deck.submit(mlp, engine="autotvm", trials=10_000)
    deck.when(job, lambda found: found.trials)
    deck.client.set(job, skip=0, round_trials=2, compile_timeout=0.01)
    found = deck.when(job, lambda found: found.tasks[1].failures.get("compile_timeout", 0) >= 4)
    assert found.tasks[0].state == "skipped"
    assert "round of 2" in deck.log(job)

    deck.client.pause(job)
    deck.client.set(job, trials=1)
    deck.when(job, lambda found: found.stage == "building")
    deck.client.set(job, trials=10_000)
    found = deck.client.job(job)
    assert (found.stage, found.build.state) == ("tuning", "cancelled")


@pytest.mark.full
def test_a_clone_starts_from_the_records_even_if_the_model_has_gone_and_cleaning_keeps_them(deck, dense):
    first = deck.done(deck.submit(dense, engine="autotvm", trials=4, tuner="ga"))
    dense.unlink()
    second = deck.done(deck.json("clone", first.id, "trials=2", "reuse=true")["id"])
    assert (second.name, second.trials, second.tasks[0].inherited) == ("dense-2", 2, 4)
    assert deck.json("clone", first.id, "engine=metaschedule", "paused=true")["runtime"] == "default"

    deck.client.build(first.id, wait=True)
    deck.cli("import", f"{deck.client.build(first.id, tuned=True, wait=True).path}/records.json")
    before = deck.json("disk")["jobs"][0]["builds_bytes"]
    cleaned = deck.json("clean", "--imports")
    assert (cleaned["builds"], cleaned["imported_records"]) == (3, 1)  # one is the clone's
    assert 0 < deck.json("disk")["jobs"][0]["builds_bytes"] < before / 2
    assert [build.id for build in deck.client.builds(first.id)] == [deck.client.job(first.id).best_build]
    assert "with 4 trials" in deck.cli("remove", first.id).stdout


def test_a_dry_run_lists_the_tasks_and_makes_no_job(deck, mlp):
    survey = deck.json("submit", mlp, "--engine", "autotvm", "--dry-run", "--skip", 1)
    assert [(task["label"], task["trials"] > 0) for task in survey["tasks"]] == [
        ("dense 64→128 @16", True), ("dense 128→32 @16", False),
    ]  # fmt: skip
    assert sum(task["share"] for task in survey["tasks"]) == pytest.approx(1)
    assert (deck.client.jobs(), list(deck.home.jobs.iterdir())) == ([], [])


@pytest.mark.full
@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("layers", [True, False])
def test_a_failed_trial_becomes_a_script_that_needs_only_tvm(deck, faults, own_runtimes, tmp_path, engine, layers):
    (faults / "plan").write_text("ok crash\n")
    model = models.wide_convolution(tmp_path / "conv.onnx")
    job = deck.done(deck.submit(model, engine=engine, layers=layers, trials=3))
    deck.cli("repro", job.id, "-o", script := tmp_path / "bug.py")
    assert "It failed (run_crash)" in script.read_text().splitlines()[0]
    done = subprocess.run(
        [own_runtimes[runtimes.usual_for(engine)].python, "-I", script], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr  # the fault was the stand-in's
    assert ("It runs." if layers else "It is right.") in done.stdout  # a packed weight has no plain kernel to match
    assert "File exists" in deck.refusal("repro", job.id, "-o", script)


@pytest.mark.full
def test_the_example_of_the_python_api(deck, dense):
    done = subprocess.run(
        [sys.executable, ROOT / "examples/api.py", dense], env=deck.env, capture_output=True, text=True
    )
    *progress, built = done.stdout.splitlines()
    assert progress[-1].startswith("done 16 ")
    assert built.endswith(" True")
