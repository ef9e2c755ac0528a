"""`tunedeck run` goes on only with the model that its folder has, whichever files hold the weights."""

import subprocess
import sys

import numpy as np
import onnx
import pytest

from tests.support import models
from tests.support.daemons import released_tree
from tests.support.deck import ROOT
from tests.support.intakes import python_with

UNTUNED = ("--threads", 1, "--set", "tune=false")
# Its table is loaded, and its head is random. No check input reads the table's last row.
TORCH = """
def make():
    import numpy as np, torch
    from scale import SCALE

    class Net(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.table = torch.nn.Embedding.from_pretrained(torch.from_numpy(np.load("weights.npy")))
            self.head = torch.nn.Linear(16, 8)

        def forward(self, ids):
            return self.head(self.table(ids.clamp(0, 9))) * SCALE

    return Net(), torch.arange(4)
"""
SAVES_ANEW = """
import numpy as np, tempfile, torch
from scale import SCALE

def make():
    table = torch.nn.Embedding.from_pretrained(torch.from_numpy(np.load("weights.npy")))
    net = torch.nn.Sequential(table, torch.nn.Linear(16, 8), torch.nn.LeakyReLU(SCALE))
    torch.jit.trace(net, torch.arange(4)).save(path := tempfile.mktemp(".pt", dir="."))
    return path
"""
WRITES_ONNX = """
import numpy as np
from tests.support.models import FLOAT, node, save

def make():
    nodes = [node("MatMul", ["x", "w"], ["h"]), node("Add", ["h", "b"], ["y"])]
    bias = np.random.default_rng().random(16, "float32")
    return save("m.onnx", nodes, {"x": (FLOAT, [4, 16])}, w=np.load("weights.npy"), b=bias)
"""
RELAX = """
import numpy as np
from scale import SCALE
from tvm import relax

def make():
    builder, x = relax.BlockBuilder(), relax.Var("x", relax.TensorType((4, 16), "float32"))
    with builder.function("main", [x]):
        with builder.dataflow():
            y = relax.op.matmul(x, relax.const(np.load("weights.npy"))) * relax.const(SCALE)
            y = builder.emit_output(y + relax.const(np.random.default_rng().random(16, "float32")))
        builder.emit_func_output(y)
    return builder.get()
"""
RELAY = """
import numpy as np
from scale import SCALE
from tvm import relay

def make():
    x = relay.var("x", shape=(4, 16))
    y = relay.nn.dense(x, relay.const(np.load("weights.npy"))) * relay.const(SCALE)
    return relay.Function([x], y + relay.const(np.random.rand(16).astype("float32")))
"""


def export(path, sign):
    model = onnx.load(models.dense(path))
    weight = model.graph.initializer[0]
    weight.CopyFrom(onnx.numpy_helper.from_array(sign * onnx.numpy_helper.to_array(weight), weight.name))
    path.with_name("weights.bin").unlink(missing_ok=True)
    onnx.save(model, path, save_as_external_data=True, location="weights.bin")
    return path


def train(folder, nudge=0.0, scale=2.0):
    weights = np.random.default_rng(1).standard_normal((16, 16), "float32")
    weights[-1, -1] += nudge
    np.save(folder / "weights.npy", weights)
    (folder / "scale.py").write_text(f"SCALE = {scale}\n")


def project(folder, source):
    folder.mkdir()
    train(folder)
    (folder / "model.py").write_text(source)
    return folder / "model.py"


@pytest.mark.full
def test_other_external_weights_are_refused(deck, tmp_path):
    model = export(tmp_path / "model.onnx", 1)
    job = deck.submit(model, engine="autotvm", paused=True)
    assert deck.client.check_model(job, deck.client.spec(job)) is None
    export(model, -1)
    assert deck.client.check_model(job, deck.client.spec(job)) == "its files have changed"


