"""Which recipe a job that starts from logs takes if it names none, and whether it has layers."""

from collections.abc import Collection, Sequence

from msgspec.structs import replace

from protocol.spec import JobSpec

from ..tvm_logs.subjects import Subject


def must_be_default(spec: JobSpec, logged: Sequence[Subject]) -> bool:
    """Only that recipe has layers, and lower precisions."""
    return any(each.is_layer for each in logged) or spec.precision != "float32"


def for_logs(spec: JobSpec, logged: Sequence[Subject]) -> JobSpec:
    """Without layers, if the logs are Ansor's or AutoTVM's and have none. Layers would change the tasks."""
    if not logged or spec.engine == "metaschedule" or must_be_default(spec, logged):
        return spec
    return replace(spec, graph=replace(spec.graph, layers=False))


def may_use_imports(spec: JobSpec) -> bool:
    """Whether a script's imported log could fit the job, but for its layers. AutoTVM's fit under either recipe."""
    has_layers = spec.graph.layers and spec.recipe != "stock"
    return spec.engine == "autotvm" and spec.reuse and has_layers and spec.precision == "float32" and not spec.logs


def fit(workloads: Collection[str], logged: Sequence[Subject]) -> int:
    """How many of a model's workloads the logs have."""
    return len({each.workload for each in logged}.intersection(workloads))


def covers_most(workloads: Collection[str], logged: Sequence[Subject]) -> bool:
    return 2 * fit(workloads, logged) > len(set(workloads))


def must_be_stock(stock_workloads: Collection[str], logged: Sequence[Subject]) -> bool:
    """Whether the logs are a script's, and fit the stock recipe's tasks as well as they could fit any."""
    most = min(len(set(stock_workloads)), len({each.workload for each in logged}))
    return 0 < most == fit(stock_workloads, logged) and not any(each.by_tunedeck for each in logged)
