"""Pointing to the jobs that a host had under an earlier name, since the default home is named after the host."""

import shlex

from protocol import Home

NAMED = 3


def other_homes(home: Home, has_jobs: bool) -> str:
    """With jobs of its own, a host hears only of jobs that no daemon looks after."""
    found = sorted(home.neighbours(), key=lambda each: not _has_jobs(each))
    found = [each for each in found if not has_jobs or (_has_jobs(each) and not each.daemon_pid())]
    if not found:
        return ""
    names = ", ".join(each.path.name + (" (running)" if each.daemon_pid() else "") for each in found[:NAMED])
    more = f" and {len(found) - NAMED} more" if len(found) > NAMED else ""
    return (
        f"Each host name has a home of its own. Beside this one, {home.path.name}, there is {names}{more}.\n"
        f"To use one that no other host is using: export TUNEDECK_HOME={shlex.quote(str(found[0].path))}"
    )


def _has_jobs(home: Home) -> bool:
    return any(home.jobs.glob("*"))
