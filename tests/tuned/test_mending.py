"""A daemon under a cleaner of old files, and one that cannot start."""

import shutil
import subprocess

import pytest

from protocol import Client, Follower
from tests.support.daemons import add_paused_jobs, unshared
from tests.support.deck import TUNEDECK, Deck, alive, engines, until
from tuned.processes.code_copy import CodeCopy


def delete(path):
    """At one stroke, so that the daemon does not put back a part while the rest is still going."""
    gone = path.rename(path.with_name(f"{path.name}.gone"))
    shutil.rmtree(gone, ignore_errors=True) if gone.is_dir() else gone.unlink()


@pytest.mark.parametrize("name", ["short", pytest.param("a very long name " * 10, marks=pytest.mark.full, id="long")])
def test_the_lock_and_the_sockets_come_back(tmp_path, name):
    with Deck(tmp_path / name) as deck:
        home = deck.home
        add_paused_jobs(home, "first")
        daemon = deck.daemon()
        try:
            for priority, path in enumerate((home.lock, home.sockets / "events", home.sockets), 1):
                delete(path)
                with Client(home) as client, Follower(home) as follower:
                    assert client.ping().pid == home.daemon_pid() == daemon.pid
                    until(lambda: client.set_priority(1, 9) or client.set_priority(1, priority) or follower.poll(0.1))  # noqa: B023
            delete(home.lock)
            assert "Stopped" in deck.cli("daemon", "stop").stdout
            until(lambda: not alive(daemon))
        finally:
            deck.kill(daemon)


def test_deleted_code_comes_back_as_the_daemons_own_release(tmp_path):
    (source := tmp_path / "installed/worker").mkdir(parents=True)
    (source / "main.py").write_text("old")
    copy = CodeCopy(source.parent, tmp_path / "tmp/code")
    earlier = copy.lend()
    assert earlier()
    (source / "main.py").write_text("upgraded")
    (copy.folder / "worker/main.py").unlink()
    assert not earlier()
    later = copy.lend()
    assert (copy.folder / "worker/main.py").read_text() == "old"
    assert later() and not earlier()


@pytest.mark.full
@pytest.mark.parametrize("engine", engines("autotvm"))
def test_jobs_go_on_and_lose_no_trial_when_tmp_is_deleted(deck, dense, engine):
    daemon = deck.daemon()
    delete(deck.home.scratch)
    job = deck.submit(dense, engine=engine, trials=10_000)
    for path in (deck.home.scratch / "code", deck.home.scratch):
        deck.goes_on(job)
        delete(path)
    deck.goes_on(job)
    deck.client.cancel(job)
    build = deck.client.build(job)
    until(lambda: list(deck.home.scratch.glob("worker-*")) and deck.client.get_build(build.id).state == "running")
    delete(deck.home.scratch)
    assert deck.client.wait_for_build(build.id).verified
    assert [trial.error for trial in deck.client.trials(job) if "No such file" in (trial.error or "")] == []
    assert deck.daemon() == daemon


def test_a_daemon_that_cannot_start_says_so_in_a_short_line(deck):
    deck.configure(**{"x" * 80_000: 1})
    line = deck.refusal("status")
    assert "unknown key" in line and len(line) < 1000


@pytest.mark.full
@pytest.mark.parametrize("filler", ["cat /dev/zero > big", "seq 2000 | xargs touch"], ids=["bytes", "inodes"])
def test_on_a_full_disk_a_daemon_starts_from_its_reserve_or_says_why_not(deck, tmp_path, filler):
    (disk := tmp_path / "disk").mkdir()
    script = f"""
        mount -t tmpfs -o size=40m,nr_inodes=1000 tmpfs {disk} && cd {disk} || exit 77
        mkdir used new; export TUNEDECK_HOME={disk}/used; echo 'min_free_mb = 1' > used/settings.toml
        {TUNEDECK} daemon start; until test -s used/reserve; do sleep 0.1; done; {TUNEDECK} daemon stop
        {filler} 2> /dev/null
        {TUNEDECK} status; {TUNEDECK} daemon stop
        {filler} 2> /dev/null
        export TUNEDECK_HOME={disk}/new; {TUNEDECK} status; {TUNEDECK} daemon stop"""
    done = subprocess.run([*unshared("--mount"), "sh", "-c", script], env=deck.env, capture_output=True, text=True)
    if done.returncode == 77:
        pytest.skip("a small disk cannot be mounted here")
    lines = done.stderr.splitlines()
    assert lines and all(len(line) < 400 and ("No space left" in line or "disk is full" in line) for line in lines)
    assert "No jobs" in done.stdout
