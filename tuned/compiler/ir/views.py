"""A tensor of the graph that has not been computed yet. Rearranging it only changes how its formula reads."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from . import formulas
from .formulas import Formula, Read
from .open_sizes import exact_quotient, greatest
from .sizes import Shape


@dataclass(frozen=True)
class View:
    """One whose formula has a reduction cannot be rearranged."""

    shape: Shape
    formula: Formula
    dtype: str = "float32"

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def rank(self) -> int:
        return len(self.shape)

    def extent(self, read: Read) -> int:
        """How many elements of its tensor the read reaches, at most."""
        return greatest(math.prod(size for size, stride in zip(self.shape, read.strides, strict=True) if stride))

    def is_whole(self, read: Read) -> bool:
        """Whether the read is repeated along no axis."""
        return all(stride or size == 1 for size, stride in zip(self.shape, read.strides, strict=True))

    def is_dense(self, read: Read) -> bool:
        return not read.offset and read.strides == formulas.dense_strides(self.shape)

    def permuted(self, order: Sequence[int]) -> "View":
        return self._with(tuple(self.shape[axis] for axis in order), lambda strides: [strides[axis] for axis in order])

    def transposed(self) -> "View":
        return self.permuted([*range(self.rank - 2), self.rank - 1, self.rank - 2])

    def broadcast(self, shape: Shape) -> "View":
        return self if shape == self.shape else self._with(shape, lambda own: [0] * (len(shape) - self.rank) + [*own])

    def sliced(self, axis: int, start: int, count: int, step: int = 1) -> "View":
        moved = formulas.with_reads(
            self.formula, lambda read: replace(read, offset=read.offset + start * read.strides[axis])
        )
        return replace(self, formula=moved)._with(
            (*self.shape[:axis], count, *self.shape[axis + 1 :]),
            lambda strides: [stride * (step if at == axis else 1) for at, stride in enumerate(strides)],
        )

    def reshaped(self, shape: Shape) -> "View | None":
        """None if a read cannot follow without a copy."""
        found = {read.strides: _reshaped(self.shape, read.strides, shape) for read in formulas.reads(self.formula)}
        return None if None in found.values() else self._with(shape, lambda strides: found[strides] or ())

    def as_read_by(self, read: Read, shape: Shape) -> Formula | None:
        """What the read would find if this were stored. None unless it takes all of it, with its axes in any order."""
        moving = [axis for axis, stride in enumerate(read.strides) if stride]
        moving.sort(key=lambda axis: -greatest(abs(read.strides[axis])))
        sizes = tuple(shape[axis] for axis in moving)
        is_dense = tuple(read.strides[axis] for axis in moving) == formulas.dense_strides(sizes)
        if read.offset or not is_dense or math.prod(sizes) != self.size or not (own := self.reshaped(sizes)):
            return None
        places = [moving.index(axis) if axis in moving else None for axis in range(len(shape))]
        return own._with(shape, lambda strides: [0 if at is None else strides[at] for at in places]).formula

    def _with(self, shape: Shape, change: Callable[[Shape], Sequence[int]]) -> "View":
        def changed(read: Read) -> Read:
            strides = zip(shape, change(read.strides), strict=True)
            return replace(read, strides=tuple(stride if size != 1 else 0 for size, stride in strides))

        return View(shape, formulas.with_reads(self.formula, changed), self.dtype)


def _reshaped(old: Shape, strides: Shape, new: Shape) -> Shape | None:
    axes, found = formulas.merged_axes(old, strides), list[int]()
    for size in reversed(new):
        left, stride = axes.pop() if axes and size != 1 else (1, 0)
        if (rest := exact_quotient(left, size)) is None:
            return None
        found.insert(0, stride)
        if rest != 1:
            axes.append((rest, stride * size))
    return tuple(found)
