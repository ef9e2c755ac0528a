"""TVM's own tracker, proxy and servers, on the loopback."""

import contextlib
import os
import signal
import socket
import subprocess

from tests.support.deck import ROOT, until
from tuned.processes import runtimes
from tuned.wire import tracker

HOST = "127.0.0.1"
SERVER = ROOT / "examples/remote/server.py"


def free_port():
    with socket.create_server((HOST, 0)) as taken:
        return taken.getsockname()[1]


class Farm:
    def __init__(self, folder):
        self.port, self._folder, self._started, self.env = free_port(), folder, [], {}
        self.address = f"{HOST}:{self.port}"

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self._started:
            self.kill(process)

    def device(self, key="board"):
        return {"tracker": self.address, "key": key}

    def keys(self):
        with contextlib.suppress(OSError):
            return tracker.ask(HOST, self.port)
        return None

    def tracker(self):
        where = ("--host", HOST, "--port", self.port, "--port-end", self.port + 1)
        process = self._start(runtimes.MANAGED, ["-m", "tvm.exec.rpc_tracker", *where])
        until(lambda: self.keys() is not None, what="the tracker")
        return process

    def proxy(self):
        """Its port. It has no web port, which would listen on every interface."""
        port = free_port()
        made = f"Proxy({HOST!r}, {port}, {port + 1}, tracker_addr=({HOST!r}, {self.port}))"
        self._start(runtimes.MANAGED, ["-c", f"from tvm.rpc.proxy import Proxy; p = {made}; p.proc.join()"])
        until(lambda: socket.socket().connect_ex((HOST, port)) == 0, what="the proxy")
        return port

    def server(self, engine, key="board", proxy=None, restart=False, python=()):
        """Of the engine's TVM, with one thread. `python` is a command to use in place of that runtime's."""
        count = (self.keys() or {}).get(key, tracker.Servers()).seen
        arguments = [SERVER, key, "--tracker", self.address, "--port", proxy or free_port(), *["--proxy"] * bool(proxy)]
        again = ["sh", "-c", 'while :; do "$@"; done', "sh"] * restart
        process = self._start(runtimes.usual_for(engine), arguments, again, python)
        until(lambda: self.keys().get(key, tracker.Servers()).seen > count or proxy, what="the server")
        return process

    def kill(self, process):
        if process.returncode is None:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    def output(self):
        return (self._folder / "farm.log").read_text()

    def _start(self, name, arguments, before=(), python=()):
        runtime = runtimes.find(name)
        with (self._folder / "farm.log").open("a") as log:
            options = {
                "env": runtime.environment(1) | {"TMPDIR": str(self._folder)} | self.env,
                "stdout": log,
                "stderr": log,
            }
            command = [*before, *(python or [runtime.python]), *map(str, arguments)]
            self._started.append(subprocess.Popen(command, cwd=self._folder, process_group=0, **options))
        return self._started[-1]
