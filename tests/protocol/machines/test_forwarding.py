"""What a server gets of a user whose SSH config forwards everything, through a real sshd and a real agent."""

import contextlib
import subprocess
import tempfile
from pathlib import Path

import pytest

from protocol.machines.registry import Machine
from tests.support.deck import until
from tuned.on_dask import deployments
from tuned.processes.cluster.known import Cluster


@contextlib.contextmanager
def listening(socket, *command):
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        try:
            until(socket.exists)
            yield process
        finally:
            process.terminate()


@pytest.fixture
def sockets():
    with tempfile.TemporaryDirectory() as folder:  # pytest's own is too long a path for a socket
        yield Path(folder)


@pytest.fixture
def server(sshd, sockets, tmp_path):
    """The settings of a machine whose `tunedeck` says which agent it has."""
    (program := tmp_path / "tunedeck").write_text('#!/bin/sh\necho "${SSH_AUTH_SOCK:-no agent}"')
    program.chmod(0o755)
    options = dict.fromkeys(("ForwardAgent", "ForwardX11", "GSSAPIDelegateCredentials", "Tunnel"), "yes")
    options |= {"IdentityAgent": sockets / "agent", "ControlMaster": "auto", "ControlPath": sockets / "login"}
    config = sshd.client_config(tmp_path / "config", sshd.port, **options)
    with listening(sockets / "agent", "ssh-agent", "-D", "-a", sockets / "agent"):
        yield {"program": str(program), "ssh_config": str(config)}


def commands(**settings):
    """Of a link that may prompt, of one that may not, and of a cluster's node."""
    machine = Machine(name="far", destination="server", **settings)
    node = deployments._command(Cluster(name="c", kind="ssh", **settings), "server", [])
    return [machine.command([], may_prompt=True), machine.command([], may_prompt=False), node]


def output(command):
    return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=True).stdout


def test_nothing_is_forwarded(server):
    for command in commands(**server):
        assert output(command) == "no agent\n"
        settled = set(output(["ssh", "-G", *command[1:]]).splitlines())
        assert settled >= {"forwardx11 no", "gssapidelegatecredentials no", "tunnel false", "clearallforwardings yes"}


def test_a_login_that_forwards_the_agent_is_shared_only_on_request(server, sockets):
    login = ("ssh", "-x", "-oTunnel=no", "-F", server["ssh_config"], "server", 'echo "$SSH_AUTH_SOCK"; cat')
    with listening(sockets / "login", *login) as users_own:
        agent = users_own.stdout.readline().decode()
        assert Path(agent.strip()).is_socket()
        assert set(map(output, commands(**server))) == {"no agent\n"}
        assert set(map(output, commands(**server, share_login=True))) == {agent}
