"""What takes up the disk, and getting it back."""

import sys
from typing import Any

import click

from protocol import Client
from protocol.home import xdg_folder
from protocol.paths import bytes_in
from protocol.state import Job

from .. import text
from .output import connected, example, json_option, report, table
from .selection import Selection, each, selecting


def _shown(size_bytes: int) -> str:
    return f"{size_bytes / 1e9:.1f} GB" if size_bytes >= 1e9 else f"{size_bytes / 1e6:.1f} MB"


@click.command()
@json_option
def disk(as_json: bool) -> None:
    """Show what takes up the disk."""
    with connected() as client:
        home, jobs = client.home, client.jobs()
    home.require_own()
    own: list[dict[str, Any]] = []
    for job in jobs:
        folder = home.job_folder(job.id)
        builds = bytes_in(folder / "builds")
        own.append({"id": job.id, "name": job.name, "model_bytes": bytes_in(folder) - builds, "builds_bytes": builds})
    others = {
        "store": bytes_in(*home.path.glob("store.sqlite*")),
        "backup": bytes_in(*home.path.glob("store.backup*")),
        "scratch": bytes_in(home.scratch, home.reserve),
        "uploads": bytes_in(home.uploads),
        "runtimes": bytes_in(xdg_folder("XDG_DATA_HOME", ".local/share")),
    }
    rows = [
        (_shown(sizes[f"{part}_bytes"]), f"job {sizes['id']}, {sizes['name']}: {part}")
        for sizes in own
        for part in ("model", "builds")
    ]
    rows += [(_shown(size_bytes), name) for name, size_bytes in others.items()]
    advice = f"The home is {home.path}. `tunedeck clean` drops old builds, and `tunedeck remove` a whole job."
    report(
        as_json,
        {"jobs": own} | {f"{k}_bytes": v for k, v in others.items()},
        f"{table(('SIZE', 'WHAT'), rows)}\n{advice}",
    )


@example("--imports")
@click.command()
@click.option("--imports", is_flag=True, help="Also forget imported logs' records. Jobs keep those that they took.")
@json_option
def clean(imports: bool, as_json: bool) -> None:
    """Delete each job's builds but its best, and shrink the store. No trial is lost."""
    with connected() as client:
        before = bytes_in(client.home.path)
        done = client.clean(imports=imports)
        freed = max(0, before - bytes_in(client.home.path))
    gone = text.counted(done.builds, "old build") + (
        f" and {text.counted(done.imported_records, 'imported record')}" if imports else ""
    )
    report(
        as_json,
        {"builds": done.builds, "imported_records": done.imported_records, "freed_bytes": freed},
        f"Deleted {gone}, which freed {_shown(freed)}.",
    )


def _lost_with(client: Client, job: Job) -> str:
    builds = sum(bool(build.path) for build in client.builds(job.id))
    room = "" if client.machine else f" ({_shown(bytes_in(client.job_folder(job.id)))})"
    lost = f"{text.counted(job.trials, 'trial')} ({text.duration(job.tuning_seconds)} of tuning), its log"
    return lost if job.watch else f"{lost}, {text.counted(builds, 'build')} and its copy of the model{room}"


@example("resnet18")
@click.command()
@selecting
@click.option("-y", "--yes", is_flag=True, help="Do not ask. It only asks at a terminal.")
@json_option
def remove(selection: Selection, yes: bool, as_json: bool) -> int:
    """Delete jobs that have ended, with their trials, logs and builds."""
    with connected() as client:
        client.home.require_own()
        jobs = selection.jobs(client)
        lost = {job.id: _lost_with(client, job) for job in jobs}
        asked = [f"Removing {job.name} deletes {lost[job.id]}." for job in jobs if job.ended]
        if asked and not yes and not as_json and sys.stdin.isatty() and sys.stdout.isatty():
            question = (
                "\n".join(asked)
                + f" `tunedeck export` can save {'their' if asked[1:] else 'its'} records first. Go on?"
            )
            if not click.confirm(text.plain(question)):
                return 0
        done, status = each(jobs, lambda job: client.remove(job.id))
    told = "\n".join(f"Removed job {job.id}, {job.name}, with {lost[job.id]}." for job in done)
    report(as_json, {"id": done[0].id} if selection.is_one else {"ids": [job.id for job in done]}, told)
    return status


COMMANDS = [disk, clean, remove]
