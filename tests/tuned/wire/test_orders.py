import dataclasses
import json
import typing
from pathlib import Path

import pytest

from tuned.intake.main import Intake
from tuned.served.main import Served
from tuned.wire import building, intake, runtime, served, tuning
from tuned.wire.orders import Order, decoded, request
from tuned.worker.main import Worker
from tuned.worker.services import forked

KERNEL = tuning.Kernel(Path("/a b/é.so"), "main", [((2, 3), "float32")], True, [1], (0, 9))


@pytest.mark.parametrize(
    "order",
    [
        tuning.CheckKernel(KERNEL, tuning.Reference([(None, Path("/x")), ((0, 3), Path("/y"))], [2], "signed")),
        tuning.TimeKernel(KERNEL, None, 0.5),
        tuning.Remember([tuning.Known(0, tuning.Proposal("h", "[\n]", bytes(range(256))), None)]),
        runtime.Fork("kernel_runs", server=runtime.Server("host", 1, "key", 2)),
        runtime.TargetKind({"kind": "llvm"}),
    ],
    ids=lambda order: order.method,
)
def test_an_order_arrives_as_it_was_sent(order):
    (line,) = request(order).splitlines()
    assert decoded(json.loads(line)["args"], type(order)) == order


def test_each_order_has_one_handler_under_its_name_that_returns_what_it_says():
    services = [Worker, Intake, *(each for each in vars(forked).values() if isinstance(each, type))]
    orders = [kind for kind in Order.__subclasses__() if kind.__module__.startswith("tuned.")]
    assert {kind.__module__ for kind in orders} == {
        each.__name__ for each in (building, intake, runtime, served, tuning)
    }
    for kind in orders:
        order = kind(*(None for _ in dataclasses.fields(kind)))
        own = [Served] if kind.__module__ == served.__name__ else services
        (handler,) = {getattr(service, order.method) for service in own if hasattr(service, order.method)} - {
            forked.Job.lower
        }
        assert typing.get_type_hints(handler) == {"order": kind, "return": order.result_type}
