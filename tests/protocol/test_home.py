"""Which folders are taken for a home, and finding the homes of other host names."""

import contextlib
import shlex
import sqlite3

import pytest

from protocol import Home, TunedeckError
from tests.support.daemons import add_paused_jobs, start_released
from tests.support.deck import until
from tuned.host import doctor


def fill(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    folder.chmod(0o755)


def contents(folder):
    return {path: (path.stat().st_mode, path.is_file() and path.read_bytes()) for path in (folder, *folder.rglob("*"))}


def test_no_command_touches_a_folder_of_the_users(deck, tmp_path):
    fill(deck.home.path, {"tmp/draft.txt": "mine", "jobs/2024/results.csv": "mine"})
    deck.env["XDG_CONFIG_HOME"] = str(tmp_path)
    before = contents(deck.home.path)
    for command in ("status", "daemon run", "daemon restore", "daemon install-service"):
        assert "neither empty nor a Tunedeck home" in deck.refusal(*command.split(), timeout=60)
    assert "neither empty nor" in next(doctor.checks(deck.home, print)).fix
    assert contents(deck.home.path) == before


@pytest.mark.parametrize(
    "files",
    [
        {"notes.txt": ""},
        {"settings.toml": "", "tmp/draft.txt": "mine"},
        {"inbox/mail": "", "jobs/1/results.csv": "mine"},
        {"run/commands": "mine"},
        {"reserve": "mine"},
        {"daemon.lock": "77", "daemon.log": "another program's"},
        {"store.sqlite": "not ours"},
    ],
    ids=" ".join,
)
def test_names_like_ours_do_not_make_a_home(tmp_path, files):
    fill(tmp_path, files)
    before = contents(tmp_path)
    with pytest.raises(TunedeckError, match="neither empty nor"):
        Home(tmp_path).create()
    assert contents(tmp_path) == before


def test_another_programs_database_is_not_a_store(tmp_path):
    with contextlib.closing(sqlite3.connect(tmp_path / "store.sqlite")) as connection:
        connection.execute("CREATE TABLE jobs (title)")
    with pytest.raises(TunedeckError, match="neither empty nor"):
        Home(tmp_path).create()


@pytest.mark.parametrize(
    "files",
    [
        {"settings.toml": "nice = 1", "settings.toml~": "", ".settings.toml.swp": ""},
        {"inbox/job.toml": "", "inbox/model.onnx": ""},
        {"settings.toml": "nise = 1", "daemon.lock": "", "daemon.log": ""},
        {"lost+found/1": ""},
    ],
    ids=" ".join,
)
def test_a_home_that_never_had_a_daemon_opens(tmp_path, files):
    fill(tmp_path, files)
    (home := Home(tmp_path)).create()
    assert home.sockets.is_dir()


def test_a_released_daemon_stops_and_its_home_opens_with_any_one_sign(deck, tmp_path):
    with start_released(deck, tmp_path / "released") as daemon:
        until(deck.home.daemon_pid)
        deck.cli("daemon", "stop")
        assert daemon.wait(30) == 0
    home = deck.home
    assert not home.mark.exists()
    fill(home.path, {"jobs/1/model.onnx": "", "notes.txt": "mine"})
    aside = home.path / "set-aside"
    aside.mkdir()
    store, log = home.store.rename(aside / "store"), home.log.rename(aside / "log")
    with pytest.raises(TunedeckError, match="neither empty nor"):
        home.check()
    for sign, name in ((store, "store.backup"), (log, "daemon.log"), (log, "daemon.log.1")):
        moved = sign.rename(home.path / name)
        home.check()
        moved.rename(sign)
    store.rename(home.store)
    assert deck.client.jobs() == []


def test_status_points_to_the_home_of_an_earlier_host_name(deck, tmp_path):
    earlier = Home(tmp_path / "my state/tunedeck/earlier-name")
    add_paused_jobs(earlier, "left-behind")
    (earlier.jobs / "1").mkdir(parents=True)
    (earlier.path.parent / "not-a-home").mkdir()
    deck.env |= {"XDG_STATE_HOME": str(tmp_path / "my state"), "TUNEDECK_HOME": ""}
    told = deck.cli("status").stdout
    assert "No jobs" in told and "earlier-name" in told and "not-a-home" not in told
    assert deck.json("status") == {"jobs": []}
    deck.cli("daemon", "stop")
    advice = told[told.index("export ") :].strip()
    deck.env["TUNEDECK_HOME"] = shlex.split(advice)[1].removeprefix("TUNEDECK_HOME=")
    shown = deck.cli("status")
    assert "left-behind" in shown.stdout and "export" not in shown.stdout + shown.stderr
