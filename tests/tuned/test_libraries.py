"""Offloading and competing, end to end with OpenBLAS."""

import json
from pathlib import Path

import pytest

from tests.support import models
from tests.support.deck import ENGINES, codes, engines


def sources(build):
    return sorted(kernel.library or kernel.source for kernel in build.kernels)


def products(path):
    """A flipped product, one of batches, and one that is large enough for two threads."""
    nodes = [
        models.node("Gemm", ["x", "a"], ["h"], transB=1),
        models.node("Reshape", ["h", "split"], ["s"]),
        models.node("MatMul", ["s", "b"], ["p"]),
        models.node("Softmax", ["p"], ["y"], axis=-1),
    ]
    split = models.np.array([3, 11, 130])
    return models.save(path, nodes, {"x": (models.FLOAT, [33, 70])}, a=(130, 70), b=(3, 130, 40), split=split)


@pytest.mark.full
@pytest.mark.parametrize("engine", ENGINES)
def test_what_is_offloaded_is_not_tuned(deck, two_cores, tmp_path, engine):
    model = products(tmp_path / "products.onnx")
    job = deck.done(deck.submit(model, engine=engine, trials=2, libraries=["OpenBLAS:offload"]))
    assert not any(word in task.label for task in job.tasks for word in ("dense", "matmul"))
    build = deck.client.get_build(job.build.id)
    assert build.verified
    assert "tuned_unusable" not in codes(build)
    assert sources(build).count("openblas") == 2
    assert [(each.winner, each.library_ms > 0) for each in build.contests] == [("library", True)] * 2
    assert [kernel.ms > 0 for kernel in build.kernels if kernel.library] == [True, True]


@pytest.mark.parametrize("engine", engines("metaschedule"))
def test_the_faster_side_gets_each_subgraph_and_the_build_says_so(deck, tmp_path, engine):
    job = deck.done(deck.submit(models.mlp(tmp_path / "mlp.onnx"), engine=engine, trials=8, libraries=["openblas"]))
    build = deck.client.build(job.id, tuned=True, wait=True)
    assert build.verified
    assert len(build.contests) == 2
    for each in build.contests:
        assert each.winner == ("library" if each.library_ms < each.tuned_ms else "tuned")
    assert any(each.leaves for each in build.contests) == (
        engine == "metaschedule"
    )  # the relu, which only MetaSchedule has a task for
    assert sources(build).count("openblas") == sum(each.winner == "library" for each in build.contests)
    assert "(openblas " in deck.cli("builds", job.id).stdout
    assert len(json.loads(Path(build.path, "manifest.json").read_text())["contests"]) == 2


COPIER = '''
import tvm
from tvm import relax
from tvm.relax.dpl import is_op, wildcard

C = """#include <string.h>
#include <tvm/ffi/c_api.h>
static void* data(TVMFFIAny arg) {
  return ((DLTensor*)((char*)arg.v_ptr + (arg.type_index == kTVMFFITensor ? sizeof(TVMFFIObject) : 0)))->data;
}
extern "C" TVM_FFI_DLL_EXPORT int __tvm_ffi_%s(void*, const TVMFFIAny* args, int32_t, TVMFFIAny*) {
  return memcpy(data(args[2]), data(args[0]), 16 * 64 * 4), 0;
}"""


@tvm.register_global_func("relax.ext.copier")
def generate(functions, options, constants):
    names = [str(function.attrs["global_symbol"]) for function in functions]
    return [tvm.get_global_func("runtime.CSourceModuleCreate")(C % name, "cc", [name], []) for name in names]


def partition(module):
    patterns = [("copier.matmul", is_op("relax.matmul")(wildcard(), wildcard()))]
    return relax.transform.FuseOpsByPattern(patterns, bind_constants=False, annotate_codegen=True)(module)
'''


@pytest.fixture
def copier_job(tmp_path):
    """A user's own library, which is very fast, and right if the weights are the identity."""
    (tmp_path / "copier.py").write_text(COPIER)
    (tmp_path / "job.toml").write_text('model = "dense.onnx"\nlibraries = ["copier.py:partition"]\n')
    return tmp_path / "job.toml"


@pytest.mark.full
def test_a_task_that_a_library_wins_by_far_gets_no_more_trials(deck, copier_job, tmp_path):
    nodes, identity = [models.node("MatMul", ["x", "a"], ["y"])], models.np.eye(64, dtype="float32")
    models.save(tmp_path / "dense.onnx", nodes, {"x": (models.FLOAT, [16, 64])}, a=identity)
    # A product spreads a NaN along its row and a copy does not, which only the stock recipe lets pass.
    job = deck.done(deck.submit(copier_job, trials=1000, recipe="stock"))
    assert (job.end_reason, job.tasks[0].state, job.contests[0].winner) == ("outdone", "outdone", "library")
    assert job.trials >= 128
    assert sources(deck.client.get_build(job.build.id)) == ["copier"]


@pytest.mark.full
@pytest.mark.parametrize("copied", ["16 * 64 * 4", "0"], ids=["a wrong answer", "none"])
def test_a_library_that_does_not_give_the_right_answer_loses(deck, copier_job, dense, copied):
    copier_job.with_name("copier.py").write_text(COPIER.replace("16 * 64 * 4", copied))
    job = deck.done(deck.submit(copier_job, trials=2))
    assert (job.contests[0].winner, job.build.verified) == ("tuned", True)
    assert "gave a wrong answer" in job.contests[0].error


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--library", "cudnnn"], "There is no library 'cudnnn'. Use openblas, cublas"),
        (["--library", "openblas", "--library", "openblas:offload"], "listed twice"),
        (["--library", "absent.py:partition"], "absent.py does not exist"),
        (["--library", "cudnn", "--engine", "ansor"], "cudnn is for cuda targets"),
        *(
            pytest.param(
                ["--library", name, "--target", "cuda -arch=sm_75", "--tracker", "127.0.0.1:1", "--key", "k"],
                f"built without {name}. Build TVM with USE_",
                marks=pytest.mark.full,
            )
            for name in ("cublas", "cudnn", "cutlass", "tensorrt")
        ),
    ],
)
def test_a_library_that_cannot_be_used_is_refused(shared_deck, dense, flags, words):
    assert words in shared_deck.refusal("submit", dense, *flags)
