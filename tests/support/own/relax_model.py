import numpy as np
from tvm import relax, te


def module():
    builder, x, w = relax.BlockBuilder(), *(relax.Var(name, relax.TensorType((16, 16), "float32")) for name in "xw")
    with builder.function("main", [x, w]):
        with builder.dataflow():
            y = builder.emit_output(relax.op.nn.relu(relax.op.matmul(x, w)))
        builder.emit_func_output(y)
    return builder.get(), {"w": np.random.default_rng(0).random((16, 16), "float32")}


def function():
    """With two results."""
    a, k = te.placeholder((64, 64), name="A"), te.reduce_axis((0, 64))
    sums, doubled = (
        te.compute((64,), lambda i: te.sum(a[i, k], axis=k), name="S"),
        te.compute((64, 64), lambda i, j: a[i, j] * 2),
    )
    return te.create_prim_func([a, sums, doubled])
