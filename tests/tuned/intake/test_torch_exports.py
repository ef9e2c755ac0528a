"""A torch model's export means what the model means on every input, or the model is refused."""

import numpy as np
import onnx
import pytest
import torch
from torch.nn import functional

from tests.support import front_door, models
from tests.support import hard_torch_models as hard
from tests.support.deck import ENGINES
from tests.support.intakes import intake, python_with
from tuned.intake import torch_dims
from tuned.intake.inputs import Declared
from tuned.intake.onnx_runs import outputs_of
from tuned.wire.errors import Refusal
from tuned.worker.measure import references

pytestmark = pytest.mark.filterwarnings("ignore")
full = pytest.mark.full
DOUBLE = onnx.TensorProto.DOUBLE
SAVERS = {
    "script": lambda module, examples, path: torch.jit.script(module).save(path),
    "trace": lambda module, examples, path: torch.jit.trace(module, examples, check_trace=False).save(path),
    "program": lambda module, examples, path: torch.export.save(torch.export.export(module, examples), path),
}


@pytest.fixture(autouse=True)
def as_in_a_new_process():
    torch.manual_seed(0)
    yield
    torch.set_grad_enabled(True)


def made(name, folder, engine="metaschedule"):
    return front_door.take_in(hard.FILE, folder / "job", engine, function=name)


def saved(form, module, examples, folder, engine="metaschedule"):
    folder.mkdir(exist_ok=True)
    SAVERS[form](module, examples, path := folder / ("m.pt2" if form == "program" else "m.pt"))
    names = {"x": examples[0], "mask": examples[-1]} if examples[1:] else {"x": examples[0]}
    inputs = {name: {"shape": list(each.shape), "dtype": each.numpy().dtype.name} for name, each in names.items()}
    return front_door.take_in(path, folder / "job", engine, inputs={} if form == "program" else inputs)


def agrees_far_from_the_example(folder, module):
    x = torch.randn(4, 8) * 100
    ((found,),) = outputs_of(folder / "normal.onnx", ["x"], [[x.numpy()]], 1)
    return np.allclose(found, module(x).detach().numpy(), atol=1e-3)


@pytest.mark.parametrize("name", hard.STATEFUL)
def test_a_module_with_state_is_refused_by_name(tmp_path, name):
    with pytest.raises(Refusal, match=hard.STATEFUL[name]):
        made(name, tmp_path)


@pytest.mark.parametrize("form", SAVERS)
def test_so_is_a_saved_one(tmp_path, form):
    with pytest.raises(Refusal, match="changes its buffer last"):
        saved(form, hard.Streaming(), (hard.zeros(),), tmp_path)


def test_and_a_script_that_remembers_only_in_a_branch_that_the_example_does_not_take(tmp_path):
    with pytest.raises(Refusal, match="changes its attribute alarms"):
        saved("script", hard.RarelyRemembers(), (hard.zeros(),), tmp_path)


@pytest.mark.parametrize("form", ["trace", "program"])
@pytest.mark.parametrize("layer", [torch.nn.BatchNorm1d(8), torch.nn.Dropout()], ids=["norm", "dropout"])
def test_a_model_that_was_saved_in_training_mode_is_refused(tmp_path, form, layer):
    with pytest.raises(Refusal, match=r"(?i)call eval\(\) before you save it"):
        saved(form, layer, (torch.randn(4, 8),), tmp_path)


QUICK = ("caches_a_table", "writes_through_views", "asserts", "writes_to_its_input")


@pytest.mark.parametrize("name", [pytest.param(name, marks=[] if name in QUICK else full) for name in hard.HARMLESS])
def test_what_is_harmless_is_exported_rightly(tmp_path, name):
    notes = made(name, tmp_path)["notes"]
    assert agrees_far_from_the_example(tmp_path / "job", getattr(hard, name)()[0])
    assert "NonZero" not in {node.op_type for node in onnx.load(tmp_path / "job/normal.onnx").graph.node}
    assert ["writes to its input x" in each for each in notes] == [True] * (name == "writes_to_its_input")


