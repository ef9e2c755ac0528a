"""Describing a job's shapes for the loader: its tensors' names and axes, and which sizes it may pad or split."""

import itertools
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ..wire import shapes
from ..wire.errors import Refusal, headline
from ..worker.measure import references
from ..worker.measure.padding import rule_out
from ..worker.measure.references import Reference
from .inputs import Input, Loaded
from .padding.probes import Probe
from .padding.verdicts import Means, decide
from .stored_shape import Dims, Shape, gaps


def describe(
    folder: Path, own: Sequence[Shape], shares: Sequence[float], means: Means, may_pad: bool = True
) -> dict[str, Any]:
    """Stores the framework's outputs at other sizes than the shapes', for builds to be checked on too."""
    first = own[0].loaded
    if len({tuple(each.loaded.names_of_outputs) for each in own}) > 1:
        raise Refusal("The model has other outputs at some of these shapes, so one build cannot hold them all.")
    names = list(dict.fromkeys(name for each in first.inputs for name in each.axes if name))
    batch = _batch(first.inputs, names)
    wanted = [(name, way, probe) for name in names for way, probe in _sizes_to_check(own, name, name == batch)]
    wanted = wanted if may_pad else []
    dims: dict[str, dict[str, Any]] = {name: {"pads": False, "splits": False, "why": None} for name in names}
    for name, way, _ in wanted:
        dims[name][way] = True
    seen = [(each.dims, each.loaded.outputs) for each in own]
    tried = []
    for name, way, probe in wanted:
        sizes = probe.base.dims | {name: probe.size}
        try:
            seen.append((sizes, first.outputs_at_any_size(probe.base.values_at(name, probe.size))))
            tried.append((name, way, probe.base, *seen[-1]))
        except Exception as error:
            problem = f"{first.framework} cannot run the model: {headline(error)[:150]}"
            rule_out(dims[name], name, way, f"at {shapes.title(sizes)}, {problem}")
    outputs = [_output(first, position, names, seen) for position in range(len(first.outputs))]
    for name, way, base, sizes, found in tried:
        rule_out(dims[name], name, way, _odd_shape(outputs, base, sizes, found))
    if batch and (lacking := [each["name"] for each in outputs if each.get("axes", []).count(batch) != 1]):
        rule_out(dims[batch], batch, "splits", f"the output {lacking[0]} has no one axis to join the parts along")
    serving: dict[str, Any] = {
        "inputs": list(map(described_input, first.inputs)),
        "outputs": outputs,
        "shapes": [described_shape(each, share) for each, share in zip(own, shares, strict=True)],
        "dims": dims,
        "checked_sizes": [],
        "unchecked_indexes": [],
    }
    probers = decide(own, serving, batch, means)
    for name, way, probe in wanted:
        if dims[name][way]:
            values = probers[name].values(probe)
            (kept := shapes.checked_size_folder(folder, len(serving["checked_sizes"]))).mkdir(parents=True)
            references.save(kept, [Reference(values, first.outputs_at_any_size(values))])
            serving["checked_sizes"].append({"dim": name, "way": way, "dims": probe.base.dims | {name: probe.size}})
    return serving


def _batch(inputs: Sequence[Input], names: Sequence[str]) -> str | None:
    """The dimension that is called so, or else the one that leads every input and is not called a length."""
    leading = {each.axes[0] for each in inputs if each.axes}
    guesses = [name for name in names if leading == {name} and not re.search("(?i)seq|len|time|token|frame", name)]
    return next((name for name in names if "batch" in name.lower()), next(iter(guesses), None))


def _sizes_to_check(own: Sequence[Shape], name: str, is_batch: bool) -> Iterator[tuple[str, Probe]]:
    """Each with its way: in the lowest and the highest gap, and for a batch beyond it."""
    found = gaps(own, name)
    for base, lengths in dict.fromkeys((*found[:1], *found[-1:])):
        yield "pads", Probe(base, lengths[(len(lengths) - 1) // 2])
    if is_batch:
        base = min(own, key=lambda each: each.elements)
        line = [each.dims[name] for each in base.line_in(own, name)]
        yield "splits", Probe(base, max(line) + min(line))


def _odd_shape(outputs: Sequence[dict[str, Any]], base: Shape, sizes: Dims, found: Sequence[np.ndarray]) -> str | None:
    """Says which output the loader could not cut, or join, to the shape that it has at these sizes."""
    for each, usual, actual in zip(outputs, base.loaded.outputs, found, strict=False):
        fitted = [sizes.get(name, size) for size, name in itertools.zip_longest(usual.shape, each.get("axes", ()))]
        if list(actual.shape) != fitted:
            both = f"{list(actual.shape)} at {shapes.title(sizes)} and {list(usual.shape)} at {shapes.title(base.dims)}"
            return f"the output {each['name']} has a size that is no dimension's: it is {both}"
    return None


def described_input(each: Input) -> dict[str, Any]:
    described: dict[str, Any] = {"name": each.name, "shape": each.shape, "dtype": each.dtype}
    if each.pad:  # C has no float16 to convert it to
        described |= {"pad": each.pad, "pad_bytes": list(np.array(each.pad).astype(each.dtype).tobytes())}
    return described | ({"axes": list(each.axes)} if any(each.axes) else {})


def _output(
    first: Loaded, position: int, names: Sequence[str], seen: Sequence[tuple[Dims, list[np.ndarray]]]
) -> dict[str, Any]:
    """An axis has a dimension's name if it has changed with that dimension, and was always as long."""
    output, axes = first.outputs[position], []
    for axis in range(output.ndim):
        sizes = [outputs[position].shape[axis] for _, outputs in seen if outputs[position].ndim == output.ndim]
        following = (name for name in names if sizes == [dims[name] for dims, _ in seen] and len(set(sizes)) > 1)
        axes.append(next(following, None))
    described = {"name": first.names_of_outputs[position], "shape": list(output.shape), "dtype": output.dtype.name}
    return described | ({"axes": axes} if any(axes) else {})


def described_shape(shape: Shape, share: float) -> dict[str, Any]:
    """The job's own `range` of an input is held to if it is a cache's length, or if the model has no ONNX form."""
    inputs = shape.loaded.inputs
    found = shape.indexes or {"ranges": {}, "element_ranges": {}, "checks": []}
    held = [each for each in inputs if each.is_held_to_range or not shape.indexes]
    stated = {each.name: list(each.range) for each in held if each.range and "int" in each.dtype}
    for name in stated.keys() & found["ranges"].keys():
        lows, ends = zip(stated[name], found["ranges"][name], strict=True)
        stated[name] = [max(lows), min(ends)]
    return {
        "dims": shape.dims,
        "share": share,
        "inputs": [each.shape for each in inputs],
        "outputs": [list(each.shape) for each in shape.loaded.outputs],
        "ranges": found["ranges"] | stated,
        "element_ranges": found["element_ranges"],
        "checks": found["checks"],
    }
