"""Real Dask clusters on 127.0.0.1, and a network of their own for those with several nodes."""

import contextlib
import ctypes
import fcntl
import os
import socket
import struct
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from tests.support.deck import alive, until

NEW_NETWORK = 0x40000000
SET_FLAGS, SET_ADDRESS, UP = 0x8914, 0x8916, 0x41


@contextlib.contextmanager
def own_network():
    """For this thread and what it starts. It has only a loopback interface."""
    libc = ctypes.CDLL(None)
    with open("/proc/thread-self/ns/net") as usual:
        if libc.unshare(NEW_NETWORK):
            pytest.skip("needs the right to make a network namespace")
        try:
            with socket.socket() as any_socket:
                fcntl.ioctl(any_socket, SET_FLAGS, struct.pack("16sH22x", b"lo", UP))
                # With 127.0.0.1 alone, glibc takes it that there is no IPv4, and Slurm finds no address.
                second = struct.pack("16sH2x4s16x", b"lo:1", socket.AF_INET, socket.inet_aton("127.0.0.2"))
                fcntl.ioctl(any_socket, SET_ADDRESS, second)
            yield
        finally:
            assert not libc.setns(usual.fileno(), NEW_NETWORK)


def write_keys(folder):
    from distributed import Security

    folder.mkdir(exist_ok=True)
    made = Security.temporary()
    (folder / "cert.pem").write_text(made.tls_ca_file)
    (folder / "key.pem").write_text(made.tls_client_key)
    return ("--tls-ca-file", folder / "cert.pem", "--tls-cert", folder / "cert.pem", "--tls-key", folder / "key.pem")


class Existing:
    """A cluster that was not started by Tunedeck."""

    def __init__(self, folder, tls=True, code=""):
        with socket.create_server(("127.0.0.1", 0)) as free:
            self._port = free.getsockname()[1]
        self.address, self.folder = f"{'tls' if tls else 'tcp'}://127.0.0.1:{self._port}", folder
        self.flags, self._keys = (write_keys(folder), folder) if tls else (("--no-tls",), "-")
        self._processes = []
        self.scheduler = self._start(["scheduler", self._port, self._keys, "", 1, code], os.environ)
        until(lambda: psutil.Process(self.scheduler.pid).net_connections())

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self._processes:
            process.kill()
            process.wait()

    def join(self, deck, name="c"):
        return deck.json("cluster", "add", name, self.address, *self.flags)

    def worker(self, name, env, threads=1, code="", hidden=()):
        """It sees empty folders in place of those that are `hidden`."""
        script = "".join(f"mount -t tmpfs none '{path}' && " for path in hidden) + 'exec "$@"'
        apart = ["unshare", "--mount", "sh", "-c", script, "-"] if hidden else []
        return self._start(["worker", self.address, self._keys, name, threads, code], env, apart)

    def _start(self, arguments, env, prefix=()):
        command = [*prefix, sys.executable, "-I", Path(__file__).with_name("dask_server.py"), *map(str, arguments)]
        with (self.folder / "log").open("a") as log:
            process = subprocess.Popen(command, env={**env, "TMPDIR": str(self.folder)}, stdout=log, stderr=log)
        self._processes.append(process)
        return process


def keeper(name="c"):
    """Of a cluster that Tunedeck started. Its children are the nodes."""
    from tuned.on_dask import keeping
    from tuned.processes.cluster import known

    with contextlib.suppress(psutil.NoSuchProcess):
        return (pid := keeping.pid_of(known.find(name))) and psutil.Process(pid)
    return None


def node_processes(name="c"):
    with contextlib.suppress(psutil.NoSuchProcess):
        return [each for each in found.children() if alive(each)] if (found := keeper(name)) else []
    return []


def nodes(deck):
    """As the daemon sees them."""
    return [node for device in deck.client.devices() for node in device.nodes or ()]
