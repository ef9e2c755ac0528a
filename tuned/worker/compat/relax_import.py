"""What TVM 0.27 needs to import a model's normal form, and to keep it channels-last."""

import contextlib
from collections.abc import Callable, Iterator
from typing import Any
from unittest import mock

import numpy as np
import tvm
from tvm import relax

from ...compiler.frontends.relax import loops
from ...compiler.ir import cells

# The importer stacks the operands of Max and Min and reduces them, which nothing fuses. It wraps each cast to an
# integer in six more operators, for values whose result ONNX leaves undefined.
_CONVERTERS: dict[str, Callable[[Any, dict[str, Any]], Any]] = {
    "Max": lambda inputs, _: relax.op.maximum(inputs[0], inputs[1]),
    "Min": lambda inputs, _: relax.op.minimum(inputs[0], inputs[1]),
    "Cast": lambda inputs, attributes: relax.op.astype(inputs[0], _type_name(attributes["to"])),
    "Identity": lambda inputs, _: _storable(inputs[0]),
}
# Their rules for a change of layout raise on five dimensions or on tuples, or give a layout that the kernel lacks.
_WITHOUT_LAYOUT_RULE = ("expand_dims", "squeeze", "stack", "tile", "repeat", "nn.dropout", "nn.conv2d_transpose")


def _type_name(number: int) -> str:
    import onnx

    return str(onnx.helper.tensor_dtype_to_np_dtype(number).name)


def _storable(output: Any) -> Any:
    """TVM cannot load a library that stores a tensor with no elements. So that is an empty view of one element."""
    if not isinstance(output, tvm.ir.GenericConst) or all(output.value.shape):
        return output
    element = relax.const(np.zeros(1, str(output.ty.dtype)))
    return relax.op.call_pure_packed("vm.builtin.reshape", element, output.ty.shape, ty_args=output.ty)


@contextlib.contextmanager
def importing_normal_form() -> Iterator[None]:
    from tvm.relax.frontend.onnx.onnx_frontend import ONNXGraphImporter

    stock = ONNXGraphImporter._convert_operator

    def convert(importer: Any, operator: str, inputs: Any, attributes: dict[str, Any], opset: int) -> Any:
        if operator in _CONVERTERS and all(isinstance(each.ty, relax.TensorType) for each in inputs):
            return importer.bb.normalize(_CONVERTERS[operator](inputs, attributes))
        if operator in cells.GATES:
            return importer.bb.normalize(loops.converted(importer.bb, operator, list(inputs), attributes))
        return stock(importer, operator, inputs, attributes, opset)

    # The intake has checked the operators, and the importer would refuse the recurrent ones.
    with mock.patch.multiple(ONNXGraphImporter, _convert_operator=convert, _check_for_unsupported_ops=lambda *_: None):
        yield


def drop_faulty_layout_rules() -> None:
    """An operator without a rule gets its inputs back in their first layout, and the other operators keep theirs."""
    for name in _WITHOUT_LAYOUT_RULE:
        if (operator := tvm.ir.Op.get(f"relax.{name}")).has_attr("FRelaxInferLayout"):
            operator.reset_attr("FRelaxInferLayout")
