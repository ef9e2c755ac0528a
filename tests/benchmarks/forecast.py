"""The forecast against recorded runs: from each moment of a run, where it stood some doublings of its time later."""

import itertools
import json
import os
import statistics
from collections import defaultdict
from pathlib import Path

from tuned.rules import forecast

RUNS = Path(__file__).with_name("recorded_runs.json")
FITTED = "fitted-"  # starts the names of the runs that the forecast's constants were chosen on
STEP = 1.1  # between the moments that a forecast is made from
SLACK = 0.005  # a range is shown in whole percents


class Recorder:
    """With RECORD_RUNS set, it keeps the runs that it has seen, in place of those of the same names."""

    def __init__(self, client):
        self._client, self._rooms = client, defaultdict(list)

    def look(self, job):
        """The store has no history of the tasks' room, so this must be called while the job tunes."""
        seen = self._rooms[job.id]
        if job.stage == "tuning" and job.tuning_seconds >= STEP * (
            seen[-1][0] if seen else forecast.EARLIEST_SECONDS / 2
        ):
            whole = sum(task.model_ms for task in job.tasks)
            rooms = [[round(ms / whole, 3), *(round(part, 2) for part in parts)] for ms, *parts in forecast.rooms(job)]
            seen.append([round(job.tuning_seconds), [each for each in rooms if each[0] and any(each[1:])]])

    def keep(self):
        if not os.environ.get("RECORD_RUNS"):
            return
        kept = json.loads(RUNS.read_text())
        for job in map(self._client.job, self._rooms):
            covered = forecast.since_covered(job, self._client.curve(job.id))
            levels = itertools.groupby(covered, lambda point: float(f"{point[1]:.4g}"))
            curve = [[round(next(points)[0], 1), ms] for ms, points in levels]
            kept[job.name] = {"seconds": round(job.tuning_seconds), "curve": curve, "rooms": self._rooms[job.id]}
        lines = (f"{json.dumps(name)}: {json.dumps(run, separators=(',', ':'))}" for name, run in kept.items())
        RUNS.write_text("{\n" + ",\n".join(lines) + "\n}\n")


def _at(samples, moment):
    return [value for at, value in samples if at <= moment][-1]


def cases(factor, fitted):
    """(least, most, real) parts of the latency kept, when the tuning time grows by `factor`."""
    for name, run in json.loads(RUNS.read_text()).items():
        if name.startswith(FITTED) != fitted:
            continue
        curve = [tuple(point) for point in run["curve"]]
        now = forecast.earliest(curve)
        while now * factor <= run["seconds"]:
            most, least = forecast.gains(_at(run["rooms"], now), forecast.remaining(curve, now, now * (factor - 1)))
            yield 1 - most, 1 - least, _at(curve, now * factor) / _at(curve, now)
            now *= STEP


def errors(factor, fitted):
    """How many forecasts, the part that held, their median width, and the median error of their middle."""
    found = list(cases(factor, fitted))
    held = statistics.fmean(low - SLACK <= real <= high + SLACK for low, high, real in found)
    width = statistics.median(high - low for low, high, _ in found)
    return len(found), held, width, statistics.median(abs((low + high) / 2 - real) for low, high, real in found)


def main():
    print("runs    time grows  forecasts  held  median width  median error of the middle")
    for runs, factor in itertools.product(("fitted", "unseen"), (1.25, 2, 4, 8)):
        if any(cases(factor, runs == "fitted")):
            count, held, width, error = errors(factor, runs == "fitted")
            print(f"{runs}  {factor:9}x  {count:9}  {held:4.0%}  {width:12.1%}  {error:26.1%}")
    return []
