"""One side of a case, in a process of its own. Its arguments are CASE SIDE FOLDER.

It prints each request's error against the framework. Then it times each request whose number it reads.
"""

import pickle
import sys
from pathlib import Path

from tests.benchmarks.any_length.cases import CASES
from tuned.worker.measure.clock import seconds_per_call
from tuned.worker.measure.compare import distance

TURN_SECONDS = 0.1

name, side, folder = sys.argv[1:]
case = CASES[name]
feeds = list(map(case.feed, case.requests))
if not (expected := Path(folder, f"{name}.expected")).exists():
    expected.write_bytes(pickle.dumps(list(map(case.framework(), feeds))))
answer = case.sides[side](Path(folder, name))
pairs = zip(feeds, pickle.loads(expected.read_bytes()), strict=True)
print(*(distance(answer(feed).ravel() * 1.0, wanted.ravel() * 1.0) for feed, wanted in pairs), flush=True)
for line in sys.stdin:
    feed = feeds[int(line)]
    if case.warms_up:  # it has been stopped, and the others have had the caches
        answer(feed)
    print(seconds_per_call(lambda feed=feed: answer(feed), TURN_SECONDS), flush=True)
