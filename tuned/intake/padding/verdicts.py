"""Deciding along which dimensions the loader may pad a request or split it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from ...wire.errors import Refusal
from ...wire.intake import TracePadding
from ...worker.measure.padding import rule_out
from ..stored_shape import Dims, Shape
from .probes import Compare, Prober

SEVERAL_ROWS = 3


@dataclass(frozen=True)
class Means:
    """What the intake lends for it."""

    trace: Callable[[TracePadding], dict[str, Any]]  # in a Python that has onnx
    load: Callable[[Dims], Shape]  # one more shape, which is not kept
    compare: Compare


def decide(own: Sequence[Shape], serving: Mapping[str, Any], batch: str | None, means: Means) -> dict[str, Prober]:
    """Rules out, in `serving`'s dims, each way that is not shown to be safe. Gives the probers of those that are."""
    dims = serving["dims"]
    traced = list(own)
    if batch and dims[batch]["splits"] and all(each.dims[batch] == 1 for each in own):
        try:  # a graph for one row cannot show whether rows mix
            traced.append(means.load(min(own, key=lambda each: each.elements).dims | {batch: SEVERAL_ROWS}))
        except Refusal as refusal:
            rule_out(dims[batch], batch, "splits", str(refusal).partition(". ")[0])
    verdicts: dict[str, Any] = {name: {"masks": set(), "soft_masks": set(), "is_discrete": False} for name in dims}
    for shape in traced:
        if open_dims := [name for name in dims if shape.dims[name] > 1 and _is_open(dims[name])]:
            inputs = list(map(asdict, shape.loaded.inputs))
            found = means.trace(TracePadding(str(shape.folder), inputs, serving["outputs"], open_dims, batch))
            for name, verdict in found["dims"].items():
                _merge(verdicts[name], verdict, found["is_discrete"])
                _note_needs(shape, name, verdict["checks"])
                for way, problem in verdict["problems"].items():
                    rule_out(dims[name], name, way, problem)
    probers = {name: Prober(own, serving, name, verdicts[name], means.compare) for name in dims}
    for name, dim in dims.items():
        if dim["pads"]:
            rule_out(dim, name, "pads", probers[name].padding_problem())
        if dim["splits"]:
            rule_out(dim, name, "splits", probers[name].splitting_problem(dim["pads"]))
        if dim["pads"] and probers[name].mask_rule:
            dim["masks"] = dict.fromkeys(sorted(verdicts[name]["soft_masks"]), probers[name].mask_rule)
    return probers


def _note_needs(shape: Shape, dim: str, traced: list[dict[str, Any]]) -> None:
    """In the stored normal form's checks, which `serving` shares. The trace may be of one that has a few others."""
    for check in shape.indexes["checks"] if shape.indexes else ():
        if own := next((each for each in traced if all(each[key] == check[key] for key in ("error", "shape"))), None):
            traced.remove(own)
            check.setdefault("needs", {})[dim] = own["needs"]


def _is_open(dim: Mapping[str, Any]) -> bool:
    return bool(dim["pads"] or dim["splits"])


def _merge(merged: dict[str, Any], verdict: Mapping[str, Any], is_discrete: bool) -> None:
    merged["masks"].update(verdict["masks"])
    merged["soft_masks"].update(verdict["soft_masks"])
    merged["is_discrete"] |= is_discrete
