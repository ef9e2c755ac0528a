"""Putting the daemon together, and taking it apart."""

import asyncio
import contextlib
import functools
import gc
import logging
import logging.handlers
import os
import resource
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

from .api import server, watch_sockets
from .api.inbox import Inbox
from .api.parts import Parts
from .api.publisher import Publisher
from .api.requests import Requests
from .host import housekeeping, metrics_file, reserve
from .host.home_lock import HomeLock, locked
from .host.mending import Mender
from .host.notifier import Notifier
from .host.usage import UsageMeter
from .jobs.build import kept
from .jobs.compare.referee import Referee
from .jobs.migrate import folders
from .jobs.records.watching import Watchers
from .jobs.supervisor import Supervisor
from .jobs.tidying import Tidier
from .processes.launcher import Launcher
from .resources import machine
from .resources.disk import Disk
from .resources.in_flight import InFlight
from .settings import Settings, load_settings
from .store import Database, Store
from .store.ledger import Ledger

logger = logging.getLogger(__name__)
LOG_BYTES = 1 << 20
OPEN_FILES = 1 << 16  # two for each child, and the usual limit is 1024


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
            most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
            resource.setrlimit(resource.RLIMIT_NOFILE, (min(most_files, OPEN_FILES), most_files))

            def serving() -> None:
                lock.announce()
                on_serving()

            with contextlib.closing(Database(home.store)) as database:
                gc.freeze()  # or each full collection walks every module, while commands wait
                asyncio.run(_serve(home, lock, settings, database, serving))
            reserve.take(home)  # what the sockets and the store's log have given back, for the next start
    except (OSError, sqlite3.OperationalError, zmq.ZMQError) as error:
        fix = "Its disk is full: free some space." if home.has_no_room() else "Check the disk and the folder's owner."
        raise TunedeckError(shortened(f"Cannot use {home.path}: {error}. {fix}")) from error


def _assembled(home: Home, settings: Settings, ledger: Ledger) -> Parts:
    launcher, kept = Launcher.of(home, settings, ledger), reserve.Reserve(home, ledger.store.database)
    disk, tidier = Disk(home.path, settings.min_free_mb), Tidier(home, ledger, launcher.cpu, kept)
    in_flight, meter = InFlight(launcher.cpu), UsageMeter(launcher)
    return Parts(ledger, launcher, in_flight, disk, kept, tidier, meter, settings.stall_seconds, settings.keep_builds)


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
    ledger.store.rename_device(machine.listed_cpu_name(), machine.cpu_model())
    folders.finish_all(home)
    kept.link_all(ledger, home)
    parts = _assembled(home, settings, ledger)
    launcher, disk = parts.launcher, parts.disk
    group = None if settings.watch_group is None else str(settings.watch_group)
    info = DaemonInfo(
        pid=os.getpid(), boot=uuid.uuid4().hex, release=RELEASE, started_at=time.time(), watch_group=group
    )
    with server.bound(home) as (commands, events), watch_sockets.opened(home, settings.watch_gid(), events) as shared:
        publisher = Publisher(events, info.boot)
        ledger.publish, ledger.leave_gap = publisher.publish, publisher.leave_gap
        supervisor, requests = Supervisor(launcher, disk, settings), Requests(parts, info, publisher, stop)
        Notifier(ledger, home.path, settings.notify)
        watchers = Watchers(ledger, launcher.cpu)
        mender = Mender(home, lock, launcher.code, disk, functools.partial(server.mend, home, commands, events))
        duties = [
            mender.run(),
            launcher.gpu_leases.run(),
            housekeeping.watch_disk(ledger, disk, parts.reserve),
            housekeeping.keep_backups(database, launcher.cpu, disk, home.scratch, settings.backup_seconds),
            parts.tidier.run(),
            parts.meter.keep_loads(),
            parts.meter.measure_jobs(),
            launcher.trackers.watch(),
            launcher.clusters.watch(),
            supervisor.run(),
            Inbox(parts).run(),
            publisher.beat(),
            Referee(parts.turns).run(),
            server.serve(commands, requests.answer, mender.mend_scratch),
        ]
        if shared:
            mender.add("the watchers' sockets", shared.mend)
            duties.append(server.serve(shared.commands, requests.answer_watcher, lambda: None))
        if path := settings.metrics_path():
            duties.append(metrics_file.keep_fresh(path, settings.metrics_seconds, ledger, parts.devices))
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
