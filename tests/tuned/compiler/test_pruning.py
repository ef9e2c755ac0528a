"""A plan works out only the rows that are read."""

import numpy as np
import pytest

from tuned.compiler.ir import arithmetic, fusion, products, pruning, reference
from tuned.compiler.ir.formulas import Softmax
from tuned.compiler.ir.plan import Capabilities, Plan, Tensor
from tuned.compiler.ir.views import View

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(2, 5, 8)).astype("float32")
WEIGHT = RANDOM.normal(size=(8, 8)).astype("float32")


def block(first, count, is_pruned):
    """Attention, a product with a residual and a norm, of which some tokens are taken. Gives layers' shapes too."""
    plan = Plan(Capabilities(), "float32")
    x = plan.add(Tensor(X.shape, "float32"))
    scores = products.matmul(plan, x, x.transposed())
    attended = products.matmul(plan, View(scores.shape, Softmax(scores.formula, 5)), x)
    summed = arithmetic.applied(plan, "add", products.matmul(plan, attended, plan.constant(WEIGHT)), x)
    normal = plan.stored(arithmetic.normalized(plan, summed, [2], 1e-5))
    plan.hand_over("y", products.matmul(plan, normal.sliced(1, first, count), plan.constant(WEIGHT)))
    fusion.drop_unused(plan)
    fusion.fuse_epilogues(plan)
    if is_pruned:
        pruning.drop_unread_rows(plan)
    arrays = [X, *(tensor.array for tensor in plan.tensors[1:])]
    for step in plan.layer_steps:
        arrays[step.output] = reference.output_of(step.layer, arrays)
    return arrays[plan.steps[-1].tensor], [step.layer.shape for step in plan.layer_steps]


@pytest.mark.parametrize("token", [0, 2, 4])
def test_one_token_of_a_block_is_worked_out_alone(token):
    result, shapes = block(token, 1, is_pruned=True)
    assert shapes == [(2, 1, 8)] * 4
    np.testing.assert_allclose(result, block(token, 1, is_pruned=False)[0], atol=1e-9)


def test_two_tokens_keep_the_whole_block():
    assert block(1, 2, is_pruned=True)[1] == [*[(2, 5, 8)] * 3, (2, 2, 8)]
