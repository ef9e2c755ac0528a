import numpy as np
import tvm
from tvm import relay


def module():
    x, w = relay.var("x", shape=(16, 40)), relay.var("w", shape=(40, 40))
    made = tvm.IRModule.from_expr(relay.Function([x, w], relay.nn.relu(relay.nn.dense(x, w))))
    return made, {"w": np.random.default_rng(0).random((40, 40), "float32")}


def with_own_operator():
    x = relay.var("x", shape=(40, 64))
    return relay.Function([x], relay.Call(relay.op.get("own.squares"), [x]))
