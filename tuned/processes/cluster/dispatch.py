"""Having one cluster carry out orders: again and again if nodes are lost, until an order is seen to be the cause."""

import asyncio
import itertools
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

import msgspec

from ...resources.claims import Mode, Rank
from ...rules.node_fitness import NodeFacts
from ...wire.orders import Order, encoded
from ..child import CallFailed, WorkerLost
from ..devices.pool import Ran, Use
from .leases import NodeLeases, Request, Tenant
from .link import Link
from .messages import Answer, Began, FromBridge, Nodes, Withdraw, Work

R = TypeVar("R")
LOSSES_BEFORE_ALONE = 2  # a lost node takes many orders with it, so these say little
LOSSES_ALONE = 3  # in a row, of a node that had begun this order and had no other, before it is blamed
_latest_node: ContextVar[str | None] = ContextVar("node", default=None)  # of a trial, which is a task of its own


@dataclass(frozen=True)
class Sender:
    """A job's tuning, with the files that a node needs to open it."""

    tenant: Tenant
    files: dict[str, str]
    scratch: Path
    has_its_files: Callable[[], bool]


@dataclass(eq=False)
class _Sent:
    request: Request
    node: NodeFacts
    answer: asyncio.Future[Answer | None] = field(default_factory=asyncio.Future)  # None if no node was at fault
    has_begun: bool = False

    def end(self, answer: Answer | None) -> None:
        if not self.answer.done():
            self.answer.set_result(answer)


class Dispatch:
    def __init__(self, name: str) -> None:
        self.leases, self.link = NodeLeases(), Link(name, self._hear)
        self.latest = Nodes([])
        self._sent: dict[int, _Sent] = {}
        self._serial = itertools.count()

    def heed_weights(self) -> None:
        """A paused job's orders are taken back, and wait."""
        for sent in self._sent.values():
            if not sent.request.tenant.account.weight():
                sent.end(None)
        self.leases.schedule_soon()

    async def run(self, sender: Sender, order: Callable[[], Order[R]], use: Use, rank: Rank, on_device: bool) -> Ran[R]:
        """`order` is called each time that it has a node. Raises `CallFailed` if it is to blame."""
        losses = losses_alone = 0
        while True:
            prefer = _latest_node.get() if on_device else None
            request = Request(sender.tenant, rank, on_device, losses >= LOSSES_BEFORE_ALONE, prefer, use.node)
            async with self.leases.leased(request) as node:
                answer = await self._answer(sent := _Sent(request, node), sender, call := order(), use)
            if answer and answer.how != "done" and not sender.has_its_files():
                raise WorkerLost("its files in the home's tmp folder were deleted")
            if not answer:
                losses_alone = 0
            elif answer.how == "unfit":
                self.leases.refuse(sender.tenant, node, answer.text)
            elif answer.how != "lost":
                _latest_node.set(node.address)
                return _outcome(call, answer, node)
            else:
                losses, losses_alone = losses + 1, losses_alone + 1 if sent.has_begun else 0
                if losses_alone >= LOSSES_ALONE:
                    text = f"{losses} times, a node was lost while it ran this. The last time, {answer.text}"
                    raise CallFailed(text, "crash", node=node.name)

    async def _answer(self, sent: _Sent, sender: Sender, order: Order[R], use: Use) -> Answer | None:
        number, request = next(self._serial), sent.request
        if not request.tenant.account.weight() or all(node.address != sent.node.address for node in self.leases.nodes):
            return None  # since the lease was granted
        work = Work(
            id=number,
            node=sent.node.address,
            files=sender.files,
            scratch=str(sender.scratch),
            kind=type(order).__name__,
            order=msgspec.Raw(encoded(order).rstrip()),
            use=use,
            on_device=request.on_device,
            rank=request.rank,
            reports_beginning=request.alone,
        )
        self._sent[number] = sent
        try:
            with request.tenant.account.claim("time" if request.on_device else "compile", use.task, mode=Mode.AWAY):
                self.link.send(work)
                return await sent.answer
        finally:
            if self._sent.pop(number, None):
                self.link.send(Withdraw(number))

    def _hear(self, message: FromBridge) -> None:
        match message:
            case Answer() if message.id in self._sent:
                self._sent.pop(message.id).end(message)
            case Began() if message.id in self._sent:
                self._sent[message.id].has_begun = True
            case Nodes():
                self.latest, present = message, {node.address for node in message.nodes}
                for number, sent in self._sent.items():
                    if sent.node.address not in present:
                        sent.end(None if message.problem else Answer(number, "lost", "it stopped answering"))
                self.leases.set_nodes(message.nodes)


def _outcome(order: Order[R], answer: Answer, node: NodeFacts) -> Ran[R]:
    if answer.how != "done":
        raise CallFailed(answer.text, "error" if answer.how == "refused" else answer.how, node=node.name)
    result = msgspec.json.decode(answer.result, type=order.result_type, dec_hook=lambda kind, text: kind(text))
    return Ran(result, answer.seconds, answer.had_company, node.name)
