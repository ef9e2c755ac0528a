"""How closely a build of a quantized model can be expected to agree with its framework.

The last bit of a sum decides which way some values round, and each layer passes such steps on. So two right
implementations of a deep model differ by about its quantization error.
"""

import itertools
import tempfile
from pathlib import Path

import numpy as np
import onnx

from ..worker.measure.compare import distance
from ..worker.measure.references import Reference
from . import onnx_file
from .onnx_runs import outputs_of

NUDGE = 1e-5  # of each float weight and scale: about what the order of a long sum changes
MARGIN, MOST = 4, 0.3


def noise(path: Path, names: list[str], known: list[Reference], threads: int) -> float:
    """The `distance` to allow, from how far ONNX Runtime's own outputs move when the model's floats are nudged."""
    model, random = onnx_file.read(path), np.random.default_rng(0)
    settings = {name for node in model.graph.node if node.op_type in ("Resize", "Upsample") for name in node.input}
    for weight in model.graph.initializer:
        if weight.data_type == onnx.TensorProto.FLOAT and weight.name not in settings:
            array = onnx.numpy_helper.to_array(weight)
            nudged = np.asarray(array * random.uniform(1, 1 + NUDGE, array.shape), "float32")
            weight.CopyFrom(onnx.numpy_helper.from_array(nudged, weight.name))
    with tempfile.TemporaryDirectory() as folder:
        onnx_file.save(model, changed := Path(folder, path.name))
        found = outputs_of(changed, names, [each.inputs for each in known], threads)
    pairs = (pair for ours, theirs in zip(found, known, strict=True) for pair in zip(ours, theirs.outputs, strict=True))
    moved = max(filter(np.isfinite, itertools.starmap(distance, pairs)), default=0.0)
    return round(min(MOST, MARGIN * moved), 3)
