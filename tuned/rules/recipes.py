"""Which recipe a job takes if it starts from logs and names none."""

from collections.abc import Collection, Sequence

from protocol.spec import JobSpec

from ..tvm_logs.subjects import Subject


def must_be_default(spec: JobSpec, logged: Sequence[Subject]) -> bool:
    """Only that recipe has lower precisions, and the constructed kernels by which MetaSchedule's exports are told."""
    is_constructed = spec.engine == "metaschedule" and any(each.by_tunedeck for each in logged)
    return is_constructed or spec.precision != "float32"


def fit(workloads: Collection[str], logged: Sequence[Subject]) -> int:
    """How many of a model's workloads the logs have."""
    return len({each.workload for each in logged}.intersection(workloads))


def must_be_stock(stock_workloads: Collection[str], logged: Sequence[Subject]) -> bool:
    """Whether the logs are a script's, and fit the stock recipe's tasks as well as they could fit any."""
    most = min(len(set(stock_workloads)), len({each.workload for each in logged}))
    return 0 < most == fit(stock_workloads, logged) and not any(each.by_tunedeck for each in logged)
