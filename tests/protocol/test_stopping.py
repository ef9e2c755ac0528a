"""`daemon stop` ends the daemon and nothing else, and commands that are open leave it stopped."""

import contextlib
import fcntl
import os
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from protocol import Client, DaemonUnavailable, TunedeckError, connection, stopping
from tests.support.daemons import add_paused_jobs, start_released, unshared
from tests.support.deck import TUNEDECK, alive, until


@pytest.fixture
def bystander():
    with subprocess.Popen(["sleep", "600"]) as process:
        yield process
        process.kill()


def test_a_process_that_only_has_the_daemons_id_is_not_signalled(deck, bystander, monkeypatch):
    monkeypatch.setattr(stopping, "ANSWER_SECONDS", 1)
    deck.home.create()
    with deck.home.lock.open("w") as lock:  # as a daemon on another host holds it
        fcntl.flock(lock, fcntl.LOCK_EX)
        print(bystander.pid, file=lock, flush=True)
        with pytest.raises(TunedeckError, match="nothing was signalled"):
            stopping.stop_daemon(deck.home)
    assert bystander.poll() is None


def test_a_daemon_whose_id_means_nothing_here_is_asked_to_stop(deck, bystander):
    daemon = deck.daemon()
    deck.home.lock.write_text(f"{bystander.pid}\n")
    assert "Stopped" in deck.cli("daemon", "stop").stdout
    until(lambda: not alive(daemon))
    assert bystander.poll() is None


@pytest.mark.full
@pytest.mark.parametrize("proc", [[], ["--mount-proc"]], ids=["our proc", "its own proc"])
def test_a_stop_from_another_pid_namespace(deck, proc):
    daemon = deck.daemon()
    script = f"""
        echo {daemon.pid - 1} > /proc/sys/kernel/ns_last_pid || exit 77
        sleep 600 & test $! = {daemon.pid} || exit 77
        {TUNEDECK} daemon stop && kill -0 {daemon.pid}"""
    status = subprocess.run([*unshared("--pid", "--fork", *proc), "sh", "-c", script], env=deck.env).returncode
    if status == 77:
        pytest.skip("a process id cannot be chosen here")
    assert status == 0
    until(lambda: not alive(daemon))


@pytest.mark.parametrize("released", [False, pytest.param(True, marks=pytest.mark.full)])
def test_a_frozen_daemon_is_stopped(deck, tmp_path, released):
    with start_released(deck, tmp_path / "released") if released else contextlib.nullcontext():
        daemon = psutil.Process(until(deck.home.daemon_pid)) if released else deck.daemon()
        daemon.send_signal(signal.SIGSTOP)
        assert stopping.stop_daemon(deck.home) == daemon.pid
        until(lambda: not alive(daemon))


class Watched(Client):
    """It counts its answers, so that a test knows when a wait is open."""

    answers = 0

    def job(self, job):
        found = super().job(job)
        self.answers += 1
        return found

    def get_build(self, build):
        return self.job(build)  # as a build that ends with its job

    def goes_on(self):
        before = self.answers
        until(lambda: self.answers > before + 1)


WAITS = {
    "wait": lambda client: client.wait(1, timeout=120),
    "follow": lambda client: list(client.follow(1)),
    "wait_for_build": lambda client: client.wait_for_build(1, timeout=120),
}


@pytest.mark.parametrize("how", ["daemon stop", pytest.param("shutdown", marks=pytest.mark.full)])
def test_open_waits_leave_a_stopped_daemon_stopped(deck, monkeypatch, how):
    monkeypatch.setattr(connection, "RESTART_SECONDS", 0.1)
    add_paused_jobs(deck.home, "first")
    deck.client.ping()
    clients = [Watched(deck.home) for _ in WAITS]
    with ThreadPoolExecutor() as pool:
        waits = [pool.submit(wait, client) for wait, client in zip(WAITS.values(), clients, strict=True)]
        until(lambda: all(client.answers > 1 for client in clients))
        deck.client.shutdown() if how == "shutdown" else stopping.stop_daemon(deck.home)
        until(lambda: not deck.home.daemon_pid())
        until(lambda: all(wait.done() for wait in waits) or deck.home.daemon_pid())
        restarted = deck.home.daemon_pid()
        if restarted:
            deck.client.cancel(1)
    assert not restarted
    assert [type(wait.exception()) for wait in waits] == [DaemonUnavailable] * len(WAITS)
    assert clients[0].job(1).name == "first"  # a new call starts it, as ever
    for client in clients:
        client.close()


@pytest.mark.full
def test_a_wait_outlives_a_restart_and_a_crash(deck):
    add_paused_jobs(deck.home, "first")
    with Watched(deck.home) as client, ThreadPoolExecutor() as pool:
        wait = pool.submit(WAITS["wait"], client)
        client.goes_on()
        deck.cli("daemon", "restart")
        client.goes_on()
        deck.kill(deck.daemon())
        client.goes_on()
        deck.client.cancel(1)
        assert wait.result().state == "cancelled"


@pytest.mark.full
def test_open_commands_say_that_the_daemon_was_stopped(deck, tmp_path):
    add_paused_jobs(deck.home, "first")
    deck.client.pause(1, 0)  # for a line in its log
    os.mkfifo(began := tmp_path / "began")
    (model := tmp_path / "slow.py").write_text(f"import time\nopen({str(began)!r}, 'w').close()\ntime.sleep(600)\n")
    commands = (["logs", "-f", "first"], ["wait", "first"], ["submit", f"{model}:make"])
    options = {"env": deck.env, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    opened = [subprocess.Popen([TUNEDECK, *command], **options) for command in commands]
    try:
        assert opened[0].stdout.readline()
        began.read_text()
        deck.cli("daemon", "stop")
        until(lambda: all(each.poll() is not None for each in opened) or deck.home.daemon_pid())
        assert not deck.home.daemon_pid()
    finally:
        for each in opened:
            each.kill()
    assert [("was stopped" in each.communicate()[1], each.returncode) for each in opened] == [(True, 1)] * 3
