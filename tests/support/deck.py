"""A real daemon in a scratch home, driven as a user drives it."""

import contextlib
import json
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from protocol import Client, Home

ROOT = Path(__file__).parents[2]
TUNEDECK = str(Path(sys.executable).with_name("tunedeck"))
ENGINES = ("metaschedule", "ansor", "autotvm")


def engines(quick, *others):
    """Every engine as a parameter. Only `make test-full` runs those that are not named."""
    return [pytest.param(engine, marks=[] if engine in (quick, *others) else pytest.mark.full) for engine in ENGINES]


def codes(subject):
    """A job's or a build's findings, apart from the one that other tests' load may raise."""
    return [finding.code for finding in subject.findings if finding.code != "noisy_timings"]


def until(condition, timeout=120, what=None):
    """The condition's first true value."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what or condition}"
        time.sleep(0.05)
    return value


def alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


class Deck:
    def __init__(self, folder):
        self.home = Home(folder)
        self.env = {**os.environ, "TUNEDECK_HOME": str(self.home.path)}
        self.client = Client(self.home, timeout=30)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.client.close()
        self.cli("daemon", "stop")

    def configure(self, **settings):
        self.home.create()
        self.home.settings.write_text("".join(f"{key} = {json.dumps(value)}\n" for key, value in settings.items()))

    def start_with(self, code):
        """Start a daemon that has first run this Python."""
        script = f"{code}\nfrom tuned.__main__ import main\nmain()"
        done = subprocess.run(
            [sys.executable, "-c", script, "--detach"], env=self.env, cwd=ROOT, stderr=subprocess.PIPE
        )
        assert not done.stderr, done.stderr.decode()

    def cli(self, *args, status=0, **options):
        done = subprocess.run([TUNEDECK, *map(str, args)], env=self.env, capture_output=True, text=True, **options)
        assert "Traceback" not in done.stdout + done.stderr
        assert done.returncode == status, done.stdout + done.stderr
        return done

    def json(self, *args, status=0):
        return json.loads(self.cli(*args, "--json", status=status).stdout)

    def refusal(self, *args, status=1, **options):
        """The one line with which the command is refused."""
        lines = self.cli(*args, status=status, **options).stderr.splitlines()
        (line,) = (each for each in lines if not re.match(r"\d\d:\d\d:\d\d ", each))  # those are progress
        return line

    def submit(self, model, **settings):
        """Tests share a home and their models, so a job starts from nothing unless it is told otherwise."""
        return self.client.submit(model, **{"reuse": False} | settings).id

    def when(self, job, condition, timeout=180):
        """The job, once it meets the condition."""

        def check():
            found = self.client.job(job)
            assert condition(found) or not found.ended, f"it ended as {found.state}: {found.error}"
            return condition(found) and found

        return until(check, timeout, f"job {job}")

    def goes_on(self, job):
        """The job, once it has its device and has measured more."""
        trials = self.client.job(job).trials
        return self.when(job, lambda found: found.trials > trials + 1 and "device_busy" not in codes(found))

    def done(self, job, timeout=400):
        return self.when(job, lambda found: found.state == "done", timeout)

    def log(self, job):
        return "\n".join(line.text for line in self.client.logs(job))

    def daemon(self):
        return psutil.Process(self.client.ping().pid)

    def processes(self):
        """Everything that the daemon has started."""
        return [process for process in self.daemon().children(recursive=True) if alive(process)]

    def workers(self):
        return [process for process in self.daemon().children() if alive(process)]

    def forked(self):
        """What the workers have started."""
        workers = self.workers()
        return [process for process in self.processes() if process not in workers]

    def running_jobs(self):
        """The workers that have a process which is not stopped."""
        found = set()
        for worker in self.workers():
            with contextlib.suppress(psutil.NoSuchProcess):
                if any(alive(each) and each.status() != psutil.STATUS_STOPPED for each in worker.children()):
                    found.add(worker)
        return found

    def kill(self, process):
        with contextlib.suppress(psutil.NoSuchProcess):
            process.send_signal(signal.SIGKILL)
        until(lambda: not alive(process))
