"""What the daemon knows and shows. Readers ignore fields that they don't know; new ones have defaults."""

from enum import StrEnum, auto
from typing import Any

from msgspec import Struct

from .spec import DEFAULT_PRIORITY

CHECKPOINTS = 3  # of a race: after a quarter, a half and three quarters of the budget


class State(StrEnum):
    """It compares, prints and is encoded as its word."""

    __repr__ = str.__repr__


class JobState(State):
    QUEUED = auto()
    PREPARING = auto()
    TUNING = auto()
    BUILDING = auto()
    WATCHING = auto()
    PAUSED = auto()  # never a job's stage
    DONE = auto()
    FAILED = auto()
    CANCELLED = auto()


class TaskState(State):
    WAITING = auto()
    TUNING = auto()
    PAUSED = auto()
    WATCHED = auto()
    DONE = auto()  # its job has finished tuning
    STOPPED = auto()  # its job is not tuning, and has not finished
    # How a task ends before its job does:
    EXHAUSTED = auto()
    CONVERGED = auto()
    OUTDONE = auto()
    CAPPED = auto()
    RECORDED = auto()  # the job's folder of records has a result for it
    SKIPPED = auto()
    FAILED = auto()
    RETIRED = auto()


class BuildState(State):
    QUEUED = auto()
    RUNNING = auto()
    DONE = auto()
    FAILED = auto()
    CANCELLED = auto()


class Value(Struct, frozen=True, kw_only=True):
    pass


class Finding(Value, frozen=True, kw_only=True):
    code: str
    message: str
    advice: str
    actionable: bool = True  # there is something to do about it now


class Budget(Value, frozen=True, kw_only=True):
    trials: int | None = None
    seconds: float | None = None
    latency_ms: float | None = None
    patience: int | None = None
    task_patience: int | None = None
    task_trials: int | None = None
    is_default: bool = False  # the job was given none, so it also ends when nothing is left to gain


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
    state: TaskState = TaskState.WAITING
    weight: int = 1  # its calls in a run of the model, or in one run of each of its shapes
    frequency: float = 1.0  # the share of the requests that make each of those calls, on average
    unused: int = 0  # of those calls, the ones that another option has won
    alternative_to: int | None = None  # the task whose calls this one takes if it is faster
    contender: bool = False  # it is the engine's, and is called only where it takes a layer from our kernel
    constructed: bool = False  # its kernel is written from a design, not scheduled by the engine
    backend: str = "tvm"  # that makes its default kernel: tvm, cpu, triton, or a library
    record_backend: str | None = None  # that makes its best record's, if it is constructed
    stays_exact: bool = False  # it may not round its factors, as that took the model past its tolerance
    flops: float | None = None
    shapes: list[list[int]] = []
    priority: int = DEFAULT_PRIORITY
    paused: bool = False
    ended: TaskState | None = None
    error: str | None = None
    trials: int = 0
    failed_trials: int = 0
    tuning_seconds: float = 0.0
    failures: dict[str, int] = {}  # failed trials, by cause
    untuned_ms: float | None = None  # its default kernel's
    record_ms: float | None = None  # its best record's
    best_ms: float | None = None  # the lower of the two
    best_record: int | None = None
    limit_ms: float | None = None  # the least that it could take, by the job's `limits`
    in_model: float = 1.0  # its kernel's time inside the latest build, over its time alone
    recent_gain: float = 0.0  # the share of its latency that its latest rounds removed
    last_gain_trial: int = 0  # when `record_ms` last fell by 1%
    last_gain_ms: float | None = None
    last_gain_at: float | None = None
    inherited: int | None = None  # records that it started from, of logs and earlier jobs
    unmatched: str | None = None  # why the job's logs gave it none
    recorded_ms: float | None = None  # what its result in the job's folder of records took here
    misfit: str | None = None  # why that folder has none for it

    @property
    def is_retired(self) -> bool:
        """Whether the model lost it when a later release lowered it anew. It keeps its history."""
        return self.ended == TaskState.RETIRED

    @property
    def stands_by(self) -> bool:
        """Whether it is a contender that has won no layer, so that the model does without it."""
        return self.contender and self.unused >= self.weight

    @property
    def title(self) -> str:
        return self.label or self.name

    @property
    def operator(self) -> str:
        """Its main operator and sizes, the same under every engine. A label goes on with " +" and what is fused in."""
        name, space, sizes = self.title.partition(" +")[0].partition(" ")
        return ("dense" if name == "matmul" else name) + space + sizes

    @property
    def model_ms(self) -> float:
        """Its part of the job's estimate."""
        return (self.weight - self.unused) * self.frequency * (self.best_ms or 0) * self.in_model

    @property
    def of_limit(self) -> float | None:
        """How much of the speed that the machine allows it has reached, from 0 to 1."""
        return min(1, self.limit_ms / self.best_ms) if self.limit_ms and self.best_ms else None


