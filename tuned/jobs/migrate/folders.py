"""Replacing the files of a job's model, in steps that the next daemon finishes if this one is killed."""

import shutil
from pathlib import Path

from protocol.home import Home

from ... import durable
from ...host.strays import SUBMITTED
from ...wire.ways import MADE_BY_A_WAY

_WAITING, _ARRIVING = "waiting-files", "arriving-files"  # the new ones, before and after the old ones have gone


def replace_files(job_folder: Path, fresh: Path) -> None:
    """Move the files of a synced folder into the job's. Its builds stay."""
    finish(job_folder)
    durable.rename(fresh, job_folder / _WAITING)
    finish(job_folder)


def finish_all(home: Home) -> None:
    for unfinished in [*home.jobs.glob(f"*/{_WAITING}"), *home.jobs.glob(f"*/{_ARRIVING}")]:
        finish(unfinished.parent)


def finish(job_folder: Path) -> None:
    """A file that has a successor is replaced in one step, because an export may be reading it."""
    waiting = job_folder / _WAITING
    arriving = job_folder / _ARRIVING
    if waiting.exists():
        for old in list(job_folder.iterdir()):
            has_successor = (waiting / old.name).exists()
            is_of_model = has_successor or old.name.startswith((*SUBMITTED, *MADE_BY_A_WAY))
            if is_of_model and old.is_dir():
                shutil.rmtree(old)
            elif is_of_model and not has_successor:
                old.unlink()
        durable.sync(job_folder)
        durable.rename(waiting, arriving)
    if arriving.exists():
        for new in list(arriving.iterdir()):
            new.replace(job_folder / new.name)
        durable.sync(job_folder)
        arriving.rmdir()
