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


def plus_as_minus(module):
    """Makes the model wrong."""
    return _replaced(module, "add", lambda op, left, right: op.subtract(left, right))


def ignore_the_mask(module):
    """Makes the model wrong only where its mask is not all ones."""
    return _replaced(module, "multiply", lambda op, left, right: left)


def ignore_the_first_term(module):
    """Makes the model's sums constant, but for NaN."""
    zero = (tvm.relay if hasattr(tvm, "relay") else tvm.relax).const(0.0)
    return _replaced(module, "add", lambda op, left, right: op.add(op.multiply(left, zero), right))


def _replaced(module, name, make):
    if hasattr(tvm, "relay"):

        class Rewriter(tvm.relay.ExprMutator):
            def visit_call(self, call):
                call = super().visit_call(call)
                return make(tvm.relay, *call.args) if call.op.name == name else call

        return tvm.IRModule.from_expr(Rewriter().visit(module["main"]))
    from tvm.relax import dpl, op

    pattern = dpl.is_op(f"relax.{name}")(dpl.wildcard(), dpl.wildcard())
    module["main"] = dpl.rewrite_call(pattern, lambda call, _: make(op, *call.args), module["main"])
    return module


def divide_by_multiplying(module):
    """Makes the model wrong only where a quotient's last bit counts."""
    one = (tvm.relay if hasattr(tvm, "relay") else tvm.relax).const(1.0)
    return _replaced(module, "divide", lambda op, left, right: op.multiply(left, op.divide(one, right)))
