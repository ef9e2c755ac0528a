"""Orders, and their form on the channel: one JSON object a line.

The daemon sends {"method", "args"}, with "terms" for an RPC server. The child sends any number of {"notice"}, and then
{"result"} or {"error", "how"}.
"""

import base64
import dataclasses
import functools
import json
import re
import types
import typing
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from typing import Any, Generic, TypeVar

R = TypeVar("R")


class Order(Generic[R]):
    """A dataclass that a child answers with an `R`. `CompileKernel` goes to its method `compile_kernel`."""

    @property
    def method(self) -> str:
        return re.sub("(?<!^)(?=[A-Z])", "_", type(self).__name__).lower()

    @property
    def result_type(self) -> Any:
        return typing.get_args(vars(type(self))["__orig_bases__"][0])[0]


@dataclass(frozen=True)
class Terms:
    """Of the session on an RPC server in which an order is carried out."""

    seconds: float
    priority: int
    keep: bool  # the session, for the next order


class Notice(str, Enum):
    """What a child says while it works."""

    COST_MODEL_BEGINS = "cost_model_begins"  # xgboost can end a process without a word
    COST_MODEL_ENDS = "cost_model_ends"
    IN_SESSION = "in_session"  # an RPC server has taken the order
    FOREIGN_SERVER = "foreign_server"  # one spoke another TVM's protocol


def request(order: Order[Any], terms: Terms | None = None) -> bytes:
    return encoded({"method": order.method, "args": order} | ({"terms": terms} if terms else {}))


def encoded(message: object) -> bytes:
    return json.dumps(message, default=_plain).encode() + b"\n"


def _plain(value: object) -> object:
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    return str(value) if isinstance(value, Path) else vars(value)


def decoded(value: Any, kind: Any) -> Any:
    """What JSON gave, as that type. A runtime has no library for this."""
    origin, inner = typing.get_origin(kind), typing.get_args(kind)
    if value is None:
        return None
    if isinstance(kind, type) and dataclasses.is_dataclass(kind):
        return kind(**{name: decoded(each, _field_types(kind)[name]) for name, each in value.items()})
    if origin in (types.UnionType, typing.Union):  # of one type and None, or else of plain values
        return decoded(value, inner[0]) if inner[1:] == (type(None),) else value
    if origin is list or inner[-1:] == (...,):
        return origin(decoded(each, inner[0]) for each in value)
    if origin is tuple:
        return tuple(map(decoded, value, inner))
    return base64.b64decode(value) if kind is bytes else Path(value) if kind is Path else value


_field_types = functools.cache(typing.get_type_hints)
