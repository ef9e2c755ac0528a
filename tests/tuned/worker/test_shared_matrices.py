"""Only a constant matrix makes a batch of products one dense layer. A user's own Relay module may hold any other."""

import subprocess

from tests.support.deck import ROOT
from tuned.processes import runtimes

SCRIPT = """
import numpy as np
import tvm
from tvm import relay
from tuned.worker.compat.relay_constants import share_matrices

shape = (1, 4, 4)
for second in (relay.const(np.ones(shape, "float32")), relay.var("y", shape=shape), relay.ones(shape, "float32")):
    product = relay.nn.batch_matmul(relay.var("x", shape=shape), relay.copy(second))
    module = share_matrices(relay.transform.InferType()(tvm.IRModule.from_expr(product)))
    print("nn.dense" in str(module))
"""


def test_a_copy_of_an_input_or_of_an_operator_s_result_is_left_alone():
    runtime = runtimes.find(runtimes.usual_for("ansor"))
    command = [runtime.python, "-c", SCRIPT]
    done = subprocess.run(command, cwd=ROOT, env=runtime.environment(1), capture_output=True, text=True)
    assert done.stdout.split() == ["True", "False", "False"], done.stderr
