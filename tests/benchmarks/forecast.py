"""The forecast against recorded runs: from each moment of a run, where it stood some doublings of its time later."""

import itertools
import json
import statistics
from pathlib import Path

from tuned.rules import forecast

RUNS = Path(__file__).with_name("recorded_runs.json")
FITTED = "fitted-"  # starts the names of the runs that the forecast's constants were chosen on
STEP = 1.1  # between the moments that a forecast is made from
SLACK = 0.005  # a range is shown in whole percents


def record(runs):
    """Keep runs, each a job and its points by name, in place of those of the same names."""
    kept = json.loads(RUNS.read_text()) if RUNS.exists() else {}
    for name, (job, points) in runs.items():
        curve = [[round(at, 1), float(f"{ms:.4g}")] for at, ms in forecast.since_covered(job, points)]
        kept[name] = {"seconds": round(job.tuning_seconds), "curve": curve}
    RUNS.write_text(
        "{\n" + ",\n".join(f"{json.dumps(name)}: {json.dumps(run)}" for name, run in kept.items()) + "\n}\n"
    )


def cases(factor, fitted):
    """(least, most, real) parts of the latency kept, when the tuning time grows by `factor`."""
    for name, run in json.loads(RUNS.read_text()).items():
        if name.startswith(FITTED) != fitted:
            continue
        curve = [tuple(point) for point in run["curve"]]
        now = forecast.earliest(curve)
        while now * factor <= run["seconds"]:
            then, later = ([ms for at, ms in curve if at <= moment][-1] for moment in (now, now * factor))
            yield (*forecast.remaining(curve, now, now * (factor - 1)), later / then)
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