class Contest(Value, frozen=True, kw_only=True):
    """Equal subgraphs that a library can take, or equal layers that the engine's own kernels can.

    Times are of one run of the model, for all of them.
    """

    index: int
    name: str
    library: str
    mode: str  # offload or compete
    calls: int
    layer: int | None = None  # the task of our kernel, if `library` is the engine and its own kernels contest a layer
    backend: str | None = None  # that makes our kernel for that layer
    frequency: float = 1.0  # the share of its calls that a mean request makes
    trials: int = 0  # that the engine's tasks for that layer have had
    replaces: dict[int, int] = {}  # the calls of each task that the library does away with,
    leaves: dict[int, int] = {}  # and those that it brings: what was fused with the subgraph
    fixed_ms: float | None = None  # the library's own calls, and the kernels that it leaves which are no tasks
    spared_ms: float = 0.0  # the kernels that it replaces which are no tasks
    error: str | None = None
    library_ms: float | None = None
    tuned_ms: float | None = None
    passed_over_ms: float | None = None  # the engine's time when a build last found the model no faster with it
    winner: str = "tuned"  # or library; in a build that delivered the untuned model, untuned
    won_by: str | None = None  # a layer's winner by name: its `backend` or the engine
    speed_up: float | None = None  # the loser's time over the winner's, once both are known

    @property
    def untasked_ms(self) -> float:
        """The part of the winner's time that is no task's."""
        return self.frequency * ((self.fixed_ms or 0) if self.winner == "library" else self.spared_ms)


class Shape(Value, frozen=True, kw_only=True):
    """One of several. The latencies of their job and its builds are then means, weighted by the shares."""

    dims: dict[str, int]
    share: float  # of the requests
    latency_ms: float | None = None  # in a build
    framework_ms: float | None = None


class Kernel(Value, frozen=True, kw_only=True):
    name: str
    source: str
    backend: str | None = None  # tvm, cpu, triton, or the library's name; older builds do not say
    library: str | None = None  # that took its subgraph
    precision: str | None = None  # that its design rounds or quantizes floats to, if it does
    untried: list[str] = []  # installed libraries that could take it, and that the job did not ask for
    why: str | None = None  # no record was applied
    task: int | None = None
    calls: int | None = None
    ms: float | None = None  # of one run of the model, for all its calls


class Accuracy(Value, frozen=True, kw_only=True):
    """Of a build of precision `auto`, against the framework, on the samples that its search did not see."""

    metric: str
    limit: float
    figure: float
    samples: int


class Mixture(Value, frozen=True, kw_only=True):
    """Precisions for the layers, which a build of precision `auto` has tried."""

    latency_ms: float  # from its kernels' times in the model
    figure: float  # of the metric, on the search's samples
    limit: float | None = None  # the strictest one that it meets
    calls: dict[str, int]  # of layers, by each lower precision
    is_built: bool = False


class Gap(Value, frozen=True, kw_only=True):
    """Why a build's latency is not the sum of its tasks' times. The last five add up to the difference."""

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


class Limits(Value, frozen=True, kw_only=True):
    """What a job's CPU was measured to do at most, on the job's threads."""

    gflops: dict[str, float]  # by the type of the factors
    weights_gb_s: float  # reading as many bytes as the model's weights have
    cache_gb_s: float  # reading what fits in the cores' own caches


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


class Race(Value, frozen=True, kw_only=True):
    heat: str  # the same for jobs of one model on one device
    checkpoints: int = 0  # that have been judged
    is_judged: bool = False  # at this moment, so it spends no budget
    lost: bool = False
    leads: bool = False  # it was the fastest of its heat at the latest checkpoint

    @property
    def next_checkpoint(self) -> float | None:
        """The part of their budgets that the heat's jobs will have spent by then, on average."""
        return (self.checkpoints + 1) / (CHECKPOINTS + 1) if self.checkpoints < CHECKPOINTS else None


class BuildSummary(Value, frozen=True, kw_only=True):
    id: int
    job: int
    state: BuildState = BuildState.QUEUED
    final: bool = False
    scheduled: bool = False
    is_first: bool = False  # the job delivered it as it prepared, with its layers' first designs
    revision: int = 0  # of the code that lowered and checked its model
    force_tuned: bool = False
    weights: str | None = None  # the model that they are from, if it is not the job's own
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
    mean_error: float | None = None  # against the framework, in its worst output and over that output's mean size
    accuracy: Accuracy | None = None
    latency_ms: float | None = None
    tuned_ms: float | None = None
    untuned_ms: float | None = None
    framework_ms: float | None = None
    tuned_spread_ms: float | None = None
    untuned_spread_ms: float | None = None
    warmup_ms: float | None = None
    cuda_graph: bool = False  # whether `latency_ms` is of the kernels launched as one graph, as run.py then does
    shapes: list[Shape] = []  # if it has several
    gap: Gap | None = None
    findings: list[Finding] = []

    @property
    def ended(self) -> bool:
        return self.state not in (BuildState.QUEUED, BuildState.RUNNING)


