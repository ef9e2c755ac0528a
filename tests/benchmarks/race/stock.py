"""Running stock TVM's script, and keeping what it found for this machine."""

import hashlib
import json
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

from tests.support.deck import ROOT
from tuned.processes import runtimes
from tuned.resources.machine import cpu_model

THREADS = len(os.sched_getaffinity(0))
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "tunedeck-bench")
CHECKPOINTS = 10  # libraries, at even steps through its time
POLL_SECONDS = 0.5


class Stock:
    """One run, made unless the cache has it. `limit` cuts it short; a whole run in the cache serves for it too."""

    def __init__(self, engine, model, seed, limit=None):
        key = hashlib.sha256(f"{cpu_model()} {THREADS}".encode() + model.read_bytes()).hexdigest()[:12]
        whole = CACHE / f"{model.stem}-{engine}-{seed}-{key}"
        self._folder = folder = Path(f"{whole}-{limit}s") if limit and not (whole / "run.json").exists() else whole
        self._log = folder / ("database_tuning_record.json" if engine == "metaschedule" else "records.json")
        runtime = runtimes.find(runtimes.usual_for(engine))
        self._command = [runtime.python, "-m", f"{__package__}.stock_script", engine, model, folder, str(THREADS)]
        self._env = runtime.environment(THREADS) | {"PYTHONPATH": f"{folder / 'hidden'}:{ROOT}"}
        if not (folder / "run.json").exists():
            shutil.rmtree(folder, ignore_errors=True)
            (folder / "hidden").mkdir(parents=True)
            (folder / "hidden/torch.py").write_text("raise ModuleNotFoundError('no torch', name='torch')\n")
            (folder / "run.json").write_text(json.dumps({"growth": self._tune(seed, limit)}))
        self._growth = [tuple(point) for point in json.loads((folder / "run.json").read_text())["growth"]]
        self.seconds, self.trials = self._growth[-1]
        self.tasks = int((folder / "tasks").read_text())

    def libraries(self):
        """(seconds, library) at each checkpoint by which the log had grown."""
        moments = (self.seconds * (step / CHECKPOINTS) for step in range(1, CHECKPOINTS + 1))
        points = sorted({max(point for point in self._growth if point[0] <= moment) for moment in moments} - {(0, 0)})
        if missing := [str(count) for _, count in points if not (self._folder / f"{count}.so").exists()]:
            assert self._start("build", *missing).wait() == 0, f"stock TVM failed: see {self._folder}/output"
        return [(at, self._folder / f"{count}.so") for at, count in points]

    def covered(self):
        """When every task first had a record, and so the run a whole-model estimate."""
        seen = set()
        for count, line in enumerate(self._log.read_text().splitlines()[: self.trials] if self.trials else (), 1):
            record = json.loads(line)
            seen.add(record[0] if isinstance(record, list) else record["i"][0][0])
            if len(seen) == self.tasks:
                return min(at for at, lines in self._growth if lines >= count)
        return None

    def _start(self, *args):
        with (self._folder / "output").open("a") as output:
            options = {"env": self._env, "cwd": self._folder, "stdout": output, "stderr": output}
            return subprocess.Popen([*self._command, *args], process_group=0, **options)

    def _tune(self, seed, limit):
        """(seconds, records) each time that the log grew."""
        growth, start = [(0, 0)], time.monotonic()
        with self._start("tune", str(seed)) as script:
            try:
                while script.poll() is None and (limit is None or time.monotonic() - start < limit):
                    time.sleep(POLL_SECONDS)
                    if self._log.exists() and (count := self._log.read_bytes().count(b"\n")) > growth[-1][1]:
                        growth.append((time.monotonic() - start, count))
                assert not script.returncode, f"stock TVM failed: see {self._folder}/output"
            finally:
                if script.poll() is None:
                    os.killpg(script.pid, signal.SIGKILL)
        return growth
