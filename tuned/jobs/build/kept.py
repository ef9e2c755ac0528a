"""Which of a job's builds stay on the disk, and keeping the store true to what is there."""

import contextlib
import functools
import re
import shutil
import sqlite3
from collections.abc import Callable, Iterable
from pathlib import Path

from msgspec.structs import replace

from protocol.home import Home
from protocol.state import BuildSummary

from ...rules import delivery
from ...store.ledger import Ledger

_FOLDER = re.compile(r"\d{8}-\d{6}-(\d+)")  # the time, and the build's id


def _delete(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)


def prune(
    ledger: Ledger, home: Home, job: int, keep: int, strays: bool = False, delete: Callable[[Path], object] = _delete
) -> int:
    """Keep the best build and the newest others, and say how many went. Call this within a transaction.

    Failed ones count apart, so as not to push out a good one, and so do those with other weights. A build that was cut
    short may have left a folder, which goes once it has been made again. With `strays`, so do folders of builds that
    the store has never heard of.
    """
    look_for(ledger, home, ledger.store.builds_of(job))
    builds = ledger.store.builds_of(job)
    best, ended = delivery.best(ledger.jobs[job], builds), [build for build in builds if build.ended]
    kinds: dict[tuple[bool, bool], list[int]] = {}
    for build in sorted(ended, key=lambda build: build is best):
        kinds.setdefault((bool(build.verified and build.path), bool(build.weights)), []).append(build.id)
    gone = {number for group in kinds.values() for number in group[:-keep]}
    for each in gone:
        ledger.store.remove_build(each)
    ledger.show_builds(job)
    link_best(ledger, home, job)
    named = {Path(build.path).name for build in ended if build.path and build.id not in gone}
    for folder in home.job_folder(job).glob("builds/*"):
        number = int(found[1]) if (found := _FOLDER.fullmatch(folder.name)) else None
        is_ours = number is not None and (strays or any(build.id == number for build in ended))
        if is_ours and folder.name not in named and number not in ledger.pending_builds:
            ledger.after_commit(functools.partial(delete, folder))
    return len(gone)


def link_best(ledger: Ledger, home: Home, job: int) -> None:
    """Call this within a transaction."""
    number, link = ledger.jobs[job].best_build, home.job_folder(job) / "best"
    best = None if number is None else ledger.store.build(number)
    target = Path("builds", Path(best.path).name) if best and best.path else None
    ledger.update(job, best_path=str(link) if target else None)
    ledger.after_commit(functools.partial(_point, link, target))


def link_all(ledger: Ledger, home: Home) -> None:
    """A daemon may have died just before it moved one, and release 0.1.0 made none."""
    with contextlib.suppress(sqlite3.OperationalError), ledger.transaction():
        for job in [each.id for each in ledger.jobs.values() if each.best_build is not None]:
            link_best(ledger, home, job)


def _point(link: Path, target: Path | None) -> None:
    """In one step, so that a service which starts meanwhile finds a build."""
    with contextlib.suppress(OSError):  # the job may have been removed, or the disk be full
        if target is None:
            link.unlink()
        elif not link.is_symlink() or link.readlink() != target:
            (draft := link.with_suffix(".new")).unlink(missing_ok=True)
            draft.symlink_to(target)
            draft.replace(link)


def look_for(ledger: Ledger, home: Home, builds: Iterable[BuildSummary | None]) -> None:
    """Someone may delete a build's folder, or move the whole home. A build that is gone has no path, and is no best."""
    for job in {each.job for each in builds if each and each.library != _library(home, each)}:
        with contextlib.suppress(sqlite3.OperationalError), ledger.transaction():  # a full disk must not stop a query
            for build in ledger.store.builds_of(job):
                if build.library != (found := _library(home, build)):
                    error = None if found else "its files have been deleted"
                    ledger.put_build(replace(build, path=found and str(Path(found).parent), library=found, error=error))
            link_best(ledger, home, job)


def _library(home: Home, build: BuildSummary) -> str | None:
    """Where it is now."""
    if not (build.library and _FOLDER.fullmatch(Path(build.library).parent.name)):
        return build.library
    path = home.job_folder(build.job).joinpath("builds", *Path(build.library).parts[-2:])
    return str(path) if path.exists() else None
