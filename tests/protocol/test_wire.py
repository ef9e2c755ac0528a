"""The protocol as docs/protocol.md gives it, spoken with bare sockets and JSON."""

import json
import typing

import pytest
import zmq

from protocol import messages, state
from protocol.connection import open_socket
from tests.support import models
from tests.support.deck import ROOT, until


@pytest.fixture(scope="module")
def job(shared_deck, tmp_path_factory):
    return shared_deck.submit(models.dense(tmp_path_factory.mktemp("m") / "m.onnx"), engine="autotvm", paused=True)


@pytest.fixture
def ask(shared_deck, job):
    with open_socket(zmq.DEALER, shared_deck.home.commands, rcvtimeo=30_000) as socket:

        def ask(*frames, **request):
            socket.send_multipart(frames or [json.dumps({"v": 1, "id": "q", **request}).encode()])
            return json.loads(socket.recv())

        ask.socket = socket
        yield ask


def test_a_command_is_answered_and_published(shared_deck, ask, job):
    with open_socket(zmq.SUB, shared_deck.home.events, subscribe=b"", rcvtimeo=30_000) as events:
        beat = until(lambda: (event := json.loads(events.recv()))["type"] == "heartbeat" and event)
        snapshot = ask(command={"type": "snapshot"})["result"]
        assert (beat["type"], beat["boot"], beat["seq"]) == ("heartbeat", snapshot["boot"], snapshot["seq"])
        reply = ask(id="p", who="a script", command={"type": "priority", "job": job, "priority": 7, "unknown": 1})
        assert (reply["id"], reply["status"], reply["result"]) == ("p", "ok", [job])
        news = []
        while not news or news[-1]["type"] != "job":
            news += [event for event in [json.loads(events.recv())] if event["type"] != "heartbeat"]
    assert [event["seq"] - snapshot["seq"] for event in news] == [1, 2]
    assert news[0]["line"]["text"] == "Priority set to 7 (a script)"
    assert news[1]["job"]["priority"] == 7


def test_a_retried_command_has_one_effect_even_across_a_restart(shared_deck, ask, job):
    before = shared_deck.client.job(job).budget.trials
    request = {"id": "extend-1", "command": {"type": "extend", "job": job, "trials": 10}}
    first = ask(**request)
    assert ask(**request) == first
    shared_deck.kill(shared_deck.daemon())
    shared_deck.client.ping()
    assert ask(**request) == first
    assert shared_deck.client.job(job).budget.trials == before + 10


def test_a_submit_sent_again_while_pending_makes_one_job(shared_deck, ask, dense):
    spec = {"model": {"path": str(dense)}, "engine": "autotvm", "paused": True}
    request = {"id": "submit-1", "command": {"type": "submit", "spec": spec}}
    assert ask(**request)["status"] == "pending"
    reply = until(lambda: (reply := ask(**request))["status"] != "pending" and reply)
    assert reply["result"]["name"] == "dense"
    assert [job.name for job in shared_deck.client.jobs()] == ["m", "dense"]


@pytest.mark.parametrize(
    ("frames", "code"),
    [
        ([b"\xff\x00"], "malformed"),
        ([b"[]"], "malformed"),
        ([b'{"v": 1, "id": "\xff", "command": {"type": "ping"}}'], "malformed"),
        ([b'{"v": 1, "id": "q", "command": ' + b"[" * 200_000], "malformed"),
        ([b'{"v": 1, "id": "q", "command": {"type": "dance"}}'], "malformed"),
        ([b'{"v": 1, "id": "q", "command": {"type": "priority", "job": 1, "priority": 99}}'], "malformed"),
        ([b'{"v": 1, "id": "q", "command": {"type": "get_build", "build": 99999999999999999999}}'], "malformed"),
        ([b"two", b"frames"], "malformed"),
        ([b" " * (messages.MAX_REQUEST_BYTES + 1)], "too_large"),
        ([b'{"v": 2, "id": "q", "command": {"type": "ping"}}'], "version"),
        ([b'{"v": 1, "id": "q", "command": {"type": "job", "job": "x\'; DROP TABLE jobs"}}'], "not_found"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_request_is_refused_and_the_daemon_goes_on(ask, frames, code):
    pid = ask(command={"type": "ping"})["result"]["pid"]
    assert ask(*frames)["error"]["code"] == code
    assert ask(command={"type": "ping"})["result"]["pid"] == pid


def test_a_client_that_never_reads_delays_no_one(shared_deck, ask, job):
    with open_socket(zmq.SUB, shared_deck.home.events, subscribe=b"", rcvhwm=1):
        for _ in range(3000):
            ask.socket.send(b'{"v": 1, "id": "q", "command": {"type": "snapshot"}}')
        for turn in range(300):
            shared_deck.client.set_priority(job, 1 + turn % 10)
        assert shared_deck.client.job(job).priority == 10


def test_the_specification_names_every_command_and_field():
    text = (ROOT / "docs" / "protocol.md").read_text()
    commands = typing.get_args(messages.Command)
    values = [each for each in vars(state).values() if isinstance(each, type) and issubclass(each, state.Value)]
    structs = [*commands, messages.Request, messages.Reply, messages.Event, messages.Problem, *values]
    names = {command.__struct_config__.tag for command in commands}
    names |= {field for struct in structs for field in struct.__struct_fields__}
    assert [name for name in sorted(names) if f"`{name}`" not in text] == []


def test_settings_that_are_too_deep_or_too_large_are_refused(ask, job):
    deep = json.loads("[" * 200 + "]" * 200)
    for value, said in ((deep, "too deeply"), ({f"k{at}": 1 for at in range(5000)}, "5,000 keys")):
        assert said in ask(command={"type": "set", "job": job, "settings": {"tags": value}})["error"]["message"]
