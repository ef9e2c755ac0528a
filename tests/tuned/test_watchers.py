"""A Unix group may watch a daemon, and the daemon itself sees to it that they change nothing."""

import json
import os
import subprocess
import sys
import typing

import pytest
import zmq

from protocol import messages
from protocol.connection import open_socket
from tests.support import scene
from tests.support.deck import ROOT, until

GROUP, MEMBER, OUTSIDER = 61000, (61001, [61000]), (61002, [61003])
# It becomes the other user only once all is imported, because Python itself may lie where that user cannot read.
AS_USER = """
import encodings.idna, json, os, sys
import protocol.metrics, tui.cli, zmq
from protocol import Follower, Home
uid, groups = json.loads(sys.argv.pop(1))
os.setgroups(groups); os.setgid(uid); os.setuid(uid)
"""


def as_user(user, deck, *args, code="tui.cli.main()"):
    command = [sys.executable, "-c", AS_USER + code, json.dumps(user), *map(str, args)]
    return subprocess.run(command, env=deck.env, cwd=ROOT, capture_output=True, text=True)


@pytest.fixture
def shared(deck):
    scene.make(deck.home)
    deck.configure(watch_group=os.getgid() if os.getuid() else GROUP)
    deck.client.set("resnet18-ansor", notify=["curl", "token"])
    yield deck
    deck.configure()
    deck.cli("daemon", "restart")
    assert not deck.home.watch_sockets.exists()


def test_the_watchers_socket_answers_looks_and_nothing_else(shared):
    before, fields = shared.client.jobs(), {"job": 1, "task": 0, "priority": 1, "device": 0, "work": 1, "build": 1}
    spec = {"model": {"path": "/m.onnx"}}
    fields["model"] = "/m.onnx"
    fields |= {"spec": spec, "specs": [spec], "names": ["a"], "group": "g", "jobs": [1], "path": "/x", "settings": {}}
    with open_socket(zmq.DEALER, f"ipc://{shared.home.watch_sockets}/commands", rcvtimeo=30_000) as socket:
        replies = {}
        for tag in (command.__struct_config__.tag for command in typing.get_args(messages.Command)):
            socket.send_json({"v": 1, "id": tag, "command": {"type": tag} | fields})
            replies[tag] = socket.recv_json()
    answered = {tag for tag, reply in replies.items() if reply["status"] == "ok"}
    looks = "ping snapshot job get_build builds logs search_logs trials curve source history spec devices usage"
    assert answered == set(looks.split())
    assert {replies[tag]["error"]["code"] for tag in replies.keys() - answered} == {"read_only"}
    assert "token" not in json.dumps(replies)
    assert (shared.client.jobs(), shared.client.in_flight()) == (before, [])


@pytest.mark.skipif(os.getuid(), reason="only root can become other users")
def test_a_member_watches_and_changes_nothing_and_an_outsider_does_neither(shared):
    before = shared.json("status")
    assert json.loads(as_user(MEMBER, shared, "status", "--json").stdout) == before
    assert "new best" in as_user(MEMBER, shared, "logs", 1).stdout
    for command in (["resume", 1], ["remove", 3], ["submit", "/m.onnx"], ["daemon", "stop"], ["clean"]):
        assert json.loads(as_user(MEMBER, shared, *command, "--json").stdout)["code"] == "read_only"
    for command in (["status"], ["resume", 1]):
        assert f"Only the group {GROUP} may watch" in as_user(OUTSIDER, shared, *command).stderr

    (shared.home.watch_sockets / "events").unlink()
    until((shared.home.watch_sockets / "events").exists)
    bare = """
import socket
for path in sys.argv[1:]:
    print(socket.socket(socket.AF_UNIX).connect_ex(path) == 0)
"""
    paths = (
        shared.home.watch_sockets / "commands",
        shared.home.watch_sockets / "events",
        shared.home.sockets / "commands",
    )
    assert as_user(MEMBER, shared, *paths, code=bare).stdout.split() == ["True", "True", "False"]
    assert as_user(OUTSIDER, shared, *paths, code=bare).stdout.split() == ["False"] * 3
    assert shared.json("status") == before

    shared.cli("daemon", "stop")
    assert "only its owner can start it" in as_user(MEMBER, shared, "status").stderr


def test_a_group_that_does_not_exist_is_refused_at_the_start(deck):
    deck.configure(watch_group="no such group")
    assert "there is no Unix group 'no such group'" in deck.refusal("daemon", "start")
