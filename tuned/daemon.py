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

from .api import server
from .api.inbox import Inbox
from .api.parts import Parts
from .api.publisher import Publisher
from .api.requests import Requests
from .host import housekeeping, reserve
from .host.home_lock import HomeLock, locked
from .host.mending import Mender
from .host.notifier import Notifier
from .jobs.records.watching import Watchers
from .jobs.supervisor import Supervisor
from .jobs.tidying import Tidier
from .processes.launcher import Launcher
from .resources import machine
from .resources.cpu import Cpu
from .resources.disk import Disk
from .resources.gpu_leases import GpuLeases
from .resources.in_flight import InFlight
from .resources.machine_locks import MachineLocks
from .resources.process_group import pin_this_process
from .resources.trackers import Trackers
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
    locks, allowed = MachineLocks(), os.sched_getaffinity(0)
    cpu = Cpu(machine.topology(settings.usable_cores()), locks, settings.quiet_timings)
    gpu_leases, kept = GpuLeases(ledger, locks), reserve.Reserve(home, ledger.store.database)
    cpu.on_weights.append(gpu_leases.schedule)
    cpu.on_timing_cores = lambda timing: pin_this_process(allowed - timing or allowed)
    launcher = Launcher(home, ledger, cpu, gpu_leases, Trackers(ledger), settings.memory_mb, settings.worker_growth_mb)
    disk, tidier = Disk(home.path, settings.min_free_mb), Tidier(home, ledger, cpu, kept)
    return Parts(ledger, launcher, InFlight(cpu), disk, kept, tidier, settings.stall_seconds)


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
    parts = _assembled(home, settings, ledger)
    launcher, disk = parts.launcher, parts.disk
    info = DaemonInfo(pid=os.getpid(), boot=uuid.uuid4().hex, release=RELEASE, started_at=time.time())
    with server.bound(home) as (commands, events):
        publisher = Publisher(events, info.boot)
        ledger.publish, ledger.leave_gap = publisher.publish, publisher.leave_gap
        supervisor, requests = Supervisor(launcher, disk, settings), Requests(parts, info, publisher, stop)
        Notifier(ledger, home.path, settings.notify)
        watchers = Watchers(ledger, launcher.cpu)
        mender = Mender(home, lock, launcher.code, disk, functools.partial(server.mend, home, commands, events))
        duties = (
            mender.run(),
            launcher.gpu_leases.run(),
            housekeeping.watch_disk(ledger, disk, parts.reserve),
            housekeeping.keep_backups(database, launcher.cpu, disk, home.scratch, settings.backup_seconds),
            parts.tidier.run(),
            launcher.trackers.watch(),
            supervisor.run(),
            Inbox(parts).run(),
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