class Build(BuildSummary, frozen=True, kw_only=True):
    kernels: list[Kernel] = []
    run: list[int] = []  # its calls in order, as places in `kernels`; with several shapes, a run of each in turn
    contests: list[Contest] = []
    mixtures: list[Mixture] = []  # the slowest first; each is faster than all that are more accurate


class JobFacts(Value, frozen=True, kw_only=True):
    """What the daemon's record of a job and a client's view of it have in common."""

    id: int
    name: str
    engine: str
    machine: str | None = None  # the client's name for the machine that it came from, if that is not this one
    group: str | None = None
    tags: list[str] = []
    note: str = ""
    after: list[int] = []  # the jobs that it still waits for
    race: Race | None = None
    stage: JobState = JobState.QUEUED  # the state that it is in when nothing pauses it
    paused: bool = False
    imports_while_paused: bool = False  # it was submitted paused, and its tasks are still to be found
    priority: int = DEFAULT_PRIORITY
    gpus: list[str] = []  # those of this machine that it may use, by UUID
    cluster: str | None = None  # where its candidates are compiled and timed
    runtime: str = "default"
    target: dict[str, Any] = {}
    threads: int = 1
    cuda_compiler: str | None = None  # nvcc or nvrtc, with its toolkit, in words
    ways_left: list[str] = []  # a sentence for each way into TVM that it has tried and given up
    precision: str = "float32"
    search: str = "fast"
    round_trials: int | None = None  # if the job fixes it
    recipe: int | str | None = None
    watch: Watched | None = None
    model: str = ""
    shapes: list[Shape] = []  # if it has several, or ranges of sizes
    bounds: dict[str, list[int]] = {}  # the least and the greatest size of each dimension that stays open
    traffic: str | None = None  # with ranges, whose shares its shapes have: given, default, or usual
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
    limits: Limits | None = None
    covered_seconds: float | None = None  # the tuning time by which every task had had a round
    last_gain_trial: int = 0  # when the sum of the tasks' times last fell by 1%
    last_gain_ms: float | None = None
    last_gain_at: float | None = None
    schedule: BuildSchedule = BuildSchedule()
    end_reason: str | None = None
    error: str | None = None
    findings: list[Finding] = []
    build: BuildSummary | None = None  # the one that is under way, or else the best, or else the latest
    best_build: int | None = None  # the id of its fastest verified build
    best_path: str | None = None  # a link that always leads to that build's folder
    last_build: BuildSummary | None = None  # the one that ended last, whatever came of it
    contests: list[Contest] = []
    tasks: list[Task] = []

    @property
    def ended(self) -> bool:
        return self.stage in (JobState.DONE, JobState.FAILED, JobState.CANCELLED)

    @property
    def current_tasks(self) -> list[Task]:
        return [task for task in self.tasks if not task.is_retired]

    @property
    def needed_tasks(self) -> list[Task]:
        """Those that a good build needs tuned."""
        return [task for task in self.current_tasks if not task.stands_by]

    @property
    def to_do(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.actionable]

    @property
    def has_layers(self) -> bool:
        return any(task.constructed for task in self.current_tasks)

    @property
    def first_build(self) -> BuildSummary | None:
        """Its best build, if that is still the one that it delivered before it began to tune."""
        best = self.build if self.build and self.build.id == self.best_build else None
        return best if best and best.is_first else None

    @property
    def is_on_cpu(self) -> bool:
        """On that of the daemon's machine, or of its cluster."""
        raise NotImplementedError

    @property
    def rival_ms(self) -> float | None:
        """The framework's latency, if that was timed on the job's own kind of device."""
        return self.framework_ms if self.is_on_cpu or self.framework_gpu else None

    @property
    def progress(self) -> float | None:
        """How much of its budget it has spent, by whichever limit is nearest."""
        spent = ((self.trials, self.budget.trials), (self.tuning_seconds, self.budget.seconds))
        parts = (min(1, used / limit) for used, limit in spent if limit)
        return 1.0 if self.stage == JobState.DONE else max(parts, default=None)

    @property
    def tasks_ms(self) -> float:
        """The weighted sum of the tasks' best times. Unlike the estimate, a build's profile does not scale it."""
        own = ((task.weight - task.unused) * task.frequency * (task.best_ms or 0) for task in self.tasks)
        return sum(own) + self.contests_ms

    @property
    def contests_ms(self) -> float:
        return sum(contest.untasked_ms for contest in self.contests)


