"""`tunedeck doctor`, which needs no daemon."""

import click

from protocol import Home
from tuned.host.doctor import checks

from ..output import json_option, note_waiting, report


@click.command()
@json_option
def doctor(as_json: bool) -> int:
    """Check the runtimes, compilers, devices, disk and logout, and run a kernel.

    The exit status is 1 if there is a problem.
    """
    found = list(checks(Home(), note_waiting))
    lines = [f"{c.status:8} {c.name}: {c.message}" + (f"\n         {c.fix}" if c.fix else "") for c in found]
    report(as_json, {"checks": found}, "\n".join(lines))
    return int(any(check.status == "problem" for check in found))
