"""What the daemon knows and shows. Readers ignore fields that they don't know; new ones have defaults."""

from typing import Any

from msgspec import Struct

from .spec import DEFAULT_PRIORITY

ENDED = ("done", "failed", "cancelled")


class Value(Struct, frozen=True, kw_only=True):
    pass


class Finding(Value, frozen=True, kw_only=True):
    code: str
    message: str
    advice: str


class Budget(Value, frozen=True, kw_only=True):
    trials: int | None = None
    seconds: float | None = None
    latency_ms: float | None = None
    patience: int | None = None
    task_patience: int | None = None
    task_trials: int | None = None


class BuildSchedule(Value, frozen=True, kw_only=True):
    """When a job builds by itself while it tunes, and where it stood when it last built."""

    every_seconds: float | None = None
    gain_percent: float | None = None
    last_seconds: float = 0.0
    last_ms: float | None = None


class Task(Value, frozen=True, kw_only=True):
    index: int
    name: str
    label: str = ""  # what it computes, for people
    state: str = "waiting"
    weight: int = 1
    unused: int = 0  # of those calls, the ones on the losing side of a contest, or all if another template has them
    alternative_to: int | None = None  # the task whose calls this other template takes if it is faster
    flops: float | None = None
    shapes: list[list[int]] = []
    priority: int = DEFAULT_PRIORITY
    paused: bool = False
    ended: str | None = None  # exhausted, converged, outdone, capped, skipped or failed
    error: str | None = None
    trials: int = 0
    failed_trials: int = 0
    tuning_seconds: float = 0.0
    failures: dict[str, int] = {}  # failed trials, by cause
    untuned_ms: float | None = None  # its default kernel's
    record_ms: float | None = None  # its best record's
    best_ms: float | None = None  # the lower of the two
    best_record: int | None = None
    in_model: float = 1.0  # its kernel's time inside the latest build, over its time alone
    recent_gain: float = 0.0  # the share of its latency that its latest rounds removed
    last_gain_trial: int = 0  # when `record_ms` last fell by 1%
    last_gain_ms: float | None = None
    last_gain_at: float | None = None
    inherited: int | None = None  # records that it started from, of logs and earlier jobs
    unmatched: str | None = None  # why the job's logs gave it none

    @property
    def title(self) -> str:
        return self.label or self.name

    @property
    def model_ms(self) -> float:
        """Its part of the job's estimate."""
        return (self.weight - self.unused) * (self.best_ms or 0) * self.in_model


class Contest(Value, frozen=True, kw_only=True):
    """Equal subgraphs that a library can take. Times are of one run of the model, for all of them."""

    index: int
    name: str
    library: str
    mode: str  # offload or compete
    calls: int
    replaces: dict[int, int] = {}  # the calls of each task that the library does away with,
    leaves: dict[int, int] = {}  # and those that it brings: what was fused with the subgraph
    fixed_ms: float | None = None  # the library's own calls, and the kernels that it leaves which are no tasks
    spared_ms: float = 0.0  # the kernels that it replaces which are no tasks
    error: str | None = None
    library_ms: float | None = None
    tuned_ms: float | None = None
    winner: str = "tuned"  # or library; in a build that delivered the untuned model, untuned

    @property
    def untasked_ms(self) -> float:
        """The part of the winner's time that is no task's."""
        return (self.fixed_ms or 0) if self.winner == "library" else self.spared_ms


class Kernel(Value, frozen=True, kw_only=True):
    name: str
    source: str
    library: str | None = None
    why: str | None = None  # no record was applied
    task: int | None = None
    calls: int | None = None
    ms: float | None = None  # of one run of the model, for all its calls


class Gap(Value, frozen=True, kw_only=True):
    """Why a library's latency is not the sum of its tasks' times. The last five add up to the difference."""

    measured_ms: float
    tasks_ms: float
    tuned_ms: float  # what tuned kernels took inside the model, beyond their times alone
    default_ms: float  # the same for tasks that kept their default kernels
    untasked_ms: float  # kernels that were never tasks
    overhead_ms: float  # outside any kernel
    library_ms: float = 0.0


class Forecast(Value, frozen=True, kw_only=True):
    """Where the estimate will probably be after another hour of tuning."""

    low_ms: float
    high_ms: float


class Watched(Value, frozen=True, kw_only=True):
    """The log that a job follows, which someone else's script writes."""

    path: str
    stall_seconds: float
    grew_at: float  # when it last had a new record, or else when the watch began
    first_at: float | None = None  # its earliest record's time
    skipped_lines: int = 0


