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
    side = [sys.executable, "-m", "tests.benchmarks.peers.side"]
    return commands_in_turns({name: [*side, *given, job_folder, str(threads)] for name, given in sides.items()})


def commands_in_turns(commands, env=None):
    """By name. Each calls `side_turns.take_turns`."""
    with contextlib.ExitStack() as stack:
        processes, found, pipes = {}, {}, {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        for name, command in commands.items():
            processes[name] = stack.enter_context(subprocess.Popen(command, cwd=ROOT, env=env, **pipes))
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
