import pytest

from protocol import TunedeckError, load_job
from protocol.jobfile import changed
from protocol.spec import InputSpec, parse_duration, parse_input
from tests.support.deck import ROOT

JOB = """\
name = "r\u00e9seau"
engine = "ansor"
[model]
path = "my models/net.onnx"
inputs = { x = [1, 3, 8, 8] }
[budget]
trials = 20
time = "8h"
"""


def load(tmp_path, content, **settings):
    path = tmp_path / "job.toml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_job(path, **settings)


def test_a_job_file_says_what_it_says_and_its_paths_are_relative_to_it(tmp_path):
    spec = load(tmp_path, JOB)
    assert (spec.name, spec.engine, spec.priority) == ("r\u00e9seau", "ansor", 5)
    assert (spec.budget.trials, spec.budget.time) == (20, "8h")
    assert spec.model.path == str(tmp_path / "my models" / "net.onnx")
    assert spec.model.inputs == {"x": [1, 3, 8, 8]}


@pytest.mark.parametrize(
    "saved",
    [
        JOB.encode("utf-8-sig"),
        JOB.encode("utf-16"),
        JOB.replace("\n", "\r\n"),
        JOB.replace("\n", "\r"),
        JOB.rstrip(),
        JOB.replace("ansor", "ANSOR"),
    ],
)
def test_files_as_people_save_them(tmp_path, saved):
    assert load(tmp_path, saved) == load(tmp_path, JOB)


def test_flags_override_the_file(tmp_path):
    spec = load(tmp_path, JOB, trials=3, name=None, inputs={"y": "2x2"})
    assert (spec.budget.trials, spec.budget.time, spec.name) == (3, "8h", "r\u00e9seau")
    assert list(spec.model.inputs) == ["x", "y"]


def test_a_home_directory_is_expanded(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", "/home/someone")
    assert load(tmp_path, 'model = "~/m.py:make"').model.path == "/home/someone/m.py:make"


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (JOB.replace("trials", "trails"), "unknown key 'budget.trails'. Did you mean 'budget.trials'?"),
        ("trials = 5\n" + JOB, "unknown key 'trials'. It belongs under [budget]"),
        (JOB + "priority = 3\n", "It belongs at the top"),
        ("zzz = 1\n" + JOB, "The keys here are model, name, group"),
        (JOB.replace("20", '"many"'), "budget.trials: expected a whole number, got text"),
        (JOB.replace("20", "0"), "budget.trials: expected a whole number >= 1"),
        ("priority = 11\n" + JOB, "priority: expected a whole number <= 10"),
        (JOB.replace("ansor", "tvm"), "engine must be one of ansor, autotvm, metaschedule"),
        (JOB.replace("[1, 3, 8, 8]", "{ shap = [1] }"), "Did you mean"),
        ("[model]\n", "'model.path' is missing"),
        ("", "names no model"),
        ("name = \u201cx\u201d", "not valid TOML"),
        (JOB.encode("latin-1"), "not UTF-8 at line 1"),
        pytest.param("#" * 300_000, "over 256 KiB", id="large"),
        pytest.param("a = " + "[" * 100_000, "nested too deeply", id="deep"),
    ],
)
def test_a_bad_job_file_is_told_its_fault(tmp_path, content, said):
    with pytest.raises(TunedeckError) as caught:
        load(tmp_path, content)
    assert said in str(caught.value)
    assert "job.toml" in str(caught.value)


@pytest.mark.parametrize(
    ("text", "seconds"), [("8h", 28800), ("8 H", 28800), ("1h30m", 5400), ("2 days", 172800), ("90", 90), (1.5, 1.5)]
)
def test_durations(text, seconds):
    assert parse_duration(text) == seconds


@pytest.mark.parametrize("text", ["", "soon", "-1h", "0s", "8 months", "5ms", "1h30", "inf"])
def test_bad_durations(text):
    with pytest.raises(TunedeckError, match="not a length of time"):
        parse_duration(text)


@pytest.mark.parametrize("text", ["1x128:int64", "1,128:INT64", "[1, 128]:int64"])
def test_inputs_as_text(text):
    assert parse_input("ids", text) == InputSpec(shape=[1, 128], dtype="int64")


@pytest.mark.parametrize("given", ["1x-1", "1.5x3", "Nx3", "", "1x3:float33", InputSpec(range=(3, 3))])
def test_bad_inputs(given):
    with pytest.raises(TunedeckError, match="Input ids"):
        parse_input("ids", given)


@pytest.mark.parametrize("path", sorted((ROOT / "examples").glob("*.toml")), ids=lambda path: path.name)
def test_the_examples_load(path):
    assert (ROOT / load_job(path).model.path.partition(":")[0]).is_file()


def test_a_path_above_a_linked_folder_is_found_as_the_system_finds_it(tmp_path):
    (tmp_path / "real/jobs").mkdir(parents=True)
    (tmp_path / "real/model.onnx").touch()
    (tmp_path / "real/jobs/job.toml").write_text('model = "../model.onnx"')
    (tmp_path / "link").symlink_to("real/jobs")
    assert (tmp_path / "real/model.onnx").samefile(load_job(tmp_path / "link/job.toml").model.path)


def test_the_python_is_found_like_a_program_and_its_link_is_kept(tmp_path, monkeypatch):
    (python := tmp_path / "env" / "bin" / "python").parent.mkdir(parents=True)
    python.symlink_to("/bin/sh")
    job = '[model]\npath = "model.py:make"\npython = "{}"'
    assert load(tmp_path, job.format("env/bin/python")).model.python == str(python)
    monkeypatch.chdir(tmp_path / "env")
    assert load(tmp_path, job.format("other"), python="bin/python").model.python == str(python)
    monkeypatch.setenv("PATH", "bin")
    assert load(tmp_path, job.format("python")).model.python == str(python)


def test_the_cuda_compiler_is_one_of_two(tmp_path):
    assert load(tmp_path, JOB).cuda_compiler is None
    assert load(tmp_path, 'cuda_compiler = "NVRTC"\n' + JOB).cuda_compiler == "nvrtc"
    with pytest.raises(TunedeckError, match="one of nvcc, nvrtc"):
        load(tmp_path, JOB, cuda_compiler="clang")


def test_a_saved_model_in_place_of_a_function_drops_its_python():
    job = load_job("/model.py:make", python="/env/bin/python")
    assert changed(job, {"model.path": "/jobs/1/model.onnx"}).model.python is None
    for kept in ({"model.path": "/other.py:make"}, {"model.path": "/other.py"}, {"priority": 3}):
        assert changed(job, kept).model.python == "/env/bin/python"
