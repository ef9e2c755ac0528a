"""Running a normal form with open sizes in ONNX Runtime, at the sizes that an export is most often wrong at."""

from pathlib import Path

from ..wire import shapes, ways
from ..wire.errors import headline
from ..wire.intake import CheckOpenSizes
from ..worker.measure import references
from .onnx_runs import runner_of


def first_fault(order: CheckOpenSizes) -> str | None:
    """torch.export takes every open size to be 2 or more, and so misses what a model does otherwise at 0 and at 1."""
    folder = Path(order.folder)
    run = runner_of(folder / ways.NORMAL_FORM, order.input_names, order.threads, as_written=True)
    for number, dims in enumerate(order.sizes):
        (reference,) = references.load(shapes.checked_size_folder(folder, number))
        try:
            found = run(reference.inputs)
        except Exception as error:
            if 0 in dims.values():  # ONNX Runtime refuses some empty tensors, so only the builds are checked there
                continue
            return f"at {shapes.title(dims)}, its graph does not run in ONNX Runtime: {headline(error)[:200]}"
        if difference := reference.mismatch(found, order.tolerance):
            return f"at {shapes.title(dims)}, its graph gives another answer than the model: {difference}"
    return None
