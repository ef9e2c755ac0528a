import signal
import stat
import subprocess

import psutil
import pytest

from protocol import Client, DaemonUnavailable, Follower, TunedeckError, connection, messages
from tests.support.deck import TUNEDECK, Deck, until


def test_status_does_not_start_the_daemon_and_other_commands_do(deck):
    assert deck.json("daemon", "status") | {"home": 0} == {"running": False, "pid": None, "release": None, "home": 0}
    assert deck.json("status") == {"jobs": []}
    daemon = psutil.Process(deck.json("daemon", "status")["pid"])
    assert daemon.terminal() is None
    assert daemon.ppid() != psutil.Process().pid
    assert not daemon.net_connections("inet")
    deck.cli("daemon", "stop")
    assert not deck.json("daemon", "status")["running"]


def test_commands_that_race_get_one_daemon(deck):
    racers = [subprocess.Popen([TUNEDECK, "daemon", "start"], env=deck.env, stdout=subprocess.PIPE) for _ in range(5)]
    assert len({racer.communicate()[0] for racer in racers}) == 1
    assert [racer.returncode for racer in racers] == [0] * 5
    assert "already running" in deck.refusal("daemon", "run")


def test_daemon_run_serves_in_the_foreground(deck):
    with subprocess.Popen([TUNEDECK, "daemon", "run"], env=deck.env) as process:
        until(deck.home.daemon_pid)
        assert deck.client.shutdown().pid == process.pid
        assert process.wait(30) == 0


def test_shutdown_never_starts_a_daemon(deck):
    with pytest.raises(DaemonUnavailable):
        deck.client.shutdown()
    assert not deck.home.log.exists()


def test_a_daemon_that_goes_without_answering_has_been_shut_down(deck, monkeypatch):
    daemon, shutdown = deck.daemon(), messages.Shutdown
    monkeypatch.setattr(messages, "Shutdown", lambda: deck.kill(daemon) or shutdown())
    assert deck.client.shutdown().pid == daemon.pid
    assert not deck.home.daemon_pid()


@pytest.mark.parametrize("name", ["short", "a very long name " * 10])
def test_only_the_owner_can_reach_the_sockets_however_long_the_home_is(tmp_path, name):
    (tmp_path / name).mkdir(0o755)
    with Deck(tmp_path / name) as deck:
        deck.client.ping()
        for folder in (deck.home.path, deck.home.sockets):
            assert stat.S_IMODE(folder.stat().st_mode) == 0o700
        assert stat.S_IMODE((deck.home.sockets / "commands").stat().st_mode) & 0o077 == 0


def test_a_client_gives_up_on_a_frozen_or_dead_daemon(deck):
    daemon = deck.daemon()
    with Client(deck.home, start=False, timeout=2) as client:
        client.ping()
        daemon.send_signal(signal.SIGSTOP)
        with pytest.raises(DaemonUnavailable, match="has not answered"):
            client.ping()
        deck.kill(daemon)
        with pytest.raises(DaemonUnavailable, match="not running"):
            client.ping()


def test_a_newer_client_says_what_to_do(deck, monkeypatch):
    class Future(messages.Tagged, frozen=True, tag="future"):
        pass

    monkeypatch.setattr(connection, "RELEASE", "99.0")
    assert deck.client.jobs() == []
    with pytest.raises(TunedeckError, match=r"this client is 99\.0\. Run `tunedeck daemon restart`"):
        deck.client.connection.call(Future(), int)


def test_a_follower_keeps_up_across_a_restart(deck, dense):
    job = deck.submit(dense, engine="autotvm", paused=True)
    with Follower(deck.home) as follower:

        def follow(condition):
            until(lambda: follower.poll(0.1) is not None and condition())

        follow(lambda: follower.connected)
        deck.cli("daemon", "stop")
        follow(lambda: not follower.connected)
        deck.client.set_priority(job, 9)
        follow(lambda: follower.connected)
        deck.client.resume(job)
        deck.when(job, lambda found: found.trials >= 3)
        deck.client.pause(job)
        follow(lambda: follower.replica.jobs[job] == deck.client.job(job))
        assert follower.replica.jobs[job].priority == 9
