"""`submit model.py:make --python PATH`."""

import json

import numpy as np
import onnxruntime
import pytest

from tests.support import torch_models
from tests.support.deck import ENGINES
from tests.support.intakes import intake, python_with
from tuned.intake.torch_exports import save_onnx
from tuned.wire.errors import Refusal

MAKERS = torch_models.__file__
MODEL = """
import importlib.util, torch
from only_theirs import FACTOR

assert not any(importlib.util.find_spec(name) for name in ("onnx", "onnxruntime", "onnxscript", "tvm", "msgspec"))

class Model(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.embed, self.head = torch.nn.Embedding(40, 16), torch.nn.Linear(16, 8)

    def forward(self, ids):
        return self.head(self.embed(ids)) * FACTOR

def make():
    return Model(), torch.zeros(2, 6, dtype=torch.int64)
"""
# Provokes the fault of a torch whose programs ours cannot open.
LATER_TORCH = f"""
import pathlib, runpy, torch
torch.export.save = lambda program, path: pathlib.Path(path).write_text("a later format")
globals().update(runpy.run_path({MAKERS!r}))
"""


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    python = python_with(tmp_path_factory.mktemp("venv"), "torch", "numpy")
    (next(python.parents[1].glob("lib/*/site-packages")) / "only_theirs.py").write_text("FACTOR = 3")
    return python


def arrays(path):
    return list(np.load(path).values())


def agrees_with_onnx(folder):
    session = onnxruntime.InferenceSession(folder / "model.onnx")
    feed = dict(zip((each.name for each in session.get_inputs()), arrays(folder / "inputs.npz"), strict=True))
    return np.allclose(session.run(None, feed)[0], arrays(folder / "outputs.npz")[0], atol=1e-5)


@pytest.mark.full
@pytest.mark.parametrize("engine", ENGINES)
def test_a_model_that_only_their_python_can_make_is_tuned(shared_deck, python, tmp_path, engine):
    (tmp_path / "model.py").write_text(MODEL)
    (tmp_path / "env").symlink_to(python.parents[1])
    flags = ["--python", "env/bin/python", "--engine", engine, "--trials", 2]
    submitted = shared_deck.cli("submit", "model.py:make", *flags, "--json", cwd=tmp_path)
    job = shared_deck.done(json.loads(submitted.stdout)["id"])
    assert (job.framework, job.build.verified) == ("torch", True)
    assert job.framework_ms > 0
    folder = shared_deck.home.jobs / str(job.id)
    assert 1 < arrays(folder / "inputs.npz")[0].max() < 40  # the table's size came back from our Python
    assert (folder / "model.pt2").exists() == (engine == "metaschedule")
    assert "Going through" not in shared_deck.log(job.id)


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ("env/bin/python", "env/bin/python does not exist"),
        ("python9", "no program called 'python9' on the PATH"),
        ("./", "is a folder"),
        ("./model.py", "is not a program"),
        ("./text", "as a Python: Exec format error"),
        ("true", "is not a Python"),
        ("./old", "is Python 3.9. Use 3.10 or later"),
        ("bare/bin/python", "bare/bin/python -m pip install numpy"),
    ],
)
def test_a_wrong_python_is_refused(shared_deck, tmp_path, given, said):
    (tmp_path / "model.py").write_text(MODEL)
    for name, text in (("text", "words"), ("old", "#!/bin/sh\necho Python 3.9.18")):
        (tmp_path / name).write_text(text)
        (tmp_path / name).chmod(0o755)
    python_with(tmp_path / "bare")
    assert said in shared_deck.refusal("submit", "model.py", "--python", given, cwd=tmp_path)


def test_it_is_only_for_a_function_that_runs_outside_the_runtime(shared_deck, python, dense, tmp_path):
    assert "dense.onnx is a saved model" in shared_deck.refusal("submit", dense, "--python", python)
    (tmp_path / "kernel.py").write_text("import tvm")
    assert "runs in the job's runtime" in shared_deck.refusal("submit", tmp_path / "kernel.py", "--python", python)


def test_what_their_python_lacks_is_named(tmp_path, dense):
    python = python_with(tmp_path / "venv", "numpy")
    (path := tmp_path / "model.py").write_text(f"def file(): return {str(dense)!r}\ndef module(): import torch")
    with intake(tmp_path, python) as theirs:
        with pytest.raises(Refusal, match=f"{python} -m pip install onnx onnxruntime"):
            theirs.load(f"{path}:file")
        with pytest.raises(Refusal, match=f"No module named 'torch'. It runs in {python}: install that there"):
            theirs.load(f"{path}:module")


@pytest.mark.full
def test_our_torch_makes_onnx_of_a_program_when_theirs_lacks_onnxscript(python, tmp_path):
    with intake(tmp_path, python) as theirs:
        theirs.load(f"{MAKERS}:exported")
        assert agrees_with_onnx(theirs.folder)
        assert not (theirs.folder / "model.pt2").exists()


@pytest.mark.full
def test_a_program_that_our_torch_cannot_open_gives_way_to_onnx(python, tmp_path):
    (path := tmp_path / "later.py").write_text(LATER_TORCH)
    with intake(tmp_path, python) as theirs:
        theirs.load(f"{path}:make", imports_torch=True)
        assert agrees_with_onnx(theirs.folder)
        assert not (theirs.folder / "model.pt2").exists()
        with pytest.raises(Refusal, match=f"{python} -m pip install onnx onnxscript"):
            theirs.load(f"{path}:exported", imports_torch=True)


@pytest.mark.full
def test_an_operator_that_the_engine_lacks_is_refused_across_the_two(python, tmp_path):
    with intake(tmp_path, python) as theirs, pytest.raises(Refusal, match=r"cannot import .*Gather"):
        theirs.load(f"{MAKERS}:make", operators=[])


def test_a_torch_with_only_the_tracing_exporter_is_asked_for_the_module(tmp_path, monkeypatch):
    monkeypatch.setattr("torch.onnx.export", lambda model, args, f, **options: None)
    with pytest.raises(Refusal, match="Return the module itself"):
        save_onnx(torch_models.exported(), ["x"], tmp_path / "model.onnx")


def test_the_pid_is_pythons_own_behind_a_script(python, tmp_path):
    (script := tmp_path / "wrapper").write_text(f'#!/bin/bash\n{python} "$@" &\necho $! > {tmp_path}/pid\nwait')
    script.chmod(0o755)
    with intake(tmp_path, script) as theirs:
        assert theirs.call("pid") == int((tmp_path / "pid").read_text())
