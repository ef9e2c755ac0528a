"""Builds with open sizes against OpenVINO with its own dynamic shapes, in float32: a reranker, a vocoder and a decoder.

CASES (reranker, vocoder, decoder) narrows it. MINUTES sets the tuning time, and TURNS the turns. With FOLDER, the
builds stay there, and a later run uses them.
"""

import contextlib
import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.benchmarks.any_length import cases
from tests.benchmarks.race.stock import THREADS
from tests.benchmarks.side_turns import Timed
from tests.support.deck import ROOT, Deck

MINUTES = float(os.environ.get("MINUTES", 1))
TURNS = int(os.environ.get("TURNS", 7))
TARGET, MOST_AT_ONE_SIZE, MOST_ERROR = 0.85, 1.05, 1e-4


def _in_turns(case, folder, sides):
    """For each side, a timing of each request. All sides but the one whose turn it is are stopped."""
    with contextlib.ExitStack() as stack:
        processes, found = {}, {}
        for side in sides:
            command = [sys.executable, "-m", "tests.benchmarks.any_length.side", case, side, folder]
            options = {"cwd": ROOT, "stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
            processes[side] = process = stack.enter_context(subprocess.Popen(command, **options))
            stack.callback(process.kill)
            found[side] = [Timed(float(error)) for error in process.stdout.readline().split()]
            process.send_signal(signal.SIGSTOP)
        for _ in range(TURNS):
            for request in range(len(found[sides[0]])):
                for side, process in processes.items():
                    process.send_signal(signal.SIGCONT)
                    print(request, file=process.stdin, flush=True)
                    found[side][request].samples.append(float(process.stdout.readline()))
                    process.send_signal(signal.SIGSTOP)
        return found


def _whole(timings):
    """Of one request of each size."""
    return Timed(
        max(each.error for each in timings), [*map(sum, zip(*(each.samples for each in timings), strict=True))]
    )


def _meets_target(name, folder):
    case = cases.CASES[name]
    timed = _in_turns(name, folder, [*case.sides])
    theirs = timed.pop("openvino")
    is_met = True
    for side, ours in timed.items():
        ratios = [own.over(other) for own, other in zip(ours, theirs, strict=True)]
        for request, own, other, ratio in zip(case.requests, ours, theirs, ratios, strict=True):
            print(f"    {request}: {ratio:.2f}; {own.ms:.4g} ms against {other.ms:.4g}")
        whole, other = _whole(ours), _whole(theirs)
        errors = f"error {whole.error:.1g} against {other.error:.1g}"
        print(f"  {name}, {side}: {whole.over(other):.2f} of OpenVINO, at most {max(ratios):.2f}; {errors}", flush=True)
        is_met &= whole.over(other) <= TARGET and max(ratios) <= MOST_AT_ONE_SIZE and whole.error <= MOST_ERROR
    return is_met


def main():
    names = os.environ.get("CASES", " ".join(cases.CASES)).replace(",", " ").split()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(os.environ.get("FOLDER", scratch))
        folder.mkdir(exist_ok=True)
        with Deck(Path(scratch, "home")) as deck:
            for name in (each for each in names if not (folder / each).exists()):
                deck.submit(**cases.CASES[name].job(), name=name, threads=THREADS, time=60 * MINUTES)
                deck.client.fetch(deck.done(name, 600 * MINUTES + 900).build, folder / name)
        return [name for name in names if not _meets_target(name, folder)]
