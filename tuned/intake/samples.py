"""Storing the user's samples with the framework's answers, for a job that chooses its precisions by them."""

import dataclasses
import itertools
import shutil

from ..wire.errors import Refusal, headline
from ..worker.measure import references
from ..worker.measure.accuracy import SAMPLES, Limit
from ..worker.measure.references import Reference
from .data import Arrays, fitted, named, requests_in
from .inputs import Declared, Loaded
from .request import Request

FEWEST, MOST = 8, 1024
MOST_BYTES = 2**30  # of their inputs and outputs
JUDGED_TOKENS = 32  # at the end of a language model's text; a token's logits take as much room as a small image
_DECODERS_OWN = {"past": {"past", "past_mask"}, "kept": {"logits_at"}}  # the inputs that have each of these sizes


def _dims_of(arrays: Arrays, request: Request, loaded: Loaded) -> dict[str, int]:
    """The samples' own open sizes. A batch along which they are counted is as small as it may be."""
    dims = dict(request.dims)
    for each in (each for each in loaded.inputs if each.name in arrays):
        lengths = arrays[each.name].shape[1:]
        for name, length in itertools.zip_longest(each.sizes[::-1], lengths[::-1]):
            if name in request.bounds:
                low, high = request.bounds[name]
                dims[name] = max(1, low) if length is None else length
                if not low <= dims[name] <= high:
                    raise Refusal(f"The samples have {name}={length}, which is outside the job's {low}..{high}.")
    if request.is_decoder:  # each text is read from its start
        wanted = {"past": 0, "kept": min(JUDGED_TOKENS, dims["seq"])}
        for name in wanted.keys() & request.bounds.keys():
            if not arrays.keys() & _DECODERS_OWN[name]:
                dims[name] = min(max(wanted[name], request.bounds[name][0]), request.bounds[name][1])
    return dims


def store(request: Request, loaded: Loaded, metric: str) -> list[str]:
    """Gives notes for the job's log."""
    if request.stored_in:
        shutil.copytree(request.stored_in / SAMPLES, request.folder / SAMPLES)
        return []
    arrays = named(request.data, [Declared(each.name) for each in loaded.inputs])
    if request.bounds and loaded.again:
        loaded = loaded.again(dataclasses.replace(request, dims=_dims_of(arrays, request, loaded)))
    shapes = {each.name: each.shape for each in loaded.inputs}
    stacks = {
        name: requests_in(each, len(shapes[name]), next(iter(shapes[name]), None)) for name, each in arrays.items()
    }
    count = max(map(len, stacks.values()))
    if odd := next((name for name, each in stacks.items() if len(each) not in (1, count)), None):
        raise Refusal(f"The data has {count} samples, but {len(stacks[odd])} of {odd}. Give as many of each input.")
    if count < FEWEST:
        raise Refusal(
            f"The precision auto needs at least {FEWEST} samples, and the data has {count}. "
            "Stack them along the first axis of each array."
        )
    judged = slice(1 if request.is_decoder else None)  # the cache counts only through the logits
    room = max(FEWEST, MOST_BYTES // max(1, sum(each.nbytes for each in (*loaded.values, *loaded.outputs[judged]))))
    taken = min(count, MOST, room)
    samples = []
    for number in (at * count // taken for at in range(taken)):
        own = fitted({name: each[number % len(each), ...] for name, each in stacks.items()}, loaded.inputs)
        values = [own.get(each.name, usual) for each, usual in zip(loaded.inputs, loaded.values, strict=True)]
        try:
            samples.append(Reference(values, loaded.compute(values)[judged]))
        except Exception as error:
            raise Refusal(
                f"{loaded.framework} cannot run sample {number + 1} of the data: {headline(error)}"
            ) from error
    Limit(metric, 0).require_to_suit(samples)
    references.save(request.folder / SAMPLES, samples)
    return [f"Of the data's {count} samples, {taken} are used, at even distances"] if taken < count else []
