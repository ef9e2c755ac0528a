from collections.abc import Callable

from ..graph import Rewrite

REWRITES: dict[str, Rewrite] = {}
MICROSOFT = "com.microsoft."  # the domain of ONNX Runtime's own operators


def rewrites(*operators: str) -> Callable[[Rewrite], Rewrite]:
    """The function gives the node's output, a tuple of its outputs, or None to keep the node.

    The node is also kept if the function asks for a shape or a constant that depends on the data.
    """

    def register(function: Rewrite) -> Rewrite:
        REWRITES.update(dict.fromkeys(operators, function))
        return function

    return register
