"""Starting, joining, surveying and stopping clusters, for the command line."""

import asyncio
import ipaddress
import os
import socket
from typing import Any

import distributed
from msgspec.structs import replace

from protocol.errors import TunedeckError

from ..processes.cluster import known
from ..processes.cluster.known import Cluster, Keys
from ..settings import Settings
from . import connecting, deployments, keeping

SURVEY_SECONDS = 4


def start(cluster: Cluster) -> Cluster:
    """With new keys of its own."""
    known.require_new(cluster.name)
    certificate, key = (str(cluster.folder / name) for name in ("certificate.pem", "key.pem"))
    here = {"host": socket.gethostname(), "affinity": Settings().usable_cores()}
    cluster = replace(cluster, keys=Keys(certificate, certificate, key), listen=_one_address(cluster.listen), **here)
    deployments.try_out(cluster)
    cluster.folder.mkdir(0o700, parents=True, exist_ok=True)
    try:
        made = distributed.Security.temporary()
        for path, text in ((certificate, made.tls_ca_file), (key, made.tls_client_key)):
            with open(path, "w", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
                file.write(text)
        known.add(cluster)
        keeping.revive(cluster)
    except BaseException:
        known.delete_files(cluster)
        raise
    return cluster


def _one_address(name: str) -> str:
    try:
        address = socket.gethostbyname(name)
    except (OSError, UnicodeError) as error:
        raise TunedeckError(f"--listen: {name[:100]!r} is neither an IPv4 address nor a known host.") from error
    if ipaddress.ip_address(address).is_unspecified:
        raise TunedeckError("--listen takes one address of this machine that the nodes can reach, not all of them.")
    return address


def join(cluster: Cluster) -> dict[str, Any]:
    known.require_new(cluster.name)
    if problem := (found := survey(cluster))["problem"]:
        raise TunedeckError(f"Cannot join {cluster.address}: {problem}. Check the address and the keys.")
    known.add(cluster)
    return found


def survey(cluster: Cluster) -> dict[str, Any]:
    async def ask() -> tuple[list[dict[str, Any]], str | None]:
        async with connecting.connected(cluster, SURVEY_SECONDS) as client, asyncio.timeout(SURVEY_SECONDS):
            workers = (await client.scheduler.identity(n_workers=-1))["workers"].values()
            nodes = [{"name": str(each["name"]), "host": each["host"], "slots": each["nthreads"]} for each in workers]
            return nodes, await client.get_metadata(connecting.TROUBLE, None)

    connecting.silence()
    about = {"name": cluster.name, "kind": cluster.kind, "address": cluster.scheduler(), "tls": bool(cluster.keys)}
    try:
        nodes, trouble = asyncio.run(ask())
    except Exception as error:
        return about | {"state": "down", "problem": connecting.reason(error), "trouble": None, "nodes": []}
    return about | {"state": "up", "problem": None, "trouble": trouble, "nodes": nodes}


def stop(cluster: Cluster) -> None:
    """One that was joined is only forgotten."""
    known.forget(cluster)
    try:
        keeping.await_end(cluster)
        deployments.cancel_slurm_jobs(cluster)
    finally:
        known.delete_files(cluster)
