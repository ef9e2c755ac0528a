"""Each pattern against an example. The tests of RPC, CUDA and the intake provoke most of them from the real tools."""

import numpy as np
import onnx.parser
import onnxruntime
import pytest

from tuned.wire.foreign_messages import CudaCompiler, CudaDriver, Message, OnnxRuntime, Torch, Tvm

EXAMPLES = {
    Tvm.NO_VALID_STATE: "Check failed: (!new_states.empty()) is false: All states are invalid",
    Tvm.SESSION_TIMED_OUT: "RPCSessionTimeoutError: Your 2s session has expired",
    Tvm.OTHER_RPC_PROTOCOL: "Check failed: pending_request_bytes_ == 0U",
    Tvm.NO_RPC_REASON: "RPCError: Error caught from RPC call:\n",
    CudaDriver.DEVICE_TAKEN: "CUDA: CUDA-capable device(s) is/are busy or unavailable",
    CudaDriver.OTHER_ARCHITECTURE: "cuModuleLoadData failed with error: CUDA_ERROR_NO_BINARY_FOR_GPU",
    CudaCompiler.UNKNOWN_ARCHITECTURE: "nvcc fatal   : Unsupported gpu architecture 'sm_60'",
    CudaCompiler.MISSING_HEADER: 'catastrophic error: cannot open source file "cuda_fp16.h"',
    CudaCompiler.UNSUPPORTED_HOST_COMPILER: "#error -- unsupported GNU version!",
    Torch.SIZE_SPECIALIZED: "You marked n as dynamic but your code specialized it to be a constant (4).",
    Torch.NEEDS_CUDA: "Torch not compiled with CUDA enabled",
    OnnxRuntime.UNKNOWN_OPERATOR: "No Op registered for Odd with domain_version of 17",
}


@pytest.mark.parametrize("message", [each for tool in Message.__subclasses__() for each in tool], ids=str)
def test_a_message_is_told_from_the_tools_others(message):
    assert [each for each in type(message) if each.is_in(EXAMPLES[message])] == [message]


def test_a_reason_from_a_server_is_not_an_empty_one():
    assert not Tvm.NO_RPC_REASON.is_in("Error caught from RPC call:\nout of memory")


@pytest.mark.parametrize("operator", ["Odd", "elsewhere.Odd"])
def test_onnx_runtime_names_the_operator_that_it_lacks(operator):
    header = '<ir_version: 8, opset_import: ["": 17, "elsewhere": 1]>'
    model = onnx.parser.parse_model(f"{header} g (float[1] x) => (float[1] y) {{ y = {operator}(x) }}")
    with pytest.raises(Exception, match="Odd") as raised:
        onnxruntime.InferenceSession(model.SerializeToString()).run(None, {"x": np.zeros(1, "float32")})
    assert OnnxRuntime.UNKNOWN_OPERATOR.subjects(raised.value) == {"Odd"}