@pytest.mark.parametrize("name", hard.FROZEN)
def test_a_trace_that_would_freeze_the_data_is_refused(tmp_path, name):
    with pytest.raises(Refusal, match=r"hard_torch_models.py:\d+, the model's Python code uses a value"):
        made(name, tmp_path)


@pytest.mark.parametrize(
    ("form", "kind"),
    [("script", hard.ClampsAView), pytest.param("trace", hard.ClampsAView, marks=full), ("script", hard.Branches)],
)
def test_a_script_keeps_its_writes_and_its_branches(tmp_path, form, kind):
    saved(form, kind(), (hard.zeros(),), tmp_path)
    assert agrees_far_from_the_example(tmp_path / "job", kind())


def test_a_script_that_neither_exporter_gets_right_is_refused(tmp_path):
    with pytest.raises(Refusal, match="writes to a tensor through a view"):
        saved("script", hard.BranchesAndClampsAView(), (hard.zeros(),), tmp_path)


@full
def test_the_users_own_torch_is_held_to_the_same(tmp_path):
    with intake(tmp_path, python_with(tmp_path / "venv", "torch", "numpy")) as theirs:
        for name, said in (("rebinds", "buffer last"), ("branches", "depends on its inputs")):
            with pytest.raises(Refusal, match=said):
                theirs.load(f"{hard.FILE}:{name}")
        for name in ("writes_through_views", "asserts"):
            theirs.load(f"{hard.FILE}:{name}", normalizes=True)
            assert agrees_far_from_the_example(theirs.folder, getattr(hard, name)()[0])


def taken_in(name, form, folder, engine):
    if form == "module":
        return made(name, folder, engine)
    module, examples = getattr(hard, name)()
    return saved(form, module.eval(), examples if isinstance(examples, tuple) else (examples,), folder, engine)


def forms_and_engines(*quick):
    pairs = [("module", engine) for engine in ENGINES] + [(form, "metaschedule") for form in SAVERS]
    return [pytest.param(*pair, marks=[] if pair in quick else full) for pair in pairs]


@pytest.mark.parametrize(("form", "engine"), forms_and_engines(("module", "metaschedule"), ("trace", "metaschedule")))
def test_a_query_that_sees_no_key_gives_zeros_and_nan_stays_nan(tmp_path, monkeypatch, form, engine):
    monkeypatch.setenv("IN_LAYERS", "1" if engine == "metaschedule" else "")
    monkeypatch.setenv("WITH_TASKS", "1")
    assert taken_in("masked_attention", form, tmp_path, engine)["notes"] == []
    module, (x, mask) = hard.masked_attention()
    mask[0, :7] = 0
    x[1, 0, 3] = torch.nan
    outputs = [each.detach().numpy() for each in module(x, mask)]
    assert all(not each[0, :, :7].any() and np.isnan(each[1]).all() for each in outputs)
    references.save(tmp_path / "job/unseen", [references.Reference([x.numpy(), mask.numpy()], outputs)])
    (result,) = front_door.built(engine, [tmp_path / "job"])
    assert (result["fault"], result["unseen"]) == (None, None)
    assert any(label.startswith("attention") for label, _ in result["tasks"]) == (engine == "metaschedule")


def test_a_mask_that_hides_nothing_is_left_out(tmp_path):
    made("attends_to_everything", tmp_path)
    assert "Where" not in {node.op_type for node in onnx.load(tmp_path / "job/normal.onnx").graph.node}


@pytest.mark.parametrize(("form", "engine"), forms_and_engines(("module", "metaschedule")))
def test_float64_keeps_its_digits(tmp_path, monkeypatch, form, engine):
    monkeypatch.setenv("UNSEEN_TOLERANCE", "1e-12")
    assert taken_in("doubles", form, tmp_path, engine)["notes"] == []
    (known, *_) = references.load(folder := tmp_path / "job")
    references.save(folder / "unseen", [references.Reference(known.inputs, known.outputs)])
    (result,) = front_door.built(engine, [folder])
    assert (result["fault"], result["unseen"]) == (None, None)


