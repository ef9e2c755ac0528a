"""Rules for operators that combine elements. Here padding is either left out, by a mask, or spreads."""

import string
from collections.abc import Iterable, Sequence

import numpy as np

from .elementwise import HIDING
from .facts import ALWAYS, UNKNOWN, Facts, compact, exactly, largest, whole_along
from .step import Step, rule


def anything(step: Step) -> Facts:
    """For an operator without a rule: each element may depend on all that it reads."""
    return Facts(np.max([0, *(each.needs.max(initial=0) for each in step.inputs)]), UNKNOWN)


def _counted(needs: np.ndarray, absent_until: np.ndarray) -> np.ndarray:
    """A term needs nothing if it is absent at every length at which it would hold padding."""
    return np.where(needs > absent_until, needs, 0)


def _combined(needs: np.ndarray, absent_until: np.ndarray, axes: tuple[int, ...]) -> np.ndarray:
    """What is made of padding alone is padding too, even if each of its terms is absent."""
    return largest([_counted(needs, absent_until).max(axes, keepdims=True), needs.min(axes, keepdims=True)])


def _outweighed(step: Step, sign: int, axes: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
    """Gives what a maximum (sign 1) or a minimum needs, and until when each term is too far off to count in it."""
    x = step.inputs[0]
    until = x.known.where(sign * x.known.value.astype("float64") <= -HIDING).until
    step.leaves_out(x, until, is_outweighed=True)
    has_another_from = np.minimum(until.min(axes, keepdims=True), x.needs.max(axes, keepdims=True))
    needs = largest([_combined(x.needs, until, axes), has_another_from])
    return needs, np.where(until.min(axes, keepdims=True) < ALWAYS, until, 0)


@rule("ReduceSum", "ReduceMean", "ReduceProd", "ReduceMax", "ReduceMin", "ArgMax", "ArgMin")
def reduce(step: Step) -> Facts:
    x = step.inputs[0]
    operator = step.node.op_type
    axes = (step.axis(),) if operator.startswith("Arg") else tuple(step.constant(1).tolist())
    neutral = {"ReduceSum": 0, "ReduceProd": 1} | ({"ReduceMax": 0, "ReduceMin": 1} if x.is_flag else {})
    if operator in neutral:
        step.leaves_out(x, until := x.known.until_equal(neutral[operator]))
        needs = _combined(x.needs, until, axes)
    elif operator in ("ReduceMax", "ReduceMin"):
        needs, _ = _outweighed(step, 1 if operator == "ReduceMax" else -1, axes)
    else:
        needs = x.needs.max(axes, keepdims=True)
    return Facts(needs if step.get("keepdims", 1) else needs.squeeze(axes), UNKNOWN)


@rule("Softmax")
def softmax(step: Step) -> Facts:
    row, zero_until = _outweighed(step, 1, (step.axis(-1),))
    return Facts(largest([row, step.inputs[0].needs]), exactly(np.zeros((), step.dtype), zero_until))


@rule("CumSum")
def cumulative_sum(step: Step) -> Facts:
    return Facts(np.maximum.accumulate(step.inputs[0].needs, step.constant(1).item()), UNKNOWN)


def _mixed_along(step: Step, axes: Iterable[int]) -> Facts:
    """The other inputs, such as gains, may reach any element."""
    x, *others = step.inputs
    return Facts(largest([x.needs.max(tuple(axes), keepdims=True), *(each.needs.max() for each in others)]), UNKNOWN)


@rule("LayerNormalization", "TopK")
def along_an_axis(step: Step) -> Facts:
    return _mixed_along(step, [step.axis(-1)])


@rule("BatchNormalization")
def batch_norm(step: Step) -> Facts:
    return _mixed_along(step, [])


@rule("GlobalAveragePool", "GlobalMaxPool", "Resize")
def over_each_plane(step: Step) -> Facts:
    return _mixed_along(step, range(2, len(step.shape)))


@rule("DepthToSpace")
def over_each_sample(step: Step) -> Facts:
    return _mixed_along(step, range(1, len(step.shape)))


@rule("Conv", "MaxPool", "AveragePool")
def windows(step: Step) -> Facts:
    """A convolution may read zeros past the request's end, as far as its own padding would have reached."""
    x, *weights = step.inputs
    kernel = step.get("kernel_shape")
    count = len(kernel)
    pads = step.get("pads", [0] * 2 * count)
    zero_until = x.known.until_equal(0) if weights else UNKNOWN.until
    step.leaves_out(x, zero_until)
    read = _counted(x.needs, zero_until)
    last_real = x.needs  # at the last place that must be the request's own, for the window to be there at all
    for at, axis in enumerate(range(2, 2 + count)):
        starts = np.arange(step.shape[axis]) * step.get("strides", [1] * count)[at] - pads[at]
        taps = [starts + tap * step.get("dilations", [1] * count)[at] for tap in range(kernel[at])]
        if read.shape[axis] > 1:
            read = largest(read.take(tap, axis, mode="clip") for tap in taps)
        if last_real.shape[axis] > 1:
            last_real = last_real.take(taps[-1] - pads[count + at], axis, mode="clip")
    needs = largest([read, last_real, *(each.needs.max() for each in weights)])
    return Facts(needs.max(1, keepdims=True) if weights else needs, UNKNOWN)


@rule("MatMul")
def matmul(step: Step) -> Facts:
    batch = string.ascii_uppercase[: len(step.shape) - 2]
    first, second = (batch[len(step.shape) - len(shape) :] for shape in step.shapes)
    return _product(step, [f"{first}ik", f"{second}kj"], f"{batch}ij")


@rule("Einsum")
def einsum(step: Step) -> Facts:
    given, arrow, result = step.get("equation").decode().replace(" ", "").partition("->")
    terms = given.split(",")
    spare = "".join(map(chr, range(0x100, 0x100 + len(step.shape))))  # labels for the axes under an ellipsis

    def spelt(term: str, shape: Sequence[int]) -> str:
        return term.replace("...", spare[len(spare) - (len(shape) - len(term) + 3) :])

    if not arrow:
        once = sorted(label for label in given if label.isalpha() and given.count(label) == 1)
        result = "..." * ("..." in given) + "".join(once)
    terms = list(map(spelt, terms, step.shapes))
    has_diagonal = any(len(set(term)) < len(term) for term in terms)
    return anything(step) if has_diagonal else _product(step, terms, spelt(result, step.shape))


def _product(step: Step, terms: Sequence[str], result: str) -> Facts:
    """A sum of products, each of which is absent while one of its factors is zero. A letter labels each axis."""
    summed = sorted(set("".join(terms)) - set(result))
    labels = [*summed, *result]

    def aligned(array: np.ndarray, term: str) -> np.ndarray:
        ordered = array.transpose([term.index(label) for label in labels if label in term])
        return np.expand_dims(ordered, tuple(at for at, label in enumerate(labels) if label not in term))

    needs = [aligned(each.needs, term) for each, term in zip(step.inputs, terms, strict=True)]
    zeros = [aligned(np.zeros([1] * len(terms[0]), "int32"), terms[0])]
    places = np.broadcast_shapes(*(each.shape[: len(summed)] for each in needs))
    if max(places, default=1) > 1:  # otherwise the terms are all alike, and the weights need not be read
        for each, term in zip(step.inputs, terms, strict=True):
            step.leaves_out(each, until := compact(each.known.until_equal(0)))
            zeros.append(aligned(until, term))
    places = np.broadcast_shapes(*(each.shape[: len(summed)] for each in (*needs, *zeros)))
    needs, zeros = ([whole_along(each, range(len(summed)), places) for each in arrays] for arrays in (needs, zeros))
    most = np.array(np.int32(0))
    least = np.array(ALWAYS)
    for place in np.ndindex(*places):  # one at a time, as all of them together would be a cube of the length
        own = largest(each[place] for each in needs)
        most = np.maximum(most, _counted(own, largest(each[place] for each in zeros)))
        least = np.minimum(least, own)
    return Facts(np.maximum(most, least), UNKNOWN)
