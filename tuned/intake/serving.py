"""Describing a job's shapes for the loader: its tensors' names and axes, and which sizes it may pad or split."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..wire import shapes
from ..wire.errors import Refusal, headline
from ..worker.measure import padding, references
from ..worker.measure.compare import TOLERANCE
from ..worker.measure.references import Reference
from .data import resized
from .inputs import Input, Loaded

Dims = dict[str, int]


@dataclass(frozen=True)
class Shape:
    dims: Dims
    loaded: Loaded
    references: list[Reference]
    indexes: dict[str, Any] | None  # as `indexes.bounds` gives them, if the model has an ONNX form

    @property
    def elements(self) -> int:
        return sum(math.prod(each.shape) for each in self.loaded.inputs)


def describe(
    folder: Path, own: Sequence[Shape], shares: Sequence[float], tolerance: float | None, noise: float
) -> dict[str, Any]:
    """Stores the framework's outputs at other sizes than the shapes', for builds to be checked on too."""
    first = own[0].loaded
    if len({tuple(each.loaded.names_of_outputs) for each in own}) > 1:
        raise Refusal("The model has other outputs at some of these shapes, so one build cannot hold them all.")
    names = list(dict.fromkeys(name for each in first.inputs for name in each.axes if name))
    wanted = [size for name in names for size in _sizes_to_check(own, name, name == _batch(first.inputs, names))]
    dims = {name: {"pads": False, "splits": False, "why": None} for name in names}
    for size, _ in wanted:
        dims[size["dim"]][size["way"]] = True
    seen, checked = [(each.dims, each.references[0].outputs) for each in own], list[dict[str, Any]]()
    for size, base in wanted:
        values = _values(base, size)
        try:
            outputs = (first.compute_any_size or first.compute)(values)
        except Exception as error:
            padding.rule_out(dims, size, f"{first.framework} cannot run the model: {headline(error)[:150]}")
            continue
        (kept := shapes.checked_size_folder(folder, len(checked))).mkdir(parents=True)
        references.save(kept, [Reference(values, outputs)])
        checked.append(size)
        seen.append((size["dims"], outputs))
    outputs_described = [_output(first, position, names, seen) for position in range(len(first.outputs))]
    for size in checked:
        lacking = [each["name"] for each in outputs_described if each.get("axes", []).count(size["dim"]) != 1]
        if size["way"] == "splits" and lacking:
            padding.rule_out(dims, size, f"the output {lacking[0]} has no one axis to join the parts along")
    serving = {
        "inputs": list(map(_input, first.inputs)),
        "outputs": outputs_described,
        "shapes": [_shape(each, share) for each, share in zip(own, shares, strict=True)],
        "dims": dims,
        "checked_sizes": checked,
        "unchecked_indexes": _unchecked(own),
    }
    tolerance = tolerance or (TOLERANCE["float16"] if first.traits.get("is_quantized") else None)
    in_framework = padding.checked_dims(folder, serving, lambda at, v: own[at].loaded.compute(v), tolerance, noise)
    return serving | {"dims": in_framework}


def _batch(inputs: Sequence[Input], names: Sequence[str]) -> str | None:
    """The dimension that is called so, or else the one that leads every input and is not called a length."""
    leading = {each.axes[0] for each in inputs if each.axes}
    guesses = [name for name in names if leading == {name} and not re.search("(?i)seq|len|time|token|frame", name)]
    return next((name for name in names if "batch" in name.lower()), next(iter(guesses), None))


def _sizes_to_check(own: Sequence[Shape], name: str, is_batch: bool) -> Iterator[tuple[dict[str, Any], Shape]]:
    """Each with the shape to take its values from: in the lowest and the highest gap, and for a batch beyond it."""
    gaps = []
    for base in sorted(own, key=lambda each: each.elements):
        line = [each.dims[name] for each in own if each.dims | {name: 0} == base.dims | {name: 0}]
        below = max((size for size in line if size < base.dims[name]), default=0)
        if base.dims[name] - below > 1:
            gaps.append((base.dims[name], (base.dims[name] + below) // 2, base))
        if is_batch:
            yield {"dim": name, "way": "splits", "dims": base.dims | {name: max(line) + min(line)}}, base
            is_batch = False
    for top in sorted({pick(top for top, _, _ in gaps) for pick in (min, max) if gaps}):
        size, base = next((size, base) for each, size, base in gaps if each == top)
        yield {"dim": name, "way": "pads", "dims": base.dims | {name: size}}, base


def _values(base: Shape, size: dict[str, Any]) -> list[np.ndarray]:
    """A longer batch takes its further rows from the other references: equal rows would hide that they mix."""
    values = []
    for position, each in enumerate(base.loaded.inputs):
        arrays = [reference.inputs[position] for reference in base.references]
        whole = np.concatenate(arrays, each.axes.index(size["dim"])) if size["dim"] in each.axes else arrays[0]
        values.append(resized(whole, each.axes, size["dims"]))
    return values


def _input(each: Input) -> dict[str, Any]:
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


def _shape(shape: Shape, share: float) -> dict[str, Any]:
    """The job's own `range` of an input is held to where nothing else keeps an index in bounds."""
    found, inputs = shape.indexes, shape.loaded.inputs
    behind = {name for names in found["unchecked"].values() for name in names} if found else {e.name for e in inputs}
    stated = {
        each.name: list(each.range) for each in inputs if each.range and each.name in behind and "int" in each.dtype
    }
    return {
        "dims": shape.dims,
        "share": share,
        "inputs": [each.shape for each in inputs],
        "outputs": [list(each.shape) for each in shape.loaded.outputs],
        "ranges": stated | (found["ranges"] if found else {}),
    }


def _unchecked(own: Sequence[Shape]) -> list[str]:
    if any(each.indexes is None for each in own):
        has_integers = any("int" in each.dtype for each in own[0].loaded.inputs)
        return ["any: the model has no ONNX form to find them in"] if has_integers else []
    found = {title: names for each in own if each.indexes for title, names in each.indexes["unchecked"].items()}
    return [f"{title}, computed from {', '.join(names)}" for title, names in found.items()]
