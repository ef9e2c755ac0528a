"""What Slurm has allocated to this process. Without its cgroup plug-ins, only the environment says so."""

import os
import re
from collections.abc import Sequence

from protocol.state import Gpu


def cpu_limit() -> int | None:
    cpus = _cpus_on_node()
    return cpus and max(1, cpus // _tasks_on_node())


def memory_limit() -> int | None:
    """In bytes. Slurm's 0 is all of the node's memory."""
    megabytes = (
        _number("SLURM_MEM_PER_NODE")
        or _number("SLURM_MEM_PER_CPU") * (_cpus_on_node() or 0)
        or _number("SLURM_MEM_PER_GPU") * _number("SLURM_GPUS_ON_NODE")
    )
    return (megabytes << 20) // _tasks_on_node() or None


def allocated(gpus: Sequence[Gpu]) -> list[Gpu]:
    """The visible GPUs that are ours. Slurm leaves CUDA_VISIBLE_DEVICES unset for a job that asked for none."""
    cpus = _cpus_on_node()
    if not cpus or "CUDA_VISIBLE_DEVICES" in os.environ:
        return list(gpus)
    numbers = re.findall(r"\d+", os.environ.get("SLURM_STEP_GPUS") or os.environ.get("SLURM_JOB_GPUS", ""))
    has_whole_node = not numbers and cpus >= (os.cpu_count() or 1)  # some sites allocate only nodes, and not GPUs
    if has_whole_node or len(numbers) >= len(gpus):  # under a cgroup, NVML shows only ours, with other numbers
        return list(gpus)
    return [gpu for gpu in gpus if str(gpu.index) in numbers]


def _cpus_on_node() -> int | None:
    """The shell of `salloc` has only the list."""
    return _number("SLURM_CPUS_ON_NODE") or _for_this_node("SLURM_JOB_CPUS_PER_NODE") or None


def _tasks_on_node() -> int:
    """The tasks of one `srun` divide what it has."""
    return _for_this_node("SLURM_STEP_TASKS_PER_NODE") or 1


def _number(variable: str) -> int:
    value = os.environ.get(variable, "")
    return int(value) if value.isdecimal() else 0


def _for_this_node(variable: str) -> int:
    """From a list such as 72(x2),36, which is for three nodes."""
    nodes_before = _number("SLURM_NODEID")
    for count, repeats in re.findall(r"(\d+)(?:\(x(\d+)\))?", os.environ.get(variable, "")):
        nodes_before -= int(repeats or 1)
        if nodes_before < 0:
            return int(count)
    return 0
