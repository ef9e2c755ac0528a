"""What a job is asked to do. A job file, the flags of `submit` and the wire all say it this way."""

import itertools
import math
import re
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from .errors import TunedeckError

EngineName = Literal["metaschedule", "ansor", "autotvm"]
TunerName = Literal["xgb", "ga", "random", "grid"]
MAX_PRIORITY = 10
Priority = Annotated[int, Meta(ge=1, le=MAX_PRIORITY)]
MAX_COUNT = 1_000_000_000
Count = Annotated[int, Meta(ge=1, le=MAX_COUNT)]
Size = Annotated[int, Meta(ge=0, le=MAX_COUNT)]  # of a tensor's axis
Positive = Annotated[float, Meta(gt=0, le=1e12)]

DEFAULT_PRIORITY = 5
DEFAULT_TRIALS = 2000
MAX_SHAPES = 32  # of one job
MAX_AXES = 32  # of an input
MAX_GROUP = 64  # jobs in one submit
MAX_COMPARED = 16  # builds of one model that are timed in turns, each in a process of its own
TRACKER_PORT = 9190
MODEL_SUFFIXES = (".onnx", ".pt", ".pth", ".pt2", ".ts", ".torchscript", ".py", ".pb", ".tflite")
DTYPES = ("bfloat16", "float16", "float32", "float64", "int8", "int16", "int32", "int64", "uint8", "bool")
METRICS = ("cosine", "top1", "rank", "error", "perplexity")
_SIZE = r"0*[0-9]{1,9}"
_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86400}
_AMOUNT = r"(\d+(?:\.\d+)?)\s*(s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:(?:ou)?rs?)?|d(?:ays?)?)\s*"


