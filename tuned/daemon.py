"""Putting the daemon together, and taking it apart."""

import asyncio
import contextlib
import fcntl
import logging
import logging.handlers
import os
import shutil
import signal
import sqlite3
import time
import uuid
from collections.abc import Callable, Iterator

from protocol.errors import TunedeckError
from protocol.home import Home
from protocol.state import DaemonInfo
from protocol.version import RELEASE

from .exchange.watching import Watchers
from .host import housekeeping
from .host.notifier import Notifier
from .ledger import Ledger
from .serving import server
from .serving.inbox import Inbox
from .serving.publisher import Publisher
from .serving.requests import Requests
from .settings import Settings, load_settings
from .store import Database, Store, StoreDamaged
from .supervisor import Supervisor
from .workshop import Workshop

logger = logging.getLogger(__name__)
LOG_BYTES = 1 << 20
LOCK_TRIES = 20  # a client that checks the lock holds it for a moment


@contextlib.contextmanager
def locked(home: Home) -> Iterator[Callable[[], None]]:
    """Be the home's only daemon. Yields the function that tells clients so, to call when it is serving."""
    home.create()
    with home.lock.open("a+") as file:
        for tries_left in reversed(range(LOCK_TRIES)):
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                if not tries_left:
                    raise TunedeckError(f"A daemon is already running for {home.path}.", "running") from None
                time.sleep(0.05)
        file.truncate(0)
        yield lambda: print(os.getpid(), file=file, flush=True)


def run(home: Home, on_serving: Callable[[], None]) -> None:
    """Run until told to stop. Raises a `TunedeckError` if it cannot start or go on."""
    os.umask(0o077)
    try:
        with locked(home) as announce:
            handler = logging.handlers.RotatingFileHandler(home.log, maxBytes=LOG_BYTES, backupCount=1)
            logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(message)s", handlers=[handler])
            settings = load_settings(home)
            os.nice(max(0, settings.nice - os.nice(0)))

            def serving() -> None:
                announce()
                on_serving()

            with contextlib.closing(Database(home.store)) as database:
                asyncio.run(_serve(home, settings, database, serving))
    except (OSError, sqlite3.OperationalError) as error:
        raise TunedeckError(f"Cannot use {home.path}: {error}. Check the disk and the folder's owner.") from error


async def _serve(home: Home, settings: Settings, database: Database, serving: Callable[[], None]) -> None:
    loop = asyncio.get_running_loop()
    ending: asyncio.Future[StoreDamaged | None] = loop.create_future()

    def end(damage: StoreDamaged | None = None) -> None:
        if not ending.done():
            ending.set_result(damage)

    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        loop.add_signal_handler(number, end)
    database.on_damage = end
    ledger = Ledger(Store(database), settings.log_lines)
    housekeeping.sweep(home, ledger)
    shop = Workshop(home, settings, ledger)
    info = DaemonInfo(pid=os.getpid(), boot=uuid.uuid4().hex, release=RELEASE, started_at=time.time())
    with server.bound(home) as (commands, events):
        publisher = Publisher(events, info.boot)
        ledger.publish = publisher.publish
        supervisor, requests = Supervisor(shop), Requests(shop, info, publisher, end)
        Notifier(shop)
        watchers = Watchers(shop)
        duties = (
            housekeeping.watch_disk(shop),
            housekeeping.keep_backups(shop),
            shop.remotes.watch(),
            shop.gpu_leases.run(),
            supervisor.run(),
            Inbox(shop).run(),
            publisher.beat(),
            server.serve(commands, requests),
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
