"""Who is on a GPU apart from us, from what NVML says of it.

In a container NVML may leave out other people's processes, and may list ours under other ids or not at all.
"""

from collections.abc import Collection
from dataclasses import dataclass

from protocol.state import Gpu, GpuUser

SLACK_MB = 128  # an empty GPU shows a little memory in use, and a context a little more than its process is charged
SLACK_LOAD = 0.1
SMALLEST_CONTEXT_MB = 64
MPS_SERVER = "nvidia-cuda-mps"  # the kernel keeps 15 characters of a name
INIT = 1  # some sandboxes list every process under this id


@dataclass(frozen=True)
class Reading:
    gpu: Gpu  # with every compute process among its `others`, ours too
    graphics: tuple[GpuUser, ...] = ()  # such as a display server, which is always there


def is_mps_server(user: GpuUser) -> bool:
    """Where its name cannot be read, it shows by holding less than any context takes. Its clients are listed apart."""
    if user.command is None:
        return 0 < (user.memory_mb or 0) < SMALLEST_CONTEXT_MB
    return user.command.startswith(MPS_SERVER)


def others(reading: Reading, ours: Collection[int]) -> list[GpuUser]:
    rest = [user for user in reading.gpu.others if user.pid not in ours and not is_mps_server(user)]
    for alias in _aliases(reading, ours):
        rest.remove(alias)
    return rest


def _aliases(reading: Reading, ours: Collection[int]) -> list[GpuUser]:
    """Each of ours that NVML lacks accounts for one process whose id means nothing here, the newest first."""
    listed = [user for user in reading.gpu.others if not is_mps_server(user)]
    unlisted = len(set(ours) - {user.pid for user in listed})
    nameless = [user for user in listed if user.pid not in ours and (user.command is None or user.pid == INIT)]
    return sorted(nameless, key=lambda user: -user.pid)[:unlisted]


def unlisted_mb(reading: Reading, ours: Collection[int]) -> int:
    """Memory in use that is charged to no process, or to one that we only guess to be ours."""
    charged = sum(user.memory_mb or 0 for user in (*reading.gpu.others, *reading.graphics))
    guessed = sum(user.memory_mb or 0 for user in _aliases(reading, ours))
    return max(0, (reading.gpu.memory_mb or 0) - charged + guessed)


def charges_us(reading: Reading, ours: Collection[int]) -> bool:
    """Whether NVML says how much of the memory is ours."""
    return not ours or any(user.pid in ours and user.memory_mb for user in reading.gpu.others)


def unexplained_load(reading: Reading) -> float | None:
    """Of a GPU on which we have run nothing lately."""
    load = reading.gpu.load or 0
    return load if load > SLACK_LOAD and not reading.graphics else None
