"""The child's end of its channel to the daemon."""

import ctypes
import json
import os
import signal
import socket
import sys
import traceback
import typing
from collections.abc import Callable, Iterator
from typing import Any, NoReturn

from .errors import Refusal, RunFailed, describe
from .orders import Notice, Terms, decoded, encoded

Around = Callable[[Callable[[], Any], Terms | None], Any]  # carries out an order, on those terms
_PR_SET_PDEATHSIG = 1
_MOST_DESCRIPTORS = 2


def die_with_parent(wanted: bool = True) -> None:
    """Have the kernel kill this process when its parent ends, even if it is stopped or stuck in C++."""
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL if wanted else 0)


class Channel:
    current: "Channel | None" = None

    def __init__(self, descriptor: int) -> None:
        self.link = socket.socket(fileno=descriptor)
        self.link.set_inheritable(False)
        self.descriptors: list[int] = []  # that came with the latest order

    @classmethod
    def from_arguments(cls) -> "Channel":
        """That of a child that the daemon started itself."""
        descriptor = int(sys.argv[1])
        del sys.argv[1:]
        return cls(descriptor)

    def serve(self, service: object, around: Around = lambda act, terms: act()) -> NoReturn:
        """Until the daemon hangs up. Each of the service's methods takes an `order`, of the type that it declares."""
        die_with_parent()
        Channel.current = self
        for line in self._lines():
            self.link.sendall(encoded(_answer(service, json.loads(line), around)))
        os._exit(0)  # TVM's static destructors can hang or crash

    def _lines(self) -> Iterator[bytearray]:
        """The daemon sends one order at a time."""
        line = bytearray()
        while True:
            part, descriptors, _, _ = socket.recv_fds(self.link, 1 << 16, _MOST_DESCRIPTORS)
            if not part:
                return
            line += part
            self.descriptors += descriptors
            if line.endswith(b"\n"):
                yield line
                line, self.descriptors = bytearray(), []


def notify(notice: Notice) -> None:
    if Channel.current:
        Channel.current.link.sendall(encoded({"notice": notice}))


def _answer(service: object, call: dict[str, Any], around: Around) -> dict[str, Any]:
    try:
        handler = getattr(service, call["method"])
        order = decoded(call["args"], typing.get_type_hints(handler)["order"])
        return {"result": around(lambda: handler(order), decoded(call.get("terms"), Terms))}
    except Refusal as refusal:
        return {"error": str(refusal), "how": "refused", "flags": refusal.flags}
    except RunFailed as failure:
        return {"error": str(failure), "how": failure.how}
    except (Exception, SystemExit) as error:
        traceback.print_exc()
        return {"error": describe(error), "how": "error"}
