"""One node of a trace, and the table of the rules that give its outputs' facts."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import onnx

from .facts import ALWAYS, Facts


class NotConstant(Exception):
    """A rule asked for the value of an input that depends on the request."""


@dataclass
class Step:
    node: Any
    inputs: list[Facts]  # one that is left out is a constant 0
    shapes: list[list[int]]  # of the inputs
    shape: list[int]  # of the first output
    dtype: np.dtype
    dropped: list[tuple[frozenset[str], bool]] = field(default_factory=list)  # see `leaves_out`

    def get(self, name: str, default: Any = None) -> Any:
        return next((onnx.helper.get_attribute_value(a) for a in self.node.attribute if a.name == name), default)

    def axis(self, default: int = 0) -> int:
        return int(self.get("axis", default)) % len(self.shapes[0])

    def constant(self, position: int) -> np.ndarray:
        known = self.inputs[position].known
        if (known.until < ALWAYS).any() or known.is_rough.any():
            raise NotConstant
        return np.broadcast_to(known.value, self.shapes[position])

    def leaves_out(self, facts: Facts, until: np.ndarray, is_outweighed: bool = False) -> None:
        """Notes the masks behind terms that do not count. Outweighed ones do count if no other term is left."""
        if ((until > 0) & (until < ALWAYS)).any():
            self.dropped.append((facts.origins, is_outweighed))


Rule = Callable[[Step], Facts]  # the facts hold for each of the node's outputs
RULES: dict[str, Rule] = {}


def rule(*operators: str) -> Callable[[Rule], Rule]:
    def register(function: Rule) -> Rule:
        RULES.update(dict.fromkeys(operators, function))
        return function

    return register
