"""Starting children: with our copy of the code, in the job's runtime, and with the way to its device."""

import contextlib
import dataclasses
import os
from collections.abc import AsyncIterator, Iterator, Mapping
from pathlib import Path
from typing import Self

import msgspec

from protocol.errors import TunedeckError
from protocol.home import Home
from protocol.spec import parse_tracker

from ..resources import machine
from ..resources.claims import Account
from ..resources.cpu import Cpu
from ..resources.gpu_leases import GpuLeases
from ..resources.machine_locks import MachineLocks
from ..resources.process_group import pin_this_process
from ..resources.trackers import Trackers
from ..rules import timeouts
from ..rules.job import JobRecord, LocalCpu, LocalGpus, RpcDevice, WatchedLog
from ..rules.placement import cores_to_time
from ..settings import Settings as DaemonSettings
from ..store.ledger import Ledger
from ..store.plan import Plan
from ..wire.runtime import Graph, Open, Server, Service, Settings
from . import runtimes
from .cluster import stages as on_cluster
from .cluster.clusters import Clusters
from .cluster.dispatch import Sender
from .code_copy import CodeCopy
from .compilers import Compilers, LocalCompilers
from .devices.local_cpu import CpuPool
from .devices.local_gpus import GpuPool
from .devices.pool import DevicePool
from .devices.rpc_servers import RpcPool
from .interpreter import Interpreter, Launch, started
from .worker import Worker

MOST_SEARCH_THREADS = 8
COMPILER_MB = 256  # about what one takes beside the pages that it shares with its worker