class Job(JobFacts, frozen=True, kw_only=True):
    """A job as clients see it, with what it is doing at the moment."""

    state: JobState = JobState.QUEUED
    device: str = "cpu"  # or a GPU's model, or key@host:port
    preparing: Preparing | None = None
    share: float | None = None  # of the device's time, as its priority says
    real_share: float | None = None  # and as it has had lately
    eta_seconds: float | None = None
    in_flight: list[TaskInFlight] = []
    limited_by: str | None = None  # the stage that gets through the fewest trials: search, compile or time
    current_task: int | None = None  # that of its latest round
    step: str | None = None  # the one that most of its running work is in
    reason: str | None = None  # why the allocator picked the current task
    next_task: int | None = None  # its likely pick after that
    next_reason: str | None = None
    waiting_for: str | None = None

    @property
    def is_remote(self) -> bool:
        return "@" in self.device

    @property
    def is_on_cpu(self) -> bool:
        return self.device == "cpu"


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
    node: str | None = None  # of a cluster, on which it was timed or failed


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
    purpose: str  # tuning, build, submit, compare, backup, import, export, clean or watch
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


class NodeUse(Value, frozen=True, kw_only=True):
    job: int
    step: str  # compile or time
    count: int


class Node(Value, frozen=True, kw_only=True):
    """A worker of a cluster."""

    name: str
    slots: int
    cpu: str
    gpus: list[str] = []  # their models
    uses: list[NodeUse] = []
    faults: dict[int, str] = {}  # by job: what it does not do for that one, and why


class Device(Value, frozen=True, kw_only=True):
    name: str
    model: str
    cores: list[int]
    leases: list[Lease]
    servers: int | None = None  # of a remote device, as its tracker last said
    problem: str | None = None
    gpu: Gpu | None = None
    uses: list[CoreUse] = []  # of the CPU's cores
    nodes: list[Node] | None = None  # of a cluster


class Load(Value, frozen=True, kw_only=True):
    """Of the host or of a GPU. Each value is from 0 to 1, or unknown, and the latest is the last."""

    name: str  # "host", or a GPU's UUID
    title: str
    busy: list[float | None]
    memory: list[float | None]


class JobUsage(Value, frozen=True, kw_only=True):
    memory_mb: float  # of its workers and all below them, with shared pages counted once
    disk_mb: float  # of its folder


class Usage(Value, frozen=True, kw_only=True):
    step_seconds: float  # from one value of a load to the next
    loads: list[Load]  # over the last hour, or since the daemon started
    jobs: dict[int, JobUsage]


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


class Recorded(Value, frozen=True, kw_only=True):
    """What a job took from a folder of records, and what it gave back."""

    path: str | None  # of the file for the job's setting
    tasks: int
    reused: int  # of the tasks, those that the file had a result for
    written: int  # results that are new or better
    unfit: list[str]  # a sentence for each thing in the folder that did not fit


class SurveyedTask(Value, frozen=True, kw_only=True):
    index: int
    name: str
    label: str
    backend: str = "tvm"  # as in `Task`, as is the next
    contender: bool = False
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


class Group(Value, frozen=True, kw_only=True):
    group: str
    jobs: list[Job]


class Compared(Value, frozen=True, kw_only=True):
    """A job's best build, or a build's folder or wheel, timed in turns with others."""

    id: int  # the job's. The folders and wheels count down from -1.
    name: str
    path: str | None = None  # of a folder or a wheel
    build: int | None = None
    latency_ms: float | None = None  # none if it has no verified build
    low_ms: float | None = None  # the middle half of its samples lies between these two
    high_ms: float | None = None
    versus_framework: str | None = None  # faster, slower, or same within the noise
    behind: bool = False  # it is slower than the fastest, beyond the noise


class Difference(Value, frozen=True, kw_only=True):
    name: str  # of a setting or a kernel
    values: list[Any]  # in the order of the jobs


class ModelComparison(Value, frozen=True, kw_only=True):
    """The jobs of one model on one device."""

    model: str
    device: str
    framework: str
    framework_ms: float | None
    jobs: list[Compared]
    winner: int | None
    settings: list[Difference]
    kernels: list[Difference]  # milliseconds in one run
    notes: list[str]


class Comparison(Value, frozen=True, kw_only=True):
    """With several models there is no one framework or winner, and each of `models` has its own."""

    jobs: list[Compared]
    framework_ms: float | None
    winner: int | None
    models: list[ModelComparison]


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
    waiting_for: str | None = None  # if another daemon holds it up
    step: str | None = None  # in words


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
    watch_group: str | None = None  # the Unix group that may watch it
    read_only: bool = False  # this client is one of those watchers
    outlives_logout: bool = False  # as far as it has checked
    logout_warning: str | None = None  # why it would not, and what to do
