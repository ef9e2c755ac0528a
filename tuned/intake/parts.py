"""The start of a stored model, as a model of its own, for finding the first operator that TVM gets wrong."""

from dataclasses import replace
from pathlib import Path

import onnx

from ..wire import ways
from ..wire.intake import CutPart, Part
from ..worker.measure import references
from ..worker.measure.compare import Allowance
from . import allowances, onnx_file, onnx_graph, rounding
from .onnx_runs import outputs_of


def cut_part(order: CutPart) -> Part:
    """Its outputs are all that the rest of the model reads of it."""
    model = onnx_file.read(source := Path(order.source))
    nodes = list(model.graph.node)
    count = min(len(nodes), order.nodes)
    later = {name for node in nodes[count:] for name in onnx_graph.read_by(node)}
    declared = {each.name: each for each in model.graph.output}
    names = [name for node in nodes[:count] for name in node.output if name in later or name in declared]
    outputs = [declared.get(name, onnx.helper.make_empty_tensor_value_info(name)) for name in names]
    del model.graph.node[count:], model.graph.output[:]
    model.graph.output.extend(outputs)
    onnx_graph.drop_unused_nodes(model.graph)
    onnx_file.save(model, path := Path(order.folder, source.name))
    _store_references(path, source.parent, order.input_names)
    last = nodes[count - 1]
    return Part(count, last.doc_string if source.name == ways.NORMAL_FORM else onnx_graph.title(last))


def _store_references(part: Path, job_folder: Path, names: list[str]) -> None:
    """For the inputs of the job's own."""
    known = [*references.load(job_folder), *references.hostile(job_folder)]
    found = outputs_of(part, names, [each.inputs for each in known], 1)
    known = [
        replace(each, outputs=outputs, exact=None, allowances=[Allowance()] * len(outputs))
        for each, outputs in zip(known, found, strict=True)
    ]
    ordinary = rounding.measured(part, names, [each for each in known if not each.hostility], 1)
    hostile = [replace(each, allowances=allowances.for_hostile(ordinary)) for each in known if each.hostility]
    references.save(part.parent, ordinary)
    references.save(part.parent / references.HOSTILE, rounding.measured(part, names, hostile, 1))
