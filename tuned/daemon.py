"""Putting the daemon together, and taking it apart."""

import asyncio
import contextlib
import logging
import logging.handlers
import os
import shutil
import signal
import sqlite3
import time
import uuid
from collections.abc import Callable

import zmq

from protocol.errors import TunedeckError, shortened
from protocol.home import Home
from protocol.state import DaemonInfo
from protocol.version import RELEASE

from .exchange.watching import Watchers
from .host import housekeeping, reserve
from .host.home_lock import HomeLock, locked
from .host.mending import Mender
from .host.notifier import Notifier
from .host.tidying import Tidier
from .ledger import Ledger
from .serving import server
from .serving.inbox import Inbox
from .serving.publisher import Publisher
from .serving.requests import Requests
from .settings import Settings, load_settings
from .store import Database, Store
from .supervisor import Supervisor
from .workshop import Workshop

logger = logging.getLogger(__name__)
LOG_BYTES = 1 << 20


def run(home: Home, on_serving: Callable[[], None]) -> None:
    """Run until told to stop. Raises a `TunedeckError` if it cannot start or go on."""
    os.umask(0o077)
    try:
        with locked(home) as lock:
            home.forget_stop()
            logging.raiseExceptions = False  # on a full disk, each line would be a traceback on stderr
            handler = logging.handlers.RotatingFileHandler(home.log, maxBytes=LOG_BYTES, backupCount=1)
            logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(message)s", handlers=[handler])
            settings = load_settings(home)
            os.nice(max(0, settings.nice - os.nice(0)))

            def serving() -> None:
                lock.announce()
                on_serving()

            with contextlib.closing(Database(home.store)) as database:
                asyncio.run(_serve(home, lock, settings, database, serving))
            reserve.take(home)  # what the sockets and the store's log have given back, for the next start
    except (OSError, sqlite3.OperationalError, zmq.ZMQError) as error:
        fix = "Its disk is full: free some space." if home.has_no_room() else "Check the disk and the folder's owner."
        raise TunedeckError(shortened(f"Cannot use {home.path}: {error}. {fix}")) from error


async def _serve(
    home: Home, lock: HomeLock, settings: Settings, database: Database, serving: Callable[[], None]
) -> None:
    loop = asyncio.get_running_loop()
    ending: asyncio.Future[TunedeckError | None] = loop.create_future()

    def end(damage: TunedeckError | None = None) -> None:
        if not ending.done():
            ending.set_result(damage)

    def stop() -> None:
        home.note_stop()
        end()

    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        loop.add_signal_handler(number, stop)
    database.on_damage = end
    ledger = Ledger(Store(database), settings.log_lines)
    housekeeping.sweep(home, ledger)
    shop = Workshop(home, settings, ledger)
    info = DaemonInfo(pid=os.getpid(), boot=uuid.uuid4().hex, release=RELEASE, started_at=time.time())
    with server.bound(home) as (commands, events):
        publisher = Publisher(events, info.boot)
        ledger.publish = publisher.publish
        tidier = Tidier(shop)
        supervisor, requests = Supervisor(shop), Requests(shop, info, publisher, tidier, stop)
        Notifier(shop)
        watchers = Watchers(shop)
        mender = Mender(shop, lock, commands, events)
        duties = (
            mender.run(),
            shop.gpu_leases.run(),  # its socket needs an inode, before the reserve may take the last ones
            housekeeping.watch_disk(shop),
            housekeeping.keep_backups(shop),
            tidier.run(),
            shop.remotes.watch(),
            supervisor.run(),
            Inbox(shop).run(),
            publisher.beat(),
            server.serve(commands, requests, mender.mend_scratch),
        )
        tasks = [asyncio.create_task(duty) for duty in duties]
        for task in tasks:
            task.add_done_callback(lambda _: end())
        logger.info("Release %s is serving, as process %d", RELEASE, info.pid)
        serving()
        damage = await ending
        for task in tasks:
            task.cancel()
        stops = (supervisor.stop(), requests.stop(), watchers.stop())
        results = await asyncio.gather(*tasks, *stops, return_exceptions=True)
    shutil.rmtree(home.scratch, ignore_errors=True)
    if fault := damage or next((result for result in results if isinstance(result, Exception)), None):
        logger.error("Stopping: %s", fault, exc_info=None if damage else fault)
        raise damage or TunedeckError(f"The daemon stopped on a fault of its own ({fault!r}). See {home.log}.")
    logger.info("Stopped")
