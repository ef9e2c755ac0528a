"""A job's settings for a model from Hugging Face, joined with the sizes that the model suggests."""

import dataclasses
from collections.abc import Collection
from typing import Any

import msgspec
from msgspec.structs import replace

from protocol import hub_names
from protocol.errors import TunedeckError
from protocol.spec import JobSpec, ModelSpec, ShapeSpec, parse_input, parse_range, shapes_of

from ...rules.sizing import Sizing
from ...wire.intake import Pretrained, SuggestedSizes


def check(spec: JobSpec) -> None:
    model = spec.model
    if not hub_names.is_pretrained(model.path):
        if model.architecture or model.trust_remote_code:
            raise TunedeckError("architecture and trust_remote_code are for a model from Hugging Face. Remove them.")
    elif shaped := [name for name, each in model.inputs.items() if parse_input(name, each).shape is not None]:
        raise TunedeckError(f"The shape of {shaped[0]} comes from the model. Give its sizes as in --dim batch=1.")
    elif spec.graph_tuner:
        raise TunedeckError("A model from Hugging Face has several shapes, so it cannot have graph_tuner. Remove that.")


def source_of(model: ModelSpec) -> Pretrained | None:
    if not hub_names.is_pretrained(model.path):
        return None
    is_on_hub = hub_names.is_on_hub(model.path)
    name, revision = hub_names.parse(model.path) if is_on_hub else (model.path, None)
    return Pretrained(name, is_on_hub, revision, model.architecture, model.trust_remote_code)


def pinned(model: ModelSpec, suggested: SuggestedSizes) -> ModelSpec:
    if not suggested.revision:
        return model
    return replace(model, path=str(hub_names.parse(model.path)._replace(revision=suggested.revision)))


def given_bounds(model: ModelSpec) -> dict[str, list[int]]:
    """The least and the greatest size of each of the user's `dims`."""
    found = {}
    for name, given in model.dims.items():
        sizes = parse_range(name, given) if isinstance(given, str) else given if isinstance(given, list) else [given]
        found[name] = [min(sizes), max(sizes)]
    return found


def with_sizes(model: ModelSpec, suggested: SuggestedSizes) -> ModelSpec:
    """The user's dimensions and traffic take the place of the model's."""
    dims = {name: f"{low}..{high}" for name, (low, high) in suggested.bounds.items()} | model.dims
    if model.shapes or model.traffic:
        return replace(model, dims=dims)
    ranges = [name for name, each in dims.items() if isinstance(each, str)]
    return replace(model, dims=dims, shapes=_with_only(ranges, suggested.shapes))


def as_suggested(sizing: Sizing, model: ModelSpec, suggested: SuggestedSizes) -> Sizing:
    """With the model's own fixed shapes, at each of the sizes that the user has listed."""
    is_observed = bool(model.shapes or model.traffic)
    covering = sizing.covering
    if covering and (suggested.has_cache or not is_observed):
        listed: dict[str, Any] = {name: each for name, each in model.dims.items() if not isinstance(each, str)}
        own = _with_only(suggested.bounds.keys() - listed.keys(), suggested.covering)
        covering = shapes_of(replace(model, dims=listed, shapes=own))
    return dataclasses.replace(sizing, covering=covering, is_observed=is_observed)


def _with_only(names: Collection[str], shapes: list[dict[str, Any]]) -> list[ShapeSpec]:
    typed = msgspec.convert(shapes, list[ShapeSpec])
    return [replace(each, dims={name: size for name, size in each.dims.items() if name in names}) for each in typed]
