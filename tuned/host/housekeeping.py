"""Looking after the home: leftovers, disk space and the backup."""

import asyncio
import contextlib
import functools
import logging
import shutil
import sqlite3
import threading
import time
from pathlib import Path

from protocol.home import Home

from ..resources.cpu import Cpu
from ..resources.disk import Disk, lack
from ..rules import findings
from ..store import Database, StoreDamaged
from ..store.backup import back_up
from ..store.database import backup_path
from ..store.ledger import Ledger
from . import strays
from .reserve import Reserve

logger = logging.getLogger(__name__)
DISK_CHECK_SECONDS = 1.0
FIRST_BACKUP_SECONDS = 60
BACKUP_WEIGHT = 10


def sweep(home: Home, ledger: Ledger) -> None:
    """Delete what an earlier daemon was in the middle of."""
    shutil.rmtree(home.scratch, ignore_errors=True)
    home.scratch.mkdir(exist_ok=True)
    home.jobs.mkdir(exist_ok=True)
    known = {*ledger.jobs, *ledger.store.removal.unfinished()}
    for folder in list(home.jobs.iterdir()):
        if ledger.jobs and folder.name.isdecimal() and int(folder.name) not in known:
            strays.clear_away(folder)


async def watch_disk(ledger: Ledger, disk: Disk, reserve: Reserve) -> None:
    """Pause jobs while the disk is nearly full, and keep the reserve with which the store can say so."""
    while True:
        try:
            lacking = lack(disk.folder, disk.min_free_mb)
            finding = findings.disk_full(str(disk.folder), lacking) if lacking else None
            for job in list(ledger.jobs.values()):
                if not job.ended:
                    reserve.write(functools.partial(ledger.set_finding, job.id, findings.DISK_FULL, finding))
            reserve.take()
            if lacking:
                ledger.store.database.checkpoint()  # the write-ahead log may not be able to grow, so it starts again
        except (OSError, sqlite3.OperationalError, StoreDamaged) as error:
            logger.warning("Cannot write to the home: %s", error)
        await asyncio.sleep(DISK_CHECK_SECONDS)


async def keep_backups(database: Database, cpu: Cpu, disk: Disk, scratch: Path, interval: float) -> None:
    """Back up a store that has changed, at the interval that the settings give."""
    backup, saved_changes = backup_path(database.path), -1
    while True:
        await asyncio.sleep(min(interval, FIRST_BACKUP_SECONDS))
        recent = backup.exists() and time.time() - backup.stat().st_mtime < interval
        changes = database.connection.total_changes
        if recent or changes == saved_changes or disk.is_full(after_bytes=database.path.stat().st_size):
            continue
        try:
            damage = await _back_up(database, cpu, scratch)
        except (OSError, sqlite3.Error) as error:
            logger.warning("Cannot back up the store: %s", error)
            continue
        if damage:
            database.damaged(damage)
        saved_changes = changes


async def _back_up(database: Database, cpu: Cpu, scratch: Path) -> str | None:
    """Returns how the store is damaged, if it is."""
    abandon = threading.Event()
    with cpu.claim(lambda: BACKUP_WEIGHT, "backup") as claim:
        async with claim.uninterrupted():
            copying = asyncio.ensure_future(asyncio.to_thread(back_up, database, scratch, abandon))
            try:
                return await asyncio.shield(copying)
            finally:
                abandon.set()
                with contextlib.suppress(OSError, sqlite3.Error):
                    await copying  # the connection must not close under it
