"""The few words of TIR that TVM 0.19, which has Relay, and TVM 0.27 spell differently."""

from typing import Any

import tvm

HAS_RELAY = not hasattr(tvm, "tirx")
NAME = "tir" if HAS_RELAY else "tirx"  # of the package, and the prefix of its operators and attributes
tir: Any = getattr(tvm, NAME)


def string(text: str) -> Any:
    return (tir if HAS_RELAY else tvm.ir).StringImm(text)


def buffer(shape: Any, dtype: str, name: str) -> Any:
    return tir.decl_buffer(shape, dtype, name, **{} if HAS_RELAY else {"layout": None})


def data_of(tensor: Any) -> Any:
    return tensor.data if HAS_RELAY else tir.buffer_data(tensor)


def type_of(value: Any) -> Any:
    return value.dtype if HAS_RELAY else value.ty


def allocating(tensor: Any, body: Any) -> Any:
    """The body, with memory for the buffer."""
    if HAS_RELAY:
        return tir.Allocate(tensor.data, tensor.dtype, tensor.shape, tir.const(True), body)
    return tir.SeqStmt([tir.AllocBuffer(tensor), body])


def requiring(condition: Any, message: str, body: Any) -> Any:
    """The body, after a check that raises an error in the caller."""
    if HAS_RELAY:
        return tir.AssertStmt(condition, string(message), body)
    # TVM 0.27 takes the condition first, whatever its signature in Python says.
    return tir.SeqStmt([tir.AssertStmt(condition, string("RuntimeError"), [string(message)]), body])
