"""What a back end emits. A front end makes a function of it that takes the layer's tensors."""

from dataclasses import dataclass

from ..ir.sizes import Argument

REQUEST_AMX = (158, 0x1023, 18)  # the system call with which a process asks Linux for it
AMX_REFUSED = "The kernel uses AMX, which Linux refuses to this process"


@dataclass(frozen=True)
class LlvmKernel:
    """An LLVM function that each of `tasks` threads calls with its number, its own scratch memory, and the tensors."""

    symbol: str
    text: str
    tasks: int
    scratch_words: int
    uses_amx: bool = False  # whoever calls it must first have been granted that
    # With open sizes, it then takes the dimensions, the number of tasks and its settings. These are as it was tuned.
    dims: tuple[int, ...] = ()
    settings: tuple[int, ...] = ()
    # With this, the threads are started once for each index along that axis of the output, and each start waits for
    # the one before. The index comes in the upper half of a thread's number.
    serial_axis: int | None = None
    spilled_bytes = 0  # LLVM does not say


@dataclass(frozen=True)
class Launch:
    """One call of the kernel in a cubin. It takes the tensors, any workspace, and then `null_pointers` more."""

    symbol: str
    cubin: bytes
    blocks: int
    threads: int
    shared_bytes: int
    null_pointers: int


@dataclass(frozen=True)
class CudaKernel:
    launches: tuple[Launch, ...]
    workspace: Argument | None = None  # for what one launch hands to the next
    spilled_bytes: int = 0  # of registers, for each thread


@dataclass(frozen=True)
class LibraryCall:
    """One call of a function of a shim. It takes the description, and then the tensors."""

    symbol: str
    description: str


@dataclass(frozen=True)
class LibraryKernel:
    """Each step has the positions of the tensors that it takes. Scratch tensors come after the layer's own."""

    shim: str  # its C++
    steps: tuple[tuple[Launch | LibraryCall, tuple[int, ...]], ...]
    scratch_bytes: tuple[int, ...]
    spilled_bytes = 0  # a library does not say


Kernel = LlvmKernel | CudaKernel | LibraryKernel
