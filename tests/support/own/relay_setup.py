"""An operator that sums each row's squares, and a sketch rule for it."""

import tvm
from tvm import auto_scheduler, relay, te


@tvm.target.generic_func
def schedule_squares(attrs, outputs, target):
    return te.create_schedule(outputs[0].op)


def compute(attrs, inputs, kind):
    (x,), k = inputs, te.reduce_axis((0, inputs[0].shape[1]))
    return [te.compute(x.shape[:1], lambda i: te.sum(x[i, k] * x[i, k], axis=k), name="squares")]


tvm.ir.register_op_attr("own.squares", "TOpPattern", relay.op.OpPattern.COMM_REDUCE)
relay.op.get("own.squares").set_num_inputs(1)
relay.op.get("own.squares").add_type_rel("Squares", lambda given, _: relay.TensorType([given[0].shape[0]], "float32"))
relay.op.op.register_compute("own.squares", compute)
relay.op.op.register_schedule("own.squares", schedule_squares)


def applies(policy, state, stage):
    rule = auto_scheduler.PreloadCustomSketchRule
    return rule.APPLY_AND_SKIP_REST if state.stages[stage].op.name == "squares" else rule.PASS


def split_rows(policy, state, stage):
    made = auto_scheduler.loop_state.State(state, policy.search_task.compute_dag)
    made.split(stage, made.stages[stage].iters[0], [5])
    return [[made.state_object, stage - 1]]


sketch_rules = [auto_scheduler.PreloadCustomSketchRule(applies, split_rows)]
