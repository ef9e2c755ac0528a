"""Orders to a process that the daemon has started in a runtime."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from .orders import Order
from .ways import Way

Service = Literal["searcher", "compiler", "kernel_runs", "builder", "build_runs", "exporter"]
Target = str | dict[str, Any]


@dataclass(frozen=True)
class Graph:
    """A job's [graph] table."""

    layout: str | None = None
    float16: bool = False
    layers: bool = True
    max_size: float | None = None
    passes: list[str] = field(default_factory=list)
    opt_level: int | None = None
    config: dict[str, Any] = field(default_factory=dict)
    disabled_passes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Method:
    """A job's [tuning] table, with times in seconds. None leaves a thing to us."""

    seed: int | None = None
    number: int | None = None
    repeat: int | None = None
    min_repeat_ms: float | None = None
    flush_cache: bool = False
    cooldown: float | None = None
    compile_timeout: float | None = None
    run_timeout: float | None = None


@dataclass(frozen=True)
class Settings:
    """What an engine needs to know of a job."""

    target: dict[str, Any]  # it has the model's threads
    search_threads: int
    tuner: str
    graph_tuner: bool
    recipe: str  # default or stock
    search: str  # fast, or stock for TVM's own parameters
    precision: str = "float32"
    has_triton: bool = False  # and a GPU that it can write kernels for
    guided: bool = True  # false once the cost model has failed
    libraries: list[dict[str, Any]] = field(default_factory=list)  # as in the job's plan
    setup_file: str | None = None
    graph: Graph = field(default_factory=Graph)
    tuning: Method = field(default_factory=Method)
    way: Way = field(default_factory=Way)


@dataclass(frozen=True)
class Server:
    """The RPC servers of one key."""

    host: str
    port: int
    key: str
    threads: int


@dataclass(frozen=True)
class Probe(Order[dict[str, Any]]):
    """What the runtime has."""


@dataclass(frozen=True)
class TryCostModel(Order[None]):
    pass


@dataclass(frozen=True)
class TargetKind(Order[str]):
    target: Target


@dataclass(frozen=True)
class ImportEngine(Order[None]):
    """Ahead of `Open`, whose time is mostly this, while the model is not stored yet."""

    engine: str


@dataclass(frozen=True)
class ListOperators(Order[list[str]]):
    """Those of ONNX that the engine imports."""

    engine: str


@dataclass(frozen=True)
class Examine(Order[dict[str, Any]]):
    """The resolved target and link settings, and what the engine can import."""

    engine: str
    target: Target
    host: Target | None
    threads: int | None
    arch: str | None  # of the job's GPUs
    remote: bool
    link: dict[str, Any]
    libraries: list[dict[str, Any]]
    graph: Graph
    setup: str | None
    cuda_compiler: str | None
    recipe: str
    graph_tuner: bool = False


@dataclass(frozen=True)
class TryCpu(Order[None]):
    pass


@dataclass(frozen=True)
class TryGpu(Order[dict[str, str]]):
    """Run a kernel there. Gives the compiler that made it. The process cannot fork afterwards."""

    uuid: str
    target: Target
    wanted: str | None = None


@dataclass(frozen=True)
class TryGpuFault(Order[str]):
    """Gives the error of a kernel that faults, once the next one has run."""

    uuid: str
    target: Target


@dataclass(frozen=True)
class Open(Order[None]):
    """Become the job's worker, which forks the processes that do its work."""

    folder: Path
    scratch: Path
    engine: str
    tvm_version: str
    settings: Settings
    link: dict[str, Any]
    tolerance: float | None
    cuda_compiler: dict[str, str] | None
    has_driver: bool  # its kernels run on this machine's GPUs
    workloads: list[str] = field(default_factory=list)  # of the tasks that the store has, in their order


@dataclass(frozen=True)
class LoadTasks(Order[None]):
    """So that every process that is forked afterwards starts with them."""


@dataclass(frozen=True)
class Fork(Order[int]):
    """Gives the new process's id. Two descriptors come with this: its channel, and a pipe for its output."""

    service: Service
    gpu: str | None = None
    server: Server | None = None


@dataclass(frozen=True)
class Reap(Order[int]):
    """Gives the exit code of a process that was forked, and that has been killed or has ended."""

    pid: int
