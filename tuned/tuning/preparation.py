"""What comes before a job's first search: its tasks, their default kernels' times, and the untuned model's."""

from typing import Any

import msgspec

from protocol.state import Contest, Task

from ..building import build_findings, libraries
from ..decide import choice, progress
from ..processes.child import Child
from ..workshop import STEP_TIMEOUT, Workshop


async def lower(shop: Workshop, job: int, made: libraries.Libraries) -> None:
    ledger, found = shop.ledger, await made.lower()
    tasks = [msgspec.convert({"index": index, **task}, Task) for index, task in enumerate(found["tasks"])]
    tasks = choice.applied(tasks, ledger.store.plan(job).spec.tasks)
    with ledger.transaction():
        ledger.store.add_tasks(ledger.jobs[job], ledger.store.plan(job), [task["workload"] for task in found["tasks"]])
        for index, task in enumerate(found["tasks"]):
            ledger.store.add_computation(job, index, task["computation"])
        for note in found["notes"]:
            ledger.log(job, "info", note)
        ledger.log(job, "info", f"Found {len(tasks)} task{'s' * (len(tasks) != 1)} to tune")
        ledger.update(job, tasks=tasks, contests=msgspec.convert(found["contests"], list[Contest], str_keys=True))


async def meet_device(shop: Workshop, job: int, worker: Child) -> None:
    threads, wanted = await worker.run("threads", timeout=STEP_TIMEOUT), shop.ledger.jobs[job].threads
    if threads and threads != wanted:
        advice = f"Start it with TVM_NUM_THREADS={wanted}, or submit with threads = {threads}"
        shop.ledger.log(job, "warning", f"The job is for {wanted} threads, but its server has {threads}. {advice}")


async def default_kernel(worker: Child, index: int) -> Any:
    """Its `seconds`, or an `error`. It may hang, so it first runs once while other jobs have their turns."""
    await worker.call("rehearse_default", timeout=STEP_TIMEOUT, task=index)
    return await worker.time("default", timeout=STEP_TIMEOUT, task=index)


async def time_default(shop: Workshop, job: int, index: int, worker: Child) -> None:
    """This is also the first use of the tool chain and the device, so a broken one shows here."""
    default = await default_kernel(worker, index)
    task = shop.ledger.jobs[job].tasks[index]
    if not default["error"]:
        shop.ledger.put_task(job, progress.with_times(task, untuned_ms=default["seconds"] * 1000))
        return
    shop.require_disk()
    if await has_reference(shop, job, index, worker):
        shop.ledger.log(job, "warning", f"{task.title}: its default kernel does not work: {default['error']}", index)


async def time_contests(shop: Workshop, job: int, worker: Child) -> None:
    """The libraries' calls, and the kernels on either side that are no tasks."""
    for contest in shop.ledger.jobs[job].contests:
        if contest.fixed_ms is None and not contest.error:
            await worker.call("rehearse_contest", timeout=STEP_TIMEOUT, index=contest.index)
            timed = await worker.time("contest", timeout=STEP_TIMEOUT, index=contest.index)
            if timed.get("error"):
                shop.require_disk()
                shop.ledger.log(job, "warning", f"{contest.name}: {contest.library} does not work: {timed['error']}")
            shop.ledger.update_contest(job, contest.index, **timed)


async def has_reference(shop: Workshop, job: int, index: int, worker: Child) -> bool:
    """Whether the worker has outputs to check the task's candidates against. If not, the task is set aside."""
    if error := await worker.run("baseline", timeout=STEP_TIMEOUT, task=index):
        shop.require_disk()
        error = f"Its untuned kernel does not work, so no candidate can be checked: {error}"
        shop.ledger.update_task(job, index, ended="failed", error=error)
    return not error


async def time_untuned(shop: Workshop, job: int, made: libraries.Libraries) -> None:
    """A job goes on without this figure if it must: a tuned model may work where the untuned one does not."""
    if (expected_ms := shop.ledger.jobs[job].estimate_ms or 0) >= libraries.SLOW_MS:
        shop.ledger.log(job, "info", f"Running the untuned model once, which takes about {expected_ms / 1000:.0f} s")
    untuned = await made.untuned()
    await made.time([untuned])
    with shop.ledger.transaction():
        shop.ledger.update(job, untuned_ms=untuned.latency_ms)
        if untuned.mismatch:
            finding = build_findings.wrong_output(untuned.mismatch)
            shop.ledger.set_finding(job, finding.code, finding)
        elif untuned.fault:
            shop.ledger.log(job, "warning", f"The untuned model {untuned.fault}")
        else:
            shop.ledger.log(job, "info", f"The untuned model takes {untuned.latency_ms:.4g} ms")
