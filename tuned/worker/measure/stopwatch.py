"""Timing a loaded kernel as it runs inside its model, for no longer than the answer is worth."""

import itertools
import math
import statistics
import time
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ...wire.runtime import Method
from ...wire.tuning import SLICES, Argument
from ..compat.tvm_import import import_tvm, view_as_tensor
from ..cuda_graph import CudaGraph, on_lasting_thread
from ..run_library import use_stream

GLANCE_SECONDS = 0.003
SLICE_SECONDS = 0.004
SLOW_SECONDS = 0.02  # a call this long needs no warm-up,
STALL_SECONDS = 0.1  # but one under this may be a fast kernel whose thread waited for a core
AGREE, MOST_TIMINGS = 1.1, 5
DWARFS_NETWORK_SECONDS = 2.0
COLD_KERNEL_BYTES = 64 << 10  # smaller weights cost next to nothing to fetch,
COLD_MODEL_BYTES = 1 << 20  # and a smaller model stays in cache
COLD_GPU_MODEL_BYTES = 4 << 20
MAX_POOL_BYTES = 512 << 20  # a server's caches may hold hundreds of megabytes
MAX_GPU_POOL_BYTES = 128 << 20
GRAPH_SECONDS, MOST_GRAPH_CALLS = 0.0002, 64  # enough that launching the graph costs nothing beside them
_ALIGNMENT = 16  # elements; TVM wants 64 bytes


