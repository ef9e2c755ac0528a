"""A job as the daemon holds it: the record that the store keeps, and a status that ends with the daemon."""

from msgspec import field

from protocol.state import JobFacts, Preparing, TaskInFlight, Value


class LocalCpu(Value, frozen=True, tag="cpu"):
    def __str__(self) -> str:
        return "cpu"


class LocalGpus(Value, frozen=True, tag="gpus"):
    """Those in the job's `gpus`."""

    model: str

    def __str__(self) -> str:
        return self.model


class RpcDevice(Value, frozen=True, tag="rpc"):
    """The servers that a tracker has under one key."""

    key: str
    tracker: str  # host:port

    def __str__(self) -> str:
        return f"{self.key}@{self.tracker}"


class WatchedLog(Value, frozen=True, tag="log"):
    """Someone else's script runs the kernels, and the job only reads its log."""

    def __str__(self) -> str:
        return "log"


Placement = LocalCpu | LocalGpus | RpcDevice | WatchedLog


class JobRecord(JobFacts, frozen=True, kw_only=True):
    device: Placement = LocalCpu()

    @property
    def is_on_cpu(self) -> bool:
        return isinstance(self.device, LocalCpu)

    @property
    def is_remote(self) -> bool:
        return isinstance(self.device, RpcDevice)


class Round(Value, frozen=True):
    """A task that the allocator picks, and why."""

    task: int
    reason: str


class JobStatus(Value, frozen=True, kw_only=True):
    """What a job is doing at the moment. Clients see it, but it is never stored."""

    preparing: Preparing | None = None
    share: float | None = None
    real_share: float | None = None
    waiting_for: str | None = None
    latest_round: Round | None = None
    likely_round: Round | None = None
    in_flight: list[TaskInFlight] = field(default_factory=list)
    limited_by: str | None = None
    step: str | None = None
