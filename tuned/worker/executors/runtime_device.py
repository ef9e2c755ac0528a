"""Where kernels and libraries run: in this process, or in a session on an RPC server."""

import contextlib
from pathlib import Path
from typing import Any

import numpy as np

from ...wire.errors import Verbatim
from ...wire.foreign_messages import Tvm
from ...wire.tuning import CountThreads
from ..compat import relay_cuda_fixes
from ..compat.tvm_import import import_tvm, to_tensor

BIG_CORES = 1  # TVM's affinity mode, and its default


class LocalDevice:
    """This process."""

    remote = False

    def __init__(self, kind: str) -> None:
        self.kind = "cpu" if kind == "llvm" else kind

    @property
    def is_our_cpu(self) -> bool:
        """Anything else has a clock of its own, and a load that /proc does not show."""
        return self.kind == "cpu" and not self.remote

    @property
    def device(self) -> Any:
        relay_cuda_fixes.show_gpus(import_tvm())
        return import_tvm().device(self.kind, 0)

    def load(self, path: Path) -> Any:
        return import_tvm().runtime.load_module(str(path))

    def tensor(self, array: np.ndarray) -> Any:
        return to_tensor(array, self.device)

    def threads(self) -> int:
        return int(import_tvm().runtime.num_threads())


class SessionDevice(LocalDevice):
    remote = True

    def __init__(self, session: Any, kind: str) -> None:
        super().__init__(kind)
        self._session, self._uploads = session, 0

    @property
    def device(self) -> Any:
        return getattr(self._session, "cl" if self.kind == "opencl" else self.kind)()

    def load(self, path: Path) -> Any:
        self._uploads += 1  # the dynamic loader would hand back the old code for a name that it has seen
        self._session.upload(str(path), name := f"{self._uploads}-{path.name}")
        try:
            return self._session.load_module(name)
        except Exception as error:
            if Tvm.NO_RPC_REASON.is_in(error):
                raise Verbatim(
                    "The server cannot load the library, and does not say why. "
                    "Check that the job's target and linker are those of that device."
                ) from error
            raise

    def threads(self) -> int:
        return int(self._session.get_function("runtime.NumThreads")())

    def answers(self) -> bool:
        try:
            self._session.get_function("tvm.rpc.server.upload")
        except Exception:
            return False
        return True

    def use_threads(self, threads: int) -> None:
        """No more than the server was started with."""
        with contextlib.suppress(AttributeError):  # a minimal runtime has no such functions
            if threads < self.threads():
                self._session.get_function("runtime.config_threadpool")(BIG_CORES, threads)

    def close(self) -> None:
        self._session.get_function("CloseRPCConnection")()


class OnDevice:
    """A service that runs things, and keeps what it has loaded for as long as it stays in one place."""

    def __init__(self, kind: str) -> None:
        self.place = LocalDevice(kind)

    def move_to(self, place: LocalDevice) -> None:
        self.place = place

    def count_threads(self, order: CountThreads) -> int:
        return self.place.threads()