class WeightPool:
    """As many floats as the model has weights. Each call gets the next stretch, as cold as theirs would be."""

    def __init__(self, model_bytes: int) -> None:
        self._model_elements = model_bytes // 4
        self._size = min(model_bytes, MAX_POOL_BYTES) // 4
        self._cursor = 0
        self._values: np.ndarray | None = None

    def serves(self, argument: Argument) -> bool:
        size = math.prod(argument[0])
        worth_it = 4 * size >= COLD_KERNEL_BYTES and 4 * self._size >= COLD_MODEL_BYTES
        return argument[1] == "float32" and worth_it and size <= self._size

    def copies(self, argument: Argument) -> int:
        """On a GPU: how many copies of a weight, read in turn, are as cold as the model's weights are."""
        size = math.prod(argument[0])
        worth_it = 4 * size >= COLD_KERNEL_BYTES and 4 * self._size >= COLD_GPU_MODEL_BYTES
        room = min(self._model_elements, MAX_GPU_POOL_BYTES // np.dtype(argument[1]).itemsize)
        return max(1, min(room // size, MOST_GRAPH_CALLS)) if worth_it else 1

    def take(self, shape: tuple[int, ...]) -> Any:
        if self._values is None:
            values = np.random.default_rng(0).random(COLD_MODEL_BYTES, dtype="float32")
            values.view("uint16")[::2] = values.view("uint16")[1::2]  # so that they are also pairs of usual bfloat16s
            values = np.resize(values, self._size + _ALIGNMENT)
            self._values = values[-values.ctypes.data // 4 % _ALIGNMENT :]
        size = math.prod(shape)
        start = self._cursor if self._cursor + size <= self._size else 0
        self._cursor = start + math.ceil(size / _ALIGNMENT) * _ALIGNMENT
        return view_as_tensor(self._values[start : start + size].reshape(shape))


class Stopwatch:
    """`cold` makes the arguments, by position, that are to be new at every call."""

    slices: int | None = None  # of a timing, if that is not left to `in_turns`

    def __init__(self, module: Any, entry: str, tensors: Sequence[Any], cold: dict[int, Callable[[], Any]]) -> None:
        self._module, self._entry, self._tensors, self._cold = module, entry, list(tensors), cold
        self._function = module.get_function(entry, query_imports=True)
        self.first = self._latest = self._call()

    def sample(self, seconds: float) -> float:
        """The time of a call, from about `seconds` of calls."""
        number = calls_in(seconds, self._latest)
        if self._cold or number < 8:
            self._latest = statistics.median_low(self._call() for _ in range(number))
        else:  # Python's own time would show
            timer = self._module.time_evaluator(self._entry, import_tvm().cpu(), number, 1)
            self._latest = float(timer(*self._tensors).mean)
        return self._latest

    def glance(self) -> float:
        if SLOW_SECONDS < self.first < STALL_SECONDS:
            self.first = min(self.first, self.sample(0))
        if self.first > SLOW_SECONDS:
            return self.first
        self.sample(GLANCE_SECONDS / 3)  # the first call paid for loading, and for waking the threads
        return self.sample(GLANCE_SECONDS)

    def _call(self) -> float:
        for position, make in self._cold.items():
            self._tensors[position] = make()
        start = time.perf_counter()
        self._function(*self._tensors)
        return time.perf_counter() - start


class DeviceStopwatch(Stopwatch):
    """The device times its own calls, so that neither the network nor a launch that returns early misleads."""

    def __init__(self, module: Any, entry: str, tensors: Sequence[Any], device: Any) -> None:
        self._device = device
        super().__init__(module, entry, tensors, {})
        if self.first < DWARFS_NETWORK_SECONDS:
            self.first = self.sample(0)

    def sample(self, seconds: float) -> float:
        timer = self._module.time_evaluator(self._entry, self._device, calls_in(seconds, self._latest), 1)
        self._latest = float(timer(*self._tensors).mean)
        return self._latest


class GraphStopwatch(Stopwatch):
    """Times calls that follow each other in a CUDA graph, on this machine.

    A launch from the host takes longer than most kernels of a small batch do, and would hide which one is faster.
    """

    def __init__(self, module: Any, entry: str, turns: Sequence[Sequence[Any]], device: Any) -> None:
        """The calls take their arguments from each of the `turns` in turn."""
        self._device = device
        self.first = self._latest = DeviceStopwatch(module, entry, turns[0], device).first
        self._calls = max(len(turns), min(calls_in(GRAPH_SECONDS, self.first), MOST_GRAPH_CALLS))
        function = module.get_function(entry, query_imports=True)

        def run_in(stream: int) -> None:
            use_stream(device, stream)
            for tensors in itertools.islice(itertools.cycle(turns), self._calls):
                function(*tensors)

        def capture() -> None:
            function(*turns[0])  # it fills this thread's pool of workspace
            self._graph = CudaGraph(run_in, (module, turns), strict=True)

        on_lasting_thread(capture, self)

    def sample(self, seconds: float) -> float:
        launches = calls_in(seconds, self._calls * self._latest)
        start = time.perf_counter()
        for _ in range(launches):
            self._graph.launch()
        self._device.sync()
        self._latest = (time.perf_counter() - start) / (launches * self._calls)
        return self._latest


class StatedStopwatch(Stopwatch):
    """Times as the job's [tuning] table says, with TVM's own timer."""

    def __init__(self, module: Any, entry: str, tensors: Sequence[Any], device: Any, method: Method) -> None:
        self._device, self._method = device, method
        super().__init__(module, entry, tensors, {})
        self.slices = method.repeat or SLICES

    def sample(self, seconds: float) -> float:
        method = self._method
        if method.flush_cache:  # TVM flushes before each repeat, not before each call
            how: dict[str, Any] = {
                "number": 1,
                "repeat": method.number or 1,
                "f_preproc": "cache_flush_cpu_non_first_arg",
            }
        else:
            least_ms = method.min_repeat_ms if method.number or method.min_repeat_ms else seconds * 1000
            how = {"number": method.number or 1, "repeat": 1, "min_repeat_ms": math.ceil(least_ms or 0)}
        return float(self._module.time_evaluator(self._entry, self._device, **how)(*self._tensors).mean)

    def glance(self) -> float:
        return self.sample(GLANCE_SECONDS)


def calls_in(seconds: float, each: float) -> int:
    return max(1, min(math.ceil(seconds / max(each, 1e-8)), 100_000))


def alone(watch: Stopwatch) -> float:
    """With no rival to share a stall with, a kernel is timed until its two fastest timings agree."""
    timings: list[float] = []
    for _ in range(1 if watch.slices else MOST_TIMINGS):
        timings = sorted([*timings, statistics.median(in_turns([watch])[0])])
        if timings[1:] and timings[1] < AGREE * timings[0]:
            break
    return timings[0]


def in_turns(watches: Sequence[Stopwatch]) -> list[list[float]]:
    """Each kernel's samples. Slow ones get fewer."""
    slices = watches[0].slices or (SLICES if min(watch.first for watch in watches) < SLOW_SECONDS else 3)
    turns = [[watch.sample(SLICE_SECONDS) for watch in watches] for _ in range(slices)]
    return [list(samples) for samples in zip(*turns, strict=True)]


def ratio(own: Sequence[float], theirs: Sequence[float]) -> float:
    """Of two kernels' samples in turns. A gain counts only about as far as their fastest samples show it too.

    A slice is about as long as the scheduler's, so another process on the core may hit one side turn after turn.
    """
    by_turns = statistics.median(ours / other for ours, other in zip(own, theirs, strict=True))
    return max(by_turns, min(own) / min(theirs) / AGREE)
