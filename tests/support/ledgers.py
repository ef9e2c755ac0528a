"""A ledger on a real store, without a daemon around it."""

import contextlib

from protocol.spec import JobSpec, ModelSpec
from tests.support import states
from tuned.store import Database, Store
from tuned.store.ledger import Ledger
from tuned.store.plan import Plan

PLAN = Plan(
    spec=JobSpec(model=ModelSpec(path="/models/m.onnx")),
    tvm_version="0.19.0",
    device="cpu",
    model={"weight_bytes": 0, "inputs": [], "outputs": []},
)


@contextlib.contextmanager
def opened(path, log_lines=1000):
    with contextlib.closing(Database(path)) as database:
        yield Ledger(Store(database), log_lines)


def add_job(ledger, tasks=2, **fields):
    with ledger.transaction():
        number = ledger.store.add_job(PLAN)
        job = states.job(*map(states.task, range(tasks)), **{"id": number, "name": f"job{number}", **fields})
        ledger.store.add_tasks(job, PLAN, [f"workload {number} {index}" for index in range(tasks)])
        return ledger.put(job).id
