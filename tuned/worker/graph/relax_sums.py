"""Wide sums in the operators of a Relax module that are left to TVM."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import tvm
from tvm import relax, te

from ...compiler.frontends.relax.from_relax import known_type
from ...compiler.frontends.relax.open_shapes import bounds_of
from ...compiler.ir.open_sizes import greatest
from ..setup import Setup
from . import sums


def _total(term: Callable[..., Any], x: Any, axes: Sequence[int], dtype: str) -> Callable[..., Any]:
    """Adds a stage that sums `term` over these axes of `x`. Gives the sum that an element of `x` is in."""
    steps = {axis: te.reduce_axis((0, x.shape[axis]), f"k{axis}") for axis in axes}
    kept = [axis for axis in range(len(x.shape)) if axis not in steps]

    def element(*at: Any) -> Any:
        places = steps | dict(zip(kept, at, strict=True))
        return te.sum(term(*map(places.get, range(len(x.shape)))).astype(dtype), list(steps.values()))

    total = te.compute([x.shape[axis] for axis in kept], element, "total")
    return lambda *at: total(*(at[axis] for axis in kept))


def _mean(term: Callable[..., Any], x: Any, axes: Sequence[int], dtype: str) -> Callable[..., Any]:
    total = _total(term, x, axes, dtype)
    count = math.prod((x.shape[axis] for axis in axes), start=tvm.tirx.const(1, "int64")).astype(dtype)
    return lambda *at: (total(*at) / count).astype("float32")


def _variance(x: Any, axes: Sequence[int], dtype: str) -> tuple[Callable[..., Any], Callable[..., Any]]:
    """With an element less its mean."""
    mean = _mean(x, x, axes, dtype)

    def centred(*at: Any) -> Any:
        return x(*at).astype("float32") - mean(*at)

    return _mean(lambda *at: centred(*at) * centred(*at), x, axes, dtype), centred


def _reduced(x: Any, operator: str, axes: Sequence[int], shape: Sequence[int], dtype: str) -> Any:
    value = (
        _variance(x, axes, dtype)[0]
        if operator == "variance"
        else (_total if operator == "sum" else _mean)(x, x, axes, dtype)
    )

    def element(*at: Any) -> Any:
        places = iter(at)
        whole = at if len(at) == len(x.shape) else [0 if axis in axes else next(places) for axis in range(len(x.shape))]
        return value(*whole).astype(x.dtype)

    return te.compute(shape, element, operator)


def _layer_norm(x: Any, gain: Any, shift: Any, axes: Sequence[int], epsilon: float, dtype: str) -> Any:
    variance, centred = _variance(x, axes, dtype)

    def element(*at: Any) -> Any:
        own = [at[axis] for axis in axes]
        normal = centred(*at) * te.rsqrt(variance(*at) + epsilon)
        return (normal * gain(*own).astype("float32") + shift(*own).astype("float32")).astype(x.dtype)

    return te.compute(x.shape, element, "layer_norm")


def _with_float32_result(attributes: Any) -> Any:
    kind = attributes.__tvm_ffi_type_info__
    fields = {each.name: getattr(attributes, each.name) for each in kind.fields}
    return tvm.ir.make_node(kind.type_key, **fields | {"out_dtype": tvm.DataType("float32")})


@relax.expr_functor.mutator
class _Widener(relax.PyExprMutator):
    def __init__(self, module: Any, setup: Setup) -> None:
        super().__init__(module)
        self._setup = setup
        self._bounds = bounds_of(module["main"])

    def visit_call_(self, call: Any) -> Any:
        call = self.visit_expr_post_order(call)
        name = getattr(call.op, "name", "").removeprefix("relax.")
        if name not in (*sums.SUMS, *sums.PRODUCTS, "nn.layer_norm"):
            return call
        call = self.builder_.normalize(call)
        given, result = (known_type(each, True, self._bounds) for each in (call.args[0], call))
        if not (given and result and given[0] and result[1] in sums.NARROW_TYPES):
            return call
        if name not in sums.PRODUCTS:
            return self._sum(name, call, [*map(greatest, given[0])], [*map(greatest, result[0])], result[1])
        if result[1] == "float16":
            return relax.op.astype(relax.Call(call.op, call.args, _with_float32_result(call.attrs)), "float16")
        return call

    def _sum(self, name: str, call: Any, shape: Sequence[int], result: Sequence[int], dtype: str) -> Any:
        how = call.attrs
        x = call.args[0]
        widest = sums.widest(self._setup)
        if name == "nn.layer_norm":
            axes = [int(axis) % len(shape) for axis in how.axes]
            arguments = *call.args, axes, float(how.epsilon), widest
            return (
                self.builder_.call_te(_layer_norm, *arguments, primfunc_name_hint="layer_norm")
                if how.center and how.scale
                else call
            )
        if sums.is_long_softmax(name, how, shape):
            return relax.op.astype(sums.long_softmax(relax.op, relax.op.astype, x, int(how.axis), self._setup), dtype)
        wide = widest if name == "variance" else sums.accumulator(name, how, shape, result, self._setup)
        if wide == dtype or (name == "cumsum" and how.dtype):
            return call
        if name in ("sum", "mean", "variance"):
            axes = [int(axis) % len(shape) for axis in (range(len(shape)) if how.axis is None else how.axis)]
            sizes = list(call.ty.shape.values)
            return (
                self.builder_.call_te(_reduced, x, name, axes, sizes, wide, primfunc_name_hint=name) if axes else call
            )
        return relax.op.astype(relax.Call(call.op, [relax.op.astype(x, wide)], how), dtype)


def widened(module: Any, setup: Setup) -> Any:
    widener = _Widener(module, setup)
    widener.builder_.update_func(module.get_global_var("main"), widener.visit_expr(module["main"]))
    return widener.builder_.get()
