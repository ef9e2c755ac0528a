"""Settings that are too deep or too large, by every way in."""

import functools
import json

import pytest

from protocol import TunedeckError, load_job
from protocol.assignments import assignments
from protocol.bounds import require_bounded
from protocol.matrix import load_batch
from protocol.messages import Submit
from protocol.spec import ModelSpec, parse_input, shapes_of
from tuned.processes import runtimes
from tuned.processes.cluster import known

DOTTED = ".".join("a" * 3000)
NESTED = functools.reduce(lambda inner, _: {"a": inner}, range(3000), 1)
FILES = {
    "dotted": (f"graph.config.{DOTTED} = 1", "too deeply"),
    "quoted header": ("[" + " . ".join(['"a"'] * 3000) + "]", "too deeply"),
    "inline": ("graph.config = " + "{a = " * 100 + "1" + "}" * 100, "too deeply"),
    "matrix": ("[matrix]\n" + "".join(f"k{at} = {list(range(10))}\n" for at in range(5000)), "matrix has 5,000 keys"),
    "list": (f"tasks.only = {list(range(20_000))}", "tasks.only has 20,000 items"),
}


@pytest.mark.parametrize("name", FILES)
def test_a_job_file_is_refused(tmp_path, name):
    text, said = FILES[name]
    (tmp_path / "job.toml").write_text(f'model = "m.onnx"\n{text}')
    with pytest.raises(TunedeckError, match=said):
        load_batch([tmp_path / "job.toml"])


def test_typed_settings_and_those_of_the_python_api_are_refused():
    (endless := []).append(endless)
    for attempt in (
        lambda: assignments((f"config={{{DOTTED} = 1}}",)),
        lambda: load_job("m.onnx", config=NESTED),
        lambda: load_job("m.onnx", tags=endless),
        lambda: load_batch(["m.onnx"], {"config": [NESTED, NESTED]}),
    ):
        with pytest.raises(TunedeckError, match="too deeply"):
            attempt()
    with pytest.raises(TunedeckError, match="over 1,000,000,000 shapes"):
        shapes_of(ModelSpec(path="m.onnx", dims={f"k{at}": list(range(10)) for at in range(5000)}))
    with pytest.raises(TunedeckError, match="over 32 axes"):
        parse_input("x", [9] * 5000)


def test_dots_in_text_and_a_large_environment_are_no_fault(tmp_path):
    (tmp_path / "job.toml").write_text(f'model = "m.onnx"\nnote = "{DOTTED[:999]}"')
    spec = load_job(tmp_path / "job.toml")
    assert spec.note == DOTTED[:999]
    require_bounded(Submit(spec, env={f"V{at}": "" for at in range(5000)}))


def test_a_cluster_s_or_a_runtime_s_file_that_is_too_deep_counts_as_absent(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    for path in (runtimes.folder() / "deep.json", known._folder() / "deep/cluster.json"):
        path.parent.mkdir(parents=True)
        path.write_text(json.dumps({"name": "deep"})[:-1] + ', "a": ' + "[" * 100_000)
    assert ("deep" in runtimes.runtimes(), known.clusters()) == (False, {})