class TaskInFlight(Value, frozen=True, kw_only=True):
    """A task that has work under way."""

    task: int
    candidates: int  # that are being searched for, compiled or timed, or that wait for one of these
    steps: dict[str, int] = {}  # how many pieces of each step are running


class Preparing(Value, frozen=True, kw_only=True):
    step: str  # in words
    since: float


class BuildSummary(Value, frozen=True, kw_only=True):
    id: int
    job: int
    state: str = "queued"  # then running, and done, failed or cancelled
    final: bool = False
    scheduled: bool = False
    force_tuned: bool = False
    trials: int | None = None
    tuning_seconds: float | None = None
    estimate_ms: float | None = None  # the job's, when the build took its records
    finished_at: float | None = None
    error: str | None = None
    path: str | None = None
    library: str | None = None
    size_bytes: int | None = None
    delivered: str | None = None
    verified: bool | None = None
    latency_ms: float | None = None
    tuned_ms: float | None = None
    untuned_ms: float | None = None
    framework_ms: float | None = None
    tuned_spread_ms: float | None = None
    untuned_spread_ms: float | None = None
    warmup_ms: float | None = None
    cuda_graph: bool = False  # whether `latency_ms` is of the kernels launched as one graph, as run.py then does
    gap: Gap | None = None
    findings: list[Finding] = []


class Build(BuildSummary, frozen=True, kw_only=True):
    kernels: list[Kernel] = []
    contests: list[Contest] = []


class Job(Value, frozen=True, kw_only=True):
    id: int
    name: str
    engine: str
    state: str = "queued"
    stage: str = "queued"  # the state that it is in when nothing pauses it
    paused: bool = False
    imports_while_paused: bool = False  # it was submitted paused, and its tasks are still to be found
    preparing: Preparing | None = None
    priority: int = DEFAULT_PRIORITY
    share: float | None = None  # of the device's time, as its priority says
    real_share: float | None = None  # and as it has had lately
    device: str = "cpu"  # or a GPU's model, or key@host:port
    gpus: list[str] = []  # those of this machine that it may use, by UUID
    runtime: str = "default"
    target: dict[str, Any] = {}
    threads: int = 1
    search: str = "fast"
    round_trials: int | None = None  # if the job fixes it
    recipe: int | str | None = None
    watch: Watched | None = None
    model: str = ""
    framework: str = ""
    framework_ms: float | None = None
    framework_gpu: str | None = None  # the UUID of the GPU that it was timed on, if it was not the CPU
    submitted_at: float = 0.0
    budget: Budget = Budget()
    trials: int = 0
    failed_trials: int = 0
    tuning_seconds: float = 0.0
    spent: dict[str, float] = {}  # seconds with the CPU, by step; all but prepare and build are tuning time
    estimate_ms: float | None = None
    rest_ms: float = 0.0  # the part of the estimate that is no task's, as the latest build measured it
    untuned_ms: float | None = None  # measured, as is the next
    built_ms: float | None = None  # its best build's
    trend: list[float] = []  # the sum of the tasks' times, at even steps through the trials
    forecast: Forecast | None = None
    eta_seconds: float | None = None
    covered_seconds: float | None = None  # the tuning time by which every task had had a round
    last_gain_trial: int = 0  # when the sum of the tasks' times last fell by 1%
    last_gain_ms: float | None = None
    last_gain_at: float | None = None
    schedule: BuildSchedule = BuildSchedule()
    in_flight: list[TaskInFlight] = []
    limited_by: str | None = None  # the stage that gets through the fewest trials: search, compile or time
    current_task: int | None = None  # that of its latest round
    step: str | None = None  # the one that most of its running work is in
    reason: str | None = None  # why the allocator picked the current task
    next_task: int | None = None  # its likely pick after that
    next_reason: str | None = None
    waiting_for: str | None = None
    end_reason: str | None = None
    error: str | None = None
    findings: list[Finding] = []
    build: BuildSummary | None = None  # the one that is under way, or else the best, or else the latest
    best_build: int | None = None  # the id of its fastest verified build
    last_build: BuildSummary | None = None  # the one that ended last, whatever came of it
    contests: list[Contest] = []
    tasks: list[Task] = []

    @property
    def ended(self) -> bool:
        return self.stage in ENDED

    @property
    def is_remote(self) -> bool:
        return "@" in self.device

    @property
    def tasks_ms(self) -> float:
        """The weighted sum of the tasks' best times. Unlike the estimate, a build's profile does not scale it."""
        return sum((task.weight - task.unused) * (task.best_ms or 0) for task in self.tasks) + self.contests_ms

    @property
    def contests_ms(self) -> float:
        return sum(contest.untasked_ms for contest in self.contests)


