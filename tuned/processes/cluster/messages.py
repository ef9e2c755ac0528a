"""What the daemon and a cluster's bridge say to each other, one JSON object a line. Nodes get and give the same."""

from typing import Literal

from msgspec import Raw, Struct

from ...resources.claims import Rank
from ...rules.job import JobRecord
from ...rules.node_fitness import NodeFacts
from ...store.plan import Plan
from ..devices.pool import Use

BRIEF = "brief.json"  # among a job's files
MAX_LINE_BYTES = 64 << 20


class Brief(Struct):
    """All that a node is told of a job."""

    job: JobRecord
    plan: Plan
    scripts: dict[str, str]  # the user's Python files: each one's path here, and its name among the job's files


class Work(Struct, tag=True):
    """One order for one node. The bridge puts the name of each file's content in the place of its path."""

    id: int
    node: str  # its address
    files: dict[str, str]  # the job's, by their names in its folder
    scratch: str  # where the files that it makes belong
    kind: str  # of the order, in `wire.tuning`
    order: Raw
    use: Use
    on_device: bool  # or else in a compiler
    rank: Rank
    reports_beginning: bool
    inputs: list[str] = []  # the files that the order reads, as the bridge finds them


class Withdraw(Struct, tag=True):
    id: int


class Demand(Struct, tag=True):
    slots: int


class Nodes(Struct, tag=True):
    """Those that answer. It comes at least every few seconds."""

    nodes: list[NodeFacts]
    problem: str | None = None  # why the scheduler cannot be reached
    trouble: str | None = None  # why no more nodes can be started


class Began(Struct, tag=True):
    id: int


class Answer(Struct, tag=True):
    """`lost` is nobody's fault yet, `unfit` is the node's, and `lacks` asks the bridge for files again."""

    id: int
    how: Literal["done", "error", "timeout", "crash", "refused", "lost", "unfit", "lacks"]
    text: str = ""
    result: Raw = Raw(b"null")
    seconds: float = 0.0
    had_company: bool = False


ToBridge = Work | Withdraw | Demand
FromBridge = Nodes | Began | Answer
