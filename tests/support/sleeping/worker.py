"""A worker without TVM whose stages only sleep, to load the real daemon as a large server would.

The job's folder has `stages.json`, with the range of each stage's seconds, and any compiles that take longer by their
candidates' numbers; one that is "fatal" kills its node. "invalid" is the share of later candidates that fail.
A stage always fails while the folder has a file such as `broken-compile`, or if $BROKEN names it.
That takes as many seconds as "failing" says.
Each second of compiling adds a byte to its file `compiled`, and each timing its start and end
to `timings`.
"""

import json
import os
import random
import signal
import sys
import time
import uuid
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[3]))
from tuned.wire import runtime, tuning
from tuned.wire.channel import Channel
from tuned.worker.isolation import forks

SLICE_SECONDS = 0.1  # a stop takes away no more than this of a sleep
FEATURE_BYTES = 8000
NODE = os.getppid()  # or the daemon


class Stages:
    def __init__(self, folder):
        self._folder, self._plan = folder, json.loads((folder / "stages.json").read_text())
        self._proposed, self._unreported = 0, random.random()

    def _work(self, stage, seconds=None):
        if os.environ.get("BROKEN") == stage or (self._folder / f"broken-{stage}").exists():
            time.sleep(self._plan.get("failing", SLICE_SECONDS))
            raise OSError(f"nothing can {stage} here")
        left = seconds or random.uniform(*self._plan[stage])
        while left > 0:
            time.sleep(part := min(left, SLICE_SECONDS))
            left -= part
            self._unreported += part if stage == "compile" else 0
            if self._unreported >= 1:
                self._unreported -= 1
                with (self._folder / "compiled").open("ab") as file:
                    file.write(b".")

    def remember(self, order: tuning.Remember):
        pass

    def learn(self, order: tuning.Learn):
        return False

    def search(self, order: tuning.Search):
        self._work("search")
        found = []
        for _ in range(order.count):
            self._proposed += 1
            schedule = {"seconds": random.uniform(1, 3) / 1000, "compile": self._plan.get(str(self._proposed))}
            schedule["is_invalid"] = order.best and random.random() < self._plan.get("invalid", 0)
            found.append(tuning.Proposal(uuid.uuid4().hex, json.dumps(schedule), random.randbytes(FEATURE_BYTES)))
        return found

    def compile_kernel(self, order: tuning.CompileKernel):
        schedule = json.loads(order.schedule or '{"seconds": 0.01}')
        if schedule.get("compile") == "fatal":
            os.kill(NODE, signal.SIGKILL)
        if schedule.get("is_invalid"):
            raise ValueError("too many threads")
        self._work("compile", schedule.get("compile"))
        order.path.write_text(str(schedule["seconds"]))
        return tuning.Kernel(order.path, "kernel", [], False, [])

    def compile_sample(self, order: tuning.CompileSample):
        return self.compile_kernel(tuning.CompileKernel(0, None, False, order.path))

    def describe(self, order: tuning.Describe):
        return order.schedule

    def make_reference(self, order: tuning.MakeReference):
        return tuning.Reference([], [], "signed")

    def time_kernel(self, order: tuning.TimeKernel):
        began = time.time()
        self._work("time")
        with (self._folder / "timings").open("a") as file:
            print(began, time.time(), file=file)
        own, rival = (each and float(each.path.read_text()) for each in (order.kernel, order.rival))
        return tuning.Timing(own, rival, 0, 0)

    def check_kernel(self, order: tuning.CheckKernel):
        return None


class Worker:
    def open(self, order: runtime.Open):
        self._folder = Path(json.loads((order.folder / "model.json").read_text())["folder"])  # a node has only a copy

    def load_tasks(self, order: runtime.LoadTasks):
        pass

    def fork(self, order: runtime.Fork):
        return forks.fork_for_daemon(Channel.current, lambda own: own.serve(Stages(self._folder)))

    def reap(self, order: runtime.Reap):
        return forks.reap(order.pid)


Channel(int(sys.argv[-1])).serve(Worker())
