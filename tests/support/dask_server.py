"""Someone else's Dask, as it comes: `scheduler PORT` or `worker ADDRESS`, and then KEYS NAME THREADS CODE.

KEYS is a folder, or - for no TLS. It first runs the Python in CODE.
"""

import asyncio
import sys

import dask.config
from distributed import Scheduler, Security, Worker


async def serve(role, where, keys, name=None, threads=1, code=""):
    options = {"host": "127.0.0.1", "dashboard_address": None, "protocol": "tcp" if keys == "-" else "tls"}
    if keys != "-":
        files = {f"tls_{role}_{part}": f"{keys}/{part}.pem" for part in ("cert", "key")}
        options["security"] = Security(require_encryption=True, tls_ca_file=f"{keys}/cert.pem", **files)
    exec(code, {})
    is_worker = role == "worker"
    server = (
        Worker(where, name=name, nthreads=int(threads), **options)
        if is_worker
        else Scheduler(port=int(where), **options)
    )
    async with server:
        await server.finished()


dask.config.set({"distributed.diagnostics.nvml": False})  # the stand-in GPUs lack what it reads
asyncio.run(serve(*sys.argv[1:]))
