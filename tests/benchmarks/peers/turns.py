"""Timing sides in turns. All but the one whose turn it is are stopped, so that no idle thread of theirs spins."""

import contextlib
import signal
import subprocess
import sys

from tests.benchmarks.race.stock import THREADS
from tests.benchmarks.side_turns import Timed
from tests.support.deck import ROOT
from tuned.processes import runtimes

TURNS = 15


def _started(kind, path, job_folder, threads):
    """A build runs in its engine's runtime."""
    name, _, engine = kind.partition(":")
    options = {"cwd": ROOT, "stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    python = sys.executable
    if name == "build":
        runtime = runtimes.find(runtimes.usual_for(engine))
        python, kind, options["env"] = runtime.python, name, runtime.environment(threads)
    return subprocess.Popen(
        [python, "-m", "tests.benchmarks.peer_side", kind, path, job_folder, str(threads)], **options
    )


def in_turns(job_folder, threads=THREADS, **sides):
    """Each side is a kind and a path, as peer_side.py takes them. A build's kind is `build:ENGINE`."""
    with contextlib.ExitStack() as stack:
        processes, found = {}, {}
        for name, given in sides.items():
            processes[name] = stack.enter_context(_started(*given, job_folder, threads))
            stack.callback(processes[name].kill)
        for name, process in processes.items():
            found[name] = Timed(float(process.stdout.readline()))
            process.send_signal(signal.SIGSTOP)
        for _ in range(TURNS):
            for name, process in processes.items():
                process.send_signal(signal.SIGCONT)
                print(file=process.stdin, flush=True)
                found[name].samples.append(float(process.stdout.readline()))
                process.send_signal(signal.SIGSTOP)
        return found
