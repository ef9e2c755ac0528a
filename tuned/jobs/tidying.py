"""The slow part of `remove` and `clean`. It is done in threads or in short steps, so other commands go on."""

import asyncio
import functools
import logging
import shutil
import sqlite3
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import ParamSpec, TypeVar

import msgspec

from protocol.home import Home
from protocol.state import Cleaned, JobState

from ..host.reserve import Reserve
from ..resources.cpu import Cpu
from ..rules.job import JobRecord
from ..store import StoreDamaged
from ..store.ledger import Ledger
from .build import kept

logger = logging.getLogger(__name__)
P = ParamSpec("P")
T = TypeVar("T")
WEIGHT = 10
FREE_STEPS = 10  # a small job's rows are not worth stopping another job for
BREATH_SECONDS = 0.002  # between two steps: a request takes several turns of the event loop
RETRY_SECONDS = 5
UPLOAD_SECONDS = 86400


async def delete_folders(folders: Iterable[Path]) -> None:
    for folder in folders:
        await asyncio.to_thread(shutil.rmtree, folder, ignore_errors=True)


class Tidier:
    def __init__(self, home: Home, ledger: Ledger, cpu: Cpu, reserve: Reserve) -> None:
        self._home, self._ledger, self._store, self._cpu, self._reserve = home, ledger, ledger.store, cpu, reserve
        self._removed, self._purging = asyncio.Event(), asyncio.Lock()
        self._ledger.watchers.append(self._job_changed)

    async def run(self) -> None:
        """Delete what is left of removed jobs, an earlier daemon's too."""
        while True:
            self._removed.clear()
            try:
                await self._purge()
                await self._removed.wait()
            except (sqlite3.OperationalError, StoreDamaged, OSError) as error:
                logger.warning("Cannot delete a removed job's trials yet: %s", error)
                await asyncio.sleep(RETRY_SECONDS)

    async def clean(self, imports: bool) -> Cleaned:
        builds = sum([await self._prune(job) for job in list(self._ledger.jobs)])
        await self._purge()
        records = await self._forget_imports() if imports else 0
        await delete_folders(self._unused_uploads())
        await self._shrink()
        return Cleaned(builds=builds, imported_records=records)

    def _unused_uploads(self) -> list[Path]:
        """A job keeps those that its settings name, for `clone`. A young one may be of a submit that is under way."""
        named = " ".join(msgspec.json.encode(self._store.plan(job).spec).decode() for job in self._ledger.jobs)
        old = (each for each in self._home.uploads.glob("*") if time.time() - each.stat().st_mtime > UPLOAD_SECONDS)
        return [folder for folder in old if folder.name not in named]

    def _job_changed(self, _: JobRecord | None, new: JobRecord | None) -> None:
        if new is None:
            self._removed.set()

    async def _purge(self) -> None:
        async with self._purging:
            for job in self._store.removal.unfinished():
                await delete_folders([self._home.job_folder(job)])
                await self._in_steps(functools.partial(self._commit, self._store.removal.step, job))

    async def _prune(self, job: int) -> int:
        await asyncio.sleep(BREATH_SECONDS)
        if job not in self._ledger.jobs or any(build.job == job for build in self._ledger.pending_builds.values()):
            return 0
        folders: list[Path] = []
        count = self._commit(kept.prune, self._ledger, self._home, job, 1, True, folders.append)
        await delete_folders(folders)
        return count

    async def _forget_imports(self) -> int:
        after, total = 0, 0

        def step() -> bool:
            nonlocal after, total
            unread = [
                job.id for job in self._ledger.jobs.values() if job.stage in (JobState.QUEUED, JobState.PREPARING)
            ]
            keep = [task for job in unread for task in self._store.plan(job).log_tasks]
            after, count = self._commit(self._store.imports.clear_page, after, keep)
            total += count
            return bool(after)

        await self._in_steps(step)
        return total

    def _commit(self, change: Callable[P, T], *args: P.args, **named: P.kwargs) -> T:
        def transaction() -> T:
            with self._ledger.transaction():
                return change(*args, **named)

        return self._reserve.write(transaction)

    async def _in_steps(self, step: Callable[[], bool]) -> None:
        """Call `step` until it says that nothing is left."""

        async def has_more() -> bool:
            more = step()
            await asyncio.sleep(BREATH_SECONDS)
            return more

        for _ in range(FREE_STEPS):
            if not await has_more():
                return
        with self._cpu.claim(lambda: WEIGHT, "clean") as claim:
            while await claim.held.wait() and await has_more():
                pass

    async def _shrink(self) -> None:
        database = self._store.database
        await self._in_steps(functools.partial(self._reserve.write, database.give_back_pages))
        self._reserve.write(database.checkpoint)
