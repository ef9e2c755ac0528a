"""`python -m tuned.on_dask.node_main ADDRESS`: a node of a cluster that we started.

Its keys are files that `--keys` names. Without that they are a line on its input, and it ends when its input does.
"""

import argparse
import asyncio
import os
import resource
import sys
import threading
from collections.abc import Sequence

import msgspec
from distributed.comm import get_address_host
from distributed.utils import get_ip

from ..processes.cluster.known import Keys
from ..resources.process_group import pin_this_process
from ..settings import Settings
from . import connecting

CONNECT_SECONDS = 60


def _end_with_input() -> None:
    sys.stdin.read()
    os._exit(0)


async def _serve(given: argparse.Namespace, keys: Keys) -> None:
    where = {"interface": given.interface} if given.interface else {"host": get_ip(get_address_host(given.address))}
    async with connecting.Worker(
        given.address,
        name=given.name,
        nthreads=given.nthreads or len(Settings().usable_cores()),
        security=connecting.security(keys),
        protocol="tls",
        dashboard_address=None,
        memory_limit=0,  # its children use the memory
        death_timeout=CONNECT_SECONDS,
        **where,
    ) as worker:
        await worker.finished()


def main(arguments: Sequence[str]) -> None:
    parser = argparse.ArgumentParser(allow_abbrev=False)
    parser.add_argument("address")
    parser.add_argument("--name")
    parser.add_argument("--nthreads", type=int)
    parser.add_argument("--interface")
    parser.add_argument("--affinity")
    parser.add_argument("--keys", nargs=3)
    given, _ = parser.parse_known_args(arguments)  # dask-jobqueue adds others
    keys = Keys(*given.keys) if given.keys else msgspec.json.decode(sys.stdin.readline(), type=Keys)
    if not given.keys:
        threading.Thread(target=_end_with_input, daemon=True).start()
    if given.affinity:
        pin_this_process([int(core) for core in given.affinity.split(",")])
    os.umask(0o077)
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    connecting.configure()
    try:
        asyncio.run(_serve(given, keys))
    except (OSError, RuntimeError, ValueError) as error:
        sys.exit(f"It cannot join {given.address}: {connecting.reason(error)}")


if __name__ == "__main__":
    main(sys.argv[1:])
