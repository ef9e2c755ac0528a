"""Timing sides in turns. All but the one whose turn it is are stopped, so that no idle thread of theirs spins."""

import contextlib
import signal
import statistics
import subprocess
import sys
from dataclasses import dataclass, field

from tests.benchmarks.race.stock import THREADS
from tests.support.deck import ROOT

TURNS = 15


@dataclass
class Timed:
    error: float  # the mean one, over the outputs' mean size
    samples: list = field(default_factory=list)

    @property
    def ms(self):
        return 1000 * statistics.median(self.samples)

    def over(self, other):
        """The median of the turns' ratios."""
        return statistics.median(own / theirs for own, theirs in zip(self.samples, other.samples, strict=True))


def in_turns(job_folder, threads=THREADS, **sides):
    """Each side is a kind and a path, as side.py takes them."""
    with contextlib.ExitStack() as stack:
        processes, found = {}, {}
        for name, (kind, path) in sides.items():
            command = [sys.executable, "-m", "tests.benchmarks.peers.side", kind, path, job_folder, str(threads)]
            process = subprocess.Popen(command, cwd=ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
            processes[name] = stack.enter_context(process)
            stack.callback(process.kill)
            found[name] = Timed(float(process.stdout.readline()))
            process.send_signal(signal.SIGSTOP)
        for _ in range(TURNS):
            for name, process in processes.items():
                process.send_signal(signal.SIGCONT)
                print(file=process.stdin, flush=True)
                found[name].samples.append(float(process.stdout.readline()))
                process.send_signal(signal.SIGSTOP)
        return found
