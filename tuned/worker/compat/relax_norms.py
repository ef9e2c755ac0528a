"""Folding a batch norm into the convolution before it. TVM 0.27's own pass for this crashes the process."""

from typing import Any

import numpy as np
from tvm import relax
from tvm.relax.dpl import TupleGetItemPattern, is_const, is_op, rewrite_call, wildcard


def fold_batch_norms(module: Any) -> Any:
    weight, statistics = is_const(), [is_const() for _ in range(4)]
    convolution = is_op("relax.nn.conv2d")(wildcard(), weight)
    biased = is_op("relax.add")(convolution, wildcard())
    norm = is_op("relax.nn.batch_norm")(convolution | biased, *statistics)

    def fold(whole: Any, found: Any) -> Any:
        call, attributes = found[convolution], found[norm].attrs
        usual = (call.attrs.out_layout, call.attrs.kernel_layout, attributes.axis) == ("NCHW", "OIHW", 1)
        if not usual or attributes.training or not (attributes.center and attributes.scale):
            return whole
        gain, shift, mean, variance = (found[each].value.numpy().astype("float64") for each in statistics)
        values, scale = found[weight].value.numpy(), gain / np.sqrt(variance + attributes.epsilon)
        scaled = relax.const((values * scale.reshape(-1, 1, 1, 1)).astype(values.dtype))
        bias = relax.const((shift - mean * scale).reshape(1, -1, 1, 1).astype(values.dtype))
        if biased in found:  # constant folding works this out
            factor = relax.const(scale.reshape(1, -1, 1, 1).astype(values.dtype))
            bias = relax.op.add(relax.op.multiply(found[biased].args[1], factor), bias)
        return relax.op.add(relax.Call(call.op, [call.args[0], scaled], call.attrs), bias)

    folded = module.clone()
    folded["main"] = rewrite_call(TupleGetItemPattern(norm, 0), fold, module["main"])
    return folded
