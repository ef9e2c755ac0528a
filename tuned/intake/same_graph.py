"""Whether two stored models have the same graph, whatever their weights.

Only the operators that read the inputs' values count. What exporters do among constants depends on those constants:
equal weights are stored once, for instance, which retraining then sets apart.
"""

import hashlib
import itertools
import math
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import onnx

from ..wire import ways
from . import onnx_file, onnx_graph

MOST_AXES = 8  # so few integers are a shape or a list of axes, and no weight
_NO_CHANGE = ("Identity", "Dropout")


@dataclass(frozen=True)
class _Step:
    title: str
    operator: str
    attributes: dict[str, str]
    constants: list[str]  # each operand that is one, in words
    key: str  # a digest of this step and of all that leads to it


def difference(job_folder: Path, folder: Path) -> str | None:
    """In words. Exporters spell a graph in several ways, so it is enough that the normal forms agree."""
    programs = [each / ways.PROGRAM_DIGEST for each in (job_folder, folder)]
    if all(map(Path.exists, programs)) and programs[0].read_text() == programs[1].read_text():
        return None
    found = []
    for name in (ways.AS_EXPORTED, ways.NORMAL_FORM):
        if (job_folder / name).exists() and (folder / name).exists():
            if not (told := _difference(_steps(job_folder / name), _steps(folder / name))):
                return None
            found.append(told)
    return next(iter(found), None)


def _difference(jobs: list[_Step], own: list[_Step]) -> str | None:
    lost = _not_in(own, jobs)
    gained = _not_in(jobs, own)
    if not (lost or gained):
        return None
    counts = [Counter(step.operator for step in steps) for steps in (own, jobs)]
    changed = [name for name in counts[0] | counts[1] if counts[0][name] != counts[1][name]]
    numbers = ", ".join(f"{counts[0][name]} {name} for the job's {counts[1][name]}" for name in changed[:4])
    if not (lost and gained):
        return f"it has {numbers}"
    theirs = next((step for step in lost if step.operator == gained[0].operator and not changed), lost[0])
    return _between(gained[0], theirs) + (f". In all it has {numbers}" if changed else "")


def _not_in(steps: list[_Step], candidates: list[_Step]) -> list[_Step]:
    known = {step.key for step in steps}
    return [step for step in candidates if step.key not in known]


def _between(own: _Step, theirs: _Step) -> str:
    if own.operator != theirs.operator:
        return f"it has {own.title} where the job's has {theirs.title}"
    for name in own.attributes | theirs.attributes:
        mine, jobs = (step.attributes.get(name, "unset") for step in (own, theirs))
        if mine != jobs:
            return f"{name} of {own.title} is {mine}, and in the job's {jobs}"
    for mine, jobs in itertools.zip_longest(own.constants, theirs.constants, fillvalue="no constant"):
        if mine != jobs:
            return f"{own.title} has {mine}, and the job's has {jobs}"
    return f"{own.title} reads other tensors than the job's does"


def _steps(path: Path) -> list[_Step]:
    """In order, and then one for each output."""
    model = onnx_file.read_without_weights(path)
    varying = onnx_graph.varying(model)
    keys = {each.name: f"input {at}" for at, each in enumerate(onnx_graph.declared_inputs(model))}
    constants = {each.name: _described(each) for each in model.graph.initializer}
    steps = []
    for node in onnx_graph.in_order(model.graph):
        reads = onnx_graph.read_by(node)
        if varying.isdisjoint(node.output):
            is_stored = node.op_type == "Constant" and node.attribute[0].HasField("t")
            sources = (constants[name] for name in reads[:1] if name in constants and node.op_type != "Shape")
            described = _described(node.attribute[0].t) if is_stored else next(sources, "a computed constant")
            constants |= dict.fromkeys(node.output, described)
        elif node.op_type in _NO_CHANGE:
            keys |= dict.fromkeys(node.output, keys.get(reads[0], ""))
        else:
            attributes = {each.name: _value(each) for each in node.attribute}
            operands = [keys.get(name) or constants.get(name, "") for name in reads]
            key = hashlib.sha256(repr((node.op_type, sorted(attributes.items()), operands)).encode()).hexdigest()
            keys |= {name: f"{key} {at}" for at, name in enumerate(node.output)}
            fixed = [constants[name] for name in reads if name in constants]
            steps.append(_Step(onnx_graph.title(node), node.op_type, attributes, fixed, key))
    for at, each in enumerate(model.graph.output):
        steps.append(_Step(f"the output {each.name}", "output", {}, [], f"output {at} {keys.get(each.name)}"))
    return steps


def _described(tensor: Any) -> str:
    if tensor.data_type == onnx.TensorProto.INT64 and math.prod(tensor.dims) <= MOST_AXES and not tensor.external_data:
        return f"the numbers {onnx.numpy_helper.to_array(tensor).tolist()}"
    dtype = onnx.helper.tensor_dtype_to_np_dtype(tensor.data_type).name
    return f"a weight of {'x'.join(map(str, tensor.dims))} in {dtype}" if tensor.dims else f"a number in {dtype}"


def _value(attribute: Any) -> str:
    if attribute.HasField("g"):
        return f"a graph of {', '.join(node.op_type for node in onnx_graph.nodes(attribute.g))}"
    if attribute.HasField("t"):
        return _described(attribute.t)
    value = onnx.helper.get_attribute_value(attribute)
    return value.decode(errors="replace") if isinstance(value, bytes) else f"{value:g}" if attribute.f else str(value)
