"""What other tools say, where their errors have no type or code to go by. Nothing else reads their words."""

import re
from enum import Enum


class Message(Enum):
    """A member's value is a regular expression. Each has an example in the tests."""

    def is_in(self, said: object) -> bool:
        return bool(re.search(self.value, str(said)))


class Tvm(Message):
    NO_VALID_STATE = "All states are invalid"
    SESSION_TIMED_OUT = "RPCSessionTimeoutError"
    OTHER_RPC_PROTOCOL = "pending_request_bytes_|protocol version mismatch"
    NO_RPC_REASON = r"Error caught from RPC call:\s*\Z"  # TVM 0.19's Python server sends an empty one


class CudaDriver(Message):
    DEVICE_TAKEN = "(?i)busy or unavailable|DEVICES?_?UNAVAILABLE"
    OTHER_ARCHITECTURE = "(?i)no_binary|no kernel image"


class CudaCompiler(Message):
    """Of nvcc and NVRTC."""

    UNKNOWN_ARCHITECTURE = "(?i)architecture|-arch"
    MISSING_HEADER = "(?i)no such file|open source file|headers"
    UNSUPPORTED_HOST_COMPILER = "(?i)unsupported gnu version"


class Torch(Message):
    SIZE_SPECIALIZED = "specialized"
    NEEDS_CUDA = r"(?i)\bcuda\b|'CPU' backend|NVIDIA driver"


class OnnxRuntime(Message):
    UNKNOWN_OPERATOR = r"\b(\w+)(?:\(-?\d+\))? is not a registered|No Op registered for (\w+)"

    def subjects(self, said: object) -> set[str]:
        """What the message names."""
        return {first or second for first, second in re.findall(self.value, str(said))}
