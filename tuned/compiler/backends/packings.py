"""Reading a packing's text, which is how it reaches the process that checks a kernel."""

from ..ir import text
from .base import Packing
from .cpu.packing import BytePanels, Panels
from .cpu.quantized_packing import BlockPanels, IntegerPanels
from .triton.packing import Transposed
from .vendor.packing import Filters


def from_text(given: str) -> Packing:
    packing: Packing = text.loads(given, [Panels, BytePanels, IntegerPanels, BlockPanels, Transposed, Filters])
    return packing
