"""The daemon's two sockets."""

import asyncio
import contextlib
import functools
import os
from collections.abc import Callable, Iterator
from typing import Any

import msgspec
import zmq
import zmq.asyncio

from protocol import messages as m
from protocol.errors import TunedeckError
from protocol.home import Home

from .requests import Send, refusal

# ZeroMQ drops the connection without a word past this. Up to it, an oversize request is told so.
MAX_FRAME_BYTES = 4 * m.MAX_REQUEST_BYTES
QUEUED_PER_CLIENT = 16  # a client that never reads its replies can hold only this many


def command_socket(context: zmq.Context[Any]) -> zmq.asyncio.Socket:
    socket = zmq.asyncio.Context.shadow(context).socket(zmq.ROUTER)
    socket.sndhwm = socket.rcvhwm = QUEUED_PER_CLIENT
    socket.maxmsgsize = MAX_FRAME_BYTES
    return socket


@contextlib.contextmanager
def bound(home: Home) -> Iterator[tuple[zmq.asyncio.Socket, zmq.Socket[bytes]]]:
    """The command and event sockets. Hold the home's lock first: a second bind would steal the paths."""
    with zmq.Context() as context:
        commands, events = command_socket(context), context.socket(zmq.PUB)
        try:
            events.maxmsgsize = MAX_FRAME_BYTES
            for socket, address in ((commands, home.commands), (events, home.events)):
                socket.bind(address)
            yield commands, events
        finally:
            commands.close(linger=500)  # time for the answer to `shutdown`
            events.close(linger=0)
            for name in ("commands", "events", "gpus"):
                (home.sockets / name).unlink(missing_ok=True)
            with contextlib.suppress(OSError):
                home.sockets.rmdir()


def mend(home: Home, commands: zmq.asyncio.Socket, events: zmq.Socket[bytes]) -> None:
    """Bind again whichever socket's file has been deleted. Its clients connect again by themselves."""
    for socket, address in ((commands, home.commands), (events, home.events)):
        if not os.path.exists(address.removeprefix("ipc://")):
            home.create()
            with contextlib.suppress(zmq.ZMQError):  # an earlier try got this far
                socket.unbind(address)
            socket.bind(address)


async def serve(
    socket: zmq.asyncio.Socket, answer: Callable[[bytes, Send], m.Reply | None], before_each: Callable[[], None]
) -> None:
    def send(route: list[bytes], reply: m.Reply) -> None:
        socket.send_multipart([*route, msgspec.json.encode(reply)])  # a ROUTER drops rather than blocks

    while True:
        *route, frame = await socket.recv_multipart()
        before_each()
        if route[1:] in ([], [b""]):
            if reply := answer(frame, functools.partial(send, route)):
                send(route, reply)
        else:
            send(route[:1], refusal(None, TunedeckError("A request is one frame.", "malformed")))
        await asyncio.sleep(0)  # a flood of requests must not starve the jobs
