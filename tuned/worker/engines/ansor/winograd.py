"""Winograd's method as a task beside a convolution's own. The faster of the two gets its calls."""

import dataclasses
from collections.abc import Callable, Mapping, Sequence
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

    Such a task's handle has the usual task's function, since that is its default, and then its weights' keys.
    """
    if not (sites := relay_winograd.sites(module)):
        return []
    weight_bytes = sum(c.nbytes for own in calls.values() for call in own for c in relay_model.constants_of(call))
    upgrades = {}
    for task in tasks:
        keys = [content_key(each) for call in calls.get(task.workload, ()) for each in relay_model.constants_of(call)]
        if len(keys := [key for key in keys if key in sites]) == task.weight:
            upgrades[task.workload] = Upgrade(
                sites[keys[0]].gain, sum(sites[key].more_bytes for key in keys), (task, keys)
            )
    found = []
    for usual, keys in spend(spare_bytes(weight_bytes, len(tasks), max_size), upgrades.values):
        del upgrades[usual.workload]
        (task,) = extract(relay_winograd.rewritten(_alone(calls[usual.workload][0]), keys))
        found.append(
            dataclasses.replace(
                task,
                weight=usual.weight,
                label=f"{usual.label} as winograd",
                handle=(task.handle[0], usual.handle[1], keys),
                alternative_to=usual.workload,
            )
        )
    return found


def _alone(call: Any) -> Any:
    """A model of one fused call's operators."""
    given = {
        parameter: argument if isinstance(argument, relay.Constant) else relay.var("x", argument.checked_type)
        for parameter, argument in zip(call.op.params, call.args, strict=True)
    }
    return tvm.IRModule.from_expr(relay.bind(call.op.body, given))


def applied(module: Any, histories: Histories) -> Any:
    """The daemon has left out the tasks that lost, so each alternative in `histories` takes its calls."""
    return relay_winograd.rewritten(
        module, {key for task, _ in histories if task.alternative_to for key in task.handle[2]}
    )
