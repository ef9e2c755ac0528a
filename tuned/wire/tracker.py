"""Talking to TVM's RPC tracker. TVM's own client has no time-outs, and the daemon could not import it."""

import json
import re
import socket
import struct
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, BinaryIO, TypeVar

T = TypeVar("T")
ANSWER_SECONDS = 4.0
MAX_ANSWER_BYTES = 1 << 20
_MAGIC, _REQUEST, _SUMMARY = 0x2F271, 4, 6
_NUMBER = struct.Struct("<i")


@dataclass(frozen=True)
class Servers:
    """Those under one key. A tracker hears of one behind a proxy only while it is free."""

    direct: int = 0
    free: int = 0
    proxied: bool = False

    @property
    def seen(self) -> int:
        return max(self.direct, self.free)


def ask(host: str, port: int) -> dict[str, Servers]:
    """By key. Raises `OSError` if no tracker answers."""
    return _exchange(host, port, [_SUMMARY], ANSWER_SECONDS, _by_key)


def request(host: str, port: int, key: str, priority: int) -> tuple[str, int, str]:
    """Wait for a server: its host, its port and the key that it now expects."""
    return _exchange(host, port, [_REQUEST, key, "", priority], None, lambda found: (found[0], found[1], found[2]))


def _exchange(host: str, port: int, message: list[object], timeout: float | None, read: Callable[[Any], T]) -> T:
    with socket.create_connection((host, port), ANSWER_SECONDS) as link, link.makefile("rb") as answers:
        try:
            link.sendall(_NUMBER.pack(_MAGIC))
            if _number(answers) != _MAGIC:
                raise ValueError
            text = json.dumps(message).encode()
            link.sendall(_NUMBER.pack(len(text)) + text)
            link.settimeout(timeout)
            return read(json.loads(answers.read(max(0, min(_number(answers), MAX_ANSWER_BYTES))))[1])
        except (ValueError, LookupError, TypeError, AttributeError, struct.error) as error:
            raise OSError("what answers there is no RPC tracker") from error


def _number(answers: BinaryIO) -> int:
    return int(_NUMBER.unpack(answers.read(_NUMBER.size))[0])


def _by_key(summary: Any) -> dict[str, Servers]:
    direct: Counter[str] = Counter()
    proxied: set[str] = set()
    for server in summary["server_info"]:
        name = server["key"].removeprefix("server:")
        if behind := re.fullmatch(r"proxy\[(.*)\]", name):
            proxied.update(behind[1].split(","))
        else:
            direct[name] += 1
    free = Counter({key: int(queue["free"]) for key, queue in summary["queue_info"].items()})
    return {key: Servers(direct[key], free[key], key in proxied) for key in sorted({*direct, *+free, *proxied})}
