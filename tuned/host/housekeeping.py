"""Looking after the home: leftovers, disk space and the backup."""

import asyncio
import contextlib
import logging
import os
import shutil
import sqlite3
import threading
import time

from protocol.home import Home

from .. import findings
from ..ledger import Ledger
from ..store import StoreDamaged
from ..store.backup import back_up
from ..store.database import backup_path
from ..workshop import Workshop

logger = logging.getLogger(__name__)
RESERVE_BYTES = 8 << 20
DISK_CHECK_SECONDS = 1.0
FIRST_BACKUP_SECONDS = 60
BACKUP_WEIGHT = 10


def sweep(home: Home, ledger: Ledger) -> None:
    """Delete what an earlier daemon was in the middle of."""
    shutil.rmtree(home.scratch, ignore_errors=True)
    home.scratch.mkdir(exist_ok=True)
    home.jobs.mkdir(exist_ok=True)
    for folder in home.jobs.iterdir():
        if ledger.jobs and folder.name.isdigit() and int(folder.name) not in ledger.jobs:
            shutil.rmtree(folder, ignore_errors=True)


async def watch_disk(shop: Workshop) -> None:
    """Pause jobs while the disk is nearly full. A reserve is given up then, so that the store can say so."""
    reserve = shop.home.path / "reserve"
    finding = findings.disk_full(str(shop.home.path), shop.settings.min_free_mb)
    while True:
        full = shop.disk_is_full()
        try:
            if full:
                reserve.unlink(missing_ok=True)
            elif not reserve.exists() and not shop.disk_is_full(after_bytes=RESERVE_BYTES):
                with reserve.open("wb") as file:
                    os.posix_fallocate(file.fileno(), 0, RESERVE_BYTES)
            for job in list(shop.ledger.jobs.values()):
                if not job.ended:
                    shop.ledger.set_finding(job.id, finding.code, finding if full else None)
        except (OSError, sqlite3.OperationalError, StoreDamaged) as error:
            logger.warning("Cannot write to the home: %s", error)
        await asyncio.sleep(DISK_CHECK_SECONDS)


async def keep_backups(shop: Workshop) -> None:
    """Back up a store that has changed, at the interval that the settings give."""
    database, interval = shop.ledger.store.database, shop.settings.backup_seconds
    backup, saved_changes = backup_path(database.path), -1
    while True:
        await asyncio.sleep(min(interval, FIRST_BACKUP_SECONDS))
        recent = backup.exists() and time.time() - backup.stat().st_mtime < interval
        changes = database.connection.total_changes
        if recent or changes == saved_changes or shop.disk_is_full(after_bytes=database.path.stat().st_size):
            continue
        abandon = threading.Event()
        with shop.cpu.claim(lambda: BACKUP_WEIGHT, "backup") as claim:
            await claim.held.wait()
            copying = asyncio.ensure_future(asyncio.to_thread(back_up, database, shop.home.scratch, abandon))
            try:
                with claim.undisturbed():  # a thread cannot be stopped for a job's timing
                    damage = await asyncio.shield(copying)
            except (OSError, sqlite3.Error) as error:
                logger.warning("Cannot back up the store: %s", error)
                continue
            finally:
                abandon.set()
                with contextlib.suppress(OSError, sqlite3.Error):
                    await copying  # the connection must not close under it
        if damage:
            database.damaged(damage)
        saved_changes = changes