@dataclasses.dataclass
class Launcher:
    home: Home
    ledger: Ledger
    cpu: Cpu
    gpu_leases: GpuLeases
    trackers: Trackers
    clusters: Clusters
    memory_mb: int  # for all workers
    growth_mb: int  # after which a process is replaced

    @classmethod
    def of(cls, home: Home, settings: DaemonSettings, ledger: Ledger) -> Self:
        """With this machine's cores and GPUs. From now on, this process keeps off the cores that time."""
        locks, allowed = MachineLocks(), os.sched_getaffinity(0)
        cpu = Cpu(machine.topology(settings.usable_cores()), locks, settings.quiet_timings)
        gpu_leases, clusters = GpuLeases(ledger, locks), Clusters(ledger)

        def keep_off(timing: frozenset[int]) -> None:
            pin_this_process(cores := allowed - timing or allowed)
            clusters.move_to(cores)

        cpu.on_weights += [gpu_leases.schedule, clusters.heed_weights]
        cpu.on_timing_cores = keep_off
        memory = (settings.memory_mb, settings.worker_growth_mb)
        return cls(home, ledger, cpu, gpu_leases, Trackers(ledger), clusters, *memory)

    def __post_init__(self) -> None:
        self.code = CodeCopy(Path(__file__).parents[1], self.home.scratch / "code")
        self.search_threads = min(len(self.cpu.cores), MOST_SEARCH_THREADS)
        self.workers: dict[Worker, int] = {}  # those that are alive, each with its job
        # For each job. One more than there are cores, so that the job is in line whenever one comes free.
        self.most_compilers = min(len(self.cpu.cores) + 1, self.memory_mb // COMPILER_MB)

    def launch(self, kind: str, python: str, env: Mapping[str, str]) -> Launch:
        return Launch(self.code.folder, kind, python, env, self.home.scratch, self.code.lend())

    def launch_in(self, runtime: runtimes.Runtime, threads: int) -> Launch:
        return self.launch("worker", runtime.python, runtime.environment(threads))

    def worker(self, job: int, account: Account, guided: bool = True) -> contextlib.AbstractAsyncContextManager[Worker]:
        plan = self.ledger.store.plan(job)
        return self.worker_for(self.ledger.jobs[job], plan, self.home.job_folder(job), account, guided)

    @contextlib.asynccontextmanager
    async def worker_for(
        self, job: JobRecord, plan: Plan, folder: Path, account: Account, guided: bool = True
    ) -> AsyncIterator[Worker]:
        """For one that may not be in the ledger."""
        with started(self.launch_for(job, plan)) as process:
            async with self.worker_in(process, job, plan, folder, account, guided) as worker:
                yield worker

    def launch_for(self, job: JobRecord, plan: Plan) -> Launch:
        """Of the job's worker."""
        launch = self.launch_in(runtimes.find(job.runtime), min(cores_to_time(job), len(self.cpu.cores)))
        if job.gpus and any(each["name"] == "cutlass" for each in plan.libraries):
            # Its code generator tries kernels on a GPU. Timings there meanwhile see a stranger, and are taken again.
            launch = dataclasses.replace(launch, env={**launch.env, "CUDA_VISIBLE_DEVICES": job.gpus[0]})
        return launch

    @contextlib.asynccontextmanager
    async def worker_in(
        self, process: Interpreter, job: JobRecord, plan: Plan, folder: Path, account: Account, guided: bool = True
    ) -> AsyncIterator[Worker]:
        """In a process that was started with `launch_for`."""

        def log(text: str) -> None:
            if job.id in self.ledger.jobs:
                self.ledger.log(job.id, "info", text)

        with contextlib.closing(Worker(process, account, self.growth_mb, log)) as worker:
            self.workers[worker] = job.id
            try:
                await worker.load(self._opening(job, plan, folder, worker.scratch, guided))
                yield worker
            finally:
                del self.workers[worker]

    @contextlib.contextmanager
    def device(self, job: JobRecord, worker: Worker, service: Service, gpu: str | None = None) -> Iterator[DevicePool]:
        """A whole build is large, so it stays where it was loaded."""
        keep = service == "build_runs"
        with contextlib.ExitStack() as stack:
            pool: DevicePool
            match job.device:
                case LocalCpu():
                    pool = CpuPool(worker, service, job.threads, self._seats(job))
                case LocalGpus():
                    tenant = stack.enter_context(self.gpu_leases.tenant(worker.account, gpu))
                    pool = GpuPool(worker, service, self.gpu_leases, tenant, keep)
                case RpcDevice() as device:
                    server = Server(*parse_tracker(device.tracker), device.key, job.threads)
                    caller = stack.enter_context(self.trackers.caller(job.id, device, worker.account))
                    pool = RpcPool(worker, service, server, self.trackers, caller, keep)
                case WatchedLog():
                    raise AssertionError("a watched log has no worker")
            stack.callback(pool.renew)
            yield pool

    @contextlib.contextmanager
    def for_kernels(self, job: JobRecord, plan: Plan, worker: Worker) -> Iterator[tuple[Compilers, DevicePool]]:
        """Where a job's tuning compiles and times. A remote device is reached from here even with a cluster."""
        with contextlib.ExitStack() as stack:
            compilers: Compilers = LocalCompilers(worker, self.cpu, self.most_compilers)
            if job.cluster:
                need, scratch = on_cluster.need_of(job, plan, self.code.digest), worker.scratch
                dispatch, tenant = stack.enter_context(self.clusters.tenant(job.cluster, worker.account, need))
                files = on_cluster.files_of(job, plan, self.home.job_folder(job.id), scratch)
                sender = Sender(tenant, files, scratch, worker.process.has_its_files)
                compilers = on_cluster.ClusterCompilers(dispatch, sender)
            if job.cluster and not job.is_remote:
                yield compilers, on_cluster.ClusterPool(dispatch, sender)
            else:
                yield compilers, stack.enter_context(self.device(job, worker, "kernel_runs"))

    def _seats(self, job: JobRecord) -> int:
        if seats := self.cpu.topology.seats(job.threads):
            return len(seats)
        raise TunedeckError(
            f"The job is for {job.threads} threads, but the daemon now has {len(self.cpu.cores)} cores, on which "
            f"timings would not compare with its records. Start the daemon with enough cores and `tunedeck retry "
            f"{job.id}`, or `tunedeck clone {job.id} threads={len(self.cpu.cores)}`."
        )

    def _opening(self, job: JobRecord, plan: Plan, folder: Path, scratch: Path, guided: bool) -> Open:
        spec = plan.spec
        settings = Settings(
            target=job.target,
            search_threads=self.search_threads,
            tuner=spec.tuner or "xgb",
            graph_tuner=spec.graph_tuner,
            recipe=spec.recipe_name,
            search=spec.search,
            precision=spec.precision,
            has_triton=plan.has_triton,
            guided=guided,
            libraries=plan.libraries,
            setup_file=spec.setup,
            graph=Graph(**msgspec.structs.asdict(spec.graph)),
            tuning=timeouts.method_of(spec),
            way=plan.way,
        )
        return Open(
            folder=folder,
            scratch=scratch,
            engine=job.engine,
            tvm_version=plan.tvm_version,
            settings=settings,
            link=plan.link,
            tolerance=spec.model.tolerance,
            cuda_compiler=plan.cuda_compiler,
            has_driver=bool(job.gpus),
            workloads=self.ledger.store.workloads(job.id),
        )
