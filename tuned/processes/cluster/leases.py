"""Leasing the slots of one cluster's nodes, an order at a time, in proportion to the jobs' priorities."""

import asyncio
import bisect
import contextlib
import time
from collections import defaultdict
from collections.abc import AsyncIterator
from dataclasses import dataclass, field

from ...resources.claims import Account, Rank
from ...rules import node_fitness
from ...rules.node_fitness import Need, NodeFacts
from ...rules.sharing import FairShare

REFUSED_SECONDS = 60.0  # before a node that could not work for a job is tried again
SMOOTHING = 0.1


@dataclass(eq=False)
class Tenant:
    """A job's tuning."""

    account: Account
    need: Need
    waiting: list["Request"] = field(default_factory=list)  # the most urgent first
    refusals: dict[str, tuple[str, float]] = field(default_factory=dict)  # by node: why, and when
    compiles_on: list[NodeFacts] = field(default_factory=list)
    seats: dict[str, int] = field(default_factory=dict)  # by node: how many of its timings fit at once
    usual_seconds: float = 1.0  # of an order

    def against_any_work(self, node: NodeFacts) -> str | None:
        why, since = self.refusals.get(node.address, (None, 0))
        return (
            why
            if why and time.monotonic() - since < REFUSED_SECONDS
            else node_fitness.against_any_work(node, self.need)
        )

    def sort_out(self, nodes: list[NodeFacts]) -> None:
        self.compiles_on = [node for node in nodes if not self.against_any_work(node)]
        self.seats = {node.address: node_fitness.timings_at_once(node, self.need) for node in self.compiles_on}


@dataclass(eq=False)
class Request:
    tenant: Tenant
    rank: Rank
    on_device: bool
    alone: bool  # it may be what ends nodes, so it has one to itself
    prefer: str | None = None  # the address of the node that has its kernel
    only: str | None = None  # the name of the node that it must have, for as long as that one suits it
    granted: asyncio.Future[NodeFacts] = field(default_factory=asyncio.Future)
    granted_at: float = 0.0
    charged_seconds: float = 0.0  # in advance, and corrected when it ends

    @property
    def nodes(self) -> list[NodeFacts]:
        fit = [node for node in self.tenant.compiles_on if self.tenant.seats[node.address] or not self.on_device]
        return [node for node in fit if node.name == self.only] or fit


class NodeLeases:
    """A node gets one order more than it has slots, so that none stands idle while an answer travels."""

    def __init__(self) -> None:
        self.nodes: list[NodeFacts] = []
        self.tenants: list[Tenant] = []
        self.held: defaultdict[str, set[Request]] = defaultdict(set)  # by the node's address
        self._shares: FairShare[Tenant] = FairShare()
        self._is_due = False

    def set_nodes(self, nodes: list[NodeFacts]) -> None:
        self.nodes = nodes
        for tenant in self.tenants:
            tenant.sort_out(nodes)
        self.schedule_soon()

    def refuse(self, tenant: Tenant, node: NodeFacts, why: str) -> None:
        tenant.refusals[node.address] = why, time.monotonic()
        tenant.sort_out(self.nodes)
        self.schedule_soon()

    def slots_due(self, tenant: Tenant) -> float:
        weights = [each.account.weight() for each in self.tenants if each is not tenant]
        own = tenant.account.weight() or 1
        return sum(node.slots for node in tenant.compiles_on) * own / (own + sum(weights))

    def demand(self) -> int:
        """How many slots could be kept busy now."""
        waiting = (len(tenant.waiting) for tenant in self.tenants if tenant.account.weight())
        return sum(waiting) + sum(map(len, self.held.values()))

    @contextlib.asynccontextmanager
    async def leased(self, request: Request) -> AsyncIterator[NodeFacts]:
        """One of the nodes that suit it, however long that takes."""
        tenant = request.tenant
        bisect.insort(tenant.waiting, request, key=lambda each: (not each.alone, each.rank))
        self.schedule_soon()
        try:
            yield await asyncio.shield(request.granted)
        finally:
            if request.granted.done():
                self.held[request.granted.result().address].remove(request)
                seconds = time.monotonic() - request.granted_at
                self._shares.charge(tenant, seconds - request.charged_seconds)
                tenant.usual_seconds += SMOOTHING * (seconds - tenant.usual_seconds)
            else:
                tenant.waiting.remove(request)
            self.schedule_soon()

    def schedule_soon(self) -> None:
        """Not at once, so that a trial which goes straight on to its next step is in line for the slot that it had."""
        if not self._is_due:
            self._is_due = True
            asyncio.get_running_loop().call_soon(self._schedule)

    def _schedule(self) -> None:
        self._is_due = False
        at_work = {each.tenant for held in self.held.values() for each in held}
        present = (tenant for tenant in self.tenants if tenant.waiting or tenant in at_work)
        weights = {tenant: weight for tenant in present if (weight := tenant.account.weight())}
        self._shares.set_weights(weights)
        emptying = self._emptying([tenant for tenant in weights if tenant.waiting])
        while any(self._serve(tenant, emptying) for tenant in sorted(weights, key=self._shares.used)):
            pass

    def _emptying(self, tenants: list[Tenant]) -> NodeFacts | None:
        """The node that gets no more work, because an order waits to have one to itself."""
        nodes = next((tenant.waiting[0].nodes for tenant in tenants if tenant.waiting[0].alone), [])
        return min(nodes, key=lambda node: len(self.held[node.address]), default=None)

    def _serve(self, tenant: Tenant, emptying: NodeFacts | None) -> bool:
        tried = set()
        for request in tenant.waiting:
            if (kind := (request.on_device, request.alone, request.only)) in tried:
                continue
            tried.add(kind)
            free = [node for node in request.nodes if self._has_room(node, request, emptying)]
            near = [node for node in free if node.address == request.prefer]
            if node := min(near or free, key=lambda each: len(self.held[each.address]) / each.slots, default=None):
                tenant.waiting.remove(request)
                self.held[node.address].add(request)
                request.granted_at, request.charged_seconds = time.monotonic(), tenant.usual_seconds
                self._shares.charge(tenant, tenant.usual_seconds)
                request.granted.set_result(node)
                return True
        return False

    def _has_room(self, node: NodeFacts, request: Request, emptying: NodeFacts | None) -> bool:
        held = self.held[node.address]
        if request.alone:
            return not held
        if len(held) > node.slots or node is emptying or (len(held) == 1 and next(iter(held)).alone):
            return False
        return not request.on_device or sum(each.on_device for each in held) <= request.tenant.seats[node.address]
