"""Importing a model from the first of its files that TVM takes."""

import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ...wire import ways
from ...wire.errors import Refusal, headline
from ..values import PreparedModel


class ImportFailed(Exception):
    def __init__(self, error: Exception, operator: str | None = None) -> None:
        super().__init__(f"{f' at {operator}' if operator else ''}: {headline(error)}")


def failed_node(error: Exception, source: Path) -> str | None:
    """Neither ONNX importer says which node it was converting, but its stack does."""
    frames = (
        frame for frame, _ in traceback.walk_tb(error.__traceback__) if frame.f_code.co_name == "_construct_nodes"
    )
    if (node := next((frame.f_locals.get("node") for frame in frames), None)) is None:
        return None
    return str(node.doc_string if source.name == ways.NORMAL_FORM else f"the operator {node.op_type}")


def first_imported(model: PreparedModel, notes: list[str], attempt: Callable[[Path], Any]) -> Any:
    """If none works, the refusal is about the first."""
    failures: list[tuple[Path, ImportFailed]] = []
    for source in ways.sources(model.folder, model.way):
        try:
            module = attempt(source)
        except Refusal:
            raise
        except Exception as error:
            failures.append((source, error if isinstance(error, ImportFailed) else ImportFailed(error)))
            continue
        if failures:
            (model.folder / ways.IMPORTED).write_text(source.name)
        going = f"Going through {ways.TITLES[source.name]}, because TVM cannot import"
        notes.extend(f"{going} {ways.TITLES[failed.name]}{why}" for failed, why in failures)
        return module
    raise Refusal(
        f"TVM cannot import the model{failures[0][1]}. Export the model without the part that fails, or end "
        "the model before it, as `--output TENSOR` does for an ONNX file."
    )
