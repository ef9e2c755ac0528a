"""The start of a stored model, as a model of its own, for finding the first operator that TVM gets wrong."""

from pathlib import Path

import onnx

from ..wire import ways
from ..wire.intake import CutPart, Part
from ..worker.measure import references
from . import onnx_file, onnx_graph
from .onnx_runs import outputs_of


def cut_part(order: CutPart) -> Part:
    """Its outputs are all that the rest of the model reads of it."""
    model = onnx_file.read(source := Path(order.source))
    nodes = list(model.graph.node)
    count = len(nodes) if order.nodes is None else order.nodes
    later = {name for node in nodes[count:] for name in onnx_graph.read_by(node)}
    declared = {each.name: each for each in model.graph.output}
    names = [name for node in nodes[:count] for name in node.output if name in later or name in declared]
    outputs = [declared.get(name, onnx.helper.make_empty_tensor_value_info(name)) for name in names]
    del model.graph.node[count:], model.graph.output[:]
    model.graph.output.extend(outputs)
    onnx_graph.drop_unused_nodes(model.graph)
    onnx_file.save(model, path := Path(order.folder, source.name))
    inputs = [each.inputs for each in references.load(source.parent)]
    found = outputs_of(path, order.input_names, inputs, 1)
    references.save(path.parent, [references.Reference(*each) for each in zip(inputs, found, strict=True)])
    last = nodes[count - 1]
    return Part(count, last.doc_string if source.name == ways.NORMAL_FORM else onnx_graph.title(last))
