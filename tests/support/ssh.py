"""A real sshd on 127.0.0.1 with keys of its own, and in front of it links that a test can cut, freeze and count."""

import contextlib
import getpass
import os
import select
import socket
import subprocess
import threading
from pathlib import Path

import pytest

from protocol.machines import registry
from tests.support.deck import TUNEDECK, until

SSHD = "/usr/sbin/sshd"
HOST = "127.0.0.1"


class Sshd:
    def __init__(self, folder):
        if not os.path.exists(SSHD):
            assert not os.environ.get("CI"), "openssh-server is not installed"
            pytest.skip("needs openssh-server")
        if not os.getuid():
            Path("/run/sshd").mkdir(exist_ok=True)
        self.folder = folder
        for key in ("host", "user"):
            subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / key], check=True)
        with socket.create_server((HOST, 0)) as free:
            self.port = free.getsockname()[1]
        settings = {
            "ListenAddress": f"{HOST}:{self.port}",
            "HostKey": folder / "host",
            "AuthorizedKeysFile": folder / "user.pub",
            "PidFile": "none",
            "StrictModes": "no",
            "UsePAM": "no",
            "PasswordAuthentication": "no",
            "KbdInteractiveAuthentication": "no",
            "MaxStartups": 100,
            "KexAlgorithms": "curve25519-sha256",
        }
        (folder / "sshd_config").write_text("".join(f"{key} {value}\n" for key, value in settings.items()))
        (folder / "known_hosts").write_text(f"tested {(folder / 'host.pub').read_text()}")
        self._process = subprocess.Popen([SSHD, "-D", "-f", folder / "sshd_config", "-E", folder / "log"])
        until(lambda: (folder / "log").exists() and "listening" in (folder / "log").read_text(), 20, "sshd")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._process.terminate()
        self._process.wait()

    def client_config(self, path, port, **options):
        """For the destination `server`. The first value of an option is the one that counts."""
        usual = {
            "HostName": HOST,
            "Port": port,
            "User": getpass.getuser(),
            "IdentityFile": self.folder / "user",
            "IdentitiesOnly": "yes",
            "IdentityAgent": "none",
            "HostKeyAlias": "tested",
            "UserKnownHostsFile": self.folder / "known_hosts",
        }
        path.write_text("Host server\n" + "".join(f"  {key} {value}\n" for key, value in (usual | options).items()))
        return path


class Wire:
    """Passes bytes between clients and the sshd."""

    def __init__(self, sshd):
        self._sshd, self._listener = sshd, socket.create_server((HOST, 0))
        self.port, self.connections = self._listener.getsockname()[1], 0
        self.passed = {"up": 0, "down": 0}
        self.cut_after = {}  # by direction, once
        self.blocked = set()  # directions in which nothing passes
        self.refuses, self._open = False, []
        threading.Thread(target=self._accept, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()
        self.cut()

    def cut(self):
        while self._open:
            with contextlib.suppress(OSError, IndexError):
                self._open.pop().shutdown(socket.SHUT_RDWR)

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                near, _ = self._listener.accept()
                if self.refuses:
                    near.close()
                    continue
                far = socket.create_connection((HOST, self._sshd.port))
                for end in (near, far):
                    end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                self.connections += 1
                self._open += [near, far]
                threading.Thread(target=self._pass, args=(near, far), daemon=True).start()

    def _pass(self, near, far):
        ways = {near: ("up", far), far: ("down", near)}
        with near, far, contextlib.suppress(OSError):
            while near in self._open:
                for source in select.select([each for each in ways if ways[each][0] not in self.blocked], [], [], 0.1)[
                    0
                ]:
                    way, sink = ways[source]
                    if way in self.blocked:
                        continue
                    if not (data := source.recv(1 << 16)):
                        return
                    sink.sendall(data)
                    self.passed[way] += len(data)
                    if self.passed[way] >= self.cut_after.get(way, float("inf")):
                        del self.cut_after[way]
                        return


def add_machine(laptop, name, sshd, wire, far, program=TUNEDECK, **options):
    laptop.home.create()
    config = sshd.client_config(laptop.home.path / f"{name}.ssh", wire.port, **options)
    places = {"program": str(program), "home": str(far.home.path), "ssh_config": str(config)}
    registry.add(laptop.home, registry.Machine(name=name, destination="server", **places))
