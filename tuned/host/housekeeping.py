"""Looking after the home: leftovers, disk space and the backup."""

import asyncio
import contextlib
import functools
import logging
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
from . import disk_space, strays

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


async def watch_disk(shop: Workshop) -> None:
    """Pause jobs while the disk is nearly full, and keep the reserve with which the store can say so."""
    ledger = shop.ledger
    while True:
        try:
            lack = disk_space.lack(shop.home.path, shop.settings.min_free_mb)
            finding = findings.disk_full(str(shop.home.path), lack) if lack else None
            for job in list(ledger.jobs.values()):
                if not job.ended:
                    shop.reserve.write(functools.partial(ledger.set_finding, job.id, findings.DISK_FULL, finding))
            shop.reserve.take()
            if lack:
                ledger.store.database.checkpoint()  # the write-ahead log may not be able to grow, so it starts again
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
        try:
            damage = await _back_up(shop)
        except (OSError, sqlite3.Error) as error:
            logger.warning("Cannot back up the store: %s", error)
            continue
        if damage:
            database.damaged(damage)
        saved_changes = changes


async def _back_up(shop: Workshop) -> str | None:
    """Returns how the store is damaged, if it is."""
    database, abandon = shop.ledger.store.database, threading.Event()
    async with database.copying:
        with shop.cpu.claim(lambda: BACKUP_WEIGHT, "backup") as claim:
            await claim.held.wait()
            copying = asyncio.ensure_future(asyncio.to_thread(back_up, database, shop.home.scratch, abandon))
            try:
                with claim.undisturbed():  # a thread cannot be stopped for a job's timing
                    return await asyncio.shield(copying)
            finally:
                abandon.set()
                with contextlib.suppress(OSError, sqlite3.Error):
                    await copying  # the connection must not close under it
