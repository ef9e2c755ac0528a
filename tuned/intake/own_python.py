"""Calls from an intake in the user's interpreter to a second one in Tunedeck's, which has onnx and our torch."""

import contextlib
import json
import os
import socket
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from ..wire.errors import Refusal, Verbatim, describe_exit
from ..wire.orders import Order, request


@contextlib.contextmanager
def intake_in(python: str) -> Iterator[Callable[[Order[Any]], Any]]:
    """Gives a function that sends an order. The child is in our process group, so it stops and ends with us."""
    env = {key: value for key, value in os.environ.items() if not key.startswith("PYTHON")}
    ours, theirs = socket.socketpair()
    with theirs:
        child = subprocess.Popen(
            [python, str(Path(__file__).parents[1] / "boot.py"), "intake", str(theirs.fileno())],
            env=env | {"CUDA_VISIBLE_DEVICES": ""},
            cwd=tempfile.gettempdir(),
            pass_fds=[theirs.fileno()],
        )

    with child, ours, ours.makefile("rb") as answers:

        def call(order: Order[Any]) -> Any:
            line = b""
            with contextlib.suppress(OSError):
                ours.sendall(request(order))
                line = answers.readline()
            if not line:
                raise Verbatim(f"{python} {describe_exit(child.wait())} while it checked the model's export")
            answer = json.loads(line)
            if "error" in answer:
                raise (Refusal if answer["how"] == "refused" else Verbatim)(answer["error"])
            return answer["result"]

        yield call