class Strict(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """What people write. A key that is not understood would be a setting silently ignored."""


class InputSpec(Strict, frozen=True, kw_only=True):
    shape: list[Size | str] | None = None  # a name is that of one of the model's `dims`
    dtype: str | None = None
    range: tuple[int, int] | None = None  # of an integer input's values, the second excluded
    pad: int | float | None = None  # what a shorter request is filled up with; by default 0


class ShapeSpec(Strict, frozen=True, kw_only=True):
    dims: dict[str, Size]
    frequency: Positive = 1  # in any unit


class ModelSpec(Strict, frozen=True, kw_only=True):
    path: str
    inputs: dict[str, list[Size | str] | str | InputSpec] = {}
    # Lists give a shape for each combination. Text is a range that stays open, such as "8..512".
    dims: dict[str, Size | Annotated[list[Size], Meta(min_length=1)] | str] = {}
    shapes: list[ShapeSpec] = []  # each with `dims` added; beside a range, they are the traffic
    traffic: str | None = None  # a CSV file of observed sizes, which adds to those
    starts: list[str] = []  # tensors of an ONNX model that become its inputs
    outputs: list[str] = []  # where an ONNX or TensorFlow model ends; by default those that the graph has
    data: str | None = None  # an .npz file with values for inputs, to check builds on
    tolerance: Annotated[float, Meta(gt=0, lt=1)] | None = None  # of that check; by default as the types allow
    python: str | None = None  # the interpreter that runs a .py file's function; by default Tunedeck's
    # Whether a .py file gives TVM's own objects; by default if it imports tvm, not torch.
    in_runtime: bool | None = None
    architecture: str | None = None  # the class of transformers to load it as; by default that of its config
    trust_remote_code: bool = False  # run the Python code that comes with a model from Hugging Face


class BudgetSpec(Strict, frozen=True, kw_only=True):
    trials: Count | None = None
    time: str | Positive | None = None
    latency_ms: Positive | None = None
    patience: Count | None = None
    task_patience: Count | None = None
    task_trials: Count | None = None


class GraphSpec(Strict, frozen=True, kw_only=True):
    layout: Literal["NCHW", "NHWC"] | None = None  # of convolutions; by default the recipe's
    float16: bool = False
    layers: bool = True  # false keeps the engine's own kernels
    max_size: Annotated[float, Meta(ge=1, le=100)] | None = None  # of a build, in times the model's weights
    passes: list[str] = []  # each file.py:name, a pass or a function of the module
    opt_level: Annotated[int, Meta(ge=0, le=4)] | None = None
    config: dict[str, Any] = {}  # of TVM's pass context
    disabled_passes: list[str] = []


class TasksSpec(Strict, frozen=True, kw_only=True):
    only: list[int | str] = []  # each a number, or a part of a name
    skip: list[int | str] = []


class TuningSpec(Strict, frozen=True, kw_only=True):
    round_trials: Annotated[int, Meta(ge=1, le=1024)] | None = None
    seed: Annotated[int, Meta(ge=0, le=2**62)] | None = None
    number: Annotated[int, Meta(ge=1, le=100_000)] | None = None  # calls in a sample
    repeat: Annotated[int, Meta(ge=1, le=1000)] | None = None  # samples in a timing
    min_repeat_ms: Annotated[float, Meta(ge=0, le=60_000)] | None = None  # of a sample
    flush_cache: bool = False
    cooldown: str | Annotated[float, Meta(ge=0, le=600)] | None = None
    compile_timeout: str | Positive | None = None
    run_timeout: str | Positive | None = None


class BuildSpec(Strict, frozen=True, kw_only=True):
    every: str | Positive | None = None
    gain: Annotated[float, Meta(gt=0, lt=100)] | None = None  # percent


class DeviceSpec(Strict, frozen=True, kw_only=True):
    tracker: str | None = None  # host:port
    key: str | None = None
    gpus: list[int | str] | int | str = []  # of this machine, each a number, a UUID or a part of a model's name
    shared: bool = False  # use a GPU even while others do


class LinkSpec(Strict, frozen=True, kw_only=True):
    compiler: str | None = None
    function: str | None = None  # file.py:name, as TVM's `fcompile`
    format: str | None = None  # of its output; by default the function's `output_format`, or else so
    options: list[str] = []


class LibrarySpec(Strict, frozen=True, kw_only=True):
    name: str  # or file.py:function, which partitions a module
    mode: Literal["offload", "compete"] = "compete"
    options: dict[str, Any] = {}  # for its code generator


class JobSpec(Strict, frozen=True, kw_only=True):
    model: ModelSpec
    name: str | None = None
    group: str | None = None
    tags: Annotated[list[str], Meta(max_length=20)] = []
    note: Annotated[str, Meta(max_length=2000)] = ""
    after: Annotated[list[int | str], Meta(max_length=MAX_GROUP)] = []  # jobs that must end before this one tunes
    race: bool = False  # against its group's other such jobs of the same model
    engine: EngineName = "metaschedule"
    runtime: str | None = None
    target: str | dict[str, Any] = "native"
    host: str | dict[str, Any] | None = None  # the CPU beside a GPU
    cuda_compiler: Literal["nvcc", "nvrtc"] | None = None  # by default the first that works
    precision: Literal["float32", "tf32", "float16", "bfloat16", "auto"] = "float32"  # the lowest that a layer may use
    accuracy: str | None = None  # that `auto` keeps to, such as "cosine=0.995"
    libraries: list[str | LibrarySpec] = []
    priority: Priority = DEFAULT_PRIORITY
    threads: Count | None = None
    paused: bool = False
    search: Literal["fast", "stock"] = "fast"
    recipe: Literal["default", "stock", 1, 2, 3, 4] | None = None  # a number means the default
    logs: list[str] = []
    reuse: bool = True
    tune: bool = True
    tuner: TunerName | None = None
    graph_tuner: bool = False
    notify: list[str] | None = None
    setup: str | None = None  # a Python file that every process of the job's runtime runs first
    graph: GraphSpec = GraphSpec()
    tasks: TasksSpec = TasksSpec()
    tuning: TuningSpec = TuningSpec()
    budget: BudgetSpec = BudgetSpec()
    build: BuildSpec = BuildSpec()
    device: DeviceSpec | None = None
    link: LinkSpec = LinkSpec()
    cluster: str | None = None  # where its candidates are compiled and timed

    @property
    def recipe_name(self) -> Literal["default", "stock"]:
        """A job of an earlier release that has logs and no recipe took the stock one."""
        return "stock" if self.recipe == "stock" or (self.recipe is None and self.logs) else "default"

    @property
    def is_remote(self) -> bool:
        return self.device is not None and self.device.tracker is not None


def parse_library(value: str | LibrarySpec) -> LibrarySpec:
    """A library as a table, or as text such as "cudnn" and "tensorrt:offload"."""
    if isinstance(value, LibrarySpec):
        return value
    name, _, mode = value.strip().rpartition(":")
    if mode.lower() == "offload":
        return LibrarySpec(name=name, mode="offload")
    return LibrarySpec(name=name if mode.lower() == "compete" else value.strip())


def parse_accuracy(text: str) -> tuple[str, float]:
    """The metric and its limit in "cosine=0.995" or "file.py:function=0.9"."""
    metric, _, number = (each.strip() for each in text.rpartition("="))
    is_own = ".py:" in metric
    metric = metric if is_own else metric.lower()
    if not (is_own or metric in METRICS) or not re.fullmatch(r"-?(\d+\.?\d*|\.\d+)(e-?\d{1,2})?%?", number):
        raise TunedeckError(
            f"{text!r:.200} is not a limit on accuracy. Write it as cosine=0.995, top1=0.99, rank=0.99, error=0.02, "
            "perplexity=1.02, or file.py:function=0.9."
        )
    limit = float(number.removesuffix("%")) / (100 if number.endswith("%") else 1)
    if metric == "perplexity" and limit < 1:
        raise TunedeckError(f"The limit on perplexity is {number}. Give the factor by which it may grow, such as 1.02.")
    if not (is_own or metric == "perplexity" or 0 < limit <= 1):
        raise TunedeckError(f"The limit on {metric} is {number}, and must be above 0 and at most 1, or 100%.")
    return metric, limit


def parse_tracker(text: str) -> tuple[str, int]:
    """The host and the port in "host:port", "[::1]:port" or "host"."""
    found = re.fullmatch(r"(?:\[([0-9a-fA-F:]+)\]|([\w-]{1,63}(?:\.[\w-]{1,63})*\.?))(?::([0-9]{1,5}))?", text.strip())
    if not found or not 0 < (port := int(found[3] or TRACKER_PORT)) < 65536:
        raise TunedeckError(f'{text!r} is not a tracker\'s address. Write it as tracker = "127.0.0.1:{TRACKER_PORT}".')
    return found[1] or found[2], port


def parse_duration(value: str | float) -> float:
    """Seconds in "90s", "8h", "1h 30m" or a bare number of seconds."""
    text, seconds = str(value).strip().lower(), 0.0
    if not isinstance(value, str) or re.fullmatch(r"\d+(\.\d+)?", text):
        seconds = float(value)
    elif re.fullmatch(f"({_AMOUNT})+", text):
        seconds = sum(float(amount) * _UNITS[unit[0]] for amount, unit in re.findall(_AMOUNT, text))
    if not 0 < seconds < math.inf:
        raise TunedeckError(f"{value!r:.100} is not a length of time. Write it as 90s, 45m, 8h, 2d or 1h30m.")
    return seconds


def parse_input(name: str, value: list[int | str] | str | InputSpec) -> InputSpec:
    """An input as a list of sizes, a table, or text such as "1x128:int64" and "batch,128:int64"."""
    if isinstance(value, list):
        value = InputSpec(shape=value)
    elif isinstance(value, str):
        sizes, _, dtype = value.partition(":")
        has_names = re.search(r"[,\[(]", sizes) and re.search(r"[a-wyzA-WYZ_]", sizes)
        parts = re.split(r"\s*,\s*" if has_names else r"\s*[xX,\u00d7]\s*", sizes.strip(" []()"))
        if not all(re.fullmatch(rf"{_SIZE}|[A-Za-z_]\w*(\+\w+)*" if has_names else _SIZE, part) for part in parts):
            raise TunedeckError(
                f"Input {name}: {sizes!r} is not a shape. Give whole numbers, as in {name}=1x3x224x224, or "
                f"with names for --dim, as in {name}=batch,128."
            )
        shape = [int(part) if part.isdecimal() else part for part in parts]
        value = InputSpec(shape=shape, dtype=dtype.strip().lower() or None)
    if len(value.shape or ()) > MAX_AXES:
        raise TunedeckError(f"Input {name} has over {MAX_AXES} axes, which is the limit.")
    if value.dtype not in (None, *DTYPES):
        raise TunedeckError(f"Input {name}: {value.dtype!r} is not a type. Use one of {', '.join(DTYPES)}.")
    if value.range and value.range[0] >= value.range[1]:
        raise TunedeckError(f"Input {name}: the range {list(value.range)} is empty. Its second number is excluded.")
    return value


def parse_range(name: str, text: str) -> tuple[int, int]:
    """The least and the greatest size in "8..512"."""
    if not (found := re.fullmatch(rf"\s*({_SIZE})\s*\.\.\s*({_SIZE})\s*", text)):
        raise TunedeckError(
            f"The dimension {name}: {text!r:.100} is not a range. Give its least and its greatest size, as in 8..512."
        )
    low, high = map(int, found.groups())
    if low > high:
        raise TunedeckError(f"The dimension {name}: the range {low}..{high} is empty. Write it as {high}..{low}.")
    return low, high


def parse_dim(name: str, text: str) -> int | list[int] | str:
    """A dimension's sizes, or its range."""
    return "{}..{}".format(*parse_range(name, text)) if ".." in text else parse_sizes(name, text)


def parse_sizes(name: str, text: str) -> int | list[int]:
    """A dimension's, as in "1" and "1,8"."""
    if not re.fullmatch(rf"\s*{_SIZE}\s*(,\s*{_SIZE}\s*)*", text):
        raise TunedeckError(
            f"--dim {name}: {text!r} is not a size. Give a whole number, several as in 1,8, or a range as in 8..512."
        )
    return [int(each) for each in text.split(",")] if "," in text else int(text)


def shapes_of(model: ModelSpec) -> list[ShapeSpec]:
    """Of a model with no range: at least one, and each once. Their frequencies add up to 1."""
    lists = {name: each if isinstance(each, list) else [int(each)] for name, each in model.dims.items()}
    sizes = {name: list(dict.fromkeys(each)) for name, each in lists.items()}
    listed = model.shapes or [ShapeSpec(dims={})]
    if (count := len(listed) * math.prod(map(len, sizes.values()))) > MAX_SHAPES:
        made = count if count <= MAX_COUNT else f"over {MAX_COUNT:,}"
        raise TunedeckError(
            f"That makes {made} shapes, and a job takes {MAX_SHAPES} at most. Give fewer sizes, or a range, "
            "as in --dim seq=8..512."
        )
    names = list(dict.fromkeys([*(name for each in listed for name in each.dims), *sizes]))
    frequencies: dict[tuple[int, ...], float] = {}
    for shape, values in itertools.product(listed, itertools.product(*sizes.values())):
        dims = shape.dims | dict(zip(sizes, values, strict=True))
        if lacking := [name for name in names if name not in dims]:
            raise TunedeckError(f"Only some of the model's shapes give {lacking[0]}. Give it in each of them.")
        key = tuple(dims[name] for name in names)
        frequencies[key] = frequencies.get(key, 0) + shape.frequency
    total = sum(frequencies.values())
    return [ShapeSpec(dims=dict(zip(names, key, strict=True)), frequency=n / total) for key, n in frequencies.items()]
