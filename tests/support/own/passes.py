import tvm


def relu_as_maximum(module):
    if hasattr(tvm, "relay"):
        from tvm.relay import dataflow_pattern as patterns

        class Rewriter(patterns.DFPatternCallback):
            pattern, require_type, rewrite_once = patterns.is_op("nn.relu")(patterns.wildcard()), False, False

            def __init__(self):
                pass

            def callback(self, pre, post, found):
                return tvm.relay.maximum(post.args[0], tvm.relay.const(0.0))

        return tvm.IRModule.from_expr(patterns.rewrite(Rewriter(), module["main"]))
    from tvm.relax import const, dpl, op

    pattern = dpl.is_op("relax.nn.relu")(dpl.wildcard())
    module["main"] = dpl.rewrite_call(pattern, lambda call, _: op.maximum(call.args[0], const(0.0)), module["main"])
    return module


def forgets(module):
    pass
