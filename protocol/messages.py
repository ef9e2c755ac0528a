"""The commands, replies and events on the wire. Each is one JSON object in one ZeroMQ frame."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Raw, Struct

from .spec import MAX_GROUP, Count, JobSpec, Positive, Priority
from .state import Job, LogLine
from .version import PROTOCOL, RELEASE

MAX_REQUEST_BYTES = 1 << 20
MAX_PAGE = 1000

Number = Annotated[int, Meta(ge=0, le=2**62)]
Ref = Number | str  # an id or a name
PageSize = Annotated[int, Meta(ge=1, le=MAX_PAGE)]
Label = Annotated[str, Meta(max_length=200)]


class Tagged(Struct, frozen=True, tag_field="type"):
    pass


class Ping(Tagged, frozen=True, tag="ping"):
    pass


class Shutdown(Tagged, frozen=True, tag="shutdown"):
    pass


class GetSnapshot(Tagged, frozen=True, tag="snapshot"):
    pass


class GetJob(Tagged, frozen=True, tag="job"):
    job: Ref


class GetBuild(Tagged, frozen=True, tag="get_build"):
    build: Number


class GetLogs(Tagged, frozen=True, tag="logs"):
    job: Ref
    after: Number | None = None  # none: the last page
    limit: PageSize = MAX_PAGE


class GetTrials(Tagged, frozen=True, tag="trials"):
    job: Ref
    after: Number = 0
    limit: PageSize = MAX_PAGE
    task: Number | None = None


class SearchLogs(Tagged, frozen=True, tag="search_logs"):
    job: Ref
    start: Number | None = None  # the line to go on from; none: the very end, or the very beginning
    backward: bool = True
    level: Literal["info", "warning", "error"] = "info"  # and those above it
    task: Number | None = None
    text: Label = ""
    limit: PageSize = MAX_PAGE
    words: Annotated[list[Label], Meta(max_length=100)] = []  # a line must have them all
    pattern: Label = ""  # a regular expression


class GetCurve(Tagged, frozen=True, tag="curve"):
    job: Ref


class GetSource(Tagged, frozen=True, tag="source"):
    job: Ref
    task: Number


class GetBuilds(Tagged, frozen=True, tag="builds"):
    job: Ref


class GetDevices(Tagged, frozen=True, tag="devices"):
    pass


class GetUsage(Tagged, frozen=True, tag="usage"):
    pass


class GetHistory(Tagged, frozen=True, tag="history"):
    job: Ref


class Submit(Tagged, frozen=True, tag="submit"):
    spec: JobSpec
    env: dict[str, str] | None = None  # for the process that loads the model; never stored


class SubmitGroup(Tagged, frozen=True, tag="submit_group"):
    """All of the jobs are made, or none."""

    specs: Annotated[list[JobSpec], Meta(min_length=1, max_length=MAX_GROUP)]
    names: list[str]  # one for each; a number is added to a name that is taken
    group: str  # likewise; specs that name a group go into that one
    env: dict[str, str] | None = None


class Compare(Tagged, frozen=True, tag="compare"):
    jobs: Annotated[list[Ref], Meta(max_length=MAX_GROUP)]
    env: dict[str, str] | None = None  # as for a submit: the framework loads the model again
    builds: Annotated[list[str], Meta(max_length=MAX_GROUP)] = []  # the paths of folders and wheels


class DryRun(Tagged, frozen=True, tag="dry_run"):
    spec: JobSpec
    env: dict[str, str] | None = None


class CheckModel(Tagged, frozen=True, tag="check_model"):
    job: Ref
    spec: JobSpec
    env: dict[str, str] | None = None


class TryKernels(Tagged, frozen=True, tag="try_kernels"):
    pass


class GetSpec(Tagged, frozen=True, tag="spec"):
    job: Ref


class Repro(Tagged, frozen=True, tag="repro"):
    job: Ref
    trial: Number | None = None  # none: the latest that failed


class MakeRuntime(Tagged, frozen=True, tag="make_runtime"):
    job: Ref


class Set(Tagged, frozen=True, tag="set"):
    job: Ref
    settings: dict[str, Any]  # by a job file's dotted keys; null is the default


class Retry(Tagged, frozen=True, tag="retry"):
    job: Ref


class Clean(Tagged, frozen=True, tag="clean"):
    imports: bool = False


class Watch(Tagged, frozen=True, tag="watch"):
    path: str
    name: str | None = None
    stall_seconds: Positive | None = None


class Import(Tagged, frozen=True, tag="import"):
    path: str


class Export(Tagged, frozen=True, tag="export"):
    job: Ref
    path: str
    best: bool = False
    force: bool = False
    module: str | None = None  # where to write the model as its recipe rewrote it


class UseRecords(Tagged, frozen=True, tag="use_records"):
    """Start from a folder of records. The job must not have prepared yet, so submit it paused."""

    job: Ref
    path: str
    retune: bool = False  # the tasks that the folder has results for are tuned too


class UpdateRecords(Tagged, frozen=True, tag="update_records"):
    job: Ref
    path: str


class Pause(Tagged, frozen=True, tag="pause"):
    job: Ref | None  # null: every job
    task: Ref | None = None


class Resume(Tagged, frozen=True, tag="resume"):
    job: Ref | None
    task: Ref | None = None


class SetPriority(Tagged, frozen=True, tag="priority"):
    job: Ref
    priority: Priority
    task: Ref | None = None


class Extend(Tagged, frozen=True, tag="extend"):
    job: Ref
    trials: Count | None = None
    seconds: Positive | None = None


class StartBuild(Tagged, frozen=True, tag="build"):
    job: Ref
    tuned: bool = False


class BuildWithWeights(Tagged, frozen=True, tag="build_with_weights"):
    job: Ref
    model: str  # as a spec's path
    tuned: bool = False
    env: dict[str, str] | None = None
    trust_remote_code: bool = False  # the job's own trust was in another model's code


class Cancel(Tagged, frozen=True, tag="cancel"):
    job: Ref


class CancelWork(Tagged, frozen=True, tag="cancel_work"):
    work: Number | Label  # its number, or the id of its request


class Remove(Tagged, frozen=True, tag="remove"):
    job: Ref


class Drain(Tagged, frozen=True, tag="drain"):
    device: Ref  # a GPU's number, or its UUID or the start of it
    drained: bool = True


JobQuery = GetJob | GetBuilds | GetLogs | SearchLogs | GetTrials | GetCurve | GetSource | GetHistory | GetSpec
Look = Ping | GetSnapshot | GetBuild | GetDevices | GetUsage | JobQuery  # all that a watcher may send
Query = Look | Shutdown | CancelWork  # they leave the store alone
Change = Pause | Resume | SetPriority | Extend | StartBuild | Cancel | Remove | Watch | Drain | Set | Retry
# These are answered with `pending` until they are done.
OnRecords = Import | Export | UseRecords | UpdateRecords
OnModels = Submit | SubmitGroup | DryRun | CheckModel | BuildWithWeights
Slow = OnModels | Compare | OnRecords | Repro | MakeRuntime | TryKernels | Clean
Command = Query | Change | Slow


class Request(Struct, frozen=True):
    v: int
    id: Annotated[str, Meta(min_length=1, max_length=200)]
    command: Raw  # decoded apart, so that a command that is not understood can still be answered by id
    who: Label = "unknown"


class Problem(Struct, frozen=True):
    code: str
    message: str
    flags: list[str] = []  # as in `TunedeckError`


class Reply(Struct, frozen=True, kw_only=True):
    v: int = PROTOCOL
    release: str = RELEASE
    id: str | None
    status: str  # ok, error or pending
    result: Raw = Raw(b"null")
    error: Problem | None = None
    waiting_for: str | None = None  # with pending, if another daemon holds the work up
    step: str | None = None  # with pending, what the work is doing


class Event(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One struct for every type, so that an event of a type from the future still counts in `seq`."""

    v: int
    boot: str
    seq: int
    type: str  # job, removed, log or heartbeat
    job: Job | None = None  # with only the tasks that changed
    id: int | None = None
    line: LogLine | None = None
