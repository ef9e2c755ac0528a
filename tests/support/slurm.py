"""A real Slurm of one node, for a test that has a network of its own."""

import contextlib
import os
import shutil
import socket
import subprocess

import pytest

from tests.support.deck import until

SETTINGS = """
ClusterName=tested
SlurmctldHost={host}(127.0.0.1)
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket={folder}/munge
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/controller.pid
SlurmdPidFile={folder}/node.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=sched_interval=1,batch_sched_delay=0
ReturnToService=2
NodeName={host} NodeAddr=127.0.0.1 CPUs=2 RealMemory=65536
PartitionName=main Nodes=ALL Default=YES MaxTime=INFINITE State=UP
"""


class Slurm:
    def __init__(self, folder):
        if not shutil.which("slurmctld") or os.getuid():
            pytest.skip("needs root and slurm-wlm")
        self._folder, self._stack = folder, contextlib.ExitStack()
        (folder / "slurm.conf").write_text(SETTINGS.format(host=socket.gethostname().partition(".")[0], folder=folder))
        self.env = {"SLURM_CONF": str(folder / "slurm.conf")}

    def __enter__(self):
        with self._stack:
            self._start_all()
            self._stack = self._stack.pop_all()
        return self

    def _start_all(self):
        folder = self._folder
        (folder / "key").write_bytes(os.urandom(128))
        (folder / "key").chmod(0o600)
        files = (f"--{name}-file={folder / name}" for name in ("key", "pid", "seed"))
        self._start("munged", "--foreground", "--force", f"--socket={folder}/munge", *files)
        until((folder / "munge").exists)
        self._start("slurmctld", "-D")
        self._start("slurmd", "-D")
        until(lambda: self.run("sinfo", "-h", "-o%T", check=False) == "idle", 30, "Slurm's node")

    def __exit__(self, *_):
        with self._stack:
            self.run("scancel", "--me")
            until(lambda: not self.run("squeue", "-h"), 60)

    def run(self, *command, env=os.environ, check=True):
        done = subprocess.run(list(map(str, command)), env={**env, **self.env}, capture_output=True, text=True)
        assert not (check and done.returncode), done.stderr
        return done.stdout.strip()

    def _start(self, *command):
        with (self._folder / "log").open("a") as log:
            process = subprocess.Popen(command, env=os.environ | self.env, stdout=log, stderr=log)
        self._stack.enter_context(process)
        self._stack.callback(process.terminate)
