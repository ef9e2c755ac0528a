"""ONNX's own test cases for its operators, through the front door."""

import warnings
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import onnx
import onnxruntime

from tests.support import front_door
from tuned.wire.errors import Refusal
from tuned.worker.measure import references
from tuned.worker.measure.compare import mismatch

# The inputs, as ONNX's schemas name them, that only set shapes or modes. A model has constants there.
SETTINGS = {"shape", "axes", "axis", "starts", "ends", "steps", "split", "pads", "repeats", "K", "depth", "M", "cond"}
SETTINGS |= {"scales", "sizes", "size", "roi", "output_shape", "image_shape", "block_shape", "training_mode", "ratio"}
SETTINGS |= {
    "dft_length",
    "frame_step",
    "frame_length",
    "max_output_boxes_per_class",
    "iou_threshold",
    "score_threshold",
}
ONLY_SETTINGS = {"ConstantOfShape", "Range", "MelWeightMatrix"}


@dataclass
class Case:
    name: str
    operator: str
    model: onnx.ModelProto
    inputs: dict
    outputs: list


def _settings(case):
    """Their positions."""
    names = set()
    for node in case.model.graph.node:
        if node.domain in ("", "ai.onnx"):
            formal = [each.name for each in onnx.defs.get_schema(node.op_type).inputs]
            pairs = zip(formal, node.input, strict=False)
            names |= {given for own, given in pairs if own in SETTINGS or node.op_type in ONLY_SETTINGS}
    return [at for at, each in enumerate(case.model.graph.input) if each.name in names]


def _is_numeric(value):
    return isinstance(value, np.ndarray | np.generic) and value.dtype.isbuiltin == 1 and value.dtype.kind in "biuf"


def _passes_in_onnxruntime(case):
    options = onnxruntime.SessionOptions()
    options.log_severity_level, options.intra_op_num_threads = 4, 1
    try:
        session = onnxruntime.InferenceSession(case.model.SerializeToString(), options)
        return not mismatch(session.run(None, case.inputs), case.outputs)
    except Exception:
        return False


def cases():
    """Those on tensors of numpy's own numbers, which ONNX Runtime passes."""
    from onnx.backend.test.case.node import collect_testcases

    with warnings.catch_warnings(action="ignore"):
        known = {each.name: each for each in collect_testcases(None)}
    found = []
    for name, case in known.items():
        (inputs, outputs), plain = case.data_sets[0], known.get(name.partition("_expanded")[0], case)
        if not all(map(_is_numeric, (*inputs, *outputs))):
            continue
        model, bound = onnx.load_from_string(case.model.SerializeToString()), _settings(plain)
        feed = {each.name: np.asarray(value) for each, value in zip(model.graph.input, inputs, strict=False)}
        for at in reversed(bound):
            own = model.graph.input.pop(at).name
            model.graph.initializer.append(onnx.numpy_helper.from_array(feed.pop(own), own))
        model.ir_version = max(4, model.ir_version)
        found.append(Case(name, plain.model.graph.node[-1].op_type, model, feed, list(map(np.asarray, outputs))))
    return list(filter(_passes_in_onnxruntime, found))


def _take_in(case, folder, engine):
    """On generated inputs, so that the case's own stay unseen. A user gives data only if those do not work."""
    folder.mkdir(parents=True)
    onnx.save(case.model, path := folder / "model.onnx")
    inputs = {name: {"shape": list(array.shape)} for name, array in case.inputs.items()}
    try:
        if not front_door.take_in(path, job := folder / "job", engine, inputs=inputs)["blind_spot"]:
            return job
    except Refusal:
        pass
    np.savez(data := folder / "data.npz", **case.inputs)
    front_door.take_in(path, job := folder / "with data", engine, inputs=inputs, data=str(data) if inputs else None)
    return job


def outcomes(chosen, engine, scratch, processes=2):
    """By each case's name: passed, refused, caught or silently wrong, and why."""
    found, folders = {}, {}
    for case in chosen:
        try:
            folders[case.name] = folder = _take_in(case, scratch / case.name, engine)
        except Refusal as refusal:
            found[case.name] = "refused", str(refusal)
            continue
        (folder / "unseen").mkdir()
        references.save(folder / "unseen", [references.Reference(list(case.inputs.values()), case.outputs)])
    shares = [list(share) for share in np.array_split(sorted(folders), 4 * processes)]
    with ThreadPoolExecutor(processes) as pool:
        results = pool.map(lambda names: front_door.built(engine, [folders[name] for name in names]), shares)
    for names, own in zip(shares, results, strict=True):
        for name, result in zip(names, own, strict=True):
            outcome = "caught" if result["fault"] else "silently wrong" if result["unseen"] else "passed"
            found[name] = outcome, result["fault"] or result["unseen"]
    return found
