"""Jobs that cannot have their GPUs: one whose own are gone gets others, and one that has to wait says why."""

import time

from ..rules import findings
from ..rules import gpu_selection as rules
from ..rules.job import JobRecord
from ..store.ledger import Ledger
from .gpu_inventory import Gpus

BUSY_SECONDS = 3.0  # without a GPU, before a job says so
GONE_SECONDS = 3.0  # one failed reading does not move a job


class GpuWaits:
    def __init__(self, ledger: Ledger, gpus: Gpus) -> None:
        self._ledger, self._gpus = ledger, gpus
        self._stuck_since: dict[int, float] = {}
        self._seen_at: dict[str, float] = {}

    def move_jobs(self) -> None:
        now, ledger, found = time.monotonic(), self._ledger, self._gpus.found
        self._seen_at |= {uuid: now for uuid, gpu in found.items() if not rules.unfitness(gpu)}
        present = {uuid for uuid, at in self._seen_at.items() if now - at < GONE_SECONDS}
        building = {build.job for build in ledger.pending_builds.values()}
        for job in [job for job in ledger.jobs.values() if job.gpus and (not job.ended or job.id in building)]:
            gone = [uuid for uuid in job.gpus if uuid not in present]
            moves = dict(zip(gone, rules.spares(list(found.values()), str(job.device), job.gpus), strict=False))
            if moves:
                with ledger.transaction():
                    ledger.update(job.id, gpus=[moves[uuid].uuid if uuid in moves else uuid for uuid in job.gpus])
                    for old, new in moves.items():
                        why = rules.obstacle(found.get(old), shared=True)
                        text = f"Moving to GPU {new.index} ({new.uuid}), of the same model, because {old} {why}"
                        ledger.log(job.id, "info", text)

    def report(self, job: JobRecord, waits: bool, shared: bool) -> None:
        found = [(self._gpus.found.get(uuid), uuid) for uuid in job.gpus]
        obstacles = {f"GPU {gpu.index}" if gpu else uuid: rules.obstacle(gpu, shared) for gpu, uuid in found}
        if not waits or not all(obstacles.values()):
            self._stuck_since.pop(job.id, None)
            self._ledger.set_finding(job.id, findings.DEVICE_BUSY, None)
        elif time.monotonic() - self._stuck_since.setdefault(job.id, time.monotonic()) >= BUSY_SECONDS:
            problems = [f"{name} {why}" for name, why in obstacles.items()]
            self._ledger.set_finding(job.id, findings.DEVICE_BUSY, findings.device_busy(problems))
