"""The clusters that jobs are using: a bridge for each, what it is asked to grow to, and what to say of its nodes."""

import asyncio
import contextlib
import logging
import sqlite3
import time
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from protocol.state import Device, Lease, Node, NodeUse

from ...resources.claims import Account
from ...rules import findings, node_fitness
from ...rules.job import JobRecord
from ...rules.node_fitness import Need, NodeFacts
from ...store import StoreDamaged
from ...store.ledger import Ledger
from .dispatch import Dispatch
from .leases import Tenant
from .messages import Demand

logger = logging.getLogger(__name__)
LOOK_SECONDS = 0.5
UNUSED_SECONDS = 30.0  # before a bridge is ended
PATIENCE_SECONDS = 15.0  # without a node, before that is a finding


@dataclass
class _InUse:
    dispatch: Dispatch
    bridge: asyncio.Task[None]
    used_at: float = field(default_factory=time.monotonic)


class Clusters:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger, self._in_use = ledger, dict[str, _InUse]()
        self._stuck_since: dict[int, float] = {}  # by job

    @contextlib.contextmanager
    def tenant(self, name: str, account: Account, need: Need) -> Iterator[tuple[Dispatch, Tenant]]:
        if name not in self._in_use:
            self._in_use[name] = _InUse(dispatch := Dispatch(name), asyncio.create_task(dispatch.link.run()))
        dispatch = self._in_use[name].dispatch
        dispatch.leases.tenants.append(tenant := Tenant(account, need))
        tenant.sort_out(dispatch.leases.nodes)
        try:
            yield dispatch, tenant
        finally:
            dispatch.leases.tenants.remove(tenant)

    def heed_weights(self) -> None:
        for each in self._in_use.values():
            each.dispatch.heed_weights()

    def move_to(self, cores: Collection[int]) -> None:
        for each in self._in_use.values():
            each.dispatch.link.move_to(cores)

    def waiting_for(self, job: JobRecord) -> str | None:
        if job.id not in self._stuck_since or job.cluster not in self._in_use:
            return None
        return f"the cluster {job.cluster}, which {_trouble(self._in_use[job.cluster].dispatch) or 'has no node yet'}"

    async def watch(self) -> None:
        try:
            while True:
                self._tend_bridges()
                try:
                    self._report()
                except (sqlite3.OperationalError, StoreDamaged) as error:
                    logger.warning("Cannot write to the store: %s", error)
                await asyncio.sleep(LOOK_SECONDS)
        finally:
            for each in self._in_use.values():
                each.bridge.cancel()
            await asyncio.gather(*(each.bridge for each in self._in_use.values()), return_exceptions=True)

    def listed(self) -> list[Device]:
        return [_device(name, each.dispatch) for name, each in self._in_use.items()]

    def _tend_bridges(self) -> None:
        for name, each in list(self._in_use.items()):
            each.dispatch.link.send(Demand(each.dispatch.leases.demand()))
            if each.dispatch.leases.tenants:
                each.used_at = time.monotonic()
            elif time.monotonic() - each.used_at > UNUSED_SECONDS:
                self._in_use.pop(name).bridge.cancel()

    def _report(self) -> None:
        now, dispatches = time.monotonic(), [each.dispatch for each in self._in_use.values()]
        tenants = {tenant.account.job: (each, tenant) for each in dispatches for tenant in each.leases.tenants}
        stuck = [job for job, (_, tenant) in tenants.items() if job and _is_stuck(tenant)]
        self._stuck_since = {job: self._stuck_since.get(job, now) for job in stuck}
        for job in list(self._ledger.jobs.values()):
            no_node = unused = None
            if job.cluster and job.id in tenants:
                dispatch, tenant = tenants[job.id]
                faults, why = _faults(dispatch.leases.nodes, tenant), _trouble(dispatch)
                unused = findings.nodes_unused(faults) if faults else None
                if why and now - self._stuck_since.get(job.id, now) > PATIENCE_SECONDS:
                    no_node = findings.no_node(job.id, job.cluster, why)
            self._ledger.set_finding(job.id, findings.NO_NODE, no_node)
            self._ledger.set_finding(job.id, findings.NODES_UNUSED, unused)


def _is_stuck(tenant: Tenant) -> bool:
    kinds = {request.on_device: request for request in tenant.waiting}
    return bool(tenant.account.weight()) and any(not request.nodes for request in kinds.values())


def _trouble(dispatch: Dispatch) -> str | None:
    """Why a job has no node, unless they are only slow to come."""
    said = dispatch.latest
    if said.problem:
        return f"cannot be reached: {said.problem.rstrip('.')}"
    if said.nodes:
        return "has no node that suits the job"
    return said.trouble and f"cannot start a node: {said.trouble.rstrip('.')}"


def _fault(node: NodeFacts, tenant: Tenant) -> str | None:
    """A node without any GPU is what a GPU job's compiles are meant for."""
    if why := tenant.against_any_work(node):
        return f"is not used, because {why}"
    times = tenant.need.cpu or (tenant.need.gpu and (node.gpus or not any(tenant.seats.values())))
    why = node_fitness.against_timing(node, tenant.need) if times else None
    return why and f"only compiles, because {why}"


def _faults(nodes: list[NodeFacts], tenant: Tenant) -> dict[str, str]:
    return {node.name: fault for node in nodes if (fault := _fault(node, tenant))}


def _device(name: str, dispatch: Dispatch) -> Device:
    leases, nodes = dispatch.leases, []
    for node in leases.nodes:
        counts = Counter((each.tenant.account.job or 0, each.on_device) for each in leases.held.get(node.address, ()))
        uses = [NodeUse(job=job, step="time" if times else "compile", count=n) for (job, times), n in counts.items()]
        faults = {each.account.job or 0: fault for each in leases.tenants if (fault := _fault(node, each))}
        nodes.append(Node(name=node.name, slots=node.slots, cpu=node.cpu, gpus=node.gpus, uses=uses, faults=faults))
    at_work, shown = {use.job for node in nodes for use in node.uses}, []
    for account in (tenant.account for tenant in leases.tenants):
        state = "remote" if account.job in at_work else "waiting" if account.weight() else "paused"
        shown.append(Lease(job=account.job, purpose=account.purpose, state=state, priority=account.weight()))
    problem = dispatch.latest.problem or dispatch.latest.trouble
    return Device(name=f"cluster {name}", model="Dask", cores=[], leases=shown, problem=problem, nodes=nodes)
