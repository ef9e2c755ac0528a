"""Errors that are fit to show to a user."""

import re
import signal
from collections.abc import Sequence

MAX_ERROR_CHARS = 8000
_RPC_PREAMBLE = "Error caught from RPC call:"  # on a line of its own, where it would hide the server's reason
_STACK_LINE = re.compile(
    r"\s*(Traceback \(most|Stack trace|\d+: |File \"|at /|\[bt\]|[-^~=]{5,}|An error occurred during the exec"
    r"|For more information, please see|$)"
)
_DEVICE_SOURCE = re.compile(r"\A.*__global__.*?\n(?=Compilation error:)", re.DOTALL)  # comes before nvcc's words


class Refusal(Exception):
    """The input cannot be used. The message names the cause and the fix; trying again won't help."""

    def __init__(self, text: str, flags: Sequence[str] = ()) -> None:
        super().__init__(text)
        self.flags = list(flags)  # of `submit`, with which a part of the model would be taken


class DoesNotRun(Refusal):
    """The framework fails on the inputs that it was given."""

    def __init__(self, cause: str, advice: str) -> None:
        super().__init__(f"{cause}. {advice}")
        self.cause = cause


class Unsupported(Refusal):
    """Of an ONNX model that can be cut. `tensors` has an output of each node at fault."""

    def __init__(self, text: str, tensors: list[str]) -> None:
        super().__init__(text)
        self.tensors = tensors


class Verbatim(Exception):
    """The words of one of the user's own tools, to pass on whole."""


class RunFailed(Exception):
    """Work that another process did for this one gave no result. `how` is error, crash or timeout."""

    def __init__(self, how: str, text: str) -> None:
        super().__init__(text)
        self.how = how


def describe(error: BaseException) -> str:
    """The error's own words, without the C++ and Python stacks that TVM folds into them."""
    if isinstance(error, Verbatim):
        return str(error)
    kept, in_frame = [], False
    for line in _DEVICE_SOURCE.sub("", str(error), 1).splitlines():
        is_source_line = in_frame and line.startswith("    ")
        in_frame = line.lstrip().startswith('File "')
        if not is_source_line and not _STACK_LINE.match(line):
            kept.append(line.rstrip())
    text = "\n".join(kept).strip().replace(f"{_RPC_PREAMBLE}\n", "")
    name = type(error).__name__
    if not re.match(r"\w*Error: ", text):
        text = f"{name}: {text}" if text else name
    return text[:MAX_ERROR_CHARS]


def headline(error: BaseException) -> str:
    """The start of `describe`, on one line."""
    return " ".join(" ".join(describe(error).splitlines()[:3]).split())[:500]


def describe_exit(code: int) -> str:
    """Words for an exit code as `subprocess` gives it."""
    if code >= 0:
        return f"exited with status {code}"
    try:
        name = signal.Signals(-code).name
    except ValueError:  # most real-time signals have none
        name = f"signal {-code}"
    return f"was killed by {name} ({signal.strsignal(-code)})"
