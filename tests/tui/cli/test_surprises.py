"""Input that could be misread without a word, and files of the user's that commands must leave alone."""

import math
import subprocess
import sys
import tomllib

import pytest

from protocol import TunedeckError, load_job
from protocol.assignments import assignments, pairs
from protocol.state import Budget
from tests.support.daemons import add_paused_jobs
from tests.support.deck import TUNEDECK, Deck, until
from tui.cli.submit import batch_from
from tuned.processes import runtime_install

LONG = "9" * 5000


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    with Deck(tmp_path_factory.mktemp("home")) as deck:
        add_paused_jobs(deck.home, "limited", budget=Budget(trials=50_000, latency_ms=2.0))
        add_paused_jobs(deck.home, "overextended", budget=Budget(trials=2 * 10**9))
        yield deck


@pytest.mark.parametrize("key", ["trials", "latency_ms", "time", "build.gain", "tuning.min_repeat_ms"])
@pytest.mark.parametrize("value", [math.inf, -math.inf, math.nan, 16**5000], ids=["inf", "-inf", "nan", "long"])
def test_a_number_that_cannot_be_sent_changes_nothing(stored, key, value):
    with pytest.raises(TunedeckError, match=f"{key} (cannot be|is a number with too many)"):
        stored.client.set("limited", **{key: value})
    assert stored.client.job("limited").budget == Budget(trials=50_000, latency_ms=2.0)


def test_commands_refuse_such_numbers_in_a_line(stored):
    assert "trials cannot be inf" in stored.refusal("set", "limited", "trials=inf")
    assert "too many digits" in stored.refusal("set", "limited", f"trials={LONG}")
    assert "not a number" in stored.refusal("wait", "limited", "--timeout", "nan", status=2, timeout=60)


@pytest.mark.parametrize(
    "line", [f"threads = {LONG}", f"tasks.only = [0x{LONG}]", "graph.config.x = inf"], ids=lambda line: line[:14]
)
def test_a_job_file_with_such_a_number_is_refused(tmp_path, line):
    (path := tmp_path / "job.toml").write_text(f'model = "m.onnx"\n{line}\n')
    with pytest.raises(TunedeckError, match=r"job\.toml.*(too many digits|cannot be inf)"):
        load_job(path)


def test_a_job_that_was_extended_past_the_limit_is_shown_and_changed(stored):
    assert tomllib.loads(stored.cli("show", "overextended").stdout)["budget"]["trials"] == 10**9
    with pytest.raises(TunedeckError, match=r"m\.onnx"):  # it gets as far as its made-up model
        stored.client.clone("overextended", runtime=None, engine="metaschedule")
    stored.client.set("overextended", priority=2)


def test_a_name_cannot_have_two_values():
    with pytest.raises(TunedeckError, match="x is given twice, as '1x2' and as '3x4'"):
        batch_from(["/m.onnx", "--input", "x=1x2", "--input", "y=1", "--input", "x=3x4"])
    with pytest.raises(TunedeckError, match=r"budget\.latency_ms is given twice"):
        assignments(("latency-ms=1", "budget.latency_ms=2"))
    assert pairs(("A=1", "B=2", "A=1"), "") == {"A": "1", "B": "2"}


def in_deleted_folder(deck, tmp_path, *args):
    (folder := tmp_path / "gone").mkdir()
    command = ["sh", "-c", 'rmdir "$PWD"; exec "$@"', "sh", TUNEDECK, *map(str, args)]
    return subprocess.run(command, cwd=folder, env=deck.env, capture_output=True, text=True)


def test_only_a_relative_path_needs_the_working_folder(stored, tmp_path):
    assert in_deleted_folder(stored, tmp_path, "set", "limited", "priority=3").returncode == 0
    assert "/no/m.onnx" in in_deleted_folder(stored, tmp_path, "submit", "/no/m.onnx", "--data", "/no/d.npz").stderr
    assert "working folder has been deleted" in in_deleted_folder(stored, tmp_path, "submit", "m.onnx").stderr


@pytest.mark.full
def test_a_daemon_is_started_and_a_model_submitted_from_a_deleted_folder(deck, dense, tmp_path):
    done = in_deleted_folder(deck, tmp_path, "submit", dense, "--engine", "autotvm", "--paused")
    assert done.returncode == 0, done.stderr


def test_a_unit_that_differs_is_kept(deck, tmp_path):
    deck.env["XDG_CONFIG_HOME"] = str(tmp_path)
    (units := tmp_path / "systemd/user").mkdir(parents=True)
    (mine := tmp_path / "dotfiles.service").write_text("mine")
    (units / "tunedeck.service").symlink_to(mine)
    (units / "tunedeck.service.old-1").write_text("older")
    assert "now tunedeck.service.old-2" in deck.cli("daemon", "install-service").stdout
    assert deck.json("daemon", "install-service")["earlier"] is None
    assert [path.read_text()[:6] for path in (mine, *sorted(units.iterdir()))] == ["mine", "[Unit]", "older", "mine"]


@pytest.mark.parametrize("kind", ["folder", "venv", "link"])
def test_installing_a_runtime_empties_no_folder_of_the_users(tmp_path, kind):
    venv = tmp_path / "tvm-0.19"
    mine = tmp_path / "elsewhere" if kind == "link" else venv
    if kind == "venv":
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", mine], check=True)
    mine.mkdir(exist_ok=True)
    (mine / "libtvm.so").write_text("mine")
    if kind == "link":
        venv.symlink_to(mine)
    with pytest.raises(TunedeckError, match="not a folder that Tunedeck made"):
        runtime_install.installing(venv, "", "--without-pip").__enter__()
    assert (mine / "libtvm.so").read_text() == "mine"


def test_an_install_that_was_interrupted_is_begun_again(tmp_path):
    venv = tmp_path / "tvm-0.19"
    for _ in range(2):
        with pytest.raises(KeyboardInterrupt), runtime_install.installing(venv, "", "--without-pip"):
            (venv / "half").touch(exist_ok=False)
            raise KeyboardInterrupt


def test_the_inbox_leaves_the_users_note_alone(stored):
    stored.client.ping()
    until(stored.home.inbox.exists)
    (stored.home.inbox / ".note").write_text("mine")
    (stored.home.inbox / "bad.toml").write_text("no settings")
    until((stored.home.inbox / "bad.toml.rejected").exists)
    assert (stored.home.inbox / ".note").read_text() == "mine"


def test_installing_anew_does_not_delete_packages_that_were_added_to_a_runtime(tmp_path):
    for name in ("ml_dtypes", "pip", "mine"):
        (info := tmp_path / f"lib/python3.11/site-packages/{name}-1.dist-info").mkdir(parents=True)
        (info / "REQUESTED").touch()
    (tmp_path / "installed.txt").write_text("an earlier list")
    with pytest.raises(TunedeckError, match="would delete mine, which"):
        runtime_install.installing(tmp_path, "", "--without-pip").__enter__()
    assert info.exists()