def test_a_function_is_told_by_what_it_loads_though_it_draws_random_numbers(deck, tmp_path):
    model = project(tmp_path / "project", WRITES_ONNX)
    deck.env["PYTHONPATH"] = str(ROOT)
    arguments = ("run", model, "-o", tmp_path / "out", "--engine", "autotvm", *UNTUNED)
    deck.cli(*arguments)
    train(model.parent, nudge=1e-3)
    assert "its weights differ" in deck.refusal(*arguments)
    train(model.parent)
    deck.cli(*arguments)


@pytest.mark.full
@pytest.mark.parametrize("kind", ["torch", "own python", "saves anew", "relax", "relay"])
def test_a_function_goes_on_with_random_weights_and_not_after_retraining(deck, tmp_path, kind):
    project(tmp_path / "first", {"saves anew": SAVES_ANEW, "relax": RELAX, "relay": RELAY}.get(kind, TORCH))
    flags = ["-o", tmp_path / "out", *UNTUNED, *(["--engine", "ansor"] if kind == "relay" else [])]
    if kind == "own python":
        flags += ["--python", python_with(tmp_path / "venv", "torch", "numpy")]
    first = deck.json("run", tmp_path / "first/model.py", *flags)
    folder = (tmp_path / "first").rename(tmp_path / "moved")
    assert deck.json("run", folder / "model.py", *flags)["build"] == first["build"]
    train(folder, nudge=1e-3)
    assert "for another model.py" in deck.refusal("run", folder / "model.py", *flags)
    train(folder, scale=3.0)
    assert "for another model.py" in deck.refusal("run", folder / "model.py", *flags)


@pytest.mark.full
def test_jobs_of_a_function_are_compared_only_if_their_weights_are_the_same(deck, tmp_path):
    model = project(tmp_path / "project", TORCH)
    jobs = [deck.submit(model, tune=False), deck.submit(model, tune=False, engine="ansor", recipe="stock")]
    train(model.parent, nudge=1)
    jobs.append(deck.submit(model, tune=False))
    compared = deck.client.compare(*(deck.done(job).id for job in jobs))
    assert [[job.id for job in each.jobs] for each in compared.models] == [jobs[:2], jobs[2:]]


@pytest.mark.full
def test_a_changed_module_of_the_set_up_file_and_a_model_that_never_was_are_refused(deck, dense, tmp_path):
    setup = project(tmp_path / "project", "import scale")
    flags = ["-o", tmp_path / "out", "--setup", setup, *UNTUNED]
    deck.cli("run", dense, *flags)
    assert "does not exist" in deck.refusal("run", tmp_path / "typo" / dense.name, *flags)
    dense.unlink()
    assert "goes on with its own copy" in deck.cli("run", dense, *flags).stderr
    train(setup.parent, scale=3.0)
    assert "for another model.py" in deck.refusal("run", dense, *flags)


@pytest.mark.full
@pytest.mark.parametrize("kind", ["onnx", "torch"])
def test_a_folder_of_the_release_goes_on_only_if_its_model_is_unchanged(deck, tmp_path, kind):
    model = export(tmp_path / "model.onnx", 1) if kind == "onnx" else project(tmp_path / "project", TORCH)
    arguments = ["run", model, "-o", out := tmp_path / "out", *map(str, UNTUNED)]
    released_tree(tree := tmp_path / "released", "535c2d7")
    forms = [["--with-runtime"], ["--wheel", "w"]] if kind == "onnx" else [[]]
    for form in forms:
        subprocess.run([sys.executable, "-m", "tunedeck", *arguments, *form], cwd=tree, env=deck.env, check=True)
    for _ in range(2):  # before its job is migrated, and after
        export(model, -1) if kind == "onnx" else train(model.parent, nudge=1e-3)
        assert f"for another {model.name}" in deck.refusal(*arguments)
        export(model, 1) if kind == "onnx" else train(model.parent)
        for form in forms:
            assert deck.json(*arguments, *form)["build"]["revision"] > 0
    assert len(list(out.glob("*.whl"))) == (kind == "onnx")
