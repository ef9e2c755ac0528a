"""Models that were saved or made on CUDA. The files are real ones, with each device in them rewritten."""

import io
import struct
import zipfile

import numpy as np
import pytest
import torch

from tests.support import torch_models
from tests.support.intakes import intake
from tuned.intake.torch_archive import load_on_cpu
from tuned.intake.torch_devices import moved
from tuned.wire.errors import Refusal

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::torch.jit.TracerWarning")
without_cuda = pytest.mark.skipif(torch.backends.cuda.is_built(), reason="this torch has CUDA")


def on_cuda(archive):
    """The bytes of one of torch's archives as they would be had it been saved on cuda:0."""
    out = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(archive)) as old, zipfile.ZipFile(out, "w") as new:
        for name in old.namelist():
            content = old.read(name)
            if name.endswith(".json"):
                content = content.replace(b'{"type": "cpu", "index": null}', b'{"type": "cuda", "index": 0}')
            elif name.endswith(".py"):
                content = content.replace(b'torch.device("cpu")', b'torch.device("cuda:0")')
            elif name.endswith(".pkl"):
                content = content.replace(pickled("cpu"), pickled("cuda:0"))
            elif name.endswith(".pt") and content:
                content = on_cuda(content)
            new.writestr(name, content)
    return out.getvalue()


def pickled(text):
    return b"X" + struct.pack("<I", len(text)) + text.encode()


def saved_on_cuda(path):
    module, examples = torch_models.positions()
    if path.suffix == ".pt2":
        torch.export.save(torch.export.export(module, examples), path)
    else:
        torch.jit.trace(module, examples).save(path)
    path.write_bytes(on_cuda(path.read_bytes()))
    return module


@pytest.fixture(scope="module")
def ours(tmp_path_factory):
    with intake(tmp_path_factory.mktemp("intake")) as ours:
        yield ours


@without_cuda
def test_a_program_opens_though_torch_alone_cannot_open_it(tmp_path):
    module = saved_on_cuda(path := tmp_path / "m.pt2")
    with pytest.raises((AssertionError, RuntimeError)):
        torch.export.load(path)
    program = load_on_cpu(path)
    (x,), _ = program.example_inputs
    assert torch.equal(program.module()(x), module(x))

    torch.save(x, tmp_path / "x.pt")
    with pytest.raises(RuntimeError, match="on a CUDA device"):  # torch.load is as it was
        torch.load(io.BytesIO(on_cuda((tmp_path / "x.pt").read_bytes())))


@pytest.mark.parametrize("name", ["m.pt", "maker.py", pytest.param("m.pt2", marks=pytest.mark.full)])
def test_a_file_saved_on_cuda_gives_the_models_outputs(ours, tmp_path, name):
    module = saved_on_cuda(tmp_path / name.replace("maker.py", "m.pt"))
    (tmp_path / "maker.py").write_text(
        "import torch\ndef make(): return torch.jit.load('m.pt', 'cpu'), torch.randn(2, 8)"
    )
    ours.load(f"{tmp_path / name}:make" if name == "maker.py" else tmp_path / name)
    x, output = (np.load(ours.folder / f"{each}.npz")["arr_0"] for each in ("inputs", "outputs"))
    assert np.allclose(output, module(torch.from_numpy(x)).detach().numpy())


def test_devices_that_a_module_remembers_are_moved_with_it():
    module, (x,) = torch_models.positions()
    expected = module(x)
    module[0].device, module[0].device_name = torch.device("cuda:1"), "cuda:1"
    assert torch.equal(moved(module, "cpu")(x), expected)


def test_a_module_that_was_spread_over_gpus_runs_on_one_device():
    module, (x,) = torch_models.positions()
    expected, spread = module(x), torch.nn.DataParallel(module)
    spread.device_ids, spread.src_device_obj = [0, 1], torch.device("cuda:0")  # as on a machine with two
    assert torch.equal(moved(spread, "cpu")(x), expected)


@pytest.mark.parametrize("kind", ["module", "program"])
def test_every_tensor_is_reached(kind):
    """`meta` holds no data, so this shows only where things end up."""
    module, (x,) = torch_models.positions()
    module = torch.export.export(module, (x,)).module() if kind == "program" else module
    assert moved(module, "meta")(x.to("meta")).is_meta
    kept = [value for each in module.modules() for value in vars(each).values() if torch.is_tensor(value)]
    assert kept
    assert all(tensor.is_meta for tensor in (*kept, *module.state_dict().values()))


@without_cuda
@pytest.mark.parametrize("body", ["torch.nn.ReLU(), torch.ones(2).cuda()", "torch.load('weights.pt')"])
def test_a_function_that_needs_cuda_is_pointed_to_another_python(ours, tmp_path, body):
    torch.save(torch.ones(2), weights := tmp_path / "weights.pt")
    weights.write_bytes(on_cuda(weights.read_bytes()))
    (path := tmp_path / "model.py").write_text(f"import torch\ndef make(): return {body}")
    with pytest.raises(Refusal, match=r"line 2.* has none. Name a Python whose torch has CUDA with --python"):
        ours.load(f"{path}:make")


def test_cuda_in_forward_is_not_blamed_on_shapes(ours, tmp_path):
    forward = "class M(torch.nn.Module):\n  def forward(self, x): return x + torch.ones(2).cuda()"
    (path := tmp_path / "model.py").write_text(f"import torch\n{forward}\ndef make(): return M(), torch.ones(2)")
    with pytest.raises(Refusal, match="take its device from its input"):
        ours.load(f"{path}:make")
