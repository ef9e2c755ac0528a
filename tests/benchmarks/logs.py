"""`inspect` on a made-up log of 1 GB and on a tenth of it, and TVM's own reader on the tenth."""

import os
import subprocess
import tempfile
import time
from pathlib import Path

from tests.support import logs
from tests.support.deck import TUNEDECK
from tuned.processes import runtimes

SIZES = (100_000_000, 1_000_000_000)
MEMORY_MB, LINEAR, FASTER = 200, 1.25, 5
LINES = {
    "ansor": lambda at: logs.ansor(1 + at % 97, at, rows=16 + at // 64 % 24, steps=20),
    "autotvm": lambda at: logs.autotvm(1 + at % 97, at, rows=16 + at // 64 % 24),
}
# Its import of TVM is left out of its time, and our start-up is not.
READER = """
import sys, time
from tvm import auto_scheduler, autotvm
read = auto_scheduler.RecordReader if sys.argv[1] == "ansor" else autotvm.record.load_from_file
start = time.monotonic()
assert sum(1 for _ in read(sys.argv[2]))
print(time.monotonic() - start)
"""


def inspected(path):
    """Seconds, and peak memory in MB."""
    start = time.monotonic()
    process = subprocess.Popen([TUNEDECK, "inspect", path], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = status
    assert not status
    return time.monotonic() - start, usage.ru_maxrss / 1024


def main():
    missed, python = [], runtimes.find(runtimes.MANAGED).python
    print("format   100 MB, s  1 GB, s  per byte  peak MB  TVM on 100 MB, s  ratio")
    for engine, line in LINES.items():
        block = logs.text(map(line, range(10_000)))
        with tempfile.TemporaryDirectory() as folder:
            small, large = paths = [Path(folder, str(size)) for size in SIZES]
            for path, size in zip(paths, SIZES, strict=True):
                with path.open("wb") as file:
                    file.writelines([block] * round(size / len(block)))
            os.sync()
            (short, _), (long, peak) = map(inspected, paths)
            growth = long / short * small.stat().st_size / large.stat().st_size
            theirs = float(subprocess.check_output([python, "-c", READER, engine, small]))
        print(
            f"{engine:8} {short:9.1f}  {long:7.1f}  {growth:8.2f}  {peak:7.0f}  {theirs:16.1f}  {theirs / short:5.1f}"
        )
        met = {"memory": peak < MEMORY_MB, "linear time": growth <= LINEAR, "speed": theirs >= FASTER * short}
        missed += [f"{name} on {engine}'s log" for name, is_met in met.items() if not is_met]
    return missed
