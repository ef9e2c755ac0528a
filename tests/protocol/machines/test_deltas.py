"""What a bridge sends of a change, and the files that go with a model."""

import io

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from protocol import TunedeckError
from protocol.machines import companions, deltas, frames
from protocol.machines.far_files import inside
from protocol.state import Contest, Finding, Forecast
from tests.support import states

tasks = st.lists(
    st.fixed_dictionaries({"trials": st.integers(0, 2), "best_ms": st.none() | st.floats(1, 2)}), max_size=3
)
jobs = st.builds(
    lambda tasks, **fields: states.shown(*(states.task(at, **each) for at, each in enumerate(tasks)), **fields),
    tasks,
    forecast=st.sampled_from([None, Forecast(low_ms=1, high_ms=2)]),
    findings=st.sampled_from([[], [Finding(code="a", message="b", advice="c", actionable=False)]]),
    contests=st.sampled_from([[], [Contest(index=0, name="n", library="l", mode="compete", calls=1, replaces={1: 2})]]),
)


@given(st.lists(st.dictionaries(st.integers(1, 3), jobs), max_size=5), st.integers(1, 300))
def test_a_client_that_applies_every_update_has_the_daemon_s_jobs(history, piece):
    writer, reader = frames.Writer(stream := io.BytesIO()), frames.Reader(msgspec.msgpack.Decoder(frames.News))
    sent, held = {}, {}
    for now in ({number: replace(job, id=number) for number, job in each.items()} for each in history):
        start = stream.tell()
        writer.send(deltas.difference(sent, now))
        data, sent = stream.getvalue()[start:], now
        (update,) = [each for at in range(0, len(data), piece) for each in reader.feed(data[at : at + piece])]
        held = deltas.applied(held, update, "far")
        assert held == {number: replace(job, machine="far") for number, job in now.items()}


def test_one_more_trial_is_sent_as_just_that():
    job = states.shown(*map(states.task, range(50)))
    later = replace(job, trials=1, tasks=[states.task(0, trials=1), *job.tasks[1:]])
    assert deltas.difference({1: job}, {1: later}) == frames.Update(
        changed={1: {"trials": 1}}, tasks={1: {0: {"trials": 1}}}
    )


@pytest.mark.parametrize("name", ["../up", "/etc/x", "a/../../b"])
def test_no_name_from_the_other_side_leads_out_of_its_folder(tmp_path, name):
    with pytest.raises(TunedeckError):
        inside(tmp_path, name)


def test_a_model_takes_along_only_weights_within_its_folder(tmp_path):
    (folder := tmp_path / "model").mkdir()
    names = ["w" * 200, "../secret", str(tmp_path / "secret"), "missing"]
    for name in (*names[:2], "unnamed"):
        (folder / name).touch()
    lengths = (bytes([len(name)] if len(name) < 128 else [len(name) % 128 + 128, len(name) // 128]) for name in names)
    entries = (b"\n\x08location\x12" + length + name.encode() for length, name in zip(lengths, names, strict=True))
    (folder / "m.onnx").write_bytes(b"".join(entries))
    assert list(companions.files_for(folder / "m.onnx")) == ["m.onnx", "w" * 200]
