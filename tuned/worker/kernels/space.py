"""The designs that a layer has, and the order in which to try them."""

import functools
import itertools
from collections.abc import Iterator, Sequence
from typing import Any

from .code.units import UNITS
from .design import Cpu, Design
from .layers import Attention, BatchProduct, Columns, Depthwise, Layer, Product, Rows
from .writers import attention, batch_products, columns, depthwise, products, rows

WRITERS: dict[type, Any] = {
    Rows: rows,
    Columns: columns,
    Product: products,
    Depthwise: depthwise,
    BatchProduct: batch_products,
    Attention: attention,
}
HOPELESS = 2.0  # times the estimate of the best design that has the same method
STEPS_OF_A_KIND = 4


def method(design: Design) -> tuple[str, int]:
    """Estimates are too rough to choose between methods."""
    return design.unit, design.winograd


@functools.lru_cache(1024)
def ranked(layer: Layer, cpu: Cpu) -> dict[Design, float]:
    """With their estimated cycles, the most promising first."""
    found = sorted(WRITERS[type(layer)].designs(layer, cpu), key=lambda pair: pair[1])
    least = {method(design): cycles for design, cycles in reversed(found)}
    return {design: cycles for design, cycles in found if cycles <= HOPELESS * least[method(design)]}


def default(layer: Layer, cpu: Cpu) -> Design:
    """For a layer that has no record. It changes no result beyond a sum's order, and asks nothing of the system."""
    return next(
        design
        for design in ranked(layer, cpu)
        if not (design.winograd or rounds(design) or UNITS[design.unit].has_tiles)
    )


def rounds(design: Design) -> bool:
    return UNITS[design.unit].elements == "bfloat16"


def is_valid(layer: Layer, design: Design, cpu: Cpu) -> bool:
    """Whether a design from elsewhere is one that could have been proposed here."""
    variations = WRITERS[type(layer)].VARIATIONS
    is_varied_rightly = all(getattr(design, name) in options for name, options in variations.items())
    return is_varied_rightly and any(_varied_as(layer, each, design) == design for each in ranked(layer, cpu))


def in_order(layer: Layer, cpu: Cpu, fastest: Sequence[Design]) -> Iterator[Design]:
    """The best guess for each method, steps from the fastest designs so far, and then the rest. Some come twice."""
    estimates = ranked(layer, cpu)
    guesses = list({method(design): design for design in reversed(estimates)}.values())
    guesses.sort(key=lambda design: estimates[design])
    yield guesses[0]
    yield default(layer, cpu)
    yield from (design for design in guesses if estimates[design] <= 2 * HOPELESS * estimates[guesses[0]])
    for origin in fastest[:1] or guesses[:1]:
        yield from _steps(layer, cpu, origin)
    for origin in (*fastest[1:4], *guesses):
        yield from _steps(layer, cpu, origin)
    for design in estimates:
        if not fastest or method(design) == method(fastest[0]):
            yield _varied_as(layer, design, fastest[0]) if fastest else design


def like(layer: Layer, cpu: Cpu, own: Design | None, lender: Design) -> list[Design]:
    """Those with the method and the width of another shape's design, and so with its layout of the weights."""
    width = method(lender), lender.block[1]
    found = [
        _varied_as(layer, each, own or each) for each in ranked(layer, cpu) if (method(each), each.block[1]) == width
    ]
    found.sort(key=lambda each: (bool(own and each.split != own.split), each.block != lender.block))
    return [*found[:1], *(_varied_as(layer, each, lender) for each in found[:STEPS_OF_A_KIND])]


def _varied_as(layer: Layer, design: Design, other: Design) -> Design:
    return design.having(**{name: getattr(other, name) for name in WRITERS[type(layer)].VARIATIONS})


def _steps(layer: Layer, cpu: Cpu, origin: Design) -> Iterator[Design]:
    """Each differs from the origin in one field. The fields take turns."""
    kin = [_varied_as(layer, design, origin) for design in ranked(layer, cpu) if method(design) == method(origin)]
    by_field = [
        [each for each in kin if each != origin and each.having(**{name: getattr(origin, name)}) == origin]
        for name in ("split", "block", "key_blocks")
    ]
    for name, options in WRITERS[type(layer)].VARIATIONS.items():
        by_field.append([origin.having(**{name: each}) for each in options if each != getattr(origin, name)])
    for steps in itertools.islice(itertools.zip_longest(*by_field), STEPS_OF_A_KIND):
        yield from filter(None, steps)
