"""A model's inputs: what the file says, what the job adds, and values that the model can take."""

import importlib.util
import math
import re
import shlex
import sys
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeGuard

import numpy as np

from ..wire.errors import Refusal

MAX_ELEMENTS = 2**30
MOST_NAMED = 3  # inputs, for each open dimension
Given = dict[str, dict[str, Any]]  # by name: shape, dtype and range, each of which may be left out
IndexRanges = dict[str, list[Any]]  # by input that indexes a table: a low and a high that broadcast to it
Run = Callable[[], object]
Compute = Callable[[list[np.ndarray]], list[np.ndarray]]


@dataclass(frozen=True)
class Style:
    """A kind of generated values, for inputs that have no range."""

    floats: tuple[float, float] | None = None  # uniform between these; otherwise normal, times the scale
    scale: float = 1.0
    integers: tuple[int, int] = (1, 2)  # one is a valid mask, length, count and divisor


# In the order in which they are tried, until a model's outputs are finite and varied.
STYLES = (
    Style(),
    Style(floats=(0.1, 0.9)),
    Style(floats=(1, 10)),
    Style(integers=(1, 10)),
    Style(integers=(0, 2)),
    Style(scale=0.03),
    Style(scale=30),
    Style(scale=1000, integers=(0, 1000)),
    Style(floats=(-10, -1)),
)


@dataclass(frozen=True)
class Declared:
    """An input as the file has it. An open size is its name, and an unknown shape or type is None."""

    name: str
    shape: Sequence[int | str] | None = None
    dtype: str | None = None


@dataclass(frozen=True)
class Input:
    name: str
    shape: list[int]
    dtype: str
    range: Sequence[int] | None
    axes: Sequence[str | None] = ()  # of the job's dims, the one that each axis is
    pad: float = 0
    is_held_to_range: bool = False  # the build is right only within it, so it refuses other values
    sizes: Sequence[int | str] = ()  # if the job has open dimensions: each axis as a number, a name, or a sum of those


@dataclass
class Loaded:
    """A model that has been stored and run."""

    framework: str
    inputs: list[Input]
    values: list[np.ndarray]
    outputs: list[np.ndarray]
    run: Run
    weight_bytes: int
    compute: Callable[[list[np.ndarray]], list[np.ndarray]]  # the outputs for other values
    index_ranges: IndexRanges
    traits: dict[str, Any] = field(default_factory=dict)  # for the model's description
    on_gpu: Callable[[str], Run] | None = None  # gives `run` for the GPU with a UUID, or refuses with the reason
    open_in_float64: Callable[[], Compute] | None = None  # gives a `compute` with float64 arithmetic
    weight_checksums: Callable[[], list[str]] | None = None  # if its export depends on the engine
    output_names: Sequence[str] = ()
    notes: Sequence[str] = ()  # for the job's log
    compute_any_size: Callable[[list[np.ndarray]], list[np.ndarray]] | None = None  # if `compute` takes only this one
    floats_before_choices: Callable[[list[np.ndarray]], list[np.ndarray]] | None = None  # for inputs of any size
    doubtful_sizes: Sequence[dict[str, int]] = ()  # of some open dimensions: there its export may be wrong
    again: Callable[[Any], "Loaded"] | None = (
        None  # for a `Request` at other sizes, if they are open; it stores nothing
    )

    def outputs_at_any_size(self, values: list[np.ndarray]) -> list[np.ndarray]:
        return (self.compute_any_size or self.compute)(values)

    @property
    def names_of_outputs(self) -> list[str]:
        are_named = len(set(self.output_names)) == len(self.output_names) == len(self.outputs)
        return list(self.output_names) if are_named else [f"output{at}" for at in range(len(self.outputs))]


def numpy_type(name: str) -> np.dtype:
    if name == "bfloat16":
        if not importlib.util.find_spec("ml_dtypes"):
            raise Refusal(
                f"A model in bfloat16 needs ml_dtypes. Install that: {sys.executable} -m pip install ml_dtypes"
            )
        importlib.import_module("ml_dtypes")  # it teaches numpy the name
    return np.dtype(name)