@pytest.mark.parametrize("engine", ["metaschedule", pytest.param("autotvm", marks=full)])
def test_so_does_an_onnx_file_that_onnx_runtime_cannot_run(tmp_path, monkeypatch, engine):
    monkeypatch.setenv("UNSEEN_TOLERANCE", "1e-12")
    conv = torch.nn.Conv2d(3, 4, 3, bias=False).double()
    nodes = [models.node("Conv", ["x", "w"], ["a"]), models.node("Erf", ["a"], ["b"])]
    nodes += [
        models.node("Elu", ["b"], ["c"], alpha=0.5),
        models.node("LayerNormalization", ["c", "gain"], ["y"], epsilon=0.25),
    ]
    x = torch.randn(1, 3, 8, 8, dtype=torch.float64)
    weights = {"w": conv.weight.detach().numpy(), "gain": np.ones(6)}
    path = models.save(tmp_path / "m.onnx", nodes, {"x": (DOUBLE, list(x.shape))}, (DOUBLE, None), **weights)
    (note,) = front_door.take_in(path, folder := tmp_path / "job", engine)["notes"]
    assert "timed in numpy" in note
    y = functional.layer_norm(functional.elu(conv(x).erf(), 0.5), [6], eps=0.25)
    references.save(folder / "unseen", [references.Reference([x.numpy()], [y.detach().numpy()])])
    (result,) = front_door.built(engine, [folder])
    assert (result["fault"], result["unseen"]) == (None, None)


@pytest.mark.parametrize(
    ("given", "dims", "names"),
    [
        ({}, [], ["batch", "s18", "s7 + 1"]),
        ({}, ["rows", "columns", "batch"], ["batch", "rows", "columns + 1"]),
        ({}, ["width", "height"], ["batch", "height", "width + 1"]),
        ({}, ["s3", "s7", "seq"], ["s3", "seq", "s7 + 1"]),
        ({"y": {"shape": ["seq", "n"]}}, ["seq", "n", "m"], ["n", "seq", "m + 1"]),
    ],
)
def test_a_program_s_symbols_take_the_job_s_names(given, dims, names):
    declared = [Declared("x", ["s3", "s18", "s7 + 1"]), Declared("y", ["s18", "s3"])]
    assert torch_dims.named(declared, {}, given, dims)[0].shape == names


def test_a_saved_program_is_given_its_sizes_by_name(tmp_path):
    torch.export.save(hard.open_program(), path := tmp_path / "m.pt2")
    described = front_door.take_in(path, tmp_path / "job", "metaschedule", dims={"seq": 7, "batch": 3})
    assert [each["shape"] for each in described["inputs"]] == [[3, 7, 8]]


def test_a_program_that_was_not_saved_has_its_author_s_names(tmp_path):
    with pytest.raises(Refusal, match="--dim rows=SIZE --dim tokens=SIZE"):
        made("open_program", tmp_path)


def test_without_a_normal_form_relay_gets_a_trace_if_that_is_right(tmp_path):
    def stored(name, body):
        (path := tmp_path / f"{name}.py").write_text(
            f"import torch\nclass Net(torch.nn.Module):\n    def forward(self, x):\n        {body}\n"
            "def make():\n    return Net(), torch.randn(2, 3, 4)\n"
        )
        front_door.take_in(path, tmp_path / name, "ansor", function="make", normalizes=False)
        return onnx.load(tmp_path / name / "model.onnx").opset_import[0].version

    assert stored("mean", "return x.mean((1, 2))") == 17  # Relay reads only one of a later ReduceMean's axes
    assert stored("view", "y = x + 1; y.view(-1).mul_(2); return y") == 18
