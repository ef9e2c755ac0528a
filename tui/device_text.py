"""How devices are shown, in the TUI and the CLI alike."""

import itertools
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from protocol.state import CoreUse, Device, Gpu, Job, Node

from .text import counted, one_line, percent, step


def gpu(found: Gpu) -> list[str]:
    memory = f"{found.memory_mb} of {found.total_memory_mb} MB" if found.total_memory_mb else None
    parts = [f"load {percent(found.load)}", memory, None if found.celsius is None else f"{found.celsius} C"]
    parts += [f"throttled ({', '.join(found.throttling)})"] if found.throttling else []
    lines = [", ".join(filter(None, parts))]
    for other in found.others:
        who = f", {one_line(other.command, 40)} of {other.user}" if other.command else ""
        lines.append(f"in use by process {other.pid}{who}" + (f", {other.memory_mb} MB" if other.memory_mb else ""))
    if found.compute_mode == "exclusive":
        lines.append("compute mode EXCLUSIVE_PROCESS: one context at a time")
    return [f"  {line}" for line in (found.uuid, *lines)]


def device(found: Device, jobs: Mapping[int, Job]) -> str:
    if found.nodes is not None:
        return "\n".join(_cluster(found, found.nodes, jobs))
    if found.servers is not None:
        users = ", ".join(sorted({job.name for lease in found.leases if (job := jobs.get(lease.job or 0))}))
        return f"{found.name}: " + (
            found.problem or counted(found.servers, "server") + (f", timing {users}" if users else "")
        )
    holder = next((lease for lease in found.leases if lease.state in ("holding", "timing")), None)
    job = jobs.get(holder.job or 0) if holder else None
    held = f"held by {job.name if job else 'the daemon'} for {holder.purpose}" if holder else "free"
    held += f", timing {_title(job, holder.task)}" if holder and holder.task is not None else ""
    if found.gpu:
        is_taken = found.gpu.others or found.gpu.unexplained_mb or found.gpu.unexplained_load
        blocked = "drained" if found.gpu.drained else "in use by others" if is_taken else "unavailable"
        state = blocked if found.problem and not holder else held
        why = [f"  {found.problem}"] if found.problem and not (found.gpu.drained or found.gpu.others) else []
        return "\n".join([f"GPU {found.gpu.index}: {found.model}, {state}", *gpu(found.gpu), *why])
    busy = sum(len(use.cores) for use in found.uses)
    state = f"{busy} in use" if busy else "free"
    uses = [
        f"  {core_use(use, jobs)}" for use in sorted(found.uses, key=lambda use: (use.job or 0, use.step, use.cores))
    ]
    return "\n".join([f"{found.name}: {found.model}, {counted(len(found.cores), 'core')}, {state}", *uses])


def _cluster(found: Device, nodes: Sequence[Node], jobs: Mapping[int, Job]) -> Iterator[str]:
    def name(job: int) -> str:
        return one_line(jobs[job].name, 80) if job in jobs else f"job {job}"

    yield f"{found.name}: {counted(len(nodes), 'node')}, {counted(sum(node.slots for node in nodes), 'core')}"
    if found.problem:
        yield f"  {one_line(found.problem, 400)}"
    for node in sorted(nodes, key=lambda node: node.name):
        gpus = "".join(f", {count} x {model}" for model, count in Counter(node.gpus).items())
        uses = sorted(node.uses, key=lambda use: (use.job, use.step))
        work = ", ".join(f"{step(use.step)} {use.count} for {name(use.job)}" for use in uses)
        yield f"  {one_line(node.name, 80)} ({counted(node.slots, 'core')}{gpus}): {work or 'free'}"
        yield from (f"    For {name(job)} it {one_line(fault, 400)}" for job, fault in node.faults.items())


def core_use(use: CoreUse, jobs: Mapping[int, Job]) -> str:
    job = jobs.get(use.job or 0)
    who = one_line(job.name, 80) if job else use.purpose
    if job and use.purpose != "tuning":
        who += f"'s {use.purpose}"
    doing = f": {step(use.step)}" if use.step != use.purpose else ""
    task = f" {_title(job, use.task)}" if use.task is not None else ""
    return f"{who}{doing}{task}, on {'core' if len(use.cores) == 1 else 'cores'} {ranges(use.cores)}"


def ranges(numbers: Sequence[int]) -> str:
    """As Linux writes a list of CPUs: 0-3,8."""
    runs = itertools.groupby(enumerate(sorted(numbers)), lambda pair: pair[1] - pair[0])
    spans = ([number for _, number in run] for _, run in runs)
    return ",".join(f"{span[0]}-{span[-1]}" if span[1:] else str(span[0]) for span in spans)


def _title(job: Job | None, task: int) -> str:
    return one_line(job.tasks[task].title, 80) if job and task < len(job.tasks) else f"task {task}"
