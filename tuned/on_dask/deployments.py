"""How the nodes of each kind of cluster are started."""

import asyncio
import contextlib
import shlex
import subprocess
import sys
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec
from dask_jobqueue.slurm import SLURMJob
from distributed.deploy.spec import ProcessInterface

from protocol.errors import TunedeckError
from protocol.machines.registry import Machine

from ..processes.cluster.known import Cluster, Keys
from ..resources import machine

NODE = "tuned.on_dask.node_main"
FIRST_WAIT, LONGEST_WAIT = 0.5, 60.0  # before a node that has ended is started again
COMMAND_SECONDS = 60


def _command(cluster: Cluster, name: str, arguments: Sequence[str]) -> list[str]:
    if cluster.kind == "local":
        return [sys.executable, "-I", "-m", NODE, *arguments]
    host = Machine(
        name="node",
        destination=name,
        program=cluster.program,
        ssh_config=cluster.ssh_config,
        share_login=cluster.share_login,
    )
    return host.command(["cluster", "node", *arguments], may_prompt=False)


def _own_cores(cluster: Cluster, name: str) -> Sequence[int]:
    """Local nodes divide this machine's cores, if there are enough."""
    if cluster.kind != "local":
        return ()
    seats = machine.topology(cluster.affinity).seats(cluster.cores or 1)
    return seats[node_names(cluster).index(name)].cores if len(seats) >= cluster.most else ()


class NodeProcess(ProcessInterface):
    """Here, or through the system's ssh. Dask's own class for that would put the keys on a command line."""

    def __init__(self, scheduler: str, name: str, cluster: Cluster) -> None:
        super().__init__()
        options = {"--name": name.rpartition("@")[2], "--nthreads": cluster.cores, "--interface": cluster.interface}
        options["--affinity"] = ",".join(map(str, _own_cores(cluster, name)))
        self._command = _command(cluster, name, [scheduler, *(f"{key}={v}" for key, v in options.items() if v)])
        assert cluster.keys
        self._keys = Keys(*(Path(path).read_text() for path in msgspec.structs.astuple(cluster.keys)))
        self.last_words = ""  # of its latest process, if that failed
        self._running: asyncio.Task[None] | None = None

    async def start(self) -> None:
        self._running = asyncio.create_task(self._keep_running())
        await super().start()

    async def close(self) -> None:
        if self._running:
            self._running.cancel()
            await asyncio.wait([self._running])
        await super().close()

    async def _keep_running(self) -> None:
        wait = FIRST_WAIT
        while True:
            has_failed = await self._run_once()
            await asyncio.sleep(wait := min(2 * wait, LONGEST_WAIT) if has_failed else FIRST_WAIT)

    async def _run_once(self) -> bool:
        pipe, last = asyncio.subprocess.PIPE, b""
        process = await asyncio.create_subprocess_exec(*self._command, stdin=pipe, stderr=pipe, limit=1 << 24)
        assert process.stdin and process.stderr
        try:
            process.stdin.write(msgspec.json.encode(self._keys) + b"\n")
            async for line in process.stderr:
                last = line.strip() or last
            has_failed = await process.wait() > 0
        finally:
            with contextlib.suppress(ProcessLookupError):
                process.kill()
        self.last_words = last.decode(errors="replace")[:300] if has_failed else ""
        return has_failed


def job_name(cluster: Cluster) -> str:
    """In Slurm. Another folder of the same user's may have a cluster of the same name."""
    return f"tunedeck-{cluster.name}-{zlib.crc32(bytes(cluster.folder)) % 0x10000:04x}"


def node_names(cluster: Cluster) -> list[str]:
    return cluster.hosts or [f"{cluster.name}-{number + 1}" for number in range(cluster.most)]


def node_spec(cluster: Cluster) -> dict[str, Any]:
    if not (cluster.slurm and cluster.keys):
        return {"cls": NodeProcess, "options": {"cluster": cluster}}
    options = {
        "cores": cluster.cores,
        "processes": 1,
        "memory": cluster.slurm.memory,
        "walltime": cluster.slurm.walltime,
        "interface": cluster.interface and shlex.quote(cluster.interface),
        "job_name": job_name(cluster),
        "job_extra_directives": [shlex.quote(f"--output={cluster.folder}/node-%j.log"), *cluster.slurm.options],
        "python": f"exec {shlex.quote(sys.executable)} -I",
        "worker_command": NODE,
        "worker_extra_args": ["--keys", *map(shlex.quote, msgspec.structs.astuple(cluster.keys))],
    }
    return {"cls": SLURMJob, "options": options}


def try_out(cluster: Cluster) -> None:
    """Refuse what could never give a node."""
    for host in cluster.hosts:
        _output(_command(cluster, host, ["--help"]), f"Cannot start a node on {host}")
    if cluster.slurm:
        try:
            script = SLURMJob("tls://scheduler", "node", **node_spec(cluster)["options"]).job_script()
        except ValueError as error:
            raise TunedeckError(f"{cluster.slurm.memory!r} is not an amount of memory. Write it as 16GB.") from error
        _output(["sbatch", "--test-only"], "Slurm does not take a node's job", script)


def slurm_jobs(cluster: Cluster) -> list[str]:
    """Those of its nodes that wait or run."""
    command = ["squeue", "--me", "--noheader", "--format=%i", f"--name={job_name(cluster)}"]
    return _output(command, "Cannot list the nodes' jobs").split()


def cancel_slurm_jobs(cluster: Cluster) -> None:
    if cluster.slurm and (jobs := slurm_jobs(cluster)):
        _output(["scancel", *jobs], "Cannot cancel the nodes' jobs")


def _output(command: Sequence[str], failing: str, given: str = "") -> str:
    try:
        done = subprocess.run(
            command, input=given, capture_output=True, text=True, errors="replace", timeout=COMMAND_SECONDS
        )
    except FileNotFoundError as error:
        raise TunedeckError(f"{failing}: there is no {command[0]} on the PATH.") from error
    except subprocess.TimeoutExpired as error:
        raise TunedeckError(f"{failing}: {command[0]} did not answer within {COMMAND_SECONDS} s.") from error
    if done.returncode:
        raise TunedeckError(f"{failing}: {' '.join(done.stderr.split())[-400:]}")
    return done.stdout
