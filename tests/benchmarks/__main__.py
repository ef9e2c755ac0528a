"""`make bench`, or `python -m tests.benchmarks NAME...`. Run nothing else meanwhile."""

import importlib
import sys

missed = []
QUICK = (
    "logs",
    "scale",
    "tidying",
    "tui",
    "machines",
    "resume",
    "sharing",
    "side_by_side",
    "neighbours",
    "big_server",
    "cluster",
    "relay_import",
    "servers",
    "tuners",
    "forecast",
)
for name in sys.argv[1:] or (*QUICK, "estimate", "deploy", "peers", "shapes", "speed", "long_runs", "first_estimate"):
    benchmark = importlib.import_module(f"tests.benchmarks.{name}")
    print(f"\n{benchmark.__doc__}\n", flush=True)
    missed += benchmark.main()
sys.exit(f"\nTargets missed: {', '.join(missed)}" if missed else 0)
