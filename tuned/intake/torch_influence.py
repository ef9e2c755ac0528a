"""Following a torch model's inputs through its operators, to see which tensors and Python values depend on them."""

import contextlib
import sys
import traceback
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch.multiprocessing.reductions import StorageWeakRef
from torch.overrides import TorchFunctionMode
from torch.utils import _pytree as pytree
from torch.utils._python_dispatch import TorchDispatchMode

from ..wire.errors import Refusal

MAX_OPERATORS = 100_000
_TO_PYTHON = (
    "__bool__", "__int__", "__float__", "__complex__", "__index__", "__contains__", "__array__", "__dlpack__",
    "item", "tolist", "numpy", "is_nonzero", "equal", "allclose",
)  # fmt: skip
_BY_LENGTH = ("__len__", "unbind", "split")  # their results tell Python how long a tensor is
_NOT_THE_MODEL = (f"{torch.__path__[0]}/", f"{Path(__file__).parent}/")


@dataclass(frozen=True)
class Escape:
    """A value that depends on the inputs, and that the model's Python code took out of a tensor."""

    place: traceback.FrameSummary
    is_truth: bool


def eagerly() -> Any:
    """For a run under a mode, which breaks torch.compile for the rest of the process. torch.cond calls that too."""
    return getattr(torch.compiler, "set_stance", contextlib.nullcontext)("force_eager")  # from torch 2.6


def memory_of(tensor: Any) -> object:
    """The same for a tensor and its views. It is never used again for another, and keeps no data alive."""
    try:
        return StorageWeakRef(tensor.untyped_storage())
    except (RuntimeError, ValueError):  # a sparse tensor, or a lazy module's parameter
        return id(tensor)


def _memories(values: Any) -> set[object]:
    return {memory_of(each) for each in pytree.tree_leaves(values) if isinstance(each, torch.Tensor)}


class Influence:
    """What one call of a model did. Each set holds results of `memory_of`."""

    def __init__(self, inputs: Sequence[Any]) -> None:
        self.influenced = _memories(inputs)
        self.read: set[object] = set()
        self.written: set[object] = set()  # in place, or made anew
        self.escapes: list[Escape] = []
        self.gave_numbers = False  # of the inputs' values, to Python or to TorchScript
        self.shaped_by_data: set[object] = set()

    @contextlib.contextmanager
    def followed(self, contradicted: Escape | None = None) -> Iterator[None]:
        """The model gets the opposite of the truth that is `contradicted`, once."""
        operators = _Operators(self)
        try:
            with eagerly(), operators, _Conversions(self, contradicted):
                yield
        finally:
            operators.require_few()  # TorchScript and the model's own code may have made another error of it


class _Operators(TorchDispatchMode):
    supports_higher_order_operators = True

    def __init__(self, influence: Influence) -> None:
        super().__init__()
        self._influence = influence
        self._calls = 0

    def require_few(self) -> None:
        if self._calls > MAX_OPERATORS:
            raise Refusal(
                f"The model calls over {MAX_OPERATORS:,} operators in one run, which is the limit: its loops are "
                "written out. Make one turn the model, and call that in a loop of your own."
            )

    def __torch_dispatch__(self, operator: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        self._calls += 1
        self.require_few()
        influence, kwargs = self._influence, kwargs or {}
        result = operator(*args, **kwargs)
        read = _memories(_values_read(operator, args, kwargs))
        written = (_memories(result) - _memories((args, kwargs))) | _memories(_targets(operator, args, kwargs))
        influence.read |= read
        influence.written |= written
        if not read.isdisjoint(influence.influenced):
            influence.influenced |= written
            influence.gave_numbers |= isinstance(result, int | float)
            if _is_shaped_by_data(operator, args) or not read.isdisjoint(influence.shaped_by_data):
                influence.shaped_by_data |= _memories(result) - _memories((args, kwargs))
        return result


def _values_read(operator: Any, args: Any, kwargs: Any) -> Any:
    """Without the tensor that lends only its shape or type, as in `zeros_like(x)` and `y.type_as(x)`."""
    name = operator.__name__.partition(".")[0]
    if name.endswith("_like") or name.startswith("new_"):
        return ()
    return args[:1] if name.endswith("_as") else (args, kwargs)


def _targets(operator: Any, args: Any, kwargs: Any) -> list[Any]:
    parameters = operator._schema.arguments if hasattr(operator, "_schema") else []
    given = dict(zip((each.name for each in parameters), args, strict=False)) | kwargs
    return [given.get(each.name) for each in parameters if each.alias_info and each.alias_info.is_write]


def _is_shaped_by_data(operator: Any, args: Any) -> bool:
    if operator is torch.ops.aten.index.Tensor:
        return any(each is not None and each.dtype in (torch.bool, torch.uint8) for each in args[1])
    return torch.Tag.dynamic_output_shape in getattr(operator, "tags", ())


class _Conversions(TorchFunctionMode):
    def __init__(self, influence: Influence, contradicted: Escape | None) -> None:
        super().__init__()
        self._influence, self._contradicted = influence, contradicted

    def __torch_function__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = function(*args, **(kwargs or {}))
        influence, name = self._influence, getattr(function, "__name__", None)
        if name in _TO_PYTHON:
            influence.read |= _memories(args)
            escapes = not _memories(args).isdisjoint(influence.influenced)
        elif influence.shaped_by_data and not _memories(args[:1]).isdisjoint(influence.shaped_by_data):
            escapes = name in _BY_LENGTH
            if name in ("size", "numel") or function == torch.Tensor.shape.__get__:  # to the tracer a size is a tensor
                influence.influenced |= _memories(list(result) if isinstance(result, tuple) else result)
        else:
            escapes = False
        if not escapes:
            return result
        escape = Escape(_place_in_model(), isinstance(result, bool))
        influence.escapes.append(escape)
        if escape != self._contradicted:
            return result
        self._contradicted = None  # or a loop would never end
        return not result


def _place_in_model() -> traceback.FrameSummary:
    callers = traceback.StackSummary.extract(traceback.walk_stack(sys._getframe()), lookup_lines=False)
    return next((each for each in callers if not each.filename.startswith(_NOT_THE_MODEL)), callers[-1])
