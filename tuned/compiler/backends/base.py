"""What every back end is: designs for a layer, a layout for its weight, and a kernel for a design."""

import dataclasses
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np

from ..ir import text
from ..ir.layers import Problem
from ..ir.plan import Capabilities, Plan
from ..ir.sizes import Argument
from .kernels import Kernel

D = TypeVar("D", bound="Design")


class Unfit(Exception):
    """The design needs more of the device than it has, such as registers or shared memory."""


@dataclass(frozen=True)
class Design:
    """How a kernel computes its layer. Each back end adds its own fields, and gives each a default."""

    @property
    def method(self) -> Hashable:
        """Designs of one method can be ranked by their estimates. Only timing can choose between methods."""
        return None

    @property
    def layout(self) -> Hashable:
        """What the packing of a weight depends on."""
        return self.method

    @property
    def precision(self) -> str:
        """The type that it rounds float32 factors to."""
        return "float32"

    @property
    def identity(self) -> str:
        """Text that only equal designs share, and that a new field does not change."""
        return text.dumps(self)

    def distance(self: D, own: D | None, lender: D) -> tuple[bool, ...]:
        """Sorts the designs that could follow another shape's design, the `lender`, for a layer whose best is `own`."""
        return (self != lender,)

    def having(self: D, **changes: Any) -> D:
        return dataclasses.replace(self, **changes)


@dataclass(frozen=True)
class Knob:
    """A field of a design that the search changes by itself.

    A free knob lists its values, any of which goes with any design. The neighbours along another knob are the back
    end's designs that differ only there.
    """

    name: str
    values: Sequence[object] = ()


@dataclass(frozen=True)
class Packing(ABC):
    """The layout in which a kernel takes its weight. A build lays the weight out once."""

    position: int  # of the weight, among the arguments

    @abstractmethod
    def argument(self, plain: Argument) -> Argument:
        """The shape and the type of the packed weight."""

    @abstractmethod
    def packed(self, weight: np.ndarray) -> np.ndarray: ...

    @property
    def layout(self) -> str:
        """Text that the packings share which give the same array."""
        return repr(dataclasses.replace(self, position=0))

    def arguments(self, problem: Problem) -> list[Argument]:
        """The problem's, with the weight packed."""
        return [self.argument(each) if at == self.position else each for at, each in enumerate(problem.arguments)]


class Backend(ABC, Generic[D]):
    """An instance is for one device. It must be hashable, as rankings are cached."""

    name: ClassVar[str]
    version: ClassVar[int]  # it rises when a design comes to give a different kernel
    hopeless: ClassVar[float]  # a design estimated at this many times its method's best is never tried
    capabilities: ClassVar[Capabilities] = Capabilities()
    design_type: type[D]

    @abstractmethod
    def designs(self, problem: Problem) -> Iterable[tuple[D, float]]:
        """Each with an estimate of its time, in any unit. There are none for a layer that it cannot compute."""

    @abstractmethod
    def knobs(self, problem: Problem) -> Sequence[Knob]: ...

    @abstractmethod
    def emit(self, problem: Problem, design: D, symbol: str) -> Kernel:
        """`symbol` is unique within a build. Raises `Unfit`."""

    def packing(self, problem: Problem, design: D) -> Packing | None:
        return None

    def arguments(self, problem: Problem, design: D) -> list[Argument]:
        """The problem's arguments, with the weight as the design packs it."""
        packing = self.packing(problem, design)
        return packing.arguments(problem) if packing else list(problem.arguments)

    def may_be_default(self, design: D) -> bool:
        """Whether a layer without a record may have it. It must change no result beyond the order of a sum."""
        return design.precision == "float32"

    def may_fit(self, problem: Problem, design: D) -> bool:
        """Whether the device may have room for it, as far as that is known without compiling it."""
        return True

    def warm_up(self) -> None:
        """Load what emitting needs, before the processes that emit are forked."""
        return

    def refine(self, plan: Plan, spare_bytes: float) -> None:
        """Adapt a finished plan to the device. The build has `spare_bytes` beyond its weights and its code."""
        return


def padded(array: np.ndarray, axis: int, multiple: int) -> np.ndarray:
    """The array with zeros after it, so that the size of an axis is a multiple of this."""
    missing = -array.shape[axis] % multiple
    return np.pad(array, [(0, missing if each == axis else 0) for each in range(array.ndim)]) if missing else array
