"""What is done with a stored model before an engine sees it, in Tunedeck's own Python."""

import itertools
from pathlib import Path
from typing import Any

from ..compiler.ir import cells, open_sizes
from ..wire import ways
from ..wire.errors import headline
from ..wire.intake import Admit
from ..worker.measure import references
from ..worker.measure.compare import TOLERANCE
from . import indexes, onnx_file, onnx_graph, positions, unsupported
from .normal_form.checks import Held, checks_of
from .normal_form.model import Stuck, normal_form
from .onnx_runs import outputs_of


def admit(order: Admit) -> dict[str, Any]:
    """Gives `notes` for the job's log, the `indexes`' bounds, and what else only the graph shows.

    If sizes stay open, it also gives each output's `output_sizes`, or else only why it is `stuck`.
    """
    folder, names = Path(order.folder), [each["name"] for each in order.inputs]
    model = onnx_file.read(folder / ways.AS_EXPORTED)
    found = indexes.bounds(model, order.inputs, references.timing_inputs(folder))
    held = set(found.pop("held"))
    notes: list[str] = []
    opened: dict[str, Any] = {}
    if order.bounds:
        opened = _normalize_open(model, order, held)
        if "stuck" in opened:
            return opened
        checks = opened.pop("checks")
    else:
        notes, checks = _normalize_or_refuse(model, order, held)
    with_ranges = {*found["ranges"], *found["element_ranges"]}
    return opened | {
        "indexes": found | {"checks": checks},
        "held_inputs": sorted(with_ranges.difference(positions.inputs_behind(model, names, but_for=held))),
        "has_convolutions": any("Conv" in node.op_type for node in onnx_graph.nodes(model.graph)),
        "positions": positions.inputs_behind(model, names),
        "notes": notes,
    }


def _normalize_open(model: Any, order: Admit, held: Held) -> dict[str, Any]:
    """Writes the normal form, and gives its `checks` and its `output_sizes`. Or it gives why it is `stuck`."""
    bounds = {name: (low, high) for name, (low, high) in order.bounds.items()}

    def open_shape(described: dict[str, Any]) -> list[int]:
        axes = itertools.zip_longest(described["shape"], described.get("axes") or ())
        return [size if text is None else open_sizes.parsed(text, bounds) for size, text in axes]

    inputs = [each | {"shape": open_shape(each)} for each in order.inputs]
    try:
        normal = normal_form(model, inputs, order.operators, held=held)
    except Stuck as error:
        return {"stuck": f"The operator {onnx_graph.title(error.node)} cannot be left open, because {error.why}."}
    for node in _unknown_nodes(normal, order):
        return {"stuck": f"The operator {node.doc_string} cannot be left open, because TVM cannot import it."}
    outputs = normal.graph.output[: len(model.graph.output)]
    sizes = [[size.dim_param or size.dim_value for size in each.type.tensor_type.shape.dim] for each in outputs]
    if why := _write_if_right(normal, Path(order.folder), order):
        return {"stuck": f"With open sizes, the model's normal form {why.removesuffix('.')}."}
    return {"checks": checks_of(normal), "output_sizes": sizes}


def _normalize_or_refuse(model: Any, order: Admit, held: Held) -> tuple[list[str], list[dict[str, Any]]]:
    """Writes the normal form if the recipe has one, and gives notes and its checks.

    Refuses a model that the engine has no way to import.
    """
    folder, notes, stuck = Path(order.folder), list[str](), None
    lacking = [node for node in onnx_graph.nodes(model.graph) if node.op_type not in order.operators]
    if order.normalizes:
        try:
            normal = normal_form(model, order.inputs, order.operators, references.load(folder)[0].outputs, held=held)
            origins = {node.doc_string for node in _unknown_nodes(normal, order)}
            if origins:
                lacking = [node for node in model.graph.node if onnx_graph.title(node) in origins]
            elif not (why := _write_if_right(normal, folder, order)):
                return notes, checks_of(normal)
            else:
                notes.append(f"The model is imported as it is, because its normal form {why}")
        except Stuck as error:
            stuck = error
            notes.append(f"The model is imported as it is, because it has no normal form {error}")
    if not lacking:
        return notes, []
    if not (folder / ways.TORCH_PROGRAM).exists():
        raise unsupported.refusal(model, [stuck.node] if stuck else lacking, stuck.why if stuck else None, order)
    return [], []


def _unknown_nodes(normal: Any, order: Admit) -> list[Any]:
    """Those of a normal form that the engine cannot import. It has recurrent ones only if they become loops."""
    known = {*order.operators, *(cells.GATES if ways.LOOPS in order.operators else ())}
    return [node for node in normal.graph.node if node.op_type not in known]


def _write_if_right(normal: Any, folder: Path, order: Admit) -> str | None:
    """Or gives what is wrong with it."""
    onnx_file.save(normal, path := folder / ways.NORMAL_FORM)
    known, names = references.load(folder), [each["name"] for each in order.inputs]
    try:
        found = outputs_of(path, names, [each.inputs for each in known], order.threads, as_written=True)
    except Exception as error:
        why = f"does not run in ONNX Runtime: {headline(error)}"
    else:
        tolerance = order.tolerance or (TOLERANCE["float16"] if order.is_quantized else None)
        differences = (theirs.mismatch(ours, tolerance) for ours, theirs in zip(found, known, strict=True))
        if not (difference := next(filter(None, differences), None)):
            return None
        why = f"gives another answer in ONNX Runtime: {difference}"
    for each in folder.glob(f"{ways.NORMAL_FORM}*"):
        each.unlink()
    return why
