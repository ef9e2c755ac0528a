"""A daemon's jobs and devices as Prometheus's metrics, for `tunedeck metrics` and for the daemon's own file."""

import time
from collections import Counter
from collections.abc import Iterable, Sequence

from prometheus_client import generate_latest
from prometheus_client.metrics_core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from .state import Device, Job, JobState

# Prometheus keeps the label `job` for itself.
_JOB = ("job_id", "name", "engine", "group")
_GPU = ("gpu", "uuid", "model")
Samples = Iterable[tuple[Sequence[str], float | None]]


def exposition(jobs: Sequence[Job], devices: Sequence[Device]) -> bytes:
    return generate_latest(_Families([*_of_jobs(jobs), *_of_devices(devices)]))


class _Families(Collector):
    def __init__(self, families: list[Metric]) -> None:
        self._families = families

    def collect(self) -> Iterable[Metric]:
        return self._families


def _family(name: str, about: str, labels: Sequence[str], samples: Samples) -> Metric:
    """A figure that is not known has no sample."""
    kind = CounterMetricFamily if name.endswith("_total") else GaugeMetricFamily
    family = kind(f"tunedeck_{name}", about, labels=labels)
    for values, figure in samples:
        if figure is not None:
            family.add_metric(values, figure)
    return family


def _of_jobs(jobs: Sequence[Job]) -> Iterable[Metric]:
    own = [((str(job.id), job.name, job.engine, job.group or ""), job) for job in jobs]
    counts = Counter(job.state for job in jobs)
    yield _family("updated_timestamp_seconds", "When these figures were taken.", (), [((), time.time())])
    yield _family("jobs", "Jobs in each state.", ("state",), (((state,), counts[state]) for state in JobState))
    states = (((*labels, job.state), 1) for labels, job in own)
    yield _family("job_state", "1 for the state that a job is in.", (*_JOB, "state"), states)
    for name, about, field in (
        ("job_trials_total", "Trials so far, the failed ones included.", "trials"),
        ("job_failed_trials_total", "Trials that failed.", "failed_trials"),
        ("job_tuning_seconds_total", "Tuning time spent.", "tuning_seconds"),
        ("job_eta_seconds", "Time until the budget is spent.", "eta_seconds"),
        ("job_last_gain_timestamp_seconds", "When the job last became 1% faster.", "last_gain_at"),
    ):
        yield _family(name, about, _JOB, ((labels, getattr(job, field)) for labels, job in own))
    latencies = (
        ((*labels, kind), ms and ms / 1000)
        for labels, job in own
        for kind in ("estimate", "built", "untuned", "framework")
        for ms in [getattr(job, f"{kind}_ms")]
    )
    yield _family("job_latency_seconds", "One run of the model.", (*_JOB, "kind"), latencies)
    findings = (((*labels, each.code), 1) for labels, job in own for each in job.to_do)
    yield _family("job_finding", "1 for each finding that asks for action.", (*_JOB, "code"), findings)


def _of_devices(devices: Sequence[Device]) -> Iterable[Metric]:
    cpus = [each for each in devices if each.gpu is None and each.servers is None and each.nodes is None]
    yield _family("cores", "Cores that jobs may use.", (), (((), len(each.cores)) for each in cpus))
    busy = (((), sum(len(use.cores) for use in each.uses)) for each in cpus)
    yield _family("cores_busy", "Cores that are at work, or kept idle for a timing.", (), busy)
    usable = (((each.name, each.model), not each.problem) for each in devices)
    yield _family("device_available", "0 while a device is drained, taken or gone.", ("device", "model"), usable)
    servers = (((each.name,), each.servers) for each in devices)
    yield _family("device_servers", "RPC servers at a remote device's tracker.", ("device",), servers)
    nodes = (((each.name,), len(each.nodes)) for each in devices if each.nodes is not None)
    yield _family("device_nodes", "Nodes of a cluster that answer.", ("device",), nodes)
    gpus = [((str(gpu.index), gpu.uuid, gpu.model), gpu) for each in devices if (gpu := each.gpu)]
    yield _family("gpu_load_ratio", "A GPU's load, from 0 to 1.", _GPU, ((labels, gpu.load) for labels, gpu in gpus))
    memory = ((labels, gpu.memory_mb and gpu.memory_mb * 2**20) for labels, gpu in gpus)
    yield _family("gpu_memory_bytes", "A GPU's memory in use.", _GPU, memory)
    yield _family("gpu_celsius", "A GPU's temperature.", _GPU, ((labels, gpu.celsius) for labels, gpu in gpus))
    yield _family("gpu_drained", "1 while a GPU is drained.", _GPU, ((labels, gpu.drained) for labels, gpu in gpus))
