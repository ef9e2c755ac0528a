import pytest

from tests.support import states
from tuned.rules import matching
from tuned.tvm_logs.subjects import Subject, local_target

HERE = {"kind": "llvm", "mtriple": "x86_64-pc-linux-gnu", "mcpu": "znver3"}
TASK = states.task(0, shapes=[[1, 3, 32, 32], [8, 3, 3, 3], [1, 8, 32, 32]])


def logged(*shapes, workload="other", target="llvm -keys=cpu", tvm=None):
    return Subject("ansor", workload, target, "", list(shapes), tvm)


@pytest.mark.parametrize(
    ("subject", "words"),
    [
        (logged(workload="ours", target="cuda -keys=cuda,gpu"), "another target (cuda"),
        (logged(workload="ours", target="llvm -mtriple=aarch64-linux-gnu"), "another target"),
        (logged(workload="ours"), "had failed"),
        (logged([8, 3, 32, 32], [8, 3, 3, 3]), "another batch size (8x3x32x32, 8x3x3x3, not 1x3x32x32, 8x3x3x3)"),
        (logged([1, 32, 32, 3], [3, 3, 3, 8]), "another layout"),
        (logged([1, 3, 64, 64], [8, 3, 3, 3], tvm="0.19.dev0"), "only other shapes"),
        (logged([1, 3, 32, 32], [8, 3, 3, 3], tvm="0.13.dev0"), "another TVM version (0.13.dev0, not 0.19.0)"),
        (logged([1, 3, 32, 32], [8, 3, 3, 3]), "importer"),
        (logged([4, 4], [4, 4]), "no task like it"),
    ],
)
def test_why_a_log_gives_a_task_no_record(subject, words):
    assert words in matching.why_not(TASK, "ours", HERE, "0.19.0", [subject])


def test_a_log_s_target_is_taken_only_if_it_can_run_here():
    assert local_target("llvm -keys=cpu -mcpu=haswell -num-cores=64") == "llvm -mcpu=haswell"
    assert local_target("llvm -keys=cpu") == "llvm"
    assert local_target("cuda") == local_target("llvm -mtriple=riscv64-linux-gnu") == local_target(None) == "native"
