"""`make bench`, `make bench-long`, or `python -m tests.benchmarks NAME...`. Run nothing else meanwhile."""

import subprocess
import sys
import time

USUAL = (
    "logs",
    "scale",
    "tui",
    "machines",
    "resume",
    "sharing",
    "side_by_side",
    "neighbours",
    "big_server",
    "cluster",
    "any_length",
    "forecast",
    "first_build",
)
LONG = (
    "tidying",
    "servers",
    "tuners",
    "estimate",
    "deploy",
    "peers",
    "decoder",
    "shapes",
    "loader",
    "speed",
    "long_runs",
    "first_estimate",
)
OTHERS = ("soak", "recording")
# Each has a process of its own, as some set an affinity or TVM's variables, and one that fails must not end the rest.
ONE = """
import sys, tests.benchmarks.{0} as benchmark
print(f"\\n{0}: {{benchmark.__doc__}}\\n")
missed = benchmark.main()
sys.exit(f"Targets missed: {{', '.join(missed)}}" if missed else 0)
"""


def main(given):
    names = [name for each in given for name in (LONG if each == "long" else [each])] or USUAL
    if unknown := [name for name in names if name not in USUAL + LONG + OTHERS]:
        sys.exit(f"There is no benchmark {unknown[0]}. Choose from {', '.join(USUAL + LONG + OTHERS)}, or long.")
    results = []
    for name in names:
        start = time.monotonic()
        status = subprocess.run([sys.executable, "-u", "-c", ONE.format(name)]).returncode
        results.append((name, (time.monotonic() - start) / 60, status))
    print()
    for name, minutes, status in results:
        print(f"{name:15} {minutes:5.1f} min  {'missed a target or failed' if status else 'ok'}")
    sys.exit(any(status for *_, status in results))


main(sys.argv[1:])
