"""`run` and `compare`, as docs/ci.md uses them."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from protocol import record_files
from tests.support import models
from tests.support.deck import ENGINES, TUNEDECK
from tests.support.manual import DOCS
from tests.support.retrained import error_of, network


def _texts(folder):
    return {path.name: (path.read_text(), path.stat().st_mtime_ns) for path in folder.iterdir()}


def _kernels(folder):
    return [entry.kernel for file in record_files.read_folder(folder) for entry in file.entries]


@pytest.mark.parametrize(
    "engine", [pytest.param(each, marks=[] if each == "autotvm" else pytest.mark.full) for each in ENGINES]
)
def test_a_second_run_takes_the_records_and_leaves_them_as_they_are(deck, tmp_path, engine):
    flags = ("--engine", engine, "--trials", 4, "--records", records := tmp_path / "records")
    flags += ("--latency-ms", 1e-6)  # which alone fails no run
    first = deck.json("run", network(tmp_path / "old.onnx", 1), "-o", tmp_path / "first", *flags)
    ((text, _),) = (written := _texts(records)).values()
    assert (first["records"]["reused"], first["records"]["written"]) == (0, first["records"]["tasks"])
    assert 'backend = "cpu"' in text and "/" not in text and len(text) < 2000

    new = network(tmp_path / "new.onnx", 2, scale=0.7)
    second = deck.json("run", new, "-o", tmp_path / "second", *flags, "--require-latency", status=4)
    assert (second["job"]["trials"], second["job"]["end_reason"]) == (0, "recorded")
    assert second["records"] == first["records"] | {"reused": first["records"]["tasks"], "written": 0}
    assert sum(task["record_ms"] is not None for task in second["job"]["tasks"]) == text.count("backend")
    assert second["too_slow"] and second["build"]["verified"] and _texts(records) == written


@pytest.mark.full
@pytest.mark.parametrize(("engine", "word"), [("metaschedule", "sketch"), ("ansor", "steps"), ("autotvm", "knobs")])
def test_an_engines_own_schedules_are_short_and_are_checked(deck, tmp_path, engine, word):
    # With an odd number of rows the default kernels are so slow that a record is sure to beat them.
    model, records = models.dense(tmp_path / "dense.onnx", rows=63, width=96), tmp_path / "records"
    flags = ("--engine", engine, "--records", records, "--set", "layers=false")
    deck.cli("run", model, "-o", tmp_path / "first", "--trials", 32, *flags)
    (file,) = records.iterdir()
    assert [word in kernel for kernel in _kernels(records)] == [True] and len(file.read_text()) < 1500
    second = deck.json("run", model, "-o", tmp_path / "second", *flags)
    assert second["job"]["trials"] == 0 and second["job"]["tasks"][0]["record_ms"]

    file.write_text(re.sub(r"kernel = .*", f'kernel = {{ {word} = [["x", 1]] }}', file.read_text()))
    third = deck.cli("run", model, "-o", tmp_path / "third", "--trials", 32, *flags)
    assert "the result does not work here" in third.stderr and '"x"' not in file.read_text()


@pytest.mark.full
def test_other_settings_results_stay_and_retune_goes_on(deck, tmp_path):
    flags = (network(tmp_path / "model.onnx", 1), "--records", records := tmp_path / "records")
    deck.cli("run", *flags, "-o", tmp_path / "first", "--trials", 4)
    (file,) = records.iterdir()
    (other := records / "other.toml").write_text(re.sub(r"device = .*", 'device = "Another CPU"', file.read_text()))
    file.unlink()
    kept = _texts(records)
    second = deck.json("run", *flags, "-o", tmp_path / "second", "--trials", 2)
    assert (
        f"{other.name} is only a start for tuning, because it has device Another CPU" in second["records"]["unfit"][0]
    )
    assert second["job"]["trials"] == 2 and kept.items() < _texts(records).items()

    assert deck.json("run", *flags, "-o", tmp_path / "third", "--trials", 3)["job"]["trials"] == 0
    assert deck.json("run", *flags, "-o", tmp_path / "third", "--trials", 3, "--retune")["job"]["trials"] == 3


def test_a_run_is_refused_before_any_work(deck, dense, tmp_path):
    run = ("run", dense, "-o", out := tmp_path / "out")
    (records := tmp_path / "records").mkdir()
    (records / "a.toml").write_text("<<<<<<< HEAD\n")
    assert "a.toml has a merge conflict at line 1" in deck.refusal(*run, "--records", records)
    assert "has no manifest.json" in deck.refusal(*run, "--baseline", records)
    assert "is not a build" in deck.refusal(*run, "--baseline", dense)
    assert "goes with --latency-ms" in deck.refusal(*run, "--require-latency", status=2)
    assert not out.exists()


@pytest.mark.full
def test_folders_and_wheels_are_compared_and_a_slower_build_fails_its_run(deck, tmp_path):
    """Which is the slower is beyond doubt: one has 32 times the arithmetic."""
    light, heavy = (network(tmp_path / f"{width}.onnx", 1, width=width) for width in (128, 4096))
    untuned = ("--set", "tune=false")
    deck.cli("run", light, "-o", old := tmp_path / "old", *untuned, "--engine", "ansor", "--wheel", "shipped")
    (wheel,) = old.glob("*.whl")
    slower = deck.cli("run", heavy, "-o", new := tmp_path / "new", *untuned, "--baseline", wheel, status=4)
    assert f"Error: The build is slower than {wheel}: " in slower.stderr and error_of(new, heavy) < 1e-4
    within = ("--latency-ms", 1e6, "--require-latency")
    faster = deck.json("run", light, "-o", tmp_path / "again", *untuned, "--baseline", new, *within)
    assert not faster["too_slow"] and faster["comparison"]["winner"] == -1
    assert "would replace the baseline" in deck.refusal("run", heavy, "-o", new, *untuned, "--baseline", new)

    found = deck.json("compare", new, old)
    assert [(each["path"], each["behind"]) for each in found["jobs"]] == [(str(new), True), (str(old), False)]
    assert not deck.client.jobs() and not list(new.glob("__pycache__"))
    deck.done(deck.submit(light, tune=False, engine="autotvm"))
    assert "model128 wins" in deck.cli("compare", "model128", "new", cwd=tmp_path).stdout

    deck.done(deck.submit(models.dense(tmp_path / "dense.onnx"), tune=False))
    assert "Cannot compare the builds on the inputs of dense, because new refuses" in deck.refusal("compare", 2, new)
    shutil.copytree(new, crashing := tmp_path / "crashing", ignore=shutil.ignore_patterns(".tunedeck"))
    Path(crashing, "run.py").write_text("import os\ndef load(folder): os.abort()")
    assert "SIGABRT" in deck.refusal("compare", new, crashing) and deck.client.ping()
    Path(crashing, "manifest.json").write_text(json.dumps({"name": 1}))
    assert "is damaged" in deck.refusal("compare", new, crashing)


@pytest.mark.full
def test_the_commands_of_the_manual(deck, tmp_path):
    """The model is retrained after the first block. Whether two equal builds tie is up to the machine."""
    (repository := tmp_path / "repository").mkdir()
    env = deck.env | {"PATH": f"{Path(TUNEDECK).parent}:{deck.env['PATH']}", "GIT_CONFIG_GLOBAL": os.devnull}
    env |= {f"GIT_{who}_{what}": "ci" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")}

    def shell(commands):
        done = subprocess.run(["bash", "-ec", commands], cwd=repository, env=env, capture_output=True, text=True)
        print(commands, done.stderr, done.stdout, sep="\n")
        assert done.returncode == 0 or (done.returncode == 4 and "--baseline" in commands)
        return done.stdout

    first, retrained, compare, of_job = re.findall(r"```sh\n(.*?)```", (DOCS / "ci.md").read_text(), re.DOTALL)
    network(repository / "model.onnx", 1)
    shell(f"git init -q\n{first}")
    network(repository / "model.onnx", 2, scale=0.7)
    assert "They are unchanged." in shell(retrained) and not shell("git status --short tuning")
    assert len(list(repository.glob("out/my_model-*.whl"))) == 1 and "timed in turns" in shell(compare)
    model = network(repository / "retrained.onnx", 3)
    shell(of_job)
    assert error_of(repository / "retrained-build", model) < 1e-4
