"""The checks that only a GPU has."""

import asyncio

from protocol import units
from protocol.state import JobState

from ..processes import runtimes
from ..rules import findings
from ..wire.runtime import TryGpu, TryGpuFault
from .jobs import STEP_SECONDS, SmallJob
from .report import Failed, Skipped

OLDEST_TENSOR_CORES = 75  # that both engines have rules for


def tensor_cores(job: SmallJob) -> str:
    """Under TVM's own schedules, which `graph.float16` asks for. `job` has not been submitted."""
    assert job.gpu
    if job.engine == "ansor":
        raise Skipped("Ansor does not use tensor cores.")
    if job.arch < OLDEST_TENSOR_CORES:
        raise Skipped(f"{job.gpu.arch} has none that TVM uses.")
    wanted = "tensorcore" if job.engine == "autotvm" else "matmul"
    job.submit(graph={"float16": True}, tasks={"only": [wanted]})
    task = job.until("its task", lambda: next((each for each in job.now.tasks if wanted in each.name), None))
    trial = job.trial("a right answer", lambda each: each.verified, task.index)
    if job.engine == "metaschedule" and "tensorize" not in (job.client.source(job.id, task.index).schedule or ""):
        raise Failed("The best float16 candidate does not use them.")
    return f"A float16 schedule of TVM's on them gave the right answer, in {units.latency(trial.latency_ms)}."


def triton_on_tensor_cores(job: SmallJob) -> str:
    """`job` is of a convolution and attention, and has not been submitted. It goes on to its build."""
    job.submit(precision="float16", task_trials=1)
    job.until("its build", lambda: job.now.state == JobState.DONE)
    job.require_first_way()
    times = []
    for layer in ("conv2d", "attention"):
        task = next((each for each in job.now.tasks if each.label.startswith(layer) and each.backend == "triton"), None)
        if not task:
            raise Failed(f"Triton has no task for the {layer}: {', '.join(each.title for each in job.now.tasks)}.")
        if not task.record_ms:
            error = next((trial.error for trial in job.client.trials(job.id, task.index)), task.error)
            raise Failed(f"The candidate for the {layer} failed: {error}")
        if "unit = 'native'" not in (job.client.source(job.id, task.index).schedule or ""):
            raise Failed(f"The candidate for the {layer} does not multiply in float16 on tensor cores.")
        times.append(f"the {layer} in {units.latency(task.record_ms)}")
    return f"Its float16 kernels gave the right answers: {' and '.join(times)}."


def faulting_kernel(job: SmallJob) -> str:
    """Here and below `job` is paused, so that another process gets a context in exclusive mode too."""

    async def fault() -> str:
        async with runtimes.lone_worker(runtimes.find(job.now.runtime)) as worker:
            return await worker.call(TryGpuFault(*_gpu_and_target(job)), STEP_SECONDS)

    return f"The next kernel ran, in a new process. The fault: {asyncio.run(fault()).splitlines()[0][:200]}"


def another_process(job: SmallJob) -> str:
    def complaint() -> str | None:
        return next((each.message for each in job.now.findings if each.code == findings.DEVICE_BUSY), None)

    async def intrude() -> str:
        async with runtimes.lone_worker(runtimes.find(job.now.runtime)) as other:
            await other.call(TryGpu(*_gpu_and_target(job)), STEP_SECONDS)
            job.client.resume(job.id)
            return job.until("it to notice the other process", complaint, STEP_SECONDS / 3)

    said = asyncio.run(intrude())
    job.until("it to notice that the GPU is free", lambda: not complaint())
    job.goes_on()
    return f"The job waited, and went on afterwards. It said: {said}"


def _gpu_and_target(job: SmallJob) -> tuple[str, str]:
    assert job.gpu
    return job.gpu.uuid, f"cuda -arch={job.gpu.arch}"
