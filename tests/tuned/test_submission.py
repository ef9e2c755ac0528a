"""Bad input gets one line that names the cause and the fix, and leaves nothing behind."""

import numpy as np
import pytest

from tests.support import models, torch_models


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")
    whole = models.mlp(folder / "mlp.onnx").read_bytes()
    models.mlp(folder / "dynamic.onnx", batch="N")
    models.single(folder / "det.onnx", "Det")
    (folder / "cut.onnx").write_bytes(whole[: len(whole) // 2])
    (folder / "empty.onnx").touch()
    for name in ("junk.pt", "junk.pt2", "model.h5"):
        (folder / name).write_text("version https://git-lfs")
    (folder / "typo.toml").write_text('model = "mlp.onnx"\nengin = "ansor"')
    (folder / "tuned.toml").write_text('model = "mlp.onnx"\nengine = "autotvm"\ngraph_tuner = true')
    (folder / "rules.toml").write_text('model = "mlp.onnx"\nengine = "ansor"\nsetup = "rules.py"')
    (folder / "rules.py").write_text("sketch_rules = [object()]")
    np.savez(folder / "short.npz", x=np.ones((2, 64)))
    np.savez(folder / "pickled.npz", x=np.array([{}]))
    (folder / "crash.py").write_text("import os\ndef make(): os.abort()")
    (folder / "lacking.py").write_text("import transformerz")
    (folder / "named.py").write_text("from os.path import join\ndef bert(): pass\ndef vit(): pass")
    optional = "class M(torch.nn.Module):\n  def forward(self, pixels=None, labels=None): pass"
    (folder / "optional.py").write_text(f"import torch\n{optional}\nmake = M")
    (folder / "makers.py").symlink_to(torch_models.__file__)
    return folder


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ("missing.onnx", "missing.onnx does not exist"),
        ("missing.toml", "No such file"),
        ("typo.toml", "Did you mean 'engine'?"),
        ("model.h5", "Use ONNX"),
        ("cut.onnx", "corrupt"),
        ("empty.onnx", "empty or corrupt"),
        ("junk.pt", "not a readable TorchScript"),
        pytest.param("junk.pt2", "not a readable torch.export", marks=pytest.mark.full),
        ("makers.py:raises", "ValueError: no weights here"),
        pytest.param(
            "named.py",
            "called make. Name one that returns the model: named.py:bert or named.py:vit.",
            marks=pytest.mark.full,
        ),
        pytest.param("lacking.py", "bin/python", marks=pytest.mark.full),
        pytest.param("optional.py", "It takes pixels, labels. Give those that you use", marks=pytest.mark.full),
        pytest.param("makers.py:not_a_model", "returned int", marks=pytest.mark.full),
        ("crash.py:make", "SIGABRT"),
        ("dynamic.onnx", "dynamic: N (in x). Give the sizes that you will run: --dim N=SIZE "),
        ("dynamic.onnx --dim M=4", "no dimension called 'M'. Its named ones are: N."),
        ("dynamic.onnx --dim N=1.5", "'1.5' is not a size"),
        ("dynamic.onnx --input x=999999999x64", "over the limit"),
        ("mlp.onnx --input z=1x64", "Its inputs are: x"),
        ("mlp.onnx --input x=1x64", "is 16x64 in the model"),
        ("mlp.onnx --input 1x64", "needs a name and a value"),
        ("det.onnx", "metaschedule cannot import Det"),
        ("det.onnx --engine ansor", "ansor cannot import Det"),
        (
            "mlp.onnx --engine ansor --runtime default",
            "lacks the engine ansor; it has metaschedule. Use --runtime tvm-0.19",
        ),
        ("mlp.onnx --runtime tvm-0.19", "lacks the engine metaschedule"),
        ("mlp.onnx --runtime nowhere", "There is no runtime 'nowhere'"),
        ("mlp.onnx --target nonsense", "does not accept the target"),
        pytest.param("mlp.onnx --target metal --engine autotvm", "runs through an RPC server", marks=pytest.mark.full),
        pytest.param("mlp.onnx --gpu 0 --engine autotvm", 'are for target = "cuda"', marks=pytest.mark.full),
        pytest.param("mlp.onnx --host llvm --engine autotvm", "goes with a GPU's target", marks=pytest.mark.full),
        ("mlp.onnx --target llvm_-mcpu=pentium9", "no CPU called 'pentium9'"),
        ("mlp.onnx --data short.npz", "is 16x64 in the model, so it cannot be 2x64"),
        ("mlp.onnx --data pickled.npz", "not an .npz file of plain arrays"),
        pytest.param("mlp.onnx --data missing.npz", "missing.npz does not exist", marks=pytest.mark.full),
        ("mlp.onnx --build-gain 100", "build.gain"),
        ("mlp.onnx --output hh", "no tensor called 'hh', so it cannot end there. Did you mean 'h'?"),
        ("mlp.onnx --tuner ga", "not for metaschedule"),
        ("mlp.onnx --engine ansor --recipe stock --precision bfloat16", "needs the default recipe"),
        pytest.param("tuned.toml --precision bfloat16", "layers, which graph_tuner rules out", marks=pytest.mark.full),
        pytest.param("rules.toml --precision bfloat16", "the set-up file's sketch_rules", marks=pytest.mark.full),
        ("mlp.onnx --threads 9999", "Use fewer"),
        ("mlp.onnx --time soon", "not a length of time"),
        ("mlp.onnx --priority 0", "priority: expected a whole number >= 1"),
        ("mlp.onnx --name 12", "cannot name a job"),
    ],
)
def test_refused_at_submit(shared_deck, files, command, said):
    pid = shared_deck.client.ping().pid
    model, *flags = command.split()
    assert said in shared_deck.refusal("submit", files / model, *(flag.replace("_", " ") for flag in flags), cwd=files)
    assert (shared_deck.client.ping().pid, shared_deck.client.jobs()) == (pid, [])
    assert {path.name for path in (*shared_deck.home.scratch.iterdir(), *shared_deck.home.jobs.iterdir())} <= {"code"}


def test_names_targets_and_threads(deck, dense):
    first = deck.client.submit(dense, paused=True, target="llvm -mcpu=generic -num-cores 64", threads=1)
    second = deck.client.submit(dense, paused=True, engine="autotvm", target={"kind": "llvm", "mcpu": "native"})
    assert (first.name, first.target["mcpu"], first.target["num-cores"]) == ("dense", "generic", 1)
    assert (second.name, second.budget.trials) == ("dense-2", 2000)
    assert second.target["mcpu"] not in ("native", "generic")
    assert "already a job called" in deck.refusal("submit", dense, "--name", "dense")
