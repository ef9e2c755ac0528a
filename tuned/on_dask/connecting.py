"""Reaching a scheduler, and Dask's servers as we run them."""

import asyncio
import contextlib
import gc
import logging
import warnings
from collections.abc import AsyncIterator
from typing import Any

import dask.config
import distributed

from ..processes.cluster.known import Cluster, Keys

ANSWER_SECONDS = 15
SILENT_SECONDS = 30  # after which a node counts as lost
DEMANDS, TROUBLE = "tunedeck-demands", "tunedeck-trouble"  # among the scheduler's metadata


def configure() -> None:
    settings = {
        "scheduler.worker-ttl": f"{SILENT_SECONDS}s",
        "scheduler.allowed-failures": 0,  # the daemon sends an order again, and decides whether it is to blame
        "scheduler.work-stealing": False,
        "scheduler.active-memory-manager.start": False,
        "diagnostics.nvml": False,
        "worker.memory.monitor-interval": "1h",
        "worker.profile.enabled": False,
        "admin.tick.interval": "1s",
        "admin.system-monitor.gil.enabled": False,
        "admin.system-monitor.interval": "5s",
    }
    dask.config.set({f"distributed.{key}": value for key, value in settings.items()})
    gc.freeze()  # or each full collection walks all of Dask


def silence() -> None:
    """Where each failure is told in our own words."""
    logging.disable(logging.CRITICAL)
    warnings.simplefilter("ignore")


def security(keys: Keys | None) -> Any:
    """Each side must show a certificate. Dask takes a key's file or its text."""
    if not keys:
        return distributed.Security(require_encryption=False)
    roles = ("scheduler", "worker", "client")
    own = {f"tls_{role}_cert": keys.certificate for role in roles} | {f"tls_{role}_key": keys.key for role in roles}
    return distributed.Security(require_encryption=True, tls_ca_file=keys.authority, **own)


class _WithoutHttp:
    """Dask serves HTTP without TLS even when it has no dashboard."""

    def start_http_server(self, *_: object, **options: object) -> None:
        pass


class Scheduler(_WithoutHttp, distributed.Scheduler):
    pass


class Worker(_WithoutHttp, distributed.Worker):
    pass


@contextlib.asynccontextmanager
async def connected(cluster: Cluster, seconds: float = ANSWER_SECONDS) -> AsyncIterator[Any]:
    """Gives a client. Raises `OSError`."""
    if not (address := cluster.scheduler()):
        raise OSError("its scheduler has not started")
    options = {"asynchronous": True, "set_as_default": False, "direct_to_workers": False, "timeout": seconds}
    client = distributed.Client(address, security=security(cluster.keys), **options)
    try:
        async with asyncio.timeout(seconds + 1):
            await client
        yield client
    finally:
        with contextlib.suppress(Exception):
            await asyncio.wait_for(client.close(), 2)


def reason(error: BaseException) -> str:
    """Dask's time-out for a connection hides why each attempt failed."""
    while error.__cause__ and str(error.__cause__):
        error = error.__cause__
    text = " ".join(str(error).split())
    return text.rpartition(">: ")[2][:300] or "it does not answer"
