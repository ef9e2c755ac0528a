"""An export appears whole or not at all, and leaves nothing else in the user's folder, even on `kill -9`."""

import os
import subprocess
import sys

import pytest

from protocol import Client, TunedeckError, placing
from tests.support.deck import until

KILLED = """
import os, pathlib, sys
from protocol import placing

dest, case = pathlib.Path(sys.argv[1]), sys.argv[2]
if case == "without nameless files":
    os.O_TMPFILE = os.O_DIRECTORY  # which fails, as it does on NFS
pathlib.Path.replace = lambda *_: os.kill(os.getpid(), 9)
with placing.placed(dest, ("records",), True) as files:
    files["records"].write(b"new" * 100_000)
    if case == "writing":
        os.kill(os.getpid(), 9)
"""


@pytest.mark.parametrize("case", ["writing", "replacing", "without nameless files"])
def test_a_killed_writer_leaves_the_folder_as_it_was(tmp_path, case):
    (dest := tmp_path / "log.json").write_text("old")
    assert subprocess.run([sys.executable, "-c", KILLED, dest, case]).returncode == -9
    until(lambda: os.listdir(tmp_path) == ["log.json"], 30)
    assert dest.read_text() == "old"


@pytest.mark.parametrize("nameless_files", [True, False])
def test_files_are_placed_in_new_folders_and_over_old_files_only_by_force(tmp_path, monkeypatch, nameless_files):
    if not nameless_files:
        monkeypatch.setattr(os, "O_TMPFILE", os.O_DIRECTORY)
    dest = tmp_path / "new" / "database"
    for content, force in ((b"first", False), (b"second", True)):
        with placing.placed(dest, ("a", "b"), force) as files:
            files["a"].write(content)
        assert {path.name: path.read_bytes() for path in dest.iterdir()} == {"a": content, "b": b""}
    with pytest.raises(TunedeckError, match="exists"), placing.placed(tmp_path / "late", ("a",), False):
        (tmp_path / "late").write_text("the user's")
    assert (sorted(os.listdir(tmp_path)), (tmp_path / "late").read_text()) == (["late", "new"], "the user's")


@pytest.mark.full
def test_a_daemon_that_is_killed_in_an_export_leaves_nothing(deck, faults, dense, tmp_path):
    job = deck.submit(dense, engine="autotvm")
    deck.when(job, lambda found: found.tasks and found.tasks[0].record_ms)
    deck.client.pause(job)
    (faults / "worker").write_text(f"if call['method'] == 'write_module': os.kill({deck.daemon().pid}, 9)")
    (folder := tmp_path / "mine").mkdir()
    with Client(deck.home, start=False) as client, pytest.raises(TunedeckError, match="not running"):
        client.export(job, folder / "log.json", module=folder / "module.json")
    assert os.listdir(folder) == []


def test_an_empty_folder_is_filled_and_not_replaced(tmp_path, monkeypatch):
    (dest := tmp_path / "shared").mkdir(0o750)
    monkeypatch.chdir(dest)
    with pytest.raises(TunedeckError, match="no build"), placing.arriving(dest) as draft:
        (draft / "half").touch()
        raise TunedeckError("no build")
    with placing.arriving(dest) as draft:
        (draft / "run.py").touch()
    assert (os.listdir("."), os.listdir(tmp_path), dest.stat().st_mode & 0o777) == (["run.py"], ["shared"], 0o750)


def test_a_dangling_link_and_a_pipe_are_not_replaced(tmp_path):
    (tmp_path / "link").symlink_to("gone")
    os.mkfifo(tmp_path / "pipe")
    for name, force in (("link", False), ("pipe", True)):
        with pytest.raises(TunedeckError, match="exists"), placing.placed(tmp_path / name, ("records",), force):
            pass
