"""How long each kernel takes inside a run of the whole model, and how often it is called."""

import json
import statistics
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ...wire.building import Profile
from ...wire.shapes import kernel_name
from ..executors.runtime_device import LocalDevice
from ..run_library import Library
from .clock import undisturbed

USUAL_RUNS, MAX_RUNS = 5, 15
SECONDS = 0.5
FEWEST_TURNS, MOST_TURNS, TURNS_SECONDS = 7, 60, 3.0
# Waiting for a GPU takes longer than a small kernel does, so such a kernel is launched many times for one wait.
SHORT_SECONDS, REPEATS = 0.0005, 16
BUILT_IN = "vm.builtin."  # the calls of Relax's virtual machine that are no kernels

Calls = list[tuple[str, float]]  # one run's kernels, each with its seconds
Dims = Mapping[str, int] | None  # of a shape, if the build's sizes are open


def profile(library: Library, inputs: Any, place: LocalDevice, dims: Dims) -> Profile | None:
    """`library` is slower afterwards."""
    if place.remote and library.graph is None:
        return None  # the virtual machine's hook cannot be set over RPC
    run = _relay(library, inputs, place.remote) if library.graph else timing_calls(library, not place.is_our_cpu, dims)
    samples: dict[str, list[float]] = defaultdict(list)
    spent, start = 0.0, time.monotonic()
    for runs in range(1, MAX_RUNS + 1):
        calls = undisturbed(run)
        for name, seconds in totals(calls).items():
            samples[name].append(seconds)
            spent += seconds
        # Relay's profiler restarts the thread pool for every run, which can take far longer than the kernels.
        if spent > SECONDS or (runs >= USUAL_RUNS and time.monotonic() - start > SECONDS):
            break
    names = [name for name, _ in calls]
    counts = Counter(names).items()
    return Profile(
        {name: {"calls": count, "seconds": statistics.median(samples[name])} for name, count in counts}, names
    )


def in_turns(
    builds: Sequence[Sequence[Library]], inputs: Sequence[Any], shares: Sequence[float], dims: Sequence[Dims]
) -> list[list[dict[str, float]]]:
    """For each build, each turn's seconds by kernel in a mean request. A build has a library for each shape.

    It is for this machine's CPU. A turn has two runs of each shape, of which the first only fills the caches.
    """
    spent = 0.0

    def runs_of(build: Sequence[Library]) -> list[Callable[[], Calls]]:
        shapes = zip(build, inputs, dims, strict=True)
        return [
            _relay(each, own, False) if each.graph else timing_calls(each, False, sizes) for each, own, sizes in shapes
        ]

    def mean_request(own: Sequence[Callable[[], Calls]]) -> dict[str, float]:
        nonlocal spent
        weighted: Calls = []
        for run, share in zip(own, shares, strict=True):
            calls = [undisturbed(run), undisturbed(run)][1]
            spent += 2 * sum(seconds for _, seconds in calls)
            weighted += [(name, share * seconds) for name, seconds in calls]
        return totals(weighted)

    runs = list(map(runs_of, builds))
    turns: list[list[dict[str, float]]] = []
    while len(turns) < FEWEST_TURNS or (len(turns) < MOST_TURNS and spent < TURNS_SECONDS * len(runs)):
        turns.append(list(map(mean_request, runs)))
    return [list(own) for own in zip(*turns, strict=True)]


def totals(calls: Calls) -> dict[str, float]:
    by_name: dict[str, float] = {}
    for name, seconds in calls:
        by_name[name] = by_name.get(name, 0.0) + seconds
    return by_name


def _relay(library: Library, inputs: Any, remote: bool) -> Callable[[], Calls]:
    from tvm.contrib.graph_executor import GraphModule

    if library.shape:
        library.graph = library.graph_from("graph_executor_debug")
    else:
        library.graph = GraphModule(library.module["debug_create"]("default", library.device))
    debugger = library.graph.module
    library.set_inputs(inputs)

    def run() -> Calls:
        calls = json.loads(debugger["profile_rpc"]() if remote else debugger["profile"](None).json())["calls"]
        return [
            (call["Name"]["string"].removeprefix("tvmgen_default_"), call["Duration (us)"]["microseconds"] / 1e6)
            for call in calls
            if call["Name"]["string"] != "__nop"
        ]

    return run


def function_called(name: str) -> str:
    """A kernel whose weights are packed at build time is renamed."""
    return name.removesuffix("_prepacked")


def timing_calls(library: Library, on_gpu: bool = False, dims: Dims = None) -> Callable[[], Calls]:
    """Runs a library of Relax. TVM 0.27's virtual machine has no profiler, only a hook around each call."""
    calls: Calls = []
    began, device = 0.0, library.device

    def hook(kernel: Callable[..., object], name: str, before: bool, _: object, *arguments: object) -> None:
        nonlocal began
        device.sync()
        if not before and not name.startswith(BUILT_IN):
            seconds = time.perf_counter() - began
            if on_gpu and seconds < SHORT_SECONDS:
                began = time.perf_counter()
                for _ in range(REPEATS):
                    kernel(*arguments)
                device.sync()
                seconds = (time.perf_counter() - began) / REPEATS
            calls.append((function_called(name), seconds))
        began = time.perf_counter()

    def run() -> Calls:
        calls.clear()
        library.machine.set_instrument(hook)  # a build's shapes share their machine
        library.run()
        return [(kernel_name(name, dims) if dims else name, seconds) for name, seconds in calls]

    return run
