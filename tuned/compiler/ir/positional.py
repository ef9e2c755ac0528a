"""A layer's text as stores of format 4 have it: positional, and with the policy among its fields.

Their jobs' folders hold this text, which is read to export a module or a trial of theirs.
"""

import json
from typing import Any

from . import text
from .formulas import Apply, Number, Read, Reduce, Result, Softmax
from .layers import Attention, BatchMatmul, Columns, Depthwise, Layer, Matmul, Policy, Rows, Window

_FORMS: dict[type, tuple[str, str]] = {
    Number: ("Number", "value"),
    Read: ("Read", "tensor offset strides dtype"),
    Result: ("Result", ""),
    Apply: ("Apply", "operator operands"),
    Reduce: ("Fold", "operator operand length"),
    Softmax: ("Softmax", "operand length"),
    Window: ("Window", "size stride dilation before"),
    Rows: ("Rows", "shape formula"),
    Columns: ("Columns", "shape operator length source epilogue"),
    Matmul: ("Product", "shape source source_shape weight window groups padding may_round winograd epilogue"),
    Depthwise: ("Depthwise", "shape source source_shape window operator weight epilogue"),
    BatchMatmul: ("BatchProduct", "shape depth left right epilogue"),
    Attention: ("Attention", "shape strides keys depth query key value score is_guarded may_round"),
}


def loads(given: str) -> tuple[Layer, Policy]:
    kinds = {name: (kind, fields.split()) for kind, (name, fields) in _FORMS.items()}
    allowed: dict[str, Any] = {"may_round": False, "winograd": 0}

    def named(part: dict[str, list[Any]]) -> Any:
        ((name, values),) = part.items()
        kind, names = kinds[name]
        fields = dict(zip(names, values, strict=True))
        allowed.update({key: fields.pop(key) for key in allowed if key in fields})
        return text.built(kind, fields)

    layer = json.loads(given, object_hook=named)
    return layer, Policy("bfloat16" if allowed["may_round"] else "float32", allowed["winograd"])
