"""Naming the open sizes of a torch.export program. A saved one calls them s3 and s18, whatever its author did."""

import re
from collections.abc import Collection, Sequence
from typing import Any

from .inputs import Declared, Given

_SYMBOL = re.compile(r"\bs\d+\b")


def named(declared: Sequence[Declared], authors: dict[str, str], given: Given, dims: Collection[str]) -> list[Declared]:
    """With the job's names for the symbols, in the order of the inputs' axes. One that leads is the batch."""
    sizes = [size for each in declared for size in each.shape or () if isinstance(size, str)]
    symbols = list(dict.fromkeys(symbol for size in sizes for symbol in _SYMBOL.findall(size)))
    names = authors | {symbol: symbol for symbol in symbols if symbol in dims}
    for each in declared:
        pairs = zip(each.shape or (), given.get(each.name, {}).get("shape") or (), strict=False)
        names |= {str(own): name for own, name in pairs if own in symbols and isinstance(name, str)}
    free = [symbol for symbol in symbols if symbol not in names]
    wanted = [name for name in dims if name not in (*names.values(), *sizes)]
    leads = any((each.shape or [0])[0] in free[:1] for each in declared)
    if leads and len(wanted) < len(free) and not any(map(_is_batch, (*wanted, *names.values()))):
        wanted.append("batch")
    names |= dict(zip(free, sorted(wanted, key=_usual_place), strict=False))

    def renamed(size: int | str) -> int | str:
        return size if isinstance(size, int) else _SYMBOL.sub(lambda found: names.get(found[0], found[0]), size)

    return [Declared(each.name, list(map(renamed, each.shape or ())), each.dtype) for each in declared]


def _is_batch(name: str) -> bool:
    return "batch" in name.lower()


def _usual_place(name: str) -> int:
    return 0 if _is_batch(name) else 2 if name.lower() in ("w", "width") else 1


def authors_names(program: Any) -> dict[str, str]:
    """By symbol. Only a program that has not been saved knows them."""
    values = [node.meta.get("val") for node in program.graph.nodes if node.op == "placeholder"]
    sizes = [size for value in values for size in getattr(value, "shape", ()) if not isinstance(size, int)]
    if not sizes:
        return {}
    known = sizes[0].node.shape_env
    names = {str(known.source_to_var.get(source)): name for source, name in known.source_name_to_debug_name.items()}
    return {symbol: name for symbol, name in names.items() if name.isidentifier()}
