"""A model's inputs: what the file says, what the job adds, and values that the model can take."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..wire.errors import Refusal

MAX_ELEMENTS = 2**30
Given = dict[str, dict[str, Any]]  # by name: shape, dtype and range, each of which may be left out
Run = Callable[[], object]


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
    table_sizes: dict[str, int]
    traits: dict[str, Any] = field(default_factory=dict)  # for the model's description
    on_gpu: Callable[[str], Run] | None = None  # gives `run` for the GPU with a UUID, or refuses with the reason


def settle(declared: Sequence[Declared], given: Given) -> list[Input]:
    names = [each.name for each in declared]
    if unknown := [name for name in given if name not in names]:
        raise Refusal(f"The model has no input called {unknown[0]!r}. Its inputs are: {', '.join(names) or 'none'}.")
    sizes: dict[str, int] = {}  # a size given for one input holds for the others that share its name
    for each in declared:
        if (shape := given.get(each.name, {}).get("shape")) is not None and each.shape is not None:
            if len(shape) != len(each.shape) or any(
                isinstance(fixed, int) and fixed != size for fixed, size in zip(each.shape, shape, strict=True)
            ):
                raise Refusal(
                    f"Input {each.name} is {_text(each.shape)} in the model, so it cannot be {_text(shape)}. "
                    "Correct the shape, or export the model with that one."
                )
            sizes |= {d: size for d, size in zip(each.shape, shape, strict=True) if isinstance(d, str) and d != "?"}
    return [_settle_one(each, given.get(each.name, {}), sizes) for each in declared]


def _settle_one(declared: Declared, given: dict[str, Any], sizes: dict[str, int]) -> Input:
    name, shape = declared.name, given.get("shape")
    if shape is None:
        if declared.shape is None:
            raise Refusal(f"The model does not say the shape of its input {name}. {_how_to_give(name, '1x3x224x224')}")
        shape = [sizes.get(size, size) if isinstance(size, str) else size for size in declared.shape]
        if open_sizes := [size for size in shape if isinstance(size, str)]:
            example = _text([1 if isinstance(size, str) else size for size in shape])
            raise Refusal(
                f"Input {name} has a dynamic dimension with no size given ({', '.join(open_sizes)} in "
                f"[{', '.join(map(str, shape))}]), and tuning needs fixed sizes. {_how_to_give(name, example)}"
            )
    if math.prod(shape) > MAX_ELEMENTS:
        raise Refusal(f"Input {name} of {_text(shape)} is over the limit of {MAX_ELEMENTS} elements. Use less.")
    dtype = declared.dtype or given.get("dtype") or "float32"
    if given.get("dtype") not in (None, dtype):
        raise Refusal(f"Input {name} is {dtype} in the model, not {given['dtype']}. Leave the type out.")
    return Input(name, list(shape), dtype, given.get("range"))


def _text(shape: Sequence[int | str]) -> str:
    return "x".join(map(str, shape))


def _how_to_give(name: str, example: str) -> str:
    return f"Give the shape that you will run, as in --input {name}={example}, or as `inputs` in the job file."


def make_values(
    inputs: Sequence[Input], table_sizes: dict[str, int], style: Style = STYLES[0], seed: int = 0
) -> list[np.ndarray]:
    """`table_sizes` has, for each input that is used as an index, the length of what it indexes."""
    random = np.random.default_rng(seed)
    values = []
    for each in inputs:
        bounds = each.range or ((0, table_sizes[each.name]) if each.name in table_sizes else None)
        array: np.ndarray
        if "float" in each.dtype and (ends := bounds or style.floats):
            array = random.uniform(ends[0], ends[1], each.shape)
        elif "float" in each.dtype:
            array = style.scale * random.standard_normal(each.shape)
        else:
            low, high = bounds or ((0, 128) if each.dtype in ("int8", "uint8") else style.integers)
            array = random.integers(low, high, each.shape)
        values.append(np.asarray(array).astype(each.dtype))
    return values
