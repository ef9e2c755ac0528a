"""The plainest schedule of tensor expressions, for a kernel that others are checked against."""

from typing import Any

from tvm import te

PLAIN_THREADS = 64


def schedule(tensors: Any, on_gpu: bool) -> Any:
    made = te.create_schedule([tensor.op for tensor in tensors if isinstance(tensor.op, te.ComputeOp)])
    for stage in made.stages:
        if isinstance(stage.op, te.ComputeOp):
            (_thread_by_element if on_gpu else _row_by_row)(stage)
    return made


def _thread_by_element(stage: Any) -> None:
    blocks, threads = stage.split(stage.fuse(*stage.op.axis), PLAIN_THREADS)
    stage.bind(blocks, te.thread_axis("blockIdx.x"))
    stage.bind(threads, te.thread_axis("threadIdx.x"))


def _row_by_row(stage: Any) -> None:
    """The last axis of a product goes innermost, where LLVM vectorizes it, and the threads share the others."""
    if rows := list(stage.op.axis)[:-1]:
        if len(stage.op.input_tensors) > 1:
            stage.reorder(*rows, *stage.op.reduce_axis, stage.op.axis[-1])
        stage.parallel(stage.fuse(*rows))
