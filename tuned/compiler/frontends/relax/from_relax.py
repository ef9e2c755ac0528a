"""From the bindings of a Relax dataflow block to a plan."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import tvm
from tvm import relax

from ...ir import arithmetic
from ...ir.plan import Capabilities, Kept, Plan, Tensor
from ...ir.sizes import BYTES, HALF_TYPES, Argument
from ...ir.views import View
from . import operators
from .operators import Call


class _Unsuitable(Exception):
    """An operand whose shape is not fixed, or whose type no formula reads."""


def fixed_type(value: Any, with_float16: bool = False) -> Argument | None:
    """Of a tensor that formulas can read."""
    try:
        shape, dtype = tuple(int(size) for size in value.ty.shape.values), str(value.ty.dtype)
    except (AttributeError, TypeError):
        return None
    is_readable = (dtype in BYTES and dtype not in HALF_TYPES) or (with_float16 and dtype == "float16")
    return (shape, dtype) if all(shape) and is_readable else None


def operator_of(binding: Any) -> str | None:
    is_call = isinstance(binding, relax.VarBinding) and isinstance(binding.value, relax.Call)
    return getattr(binding.value.op, "name", "").removeprefix("relax.") if is_call else None


def _is_constant(value: Any) -> bool:
    return isinstance(value, tvm.ir.GenericConst)


def _is_half(variable: Any) -> bool:
    return str(getattr(variable.ty, "dtype", "")) == "float16"


class _Reader:
    """To the rules, a tensor of float16 is one of float32. It is rounded where the model casts it or hands it over."""

    def __init__(self, plan: Plan, bindings: Sequence[Any]) -> None:
        self._plan, self._bindings = plan, bindings
        self._views: dict[Any, View] = {}  # by variable or constant
        self._in_relax: set[Any] = set()  # the variables that have a view and are also bound in the new graph
        self._splits: dict[Any, Any] = {}  # by variable: the call
        self._uses = [relax.analysis.free_vars(binding.value) for binding in bindings]
        self._users: dict[Any, list[Any]] = defaultdict(list)
        for binding, used in zip(bindings, self._uses, strict=True):
            for variable in used:
                self._users[variable].append(binding)

    def read(self, is_half_model: bool) -> None:
        """In a model of float16, only what has passed through that type may be kept in it."""
        shared = self._shared()
        halves = set()
        for binding, used in zip(self._bindings, self._uses, strict=True):
            first_new = len(self._plan.tensors)
            if self._is_split(binding):
                self._splits[binding.var] = binding.value
            elif view := self._view_of(binding):
                is_worth_storing = binding.var in shared and not arithmetic.is_cheap(self._plan, view)
                self._views[binding.var] = self._plan.stored(view) if is_worth_storing else view
                if not isinstance(binding.var, relax.DataflowVar):
                    self._hand_over(binding.var)
            else:
                for variable in used:
                    self._hand_over(variable)
                self._plan.steps.append(Kept(binding))
            if _is_half(binding.var) or any(each in halves or _is_half(each) for each in used):
                halves.add(binding.var)
            for tensor in self._plan.tensors[first_new:]:
                tensor.keeps_float32 = is_half_model and binding.var not in halves

    def _type_of(self, value: Any) -> Argument | None:
        kind = fixed_type(value, self._plan.capabilities.reads_float16)
        return (kind[0], "float32") if kind and kind[1] == "float16" else kind

    def _shared(self) -> set[Any]:
        """The variables that would be worked out in several kernels if they were not stored."""
        ends: dict[Any, Any] = {}  # by variable: the one whose kernel works it out
        shared = set()
        for binding in reversed(self._bindings):
            variable, name = binding.var, operator_of(binding)
            theirs = {ends[user.var] for user in self._users[variable]}
            theirs |= set() if isinstance(variable, relax.DataflowVar) else {variable}
            if len(theirs) > 1 or name == "split":
                shared.add(variable)
            is_formula = name in operators.RULES and name not in operators.ENDS_OF_FORMULAS
            ends[variable] = next(iter(theirs)) if is_formula and len(theirs) == 1 else variable
        return shared

    def _hand_over(self, variable: Any) -> None:
        if variable in self._views and variable not in self._in_relax:
            self._plan.hand_over(variable, replace(self._views[variable], dtype=str(variable.ty.dtype)))
            self._in_relax.add(variable)

    def _is_split(self, binding: Any) -> bool:
        if operator_of(binding) != "split" or not isinstance(binding.var, relax.DataflowVar):
            return False
        users, whole = self._users[binding.var], self._type_of(binding.value.args[0])
        are_parts = all(
            isinstance(each, relax.VarBinding) and isinstance(each.value, relax.TupleGetItem) for each in users
        )
        return bool(are_parts and all(self._type_of(each.var) for each in users) and whole and whole[1] == "float32")

    def _part(self, item: Any) -> View:
        call = self._splits[item.tuple_value]
        whole = self._plan.stored(self._operand(call.args[0]))
        axis = int(call.attrs.axis) % whole.rank
        sizes = [int(each.shape.values[axis]) for each in item.tuple_value.ty.fields[: item.index + 1]]
        return whole.sliced(axis, range(sum(sizes[:-1]), sum(sizes)))

    def _view_of(self, binding: Any) -> View | None:
        value, name = binding.value, operator_of(binding)
        if not isinstance(binding, relax.VarBinding) or not (kind := self._type_of(binding.var)):
            return None
        if isinstance(value, relax.TupleGetItem) and value.tuple_value in self._splits:
            return self._part(value)
        if name == "call_pure_packed" and getattr(value.args[0], "global_symbol", "") == "vm.builtin.copy":
            value = value.args[1]  # it only keeps a constant from being folded
        if _is_constant(value) or isinstance(value, tvm.ir.Var):
            return self._operand(value) if kind[1] in operators.EXACT_TYPES else None
        if name not in operators.RULES or (name == "concat" and not self._plan.capabilities.concatenates):
            return None
        try:
            call = Call(self._plan, name, list(map(self._operand, value.args)), value.attrs, *kind)
        except _Unsuitable:
            return None
        if operators.starts_a_row_reduction(call):
            self._views[value.args[0]] = stored = arithmetic.for_several_passes(self._plan, call.first)
            call = replace(call, operands=[stored])
        view = operators.RULES[name](call)
        if view and name == "astype" and str(binding.var.ty.dtype) == "float16":
            return replace(self._plan.stored(replace(view, dtype="float16")), dtype="float32")
        return view

    def _operand(self, value: Any) -> Any:
        if isinstance(value, relax.Tuple | relax.ShapeExpr):
            return list(map(self._operand, value.fields if isinstance(value, relax.Tuple) else value.values))
        if isinstance(value, tvm.tirx.IntImm | tvm.tirx.FloatImm):
            return value.value
        if value not in self._views:
            if not (kind := self._type_of(value)):
                raise _Unsuitable
            stored_type = str(value.ty.dtype)
            if _is_constant(value):
                array = np.from_dlpack(value.value).astype(kind[1], copy=False)
                self._views[value] = self._plan.constant(array, value if stored_type == kind[1] else None)
            else:
                tensor = Tensor(kind[0], stored_type, expression=value)
                self._views[value] = replace(self._plan.add(tensor), dtype=kind[1])
                self._in_relax.add(value)
        return self._views[value]


def planned(bindings: Sequence[Any], capabilities: Capabilities, precision: str) -> Plan:
    """A model whose products are all in float16 has that precision, whatever the job's."""
    products = [each for each in bindings if operator_of(each) in ("matmul", "nn.conv1d", "nn.conv2d")]
    types = {str(each.value.args[0].ty.dtype) for each in products}
    is_half_model = capabilities.reads_float16 and types == {"float16"}
    plan = Plan(capabilities, "float16" if is_half_model else precision)
    _Reader(plan, bindings).read(is_half_model)
    return plan