def named_by_job(declared: Sequence[Declared], given: Given) -> tuple[list[Declared], Given]:
    """A shape of the job's that has names in it takes the place of the model's own."""
    renamed, given = [], dict(given)
    for each in declared:
        if str in map(type, shape := given.get(each.name, {}).get("shape") or ()):
            _require_fit(each, shape)
            given[each.name] = {key: value for key, value in given[each.name].items() if key != "shape"}
            each = Declared(each.name, shape, each.dtype)
        renamed.append(each)
    return renamed, given


def _require_fit(declared: Declared, shape: Sequence[int | str]) -> None:
    """The job cannot change the rank of an input, or a size that the model fixes."""
    if (own := declared.shape) is None:
        return
    if len(own) != len(shape) or any(isinstance(a, int) and a != b for a, b in zip(own, shape, strict=True)):
        raise Refusal(
            f"Input {declared.name} is {_text(own)} in the model, so it cannot be {_text(shape)}. "
            "Correct the shape, or export the model with that one."
        )


def axes_of(declared: Declared, dims: dict[str, int]) -> list[str | None]:
    return [size if isinstance(size, str) and size in dims else None for size in declared.shape or ()]


def lengths_of(declared: Declared, dims: dict[str, int]) -> list[int | None]:
    """Of the axes that follow from the job's dimensions."""
    found = (_size(size, dims) if isinstance(size, str) else None for size in declared.shape or ())
    return [size if isinstance(size, int) else None for size in found]


def open_sizes_of(
    declared: Declared, shape: list[int], dims: dict[str, int], names: Collection[str]
) -> list[int | str]:
    """The shape, with text for each axis that follows from the dimensions of these names."""
    found: list[int | str] = list(shape)
    for axis, size in enumerate(declared.shape or ()):
        terms = [] if isinstance(size, int) else [size] if size in names else _terms(size)
        if own := [term for term in terms if term in names]:
            rest = sum(int(term) if term.isdecimal() else dims.get(term, 0) for term in terms if term not in names)
            found[axis] = "+".join(map(str, [*own, *[rest] * bool(rest)]))
    return found


def settle(declared: Sequence[Declared], given: Given, dims: dict[str, int]) -> list[Input]:
    names = [each.name for each in declared]
    if unknown := [name for name in given if name not in names]:
        raise Refusal(f"The model has no input called {unknown[0]!r}. Its inputs are: {', '.join(names) or 'none'}.")
    named = list(dict.fromkeys(size for each in declared for size in each.shape or () if _is_named(size)))
    named = list(dict.fromkeys([*named, *dimensions_of(declared)]))
    if unknown := [name for name in dims if name not in named]:
        raise Refusal(
            f"The model has no dimension called {unknown[0]!r}. Its named ones are: {', '.join(named) or 'none'}. "
            "--input NAME=batch,128 names the dimensions of an input."
        )
    sizes = dict(dims)  # a size given for one input holds for the others that share its name
    for each in declared:
        if (shape := given.get(each.name, {}).get("shape")) is not None and each.shape is not None:
            _require_fit(each, shape)
            for name, size in zip(each.shape, shape, strict=True):
                if _is_named(name) and dims.get(name, size) != size:
                    raise Refusal(
                        f"{name} is given as {dims[name]}, and as {size} in the shape of {each.name}. Keep one."
                    )
                sizes |= {name: size} if _is_named(name) else {}
    shapes: dict[str, Any] = {each.name: given.get(each.name, {}).get("shape") for each in declared}
    left: dict[str, Any] = {
        each.name: each.shape and [_size(d, sizes) for d in each.shape]
        for each in declared
        if shapes[each.name] is None
    }
    if still_open := {name: shape for name, shape in left.items() if shape is None or str in map(type, shape)}:
        raise Refusal(_about_open_sizes(still_open, sizes))
    return [_settle_one(each, given.get(each.name, {}), (shapes | left)[each.name], dims) for each in declared]


def dimensions_of(declared: Sequence[Declared]) -> list[str]:
    """The names that the inputs' sizes are, or are sums of."""
    sizes = (size for each in declared for size in each.shape or () if _is_named(size))
    return list(dict.fromkeys(term for size in sizes for term in _terms(size) if not term.isdecimal()))


