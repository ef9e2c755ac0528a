"""`python -m tuned.on_dask.keeper CLUSTER`: the scheduler of a cluster that we start, and what grows and shrinks it."""

import asyncio
import contextlib
import fcntl
import logging
import logging.handlers
import math
import os
import signal
import statistics
import sys
import time
from collections import deque
from typing import Any

from distributed import SpecCluster

from protocol.errors import TunedeckError

from ..processes.cluster import known
from ..processes.cluster.known import Cluster
from . import connecting, deployments, keeping

logger = logging.getLogger(__name__)
LOOK_SECONDS = 0.5
KEEP_SECONDS = 120.0  # a node stays for this long after it was last needed
SLURM_SECONDS = 30.0  # between two looks at its queue, or two submits that fail
LOG_BYTES = 1 << 20


class Keeper:
    def __init__(self, cluster: Cluster, running: Any) -> None:
        self._cluster, self._running, self._scheduler = cluster, running, running.scheduler
        self._wanted: deque[tuple[float, int]] = deque()
        self._looked_at_slurm = time.monotonic()

    async def run(self) -> None:
        """Until the cluster is forgotten."""
        rests_until = 0.0
        while known.clusters().get(self._cluster.name) == self._cluster:
            if time.monotonic() >= rests_until:
                try:
                    await self._resize()
                    self._say(next(iter(self._failing_nodes()), None))
                except (OSError, RuntimeError, TunedeckError) as error:
                    self._say(" ".join(str(error).split())[-400:])
                    rests_until = time.monotonic() + SLURM_SECONDS
            await asyncio.sleep(LOOK_SECONDS)

    def _size(self) -> int:
        demands = self._scheduler.task_metadata.get(connecting.DEMANDS, {})
        for client in demands.keys() - self._scheduler.clients.keys():
            del demands[client]
        sizes = [worker.nthreads for worker in self._scheduler.workers.values()]
        slots, each = sum(demands.values()), self._cluster.cores or (statistics.fmean(sizes) if sizes else None)
        self._wanted.append((now := time.monotonic(), math.ceil(slots / each) if each else min(slots, 1)))
        while now - self._wanted[0][0] > KEEP_SECONDS:
            self._wanted.popleft()
        return max(self._cluster.fewest, *(count for _, count in self._wanted))

    async def _resize(self) -> None:
        """Nodes that work stay before those that have not come. Beside each that fails, one more is tried."""
        running, present = self._running, {worker.name for worker in self._scheduler.workers.values()}
        size = self._size()
        names = sorted(deployments.node_names(self._cluster), key=lambda name: name not in present)
        chosen = names[: size and size + len(self._failing_nodes())]
        running.worker_spec = dict.fromkeys(chosen, deployments.node_spec(self._cluster))
        if self._cluster.slurm:
            await self._forget_ended_jobs()
        await running

    async def _forget_ended_jobs(self) -> None:
        """Dask notices the end of a job only if its node had joined."""
        jobs, ended = self._running.workers, set[str | None]([None])
        if time.monotonic() - self._looked_at_slurm > SLURM_SECONDS:
            self._looked_at_slurm, own = time.monotonic(), {job.job_id for job in jobs.values()}
            ended |= own - set(await asyncio.to_thread(deployments.slurm_jobs, self._cluster))
        for name in [name for name, job in jobs.items() if job.job_id in ended]:
            del jobs[name]

    def _failing_nodes(self) -> list[str]:
        """Each with its last words."""
        present = {worker.name for worker in self._scheduler.workers.values()}
        absent = ((name, node) for name, node in self._running.workers.items() if name not in present)
        return [f"{name}: {node.last_words}" for name, node in absent if getattr(node, "last_words", "")]

    def _say(self, trouble: str | None) -> None:
        if trouble and trouble != self._scheduler.task_metadata.get(connecting.TROUBLE):
            logger.warning("A node does not start: %s", trouble)
        self._scheduler.task_metadata[connecting.TROUBLE] = trouble


async def _keep(cluster: Cluster) -> None:
    security = connecting.security(cluster.keys)
    options = {"host": cluster.listen, "port": cluster.port, "protocol": "tls", "security": security}
    options |= {"dashboard": False, "dashboard_address": None}
    scheduler = {"cls": connecting.Scheduler, "options": options}
    running = await SpecCluster(scheduler=scheduler, security=security, asynchronous=True, shutdown_on_close=False)
    with contextlib.suppress(TunedeckError):
        deployments.cancel_slurm_jobs(cluster)  # of a keeper that died
    (draft := cluster.folder / "address.new").write_text(running.scheduler.address)
    draft.replace(cluster.folder / "address")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)  # whoever started us is reading it, until we serve
    await Keeper(cluster, running).run()
    await asyncio.gather(*(node.close() for node in running.workers.values()))
    os._exit(0)


def main(name: str) -> None:
    cluster = known.find(name)
    if os.fork():
        os._exit(0)
    os.umask(0o077)
    signal.pthread_sigmask(signal.SIG_SETMASK, [])
    with contextlib.suppress(OSError):  # a daemon that starts us again may be keeping off some cores
        os.sched_setaffinity(0, cluster.affinity)
    lock = os.open(keeping.lock_of(cluster), os.O_RDWR | os.O_CREAT, 0o600)
    try:
        fcntl.lockf(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        return
    os.ftruncate(lock, os.pwrite(lock, str(os.getpid()).encode(), 0))
    handler = logging.handlers.RotatingFileHandler(cluster.folder / "keeper.log", maxBytes=LOG_BYTES, backupCount=1)
    logging.basicConfig(level=logging.WARNING, format="%(asctime)s %(message)s", handlers=[handler], force=True)
    logging.getLogger("distributed").handlers = [handler]
    connecting.configure()
    try:
        asyncio.run(_keep(cluster))
    except (OSError, RuntimeError) as error:
        print(connecting.reason(error), file=sys.stderr, flush=True)
        os._exit(1)


if __name__ == "__main__":
    main(sys.argv[1])
