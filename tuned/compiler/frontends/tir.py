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


def address_in(tensor: Any, offset: int) -> Any:
    """In a buffer of bytes."""
    if HAS_RELAY:
        return tensor.access_ptr("rw", offset=offset)
    return tir.handle_add_byte_offset(data_of(tensor), tir.const(offset, "int64"))


def cast(value: Any, dtype: str) -> Any:
    """TVM 0.19 rounds to bfloat16 by adding to the bits. That makes a zero of a GPU's NaN, whose bits are all ones."""
    if HAS_RELAY and dtype == "bfloat16":
        for bits, usual_nan in (("int32", 0x7FC00000), ("uint32", 0xFFC00000)):  # the positive, and the negative
            value = tir.Min(tir.reinterpret(bits, value), tir.const(usual_nan, bits))
        value = tir.reinterpret("float32", value)
    return value.astype(dtype)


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