def _is_named(size: int | str) -> TypeGuard[str]:
    return isinstance(size, str) and size != "?"


def _terms(name: str) -> list[str]:
    """Exporters call the length of a mask "past_sequence_length + 1"."""
    return [each.strip() for each in name.split("+")]


def _size(size: int | str, sizes: dict[str, int]) -> int | str:
    if isinstance(size, int) or size in sizes:
        return sizes.get(str(size), size)
    if not all(each.isdecimal() or each in sizes for each in _terms(size)):
        return size
    return sum(int(each) if each.isdecimal() else sizes[each] for each in _terms(size))


def _about_open_sizes(shapes: dict[str, Any], sizes: dict[str, int]) -> str:
    """Only a batch gets a size in the example: 1 is a poor guess for any other."""
    users: dict[str, list[str]] = {}
    problems, flags = [], []
    for name, shape in shapes.items():
        terms = [term for size in shape or () if _is_named(size) for term in _terms(size)]
        for term in dict.fromkeys(terms):
            if not term.isdecimal() and term not in sizes:
                users.setdefault(term, []).append(name)
        if shape is None or "?" in shape:
            problems.append(f"the shape of {name}" if shape is None else f"each ? of {name}, which is {_text(shape)}")
            example = "SHAPE" if shape is None else _text(["SIZE" if isinstance(d, str) else d for d in shape])
            flags.append(f"--input {shlex.quote(f'{name}={example}')}")
    for term, names in reversed(users.items()):
        more = f" and {len(names) - MOST_NAMED} more" if len(names) > MOST_NAMED else ""
        problems.insert(0, f"{term} (in {', '.join(names[:MOST_NAMED])}{more})")
        flags.insert(0, "--dim " + shlex.quote(f"{term}={1 if re.search('(?i)batch', term) else 'SIZE'}"))
    shape = " A shape is written as 1x3x224x224." if None in shapes.values() else ""
    return (
        f"Tuning needs sizes, and the model leaves these dynamic: {'; '.join(problems)}. "
        f"Give the sizes that you will run: {' '.join(flags)} (`dims` and `inputs` in a job file). "
        f"With --dim, a size may be a range, as in 8..512.{shape}"
    )


def _settle_one(declared: Declared, given: dict[str, Any], shape: Sequence[int], dims: dict[str, int]) -> Input:
    name = declared.name
    if math.prod(shape) > MAX_ELEMENTS:
        raise Refusal(
            f"Input {name} of {_text(shape)} is over the limit of {MAX_ELEMENTS} elements. Give it a smaller shape."
        )
    dtype = declared.dtype or given.get("dtype") or "float32"
    if given.get("dtype") not in (None, dtype):
        raise Refusal(f"Input {name} is {dtype} in the model, not {given['dtype']}. Leave the type out.")
    pad = given.get("pad", 0)
    if "float" not in dtype and np.array(pad).astype(dtype) != pad:
        raise Refusal(f"Input {name} is {dtype}, so it cannot be padded with {pad}.")
    return Input(name, list(shape), dtype, given.get("range"), axes_of(declared, dims), pad)


def _text(shape: Sequence[int | str]) -> str:
    return "x".join(map(str, shape))


def make_values(
    inputs: Sequence[Input], index_ranges: IndexRanges, style: Style = STYLES[0], seed: int = 0
) -> list[np.ndarray]:
    random = np.random.default_rng(seed)
    values = []
    for each in inputs:
        bounds = each.range or index_ranges.get(each.name)
        array: np.ndarray
        if "float" in each.dtype and (ends := bounds or style.floats):
            array = random.uniform(ends[0], ends[1], each.shape)
        elif "float" in each.dtype:
            array = style.scale * random.standard_normal(each.shape)
        else:
            low, high = bounds or ((0, 128) if each.dtype in ("int8", "uint8") else style.integers)
            array = random.integers(low, high, each.shape)
        values.append(np.asarray(array).astype(numpy_type(each.dtype)))
    return values
