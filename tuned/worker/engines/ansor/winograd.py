"""Winograd's method as a task beside a convolution's own. The faster of the two gets its calls."""

import dataclasses
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import tvm
from tvm import relay

from ....compiler.size_budget import Upgrade, spare_bytes, spend
from ...graph import relay_model, relay_winograd
from ...values import Histories, Task, content_key


def alternatives(
    module: Any,
    tasks: Sequence[Task],
    calls: Mapping[Any, Sequence[Any]],
    max_size: float | None,
    extract: Callable[[Any], Any],
) -> list[Task]:
    """For the tasks that gain most for a byte, while the build has room. `calls` are by workload.

    Such a task's handle has the usual task's function, since that is its default.
    """
    if not (sites := relay_winograd.sites(module)):
        return []
    weight_bytes = sum(c.nbytes for own in calls.values() for call in own for c in relay_model.constants_of(call))
    upgrades = {}
    for task in tasks:
        keys = [content_key(each) for call in calls.get(task.workload, ()) for each in relay_model.constants_of(call)]
        places = [place for place in _places(task, keys) if place in sites]
        if len(places) == task.weight and {key for key, _ in places} == task.weights.keys():
            extra_bytes = sum(sites[place].more_bytes for place in places)
            upgrades[task.workload] = Upgrade(sites[places[0]].gain, extra_bytes, task)
    found = []
    for usual in spend(spare_bytes(weight_bytes, len(tasks), max_size), upgrades.values):
        del upgrades[usual.workload]
        (task,) = extract(relay_winograd.rewritten(_alone(calls[usual.workload][0]), _places(usual, usual.weights)))
        found.append(
            dataclasses.replace(
                task,
                weight=usual.weight,
                label=f"{usual.label} as winograd",
                handle=(task.handle[0], usual.handle[1]),
                weights=usual.weights,
                alternative_to=usual.workload,
            )
        )
    return found


def _places(task: Task, keys: Iterable[str]) -> list[relay_winograd.Place]:
    return [(key, tuple(task.shapes[-1])) for key in keys]


def _alone(call: Any) -> Any:
    """A model of one fused call's operators."""
    given = {
        parameter: argument if isinstance(argument, relay.Constant) else relay.var("x", argument.checked_type)
        for parameter, argument in zip(call.op.params, call.args, strict=True)
    }
    return tvm.IRModule.from_expr(relay.bind(call.op.body, given))


def applied(module: Any, histories: Histories) -> Any:
    """The tasks that lost have been left out, so each alternative in `histories` takes its calls.

    Release 0.1.0 kept the weights' keys in the handle, which `export --module` reads until its job is migrated.
    """
    won = (task for task, _ in histories if task.alternative_to)
    places = {place for task in won for place in _places(task, task.weights or task.handle[2])}
    return relay_winograd.rewritten(module, places)
