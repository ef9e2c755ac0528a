"""The child's end of the pipe to the daemon: one JSON call a line, one JSON answer a line."""

import ctypes
import json
import os
import signal
import socket
import sys
import traceback
from collections.abc import Callable
from typing import Any

from .errors import Refusal, describe

_PR_SET_PDEATHSIG = 1


def die_with_parent(wanted: bool = True) -> None:
    """Have the kernel kill this process when its parent ends, even if it is stopped or stuck in C++."""
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL if wanted else 0)


def serve(find: Callable[[str], Callable[..., Any]]) -> None:
    """Answer calls on the descriptor in argv until it closes. `find` gives the function for a name."""
    die_with_parent()
    link = socket.socket(fileno=int(sys.argv[1]))
    link.set_inheritable(False)
    del sys.argv[1:]
    for line in link.makefile("rb"):
        call = json.loads(line)
        try:
            answer = {"result": find(call["method"])(**call["args"])}
        except Refusal as refusal:
            answer = {"error": str(refusal), "refused": True}
        except (Exception, SystemExit) as error:
            traceback.print_exc()
            answer = {"error": describe(error), "refused": False}
        link.sendall(json.dumps(answer).encode() + b"\n")
    os._exit(0)  # TVM's static destructors can hang or crash
