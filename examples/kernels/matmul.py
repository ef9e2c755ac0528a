"""One kernel, for each engine. This file runs in the job's runtime, so it may use that TVM as a script would.

tunedeck submit matmul.py:tensors                   # also with --engine ansor
tunedeck submit matmul.py:workload --engine ansor
tunedeck submit matmul.py:template --engine autotvm
"""

from tvm import te

SIZE = 128


def matmul(size):
    a, b = te.placeholder((size, size), name="A"), te.placeholder((size, size), name="B")
    k = te.reduce_axis((0, size), name="k")
    return [a, b, te.compute((size, size), lambda i, j: te.sum(a[i, k] * b[k, j], axis=k), name="C")]


def tensors():
    return matmul(SIZE)


def workload():
    from tvm import auto_scheduler

    return auto_scheduler.SearchTask(func=auto_scheduler.register_workload(matmul), args=(SIZE,), target="llvm")


def tiled(size):
    from tvm import autotvm

    a, b, c = matmul(size)
    schedule, config = te.create_schedule(c.op), autotvm.get_config()
    config.define_split("rows", c.op.axis[0], num_outputs=2)
    config.define_split("columns", c.op.axis[1], num_outputs=2)
    rows, row = config["rows"].apply(schedule, c, c.op.axis[0])
    columns, column = config["columns"].apply(schedule, c, c.op.axis[1])
    schedule[c].reorder(rows, columns, c.op.reduce_axis[0], row, column)
    schedule[c].vectorize(column)
    return schedule, [a, b, c]


def template():
    from tvm import autotvm

    autotvm.template("example/tiled")(tiled)
    return autotvm.task.create("example/tiled", args=(SIZE,), target="llvm")
