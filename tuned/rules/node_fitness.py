"""What a node of a cluster may do for a job."""

from msgspec import Struct


class NodeFacts(Struct, frozen=True, kw_only=True):
    """What a node says of itself."""

    name: str = ""
    address: str = ""  # it is new for each life of the node
    slots: int = 0  # orders at once
    problem: str | None = None  # why it could not say the rest
    code: str = ""  # the digest of its Tunedeck
    processor: str = ""
    cpu: str = ""
    instruction_sets: list[str] = []
    seats: list[int] = []  # how many timings fit at once, of one thread, of two, and so on
    gpus: list[str] = []  # their models


class Need(Struct, frozen=True, kw_only=True):
    """A job's."""

    code: str
    processor: str
    instruction_sets: list[str]  # that its kernels may use
    cpu: str | None  # it times on one of these two, or else on a remote device
    gpu: str | None
    threads: int


def against_any_work(node: NodeFacts, need: Need) -> str | None:
    if node.problem:
        return node.problem
    if node.code != need.code:
        return "it has another release of Tunedeck"
    return None if node.processor == need.processor else f"it is an {node.processor} machine"


def against_timing(node: NodeFacts, need: Need) -> str | None:
    if need.gpu and need.gpu not in node.gpus:
        return f"it has another GPU, {node.gpus[0]}" if node.gpus else "it has no GPU"
    if need.cpu and node.cpu != need.cpu:
        return f"it has another CPU, {node.cpu}"
    if lacking := [name for name in need.instruction_sets if name not in node.instruction_sets]:
        return f"its CPU lacks {', '.join(lacking)}"
    if need.cpu and need.threads > len(node.seats):
        return f"the job times on {need.threads} cores, and it has {len(node.seats)}"
    return None


def timings_at_once(node: NodeFacts, need: Need) -> int:
    if against_timing(node, need):
        return 0
    return min(node.slots, node.gpus.count(need.gpu) if need.gpu else node.seats[need.threads - 1])