class Trial(Value, frozen=True, kw_only=True):
    id: int
    task: int
    hash: str
    at: float
    latency_ms: float | None
    verified: bool
    cause: str | None
    error: str | None
    score: float | None = None  # what the cost model expected; higher is faster


class Point(Value, frozen=True, kw_only=True):
    """A job's estimate, each time that it changed."""

    trials: int
    seconds: float
    estimate_ms: float
    tasks_ms: float


class TaskSource(Value, frozen=True, kw_only=True):
    computation: str
    schedule: str | None


class LogLine(Value, frozen=True, kw_only=True):
    job: int
    number: int
    at: float
    level: str
    task: int | None
    text: str


class LogPage(Value, frozen=True, kw_only=True):
    lines: list[LogLine]
    reached: int  # the number of the last line that was looked at
    more: bool  # whether there are lines beyond that one


class Lease(Value, frozen=True, kw_only=True):
    job: int | None
    purpose: str  # tuning, build, submit, backup, import, export, clean or watch
    state: str  # holding, timing, remote (it is timing elsewhere), waiting, asleep or paused
    priority: int  # 0 while it is paused
    task: int | None = None  # that it is timing on a GPU


class CoreUse(Value, frozen=True, kw_only=True):
    job: int | None
    purpose: str  # as a lease's, or "another daemon"
    step: str
    task: int | None
    cores: list[int]  # a timing's include those that stay idle for it


class GpuUser(Value, frozen=True, kw_only=True):
    pid: int
    memory_mb: int | None = None
    user: str | None = None
    command: str | None = None


class Gpu(Value, frozen=True, kw_only=True):
    """What NVML says of a GPU. Not every model says all of it."""

    uuid: str
    index: int
    model: str
    arch: str | None = None
    load: float | None = None  # from 0 to 1
    memory_mb: int | None = None
    total_memory_mb: int | None = None
    celsius: int | None = None
    throttling: list[str] = []
    others: list[GpuUser] = []
    drained: bool = False
    compute_mode: str = "default"  # or exclusive, or prohibited
    mig: bool = False  # it is split into MIG instances
    unexplained_mb: int | None = None  # memory and load of someone whom NVML does not list
    unexplained_load: float | None = None
    error: str | None = None  # why NVML cannot say who is on it


class Device(Value, frozen=True, kw_only=True):
    name: str
    model: str
    cores: list[int]
    leases: list[Lease]
    servers: int | None = None  # of a remote device, as its tracker last said
    problem: str | None = None
    gpu: Gpu | None = None
    uses: list[CoreUse] = []  # of the CPU's cores


class Check(Value, frozen=True):
    """One of the doctor's."""

    name: str
    status: str  # ok, warning or problem
    message: str
    fix: str | None = None


class HistoryEntry(Value, frozen=True, kw_only=True):
    at: float
    who: str
    what: str


class Imported(Value, frozen=True, kw_only=True):
    format: str
    records: int
    failed: int
    added: int  # the others had failed, or were in the store already
    tasks: int
    skipped_lines: int


class Exported(Value, frozen=True, kw_only=True):
    path: str
    records: int
    tasks: int


class SurveyedTask(Value, frozen=True, kw_only=True):
    index: int
    name: str
    label: str
    weight: int
    untuned_ms: float | None
    share: float | None
    trials: int  # that would be sensible; none for a task that the job skips


class Survey(Value, frozen=True, kw_only=True):
    """What a job would tune."""

    framework: str
    framework_ms: float | None
    shares_of: str  # time, or flops where the device is not this machine's CPU
    suggested_trials: int
    tasks: list[SurveyedTask]
    notes: list[str]


class Cleaned(Value, frozen=True, kw_only=True):
    builds: int
    imported_records: int


class Work(Value, frozen=True, kw_only=True):
    """A submit, an import, an export or the like that has not been answered yet."""

    id: int
    kind: str  # its command's type
    subject: str  # the model, the log or the job
    who: str
    since: float
    request: str | None = None  # the id of the request that asked for it; the inbox makes none
    state: str = "queued"  # or running, or asleep while its processes use no CPU


class Snapshot(Value, frozen=True, kw_only=True):
    boot: str
    seq: int
    jobs: list[Job]
    in_flight: list[Work] = []


class DaemonInfo(Value, frozen=True, kw_only=True):
    pid: int
    boot: str
    release: str
    started_at: float
