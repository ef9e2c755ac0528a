"""`tunedeck selftest`."""

import signal
import sys

import click

from tuned.selftest import main
from tuned.selftest.report import Result

from ..output import example, json_option, note, report
from .demo import ENGINES


@example("--target cuda")
@click.command()
@click.option("--target", type=click.Choice(["native", "cuda"]), default="native", help="This machine's CPU, or a GPU.")
@click.option("--engine", "engines", type=click.Choice(ENGINES), multiple=True, help="Only this one. May be repeated.")
@json_option
def selftest(target: str, engines: tuple[str, ...], as_json: bool) -> int:
    """Take each engine through a small real job, and print a report to paste into a bug report.

    It uses a daemon of its own, and leaves your jobs alone. The exit status is 1 if a check failed, or none ran.
    """

    def say(line: str) -> None:
        note(line) if as_json else report(False, None, line)

    def show(check: Result) -> None:
        say(f"{check.result:8}{check.name} ({check.seconds:.0f} s): {check.detail}")

    for number in (signal.SIGTERM, signal.SIGHUP):  # so that its daemon is stopped
        signal.signal(number, lambda number, _: sys.exit(128 + number))
    machine = main.machine(target)
    say("\n".join(f"{name:10}{value}" for name, value in machine.items()) + "\n")
    found = main.run(target, list(dict.fromkeys(engines or ENGINES)), show)
    counts = (f"{sum(each.result == how for each in found.results)} {how}" for how in ("passed", "failed", "skipped"))
    summary = f"\n{', '.join(counts)}, in {sum(each.seconds for each in found.results):.0f} s."
    report(as_json, {"ok": found.ok, "checks": found.results, "machine": machine}, summary)
    return int(not found.ok)
